#pragma once

// A TeamPolicy reduction of any value, on Kokkos's parallel_for. The workspace has values for a
// bounded number of teams. Teams that share them take turns in league order, which fixes the order
// of the additions, and relies on Kokkos starting teams in that order. A second pass merges.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <sumac/core/alignment.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/feeds.hpp>
#include <sumac/core/kokkos_compat.hpp>
#include <sumac/core/profiling.hpp>
#include <sumac/core/team_policy.hpp>
#include <sumac/device/backend.hpp>
#include <sumac/device/workspace.hpp>
#include <sumac/engine/space_reduce.hpp>
#include <sumac/planning/league_plan.hpp>
#include <utility>

namespace sumac::detail {

template <class Device, class Feed, class Functor, class C>
struct TeamInTurn {
  using Value = typename C::value_type;

  Functor functor;
  C combiner;
  Slots<Value> slots = {};
  int slots_per_thread = 1;
  int groups = 1;
  /// For each group, the turns that have been taken.
  int* turns = nullptr;

  template <class Member>
  KOKKOS_FUNCTION void operator()(Member const& team) const {
    int const group = team.league_rank() % groups;
    int const turn = team.league_rank() / groups;
    // A lane's number is the first index that it visits.
    int lane = slots_per_thread - 1;
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, slots_per_thread),
                         [&lane](int mine) { lane = Kokkos::min(lane, mine); });
    Value* const mine =
        slots[(static_cast<std::size_t>(group) * team.team_size() + team.team_rank()) *
                  slots_per_thread +
              lane];

    if (turn > 0) {
      Kokkos::single(Kokkos::PerTeam(team), [&] {
        while (Kokkos::atomic_load(turns + group) != turn) {
        }
      });
    } else if constexpr (C::is_array) {
      // The lanes of a thread share an array.
      Kokkos::single(Kokkos::PerThread(team), [&] { combiner.init(mine); });
    } else {
      combiner.init(mine);
    }
    team.team_barrier();
    Kokkos::memory_fence();
    Feed::template apply<Device>(functor, C::arguments(mine), team);
    Kokkos::memory_fence();
    team.team_barrier();
    Kokkos::single(Kokkos::PerTeam(team), [&] { Kokkos::atomic_store(turns + group, turn + 1); });
  }

  /// The feed supplies the work tag again.
  template <class Tag, class Member>
  KOKKOS_FUNCTION void operator()(Tag, Member const& team) const {
    (*this)(team);
  }

  [[nodiscard]] std::size_t team_shmem_size(int team_size) const {
    return functor_scratch_bytes(functor, team_size);
  }
};

template <class C, class Parts = typename C::part_indices>
struct JoinSlots;

template <class C, std::size_t... Is>
struct JoinSlots<C, std::index_sequence<Is...>> {
  C combiner;
  Slots<typename C::value_type> slots;

  template <class... Values>
  KOKKOS_FUNCTION void operator()(std::int64_t slot, Values&... values) const {
    if constexpr (C::is_array) {
      combiner.join(values..., slots[slot]);
    } else {
      (combiner.template part<Is>().join(&values, C::template slice<Is>(slots[slot])), ...);
    }
  }
};

struct ClearTurns {
  int* turns;
  KOKKOS_FUNCTION void operator()(int group) const { turns[group] = 0; }
};

/// The policy has a team size. With an empty league, only the second pass runs.
template <class Feed, class P, class Functor, class C, class D>
void reduce_league_in_turns(Call const& call, P const& policy, Functor const& functor,
                            C const& combiner, D const& destinations) {
  using Exec = typename P::execution_space;
  Exec const& exec = policy.space();
  KernelEvent const event(call.name(), exec);
  ValueShape const value = shape_of_value(combiner);
  TurnPlan const plan =
      plan_turns(value, policy.league_size(), policy.team_size(), compat::vector_length(policy));

  auto const workspace = borrow_workspace(exec);
  std::byte* const slots = workspace->values.reserve(exec, plan.workspace_bytes, value.alignment);
  if (plan.groups > 0) {
    auto* const turns = reinterpret_cast<int*>(
        workspace->scratch.reserve(exec, plan.groups * sizeof(int), alignof(int)));
    compat::unreported_parallel_for(
        Kokkos::RangePolicy<Exec>(exec, compat::Bound<int>{0}, compat::Bound<int>{plan.groups}),
        ClearTurns{turns});
    compat::unreported_parallel_for(
        policy,
        TeamInTurn<Backend<Exec>, Feed, Functor, C>{
            functor, combiner, {slots, plan.stride}, plan.slots_per_thread, plan.groups, turns});
  }
  Line<std::int64_t> const threads{
      0, static_cast<std::uint64_t>(plan.groups) * static_cast<std::uint64_t>(policy.team_size())};
  reduce_space<UpdateInPlace<void>>(
      call, exec, StaticSchedule{}, threads,
      JoinSlots<C>{combiner, {slots, plan.stride * plan.slots_per_thread}}, combiner, destinations);
}

}  // namespace sumac::detail
