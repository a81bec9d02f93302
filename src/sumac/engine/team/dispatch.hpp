// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The entry point for a reduction under a TeamPolicy. A league, native or delegated, is the object
// that runs one. It also answers `violation_at(team_size)`, `automatic_size()`, `size_bound()` and
// `describe(team_size)` without launching anything.

#include <algorithm>
#include <cstddef>
#include <string>
#include <sumac/backend/late_errors.hpp>
#include <sumac/backend/selection.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/kokkos_compat.hpp>
#include <sumac/base/team_policy.hpp>
#include <sumac/engine/team/delegated.hpp>
#include <sumac/engine/team/native.hpp>
#include <sumac/planning/team_request.hpp>

namespace sumac::detail {

/// What a policy and its functor ask for. The result refers to the functor, which must outlive it.
template <class Policy, class Functor>
TeamRequest team_request_of(Call const& call, Policy const& policy,
                            [[maybe_unused]] Functor const& functor) {
  if (policy.league_size() < 0)
    call.fail("the league size is ", policy.league_size(), "; it must be 0 or more");

  TeamRequest request{.league_size = policy.league_size(),
                      .team_size = std::max(policy.team_size(), 0),
                      .vector_length = std::max(compat::vector_length(policy), 1),
                      .max_block_threads = Policy::launch_bounds::maxTperB,
                      .min_blocks = Policy::launch_bounds::minBperSM,
                      .level0 = scratch_of(policy, 0),
                      .level1 = scratch_of(policy, 1)};
  if constexpr (AsksForScratch<Functor>) {
    request.functor_scratch = [&functor](int team_size) {
      return functor_scratch_bytes(functor, team_size);
    };
  }
  return request;
}

/// A native league if the back end can make Kokkos's team members, and otherwise a delegated one.
template <class Invoker, class Policy, class Functor, class Combiner>
auto make_league(Call const& call, Policy const& policy, Functor const& functor,
                 Combiner const& combiner, TeamRequest const& request) {
  if constexpr (requires { typename backend_for<typename Policy::execution_space>::TeamBlock; }) {
    return NativeLeague<Invoker, Policy, Functor, Combiner>(call, policy, functor, combiner,
                                                            request);
  } else {
    return DelegatedLeague<Invoker, Policy, Functor, Combiner>(call, policy, functor, combiner,
                                                               request);
  }
}

/// The user's team size, which is never changed, or else the league's choice.
template <class League>
int team_size_for(League const& league, TeamRequest const& request) {
  return request.team_size > 0 ? request.team_size : std::max(league.automatic_size(), 1);
}

/// Why a team size cannot run, and what can.
template <class League>
std::string refusal(League const& league, int team_size) {
  int const largest = largest_fitting(std::min(team_size, league.size_bound()),
                                      [&](int size) { return league.violation_at(size); });
  return text("at team size ", team_size, ", ", league.violation_at(team_size), "; ",
              largest > 0
                  ? text("use team size ", largest, " or less")
                  : "no team size fits, so ask for less scratch memory or a shorter vector");
}

template <class Invoker, class Policy, class Functor, class Combiner, class Destinations>
void reduce_teams(Call const& call, Policy const& policy, Functor const& functor,
                  Combiner const& combiner, Destinations const& destinations) {
  TeamRequest const request = team_request_of(call, policy, functor);
  auto const league = make_league<Invoker>(call, policy, functor, combiner, request);
  int const team_size = team_size_for(league, request);
  if (league.violation_at(team_size)) call.fail(refusal(league, team_size));
  throw_late_error(call, policy.space());
  league.run(team_size, destinations);
}

}  // namespace sumac::detail
