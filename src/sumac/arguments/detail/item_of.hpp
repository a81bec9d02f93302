// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The type that a user's function returns, as far as the host can see it.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/kokkos_compat.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// Stands for an item type that cannot be deduced.
struct UnknownItem {};

template <class Function, class... Arguments>
auto returned_type() {
  if constexpr (compat::hides_signature<Function>) {
    return std::type_identity<UnknownItem>{};
  } else if constexpr (std::is_invocable_v<Function const&, Arguments&...>) {
    return std::type_identity<std::decay_t<std::invoke_result_t<Function const&, Arguments&...>>>{};
  } else {
    return std::type_identity<UnknownItem>{};
  }
}

template <class Function, class Policy, std::size_t... Positions>
auto item_type(std::index_sequence<Positions...>) {
  if constexpr (std::is_void_v<typename Policy::work_tag>) {
    return returned_type<Function, index_of<Policy, Positions>...>();
  } else {
    return returned_type<Function, typename Policy::work_tag const,
                         index_of<Policy, Positions>...>();
  }
}

template <class Function, class Policy>
auto item_type() {
  if constexpr (compat::MDRangePolicy<Policy>) {
    return item_type<Function, Policy>(std::make_index_sequence<Policy::rank>{});
  } else if constexpr (ExecutionPolicy<Policy> && !TeamPolicy<Policy>) {
    return item_type<Function, Policy>(std::index_sequence<0>{});
  } else if constexpr (std::is_convertible_v<Policy const&, std::size_t>) {
    return returned_type<Function, std::int64_t>();
  } else {
    return std::type_identity<UnknownItem>{};
  }
}

/// What `Function` returns for the indices of a policy or a count.
template <class Function, class PolicyOrCount = std::int64_t>
using item_of = typename decltype(item_type<Function, PolicyOrCount>())::type;

}  // namespace sumac::detail
