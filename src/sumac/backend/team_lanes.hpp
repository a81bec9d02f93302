// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What a nested call sees of its team on a GPU, whether Kokkos or Sumac launched the kernel.

#include <concepts>
#include <cstddef>
#include <sumac/planning/tuning/teams.hpp>

namespace sumac::detail {

inline constexpr int widest_warp = 64;

/// Neighbouring lanes of one warp.
struct LaneGroup {
  int first;
  int count;
};

/// Where a team's warps post values for one another. It is static shared memory, apart from the
/// user's scratch memory.
struct alignas(16) TeamBoard {
  std::byte bytes[tuning::Teams::board_bytes];
};

/// The team's lanes are numbered `team_rank() * vector_length() + lane()`, and fill warps in that
/// order. The last warp may be short. The vector length is a power of two, and at most a warp.
template <class Lanes>
concept TeamLanes = requires(Lanes const& team, LaneGroup group, unsigned word) {
  { team.lane() } -> std::same_as<int>;
  { team.vector_length() } -> std::same_as<int>;
  { team.team_rank() } -> std::same_as<int>;
  { team.team_size() } -> std::same_as<int>;
  { team.warp_size() } -> std::same_as<int>;

  // All lanes of the team make these calls. The second returns the bytes of a `TeamBoard`.
  team.team_barrier();
  { team.board() } -> std::same_as<std::byte*>;

  // Whether the group of a shuffle may be the whole warp, until the lanes next take different
  // paths.
  { team.is_converged() } -> std::same_as<bool>;

  // All lanes of the group make these. The second returns the word of a given lane of the warp.
  team.barrier(group);
  { team.shuffle(group, word, group.first) } -> std::same_as<unsigned>;
};

/// Each GPU's back end specialises it. It is made from a nested range or a team's member.
template <class Exec>
struct TeamLanesOf;

}  // namespace sumac::detail
