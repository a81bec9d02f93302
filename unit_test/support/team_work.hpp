// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Team reductions whose right answer does not depend on the team's size.

#include <algorithm>
#include <vector>

#include "common.hpp"

namespace test {

template <class T, std::size_t Count, std::size_t Alignment = alignof(T)>
struct alignas(Alignment) Bins {
  static constexpr std::size_t count = Count;
  T bins[Count] = {};

  KOKKOS_FUNCTION void merge(Bins const& other) {
    for (std::size_t b = 0; b < Count; ++b) bins[b] += other.bins[b];
  }
};

inline constexpr int items_per_team = 70;

/// More teams than run at once, except under racecheck, which would take an hour over them.
inline int many_teams() { return few_teams() ? 12 : 5000; }

/// Adds the items below `items` to bin `i % count`, as a plain loop.
template <class T>
std::vector<T> binned_items(Index items, std::size_t count) {
  std::vector<T> bins(count);
  for (Index i = 0; i < items; ++i) bins[i % count] += item(i);
  return bins;
}

/// Marks scratch memory of both levels, and later tells whether the marks are still there.
struct ScratchMarks {
  int words[2] = {0, 0};

  template <class Policy>
  [[nodiscard]] Policy requested_in(Policy policy) const {
    for (int const level : {0, 1}) {
      if (words[level] > 0)
        policy.set_scratch_size(level, Kokkos::PerTeam(words[level] * sizeof(Index)));
    }
    return policy;
  }

  template <class Work>
  [[nodiscard]] KOKKOS_FUNCTION bool survive(Member const& team, Work const& work) const {
    Index* marks[2] = {};
    for (int level = 0; level < 2; ++level) {
      if (words[level] == 0) continue;
      marks[level] =
          static_cast<Index*>(team.team_scratch(level).get_shmem(words[level] * sizeof(Index)));
      Kokkos::parallel_for(Kokkos::TeamVectorRange(team, words[level]),
                           [&](int w) { marks[level][w] = team.league_rank() + w; });
    }
    team.team_barrier();
    work();
    team.team_barrier();
    bool intact = true;
    for (int level = 0; level < 2; ++level) {
      for (int w = words[level] - 1; w >= 0; w -= 97)
        intact = intact && marks[level][w] == team.league_rank() + w;
    }
    team.team_barrier();
    return intact;
  }
};

/// Into a struct. As in Kokkos, all vector lanes of a thread do the same additions.
template <class A>
struct TeamsIntoStruct {
  ScratchMarks scratch = {};

  KOKKOS_FUNCTION void operator()(Member const& team, A& a) const {
    Index const first = Index{team.league_rank()} * items_per_team;
    auto const add = [&](Index i) { a.bins[i % A::count] += item(i); };
    if (!scratch.survive(team, [&] {
          Kokkos::parallel_for(Kokkos::TeamThreadRange(team, first, first + items_per_team), add);
        }))
      a.bins[0] += 1;
  }
};

struct TeamsIntoArray {
  using value_type = double[];
  Index value_count;
  ScratchMarks scratch = {};

  KOKKOS_FUNCTION void operator()(Member const& team, double* bins) const {
    Index const first = Index{team.league_rank()} * items_per_team;
    auto const add = [&](Index i) {
      Kokkos::single(Kokkos::PerThread(team),
                     [&] { bins[i % value_count] += static_cast<double>(item(i)); });
    };
    if (!scratch.survive(team, [&] {
          Kokkos::parallel_for(Kokkos::TeamThreadRange(team, first, first + items_per_team), add);
        }))
      bins[0] = inf;
  }
};

struct TeamShape {
  /// 0 for AUTO.
  int size;
  int vector_length;

  [[nodiscard]] Teams policy(int league, Exec const& exec = Exec()) const {
    return size > 0 ? Teams(exec, league, size, vector_length)
                    : Teams(exec, league, Kokkos::AUTO, vector_length);
  }
};

/// On a GPU: part of a warp, whole warps, and sizes that are no power of two.
inline std::vector<TeamShape> team_shapes() {
  if (on_gpu) return {{0, 1}, {0, 8}, {1, 1}, {5, 2}, {32, 4}, {33, 1}, {96, 1}, {3, 32}, {256, 1}};
  return {{0, 1}, {std::min(Exec().concurrency(), 2), 4}};
}

template <class Handle>
concept MakesRangePolicy = requires(Handle const& team) { Kokkos::RangePolicy(team, 0, 1); };

template <class Check>
struct InEveryLane {
  Check check;
  Kokkos::View<int> wrong;

  KOKKOS_FUNCTION void operator()(Member const& team) const {
    if (!check(team)) Kokkos::atomic_inc(&wrong());
  }
};

/// Runs `check(team)`, which returns whether all is well, in every lane.
template <class Check>
int lanes_that_fail(Teams const& policy, Check const& check) {
  Kokkos::View<int> const wrong("wrong");
  Kokkos::parallel_for(policy, InEveryLane<Check>{check, wrong});
  return to_host(wrong)();
}

/// The same in three teams of every shape.
template <class Check>
void check_in_teams(Check const& check) {
  for (TeamShape const shape : team_shapes()) {
    CAPTURE(shape.size, shape.vector_length);
    CHECK(lanes_that_fail(shape.policy(3), check) == 0);
  }
}

}  // namespace test
