// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A TeamPolicy reduction of any value, on Kokkos's parallel_for. The workspace has values for a
// bounded number of teams, so teams take turns with them. A second pass merges.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/backend/late_errors.hpp>
#include <sumac/backend/selection.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/kokkos_compat.hpp>
#include <sumac/base/profiling.hpp>
#include <sumac/base/team_policy.hpp>
#include <sumac/engine/primitives/for_each.hpp>
#include <sumac/engine/primitives/live_values.hpp>
#include <sumac/engine/range/dispatch.hpp>
#include <sumac/planning/league_plan.hpp>
#include <sumac/planning/tuning/teams.hpp>
#include <sumac/reduction/invokers.hpp>
#include <utility>

namespace sumac::detail {

/// Lets teams share groups of values, one team at a time. They go in league order, which fixes the
/// order of the additions. But no back end promises to start teams in that order, so a team waits
/// only so long for one that has not begun. After that all teams go as they come.
struct Turnstile {
  /// For each of the groups, twice the turns taken, plus one during a turn. Then the flag that the
  /// order is given up.
  std::int64_t* states = nullptr;
  int groups = 1;
  int patience = tuning::Teams::polls_for_an_earlier_team;

  /// Waits for a team's turn at a group, and returns the number of turns that were taken before.
  [[nodiscard]] KOKKOS_FUNCTION std::int64_t enter(int group, int turn) const {
    for (int polls = 0;;) {
      std::int64_t const state = Kokkos::atomic_load(states + group);
      if (state % 2 != 0) {
        polls = 0;
      } else if (state / 2 == turn || Kokkos::atomic_load(states + groups) != 0) {
        if (Kokkos::atomic_compare_exchange(states + group, state, state + 1) == state)
          return state / 2;
      } else if (++polls > patience) {
        Kokkos::atomic_store(states + groups, std::int64_t{1});
      }
    }
  }

  KOKKOS_FUNCTION void leave(int group) const { Kokkos::atomic_inc(states + group); }

  /// Resets the state number `k`.
  KOKKOS_FUNCTION void operator()(std::int64_t k) const { states[k] = 0; }
};

/// The functor of the first pass. A team waits for its group of slots, and runs the user's functor
/// on them.
template <class Backend, class Invoker, class Functor, class Combiner>
struct TeamInTurn {
  using Value = typename Combiner::value_type;

  Functor functor;
  Combiner combiner;
  Slots<Value> slots = {};
  int slots_per_thread = 1;
  Turnstile turnstile = {};

  template <class Member>
  KOKKOS_FUNCTION void operator()(Member const& team) const {
    int const group = team.league_rank() % turnstile.groups;
    // A lane's number is the first index that it visits.
    int lane = slots_per_thread - 1;
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, slots_per_thread),
                         [&lane](int mine) { lane = Kokkos::min(lane, mine); });
    Value* const mine =
        slots[(static_cast<std::size_t>(group) * team.team_size() + team.team_rank()) *
                  slots_per_thread +
              lane];

    std::int64_t turn = 0;
    Kokkos::single(
        Kokkos::PerTeam(team),
        [&](std::int64_t& taken) {
          taken = turnstile.enter(group, team.league_rank() / turnstile.groups);
        },
        turn);
    if (turn == 0) {
      if constexpr (Combiner::is_array) {
        // The lanes of a thread share an array.
        Kokkos::single(Kokkos::PerThread(team), [&] { combiner.init(mine); });
      } else {
        combiner.init(mine);
      }
    }
    team.team_barrier();
    Kokkos::memory_fence();
    Invoker::template apply<Backend>(functor, Combiner::arguments(mine), team);
    Kokkos::memory_fence();
    team.team_barrier();
    Kokkos::single(Kokkos::PerTeam(team), [&] { turnstile.leave(group); });
  }

  /// Drops the work tag, which the invoker supplies again.
  template <class Tag, class Member>
  KOKKOS_FUNCTION void operator()(Tag, Member const& team) const {
    (*this)(team);
  }

  [[nodiscard]] std::size_t team_shmem_size(int team_size) const {
    return functor_scratch_bytes(functor, team_size);
  }
};

/// The functor of the second pass, whose items are the values in the slots.
template <class Combiner, class Parts = typename Combiner::part_indices>
struct JoinSlots;

template <class Combiner, std::size_t... Is>
struct JoinSlots<Combiner, std::index_sequence<Is...>> {
  Combiner combiner;
  Slots<typename Combiner::value_type> slots;

  template <class... Values>
  KOKKOS_FUNCTION void operator()(std::int64_t slot, Values&... values) const {
    if constexpr (Combiner::is_array) {
      combiner.join(values..., slots[slot]);
    } else {
      (combiner.template part<Is>().join(&values, Combiner::template slice<Is>(slots[slot])), ...);
    }
  }
};

/// The policy's team size must not be `AUTO`. With an empty league, only the second pass runs.
template <class Invoker, class Policy, class Functor, class Combiner, class Destinations>
void reduce_league_in_turns(Call const& call, Policy const& policy, Functor const& functor,
                            Combiner const& combiner, Destinations const& destinations) {
  using Exec = typename Policy::execution_space;
  Exec const& exec = policy.space();
  auto const event = begin_kernels(call, exec);
  ValueShape const value = shape_of_value(combiner);
  TurnPlan const plan =
      plan_turns(value, policy.league_size(), policy.team_size(), compat::vector_length(policy));

  Workspace workspace(call, exec);
  std::byte* const slots = workspace.reserve(Area::values, plan.workspace_bytes, value.alignment);
  LiveValues const live(Slots<typename Combiner::value_type>{slots, plan.stride},
                        std::size_t{1} * plan.groups * policy.team_size() * plan.slots_per_thread,
                        combiner.length());
  if (plan.groups > 0) {
    Turnstile const turnstile{
        workspace.template reserve<std::int64_t>(Area::scratch, plan.groups + 1), plan.groups};
    for_each_index(exec, plan.groups + 1, turnstile);
    compat::unreported_parallel_for(
        policy, TeamInTurn<backend_for<Exec>, Invoker, Functor, Combiner>{
                    functor, combiner, {slots, plan.stride}, plan.slots_per_thread, turnstile});
  }
  Line<std::int64_t> const threads{
      0, static_cast<std::uint64_t>(plan.groups) * static_cast<std::uint64_t>(policy.team_size())};
  reduce_domain<UpdateInPlace<void>>(
      call, exec, StaticSchedule{}, threads,
      JoinSlots<Combiner>{combiner, {slots, plan.stride * plan.slots_per_thread}}, combiner,
      destinations);
}

}  // namespace sumac::detail
