// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstddef>
#include <string_view>
#include <sumac/algorithms/detail/narrowing.hpp>
#include <sumac/core/combiner.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/destinations.hpp>
#include <sumac/core/domain.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/invokers.hpp>
#include <sumac/core/kokkos_compat.hpp>
#include <sumac/engine/dispatch.hpp>
#include <type_traits>
#include <utility>

namespace sumac {

/// Returns the reduction of `f(indices...)` over a count, a RangePolicy or an MDRangePolicy. `f`
/// returns an item for `A::add`, or an `A` to merge. An accumulator that declares `location_type`
/// is given the indices with each item.
///
/// It waits for the policy's instance. It throws `sumac::Error` if the indices do not fit the
/// parameters of `f` or the location type.
template <class A, detail::PolicyOrCount PolicyOrCount, class Function>
[[nodiscard]] A transform_reduce(detail::Label<A, detail::item_of<Function, PolicyOrCount>> label,
                                 PolicyOrCount const& policy_or_count, Function const& f) {
  A result{};
  static_assert(!detail::TeamPolicy<PolicyOrCount>,
                "Sumac: transform_reduce takes a count, a RangePolicy or an MDRangePolicy. For "
                "teams, call parallel_reduce.");
  if constexpr (detail::check_accumulator<A>() && !detail::TeamPolicy<PolicyOrCount>) {
    detail::Call const call{"sumac::transform_reduce", label};
    auto const& policy = detail::as_policy<Function>(call, policy_or_count);
    using Policy = std::remove_cvref_t<decltype(policy)>;
    if constexpr (detail::Locating<A>) {
      if constexpr (!std::is_convertible_v<detail::item_of<Function, Policy>, A>)
        detail::require_locations_fit<A>(call, policy);
    }
    detail::reduce_policy<detail::AddReturned<typename Policy::work_tag>>(
        call, policy, f, detail::SingleCombiner<A>{},
        detail::make_destinations(detail::Destination<A>{&result}));
  }
  return result;
}

/// Without a label.
template <class A, detail::PolicyOrCount PolicyOrCount, class Function>
[[nodiscard]] A transform_reduce(PolicyOrCount const& policy_or_count, Function const& f) {
  return sumac::transform_reduce<A>(std::string_view(), policy_or_count, f);
}

/// Without a label, and with a warning that the items lose bits in `A`.
template <class A, detail::PolicyOrCount PolicyOrCount, class Function>
  requires detail::Narrows<A, detail::item_of<Function, PolicyOrCount>>
SUMAC_DETAIL_NARROWS [[nodiscard]] A transform_reduce(PolicyOrCount const& policy_or_count,
                                                      Function const& f) {
  return sumac::transform_reduce<A>(std::string_view(), policy_or_count, f);
}

}  // namespace sumac
