// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/marks.hpp>
#include <sumac/base/concepts.hpp>
#include <type_traits>

namespace sumac {
/// Makes a call merge with what a result or an output holds, where it would overwrite that. So a
/// loop of calls gives the total of all.
///
/// A stored accumulator is merged, and any other value of `parallel_reduce` is joined, unless it
/// has a `final`, which is a compile error. What `A::value()` returns counts as one more item, and
/// is allowed for sums, `Norm2`, `Min` and `Max`. A call across ranks merges the global result,
/// once, with what this rank holds.
template <class Result>
[[nodiscard]] KOKKOS_FUNCTION auto into(Result&& result) {
  using namespace detail;
  return Marked<HeldInMark<Result>, true, follows_indices<Result>>{target_of(result)};
}

/// The same for a container, on the host alone, since it need not be copyable on a device.
template <class Result>
  requires detail::Handle<detail::Target<Result>>
[[nodiscard]] auto into(Result&& result) {
  using namespace detail;
  return Marked<HeldInMark<Result>, true, follows_indices<Result>>{target_of(result)};
}

}  // namespace sumac
