// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Joins the model of stock Kokkos with Sumac's own planners, for `fit`, `plan` and the team sizes.

#include <algorithm>
#include <string>
#include <sumac/backend/kokkos_limits.hpp>
#include <sumac/base/error.hpp>
#include <sumac/engine/team/dispatch.hpp>
#include <sumac/planning/kokkos_model.hpp>
#include <sumac/planning/team_request.hpp>
#include <sumac/reduction/invokers.hpp>
#include <sumac/teams/detail/stock_kernel.hpp>

namespace sumac::detail {

/// The team sizes at which a reduction launches both in stock Kokkos and in Sumac.
template <class League>
struct TeamSizing {
  KokkosTeams kokkos;
  League sumac;

  [[nodiscard]] LimitViolation violation_at(int team_size) const {
    // Limits that Kokkos states but does not enforce are kept where a smaller team can keep them.
    LimitViolation const stated =
        kokkos.scratch_violation(1) ? LimitViolation{} : kokkos.scratch_violation(team_size);
    return first_of(kokkos.violation_at(team_size), stated, sumac.violation_at(team_size));
  }

  /// The largest size up to `most` that launches, or 0.
  [[nodiscard]] int largest(int most) const {
    return largest_fitting(std::min(most, sumac.size_bound()),
                           [this](int size) { return violation_at(size); });
  }

  [[nodiscard]] int largest() const { return largest(sumac.size_bound()); }

  /// The size that launches and is nearest to `wanted` from below, or failing that from above, or
  /// 0.
  [[nodiscard]] int nearest(int wanted) const {
    if (int const below = largest(wanted)) return below;
    for (int size = wanted + 1; size <= sumac.size_bound(); ++size) {
      if (!violation_at(size)) return size;
    }
    return 0;
  }

  /// What stops the smallest team that Kokkos would try.
  [[nodiscard]] LimitViolation why_none() const {
    int const warp = kokkos.limits.on_gpu ? kokkos.limits.device.lanes : 1;
    return violation_at(
        std::max(warp / (kokkos.value.is_array ? 1 : kokkos.request.vector_length), 1));
  }
};

template <class... Results, class Policy, class Functor, class Combiner>
auto make_team_sizing(Call const& call, Policy const& policy, Functor const& functor,
                      Combiner const& combiner) {
  TeamRequest const request = team_request_of(call, policy, functor);
  auto league = make_league<UpdateInPlace<typename Policy::work_tag>>(call, policy, functor,
                                                                      combiner, request);
  KokkosTeams kokkos{kokkos_limits(policy.space()),
                     stock_kernel<Results...>(policy, functor, combiner), request,
                     shape_of_value(combiner)};
  // With several results, Kokkos wraps the functor and forgets its team_shmem_size.
  if constexpr (sizeof...(Results) > 1) kokkos.request.functor_scratch = nullptr;
  return TeamSizing<decltype(league)>{kokkos, league};
}

/// What stock Kokkos would launch for a RangePolicy or an MDRangePolicy.
template <class... Results, class Policy, class Functor, class Combiner>
KokkosLaunch kokkos_launch_over_domain(Policy const& policy, Functor const& functor,
                                       Combiner const& combiner) {
  if (can_access<typename Policy::execution_space, Kokkos::HostSpace>) return {};
  int tile_items = 1;
  if constexpr (compat::MDRangePolicy<Policy>) {
    for (std::size_t axis = 0; axis < Policy::rank; ++axis)
      tile_items *= static_cast<int>(compat::tile_extents(policy)[axis]);
  }
  return kokkos_range_launch(kokkos_limits(policy.space()),
                             stock_kernel<Results...>(policy, functor, combiner),
                             shape_of_value(combiner), Policy::launch_bounds::maxTperB, tile_items);
}

}  // namespace sumac::detail
