// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Asks the planners what stock Kokkos and Sumac would launch, for the report of `sumac::plan`.

#include <algorithm>
#include <string>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/base/error.hpp>
#include <sumac/engine/range/grid.hpp>
#include <sumac/engine/team/dispatch.hpp>
#include <sumac/planning/plan.hpp>
#include <sumac/reduction/invokers.hpp>
#include <sumac/teams/detail/sizing.hpp>
#include <type_traits>

namespace sumac::detail {

template <class Exec, class Combiner>
std::string subject_of(Call const& call, Combiner const& combiner) {
  return text(call.label.empty() ? "A reduction" : text('"', call.label, '"'), " on ", Exec::name(),
              ", of a value of ", value_bytes(combiner), " bytes");
}

template <class... Results, class Policy, class Functor, class Combiner>
Findings examine_teams(Call const& call, Policy const& policy, Functor const& functor,
                       Combiner const& combiner) {
  auto const sizing = make_team_sizing<Results...>(call, policy, functor, combiner);
  TeamRequest const& request = sizing.kokkos.request;
  KokkosLaunch const kokkos = sizing.kokkos.launch();
  int const largest = sizing.largest();
  // Arrays step in powers of two.
  LimitViolation const above = sizing.violation_at(
      Combiner::is_array && sizing.kokkos.limits.on_gpu ? std::max(2 * largest, 1) : largest + 1);
  int const team_size = team_size_for(sizing.sumac, request);
  bool const runs = !sizing.sumac.violation_at(team_size);
  return {.subject = text(subject_of<typename Policy::execution_space>(call, combiner), ", over ",
                          request.league_size, " teams of size ",
                          request.team_size > 0 ? text(request.team_size) : "AUTO",
                          " and vector length ", request.vector_length, '.'),
          .kokkos = kokkos,
          .kokkos_advice =
              largest > 0 ? text("the largest team size for both Kokkos and Sumac is ", largest,
                                 "; above that, ", above)
                          : text("no team size suits both Kokkos and Sumac: ", sizing.why_none()),
          .binding = first_of(kokkos.violation, above),
          .runs = runs,
          .team_size = team_size,
          .sumac = runs ? sizing.sumac.describe(team_size) : refusal(sizing.sumac, team_size)};
}

template <class... Results, class Policy, class Functor, class Combiner>
Findings examine_domain(Call const& call, Policy const& policy, Functor const& functor,
                        Combiner const& combiner) {
  using Exec = typename Policy::execution_space;
  auto const domain = domain_of<Functor, arguments_of<Combiner>>(call, policy);
  KokkosLaunch const kokkos = kokkos_launch_over_domain<Results...>(policy, functor, combiner);
  Findings found{
      .subject = text(subject_of<Exec>(call, combiner), ", over ", domain.count, " items."),
      .kokkos = kokkos,
      .kokkos_advice = {},
      .binding = kokkos.violation,
      .runs = true,
      .team_size = 1,
      .sumac = text("up to ", policy.space().concurrency(),
                    " host threads, each with a value of its own")};
  if (kokkos.violation && !word_violation(shape_of_value(combiner)) &&
      kokkos.team_size > kokkos_limits(policy.space()).device.lanes) {
    found.kokkos_advice = "smaller tiles launch, and sumac::fit chooses them";
  }
  if constexpr (!runs_on_host<Exec>) {
    using Grid =
        GridLaunch<UpdateInPlace<typename Policy::work_tag>, typename Policy::launch_bounds, Exec,
                   std::remove_const_t<decltype(domain)>, Functor, Combiner>;
    GridPlan const plan = Grid{call, policy.space(), domain, functor, combiner}.plan();
    char const* place = "registers";
    if (plan.placement == Placement::global) place = "global memory";
    if (plan.placement == Placement::shared) place = "shared memory";
    if (plan.placement >= Placement::per_result)
      place = "registers or shared memory, result by result";
    found.team_size = plan.block_threads;
    found.sumac = text(plan.blocks, " blocks of ", plan.block_threads, " threads, with values in ",
                       place, ", ", plan.shared_bytes, " bytes of shared memory and ",
                       plan.workspace_slots * plan.stride, " of workspace");
  }
  return found;
}

}  // namespace sumac::detail
