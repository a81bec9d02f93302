// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Searches for a team size, or for the tiles of an MDRange, with which a reduction launches.

#include <algorithm>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/results.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/kokkos_compat.hpp>
#include <sumac/planning/limit_violation.hpp>
#include <sumac/teams/detail/sizing.hpp>

namespace sumac::detail {

inline constexpr char const* ask_plan =
    "sumac::plan gives the details, and says whether sumac::parallel_reduce runs it";

/// Returns the team size that `choose` picks from a `TeamSizing`, and throws if that is 0.
template <class Policy, class Functor, class Choose, class... Results>
int choose_team_size(Call const& call, Policy const& policy, Functor const& functor,
                     Choose const& choose, Results&... results) {
  require_kokkos_running(call);
  auto const combiner = launched_combiner<Policy>(call, functor, results...);
  auto const sizing = make_team_sizing<Results...>(call, policy, functor, combiner);
  int const team_size = choose(sizing);
  if (team_size == 0)
    call.fail("no team size launches in both Kokkos and Sumac: ", sizing.why_none(), "; ",
              ask_plan);
  return team_size;
}

/// Halves the longest side of the tiles. Returns false if they are single items already.
template <compat::MDRangePolicy Policy>
bool shrink_tiles(Policy& policy) {
  auto tile = compat::tile_extents(policy);
  auto* const longest = std::max_element(tile.data(), tile.data() + Policy::rank);
  if (*longest == 1) return false;
  *longest /= 2;
  Policy smaller(policy.space(), compat::lower_bounds(policy), compat::upper_bounds(policy), tile);
  static_cast<typename Policy::traits&>(smaller) = policy;
  policy = smaller;
  return true;
}

/// `fit` for a RangePolicy or an MDRangePolicy.
template <class Policy, class Functor, class... Results>
Policy fit_domain(Call const& call, Policy policy, Functor const& functor, Results&... results) {
  require_kokkos_running(call);
  auto const combiner = launched_combiner<Policy>(call, functor, results...);
  while (LimitViolation const violation =
             kokkos_launch_over_domain<Results...>(policy, functor, combiner).violation) {
    if constexpr (compat::MDRangePolicy<Policy>) {
      if (shrink_tiles(policy)) continue;
    }
    call.fail("stock Kokkos cannot launch this: ", violation, "; ", ask_plan);
  }
  return policy;
}

}  // namespace sumac::detail
