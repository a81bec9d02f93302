#pragma once

#include <cstddef>
#include <string_view>
#include <sumac/core/combiner.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/destinations.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/feeds.hpp>
#include <sumac/core/index_space.hpp>
#include <sumac/core/kokkos_compat.hpp>
#include <sumac/engine/reduce.hpp>
#include <type_traits>
#include <utility>

namespace sumac {
namespace detail {

/// Whether `Function` is known to return an `A` for the indices of a policy.
template <class A, class Function, class P>
constexpr bool returns() {
  constexpr auto with = []<std::size_t... Positions>(std::index_sequence<Positions...>) {
    using Tag = typename P::work_tag;
    if constexpr (compat::hides_signature<Function>) {
      return false;
    } else if constexpr (std::is_void_v<Tag>) {
      return std::is_invocable_r_v<A, Function const&,
                                   index_parameter_t<P, Function, Positions>&...>;
    } else {
      return std::is_invocable_r_v<A, Function const&, Tag,
                                   index_parameter_t<P, Function, Positions>&...>;
    }
  };
  if constexpr (compat::MDRangePolicy<P>) {
    return with(std::make_index_sequence<P::rank>{});
  } else {
    return with(std::index_sequence<0>{});
  }
}

}  // namespace detail

/// Reduces what `f(indices...)` returns: an item for `A::add`, or an `A` to merge. An accumulator
/// that declares `location_type` is given the indices with each item.
template <class A, detail::PolicyOrCount PolicyOrCount, class Function>
[[nodiscard]] A transform_reduce(std::string_view label, PolicyOrCount const& policy_or_count,
                                 Function const& f) {
  A result{};
  static_assert(!detail::TeamPolicy<PolicyOrCount>,
                "Sumac: transform_reduce takes a count, a RangePolicy or an MDRangePolicy. For "
                "teams, call parallel_reduce.");
  if constexpr (detail::check_accumulator<A>() && !detail::TeamPolicy<PolicyOrCount>) {
    detail::Call const call{"sumac::transform_reduce", label};
    auto const& policy = detail::as_policy<Function>(call, policy_or_count);
    using Policy = std::remove_cvref_t<decltype(policy)>;
    if constexpr (detail::Locating<A>) {
      if constexpr (!detail::returns<A, Function, Policy>())
        detail::require_locations_fit<A>(call, policy);
    }
    detail::reduce_policy<detail::AddReturned<typename Policy::work_tag>>(
        call, policy, f, detail::Combiner<A>{},
        detail::make_destinations(detail::Destination<A>{&result}));
  }
  return result;
}

template <class A, detail::PolicyOrCount PolicyOrCount, class Function>
[[nodiscard]] A transform_reduce(PolicyOrCount const& policy_or_count, Function const& f) {
  return sumac::transform_reduce<A>(std::string_view(), policy_or_count, f);
}

}  // namespace sumac
