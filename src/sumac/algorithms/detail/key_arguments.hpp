// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Hands a reduction by key its function and its count in the forms that it knows.

#include <cstdint>
#include <sumac/algorithms/detail/segments.hpp>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/own_indices.hpp>
#include <sumac/backend/selection.hpp>
#include <sumac/base/error.hpp>

namespace sumac::detail {

/// `f`, or for keys in an OffsetView a function of the position among them.
template <class A, class Exec, class Function, class Keys>
decltype(auto) from_first_key([[maybe_unused]] Call const& call, Function const& f,
                              [[maybe_unused]] Keys const& keys) {
  if constexpr (OffsetViewLike<Keys>) {
    std::int64_t const first = origin_of(keys)[0];
    std::int64_t const last = first + static_cast<std::int64_t>(keys.size()) - 1;
    IndexLimits const limits = index_limits<A, Function>();
    if (first < limits.lowest || last > limits.highest) {
      call.fail("indices run from ", first, " to ", last, ", but ", limits.holder, " only ",
                limits.lowest, " to ", limits.highest, "; ", limits.remedy);
    }
    return ItemsFromOrigin<backend_for<Exec>, A, Function>{{f}, first};
  } else {
    return f;
  }
}

template <class Exec, class Count>
decltype(auto) plain_count([[maybe_unused]] Call const& call, Count& count) {
  if constexpr (ViewLike<Count>) {
    return plain_view<Exec, 0>(call, count);
  } else {
    return count;
  }
}

}  // namespace sumac::detail
