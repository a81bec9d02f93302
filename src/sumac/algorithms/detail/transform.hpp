// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Checks a reduction of what a function returns and starts it, for one rank or as the first step
// across ranks.

#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/item_of.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/engine/dispatch.hpp>
#include <sumac/reduction/combiner.hpp>
#include <sumac/reduction/invokers.hpp>
#include <type_traits>

namespace sumac::detail {

template <class PolicyOrCount>
constexpr bool check_transform() {
  static_assert(!TeamPolicy<PolicyOrCount>,
                "Sumac: transform_reduce takes a count, a RangePolicy or an MDRangePolicy. For "
                "teams, call parallel_reduce.");
  return !TeamPolicy<PolicyOrCount>;
}

template <class A, class Policy, class Function, class Destinations>
void transform_into(Call const& call, Policy const& policy, Function const& f,
                    Destinations const& destinations) {
  if constexpr (Locating<A>) {
    if constexpr (!std::is_convertible_v<item_of<Function, Policy>, A>)
      require_locations_fit<A>(call, policy);
  }
  reduce_policy<AddReturned<typename Policy::work_tag>>(call, policy, f, SingleCombiner<A>{},
                                                        destinations);
}

}  // namespace sumac::detail
