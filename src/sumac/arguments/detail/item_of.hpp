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

template <class Function, class Tag, class Index, std::size_t... Positions>
auto item_type(std::index_sequence<Positions...>) {
  if constexpr (std::is_void_v<Tag>) {
    return returned_type<Function, Repeated<Index, Positions>...>();
  } else {
    return returned_type<Function, Tag const, Repeated<Index, Positions>...>();
  }
}

/// What `Function` returns for a work tag, if any, and `Rank` indices.
template <class Function, class Tag, class Index, std::size_t Rank>
using returned_item =
    typename decltype(item_type<Function, Tag, Index>(std::make_index_sequence<Rank>{}))::type;

/// The same under a policy or a count.
template <class Function, class PolicyOrCount, class Policy = policy_of<Function, PolicyOrCount>>
using item_of = returned_item<Function, typename Policy::work_tag, typename Policy::index_type,
                              indices_in<Policy>>;

/// The same over a domain of the engine.
template <class Function, class Tag, class Domain>
using item_in = returned_item<Function, Tag, typename Domain::index_type, Domain::rank>;

}  // namespace sumac::detail
