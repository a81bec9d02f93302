// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Plans for a TeamPolicy. In Sumac's own kernel, each block runs many teams one after another.

#include <algorithm>
#include <cstddef>
#include <sumac/base/alignment.hpp>
#include <sumac/planning/grid_plan.hpp>
#include <sumac/planning/limit_violation.hpp>
#include <sumac/planning/limits.hpp>
#include <sumac/planning/team_request.hpp>
#include <sumac/planning/tuning/grid.hpp>
#include <sumac/planning/tuning/memory.hpp>
#include <sumac/planning/tuning/teams.hpp>
#include <utility>

namespace sumac::detail {

constexpr bool accumulates_in_registers(ValueShape value) {
  return !value.is_array && value.bytes <= tuning::Grid::largest_register_value;
}

/// Values in memory for each thread of a team. Vector lanes share an array, as on the host. Each
/// has a fixed-size value of its own, as in Kokkos, and only the first lane's counts.
constexpr int slots_per_thread(ValueShape value, int vector_length) {
  return value.is_array ? 1 : vector_length;
}

/// The launch of Sumac's own team kernel at one team size, and the layout of its memory.
struct LeaguePlan {
  LimitViolation violation;
  LaunchShape launch = {};
  /// Whether the threads' slots are in shared memory, and where; otherwise in the workspace.
  bool slots_in_shared = false;
  std::size_t slots_offset = 0;
  std::size_t stride = 0;
  std::size_t workspace_slots = 0;
  std::size_t level0_bytes = 0;
  /// For each block.
  std::size_t level1_bytes = 0;
};

struct LeaguePlanner {
  DeviceLimits device;
  KernelResources kernel;
  TeamRequest request;
  ValueShape value;
  /// Whether the threads merge their values as in a nested reduction, into one slot.
  bool merges_in_team = false;

  /// Whether a thread's value is a variable of its own while the teams run.
  [[nodiscard]] bool keeps_variables() const {
    return merges_in_team || accumulates_in_registers(value);
  }

  [[nodiscard]] LeaguePlan plan(int team_size) const {
    int const threads = team_size * request.vector_length;
    bool const in_variables = keeps_variables();
    int const per_thread = in_variables ? 1 : slots_per_thread(value, request.vector_length);
    auto const slots = static_cast<std::size_t>(merges_in_team ? 1 : team_size * per_thread);
    LeaguePlan plan{
        .violation = {},
        .stride = slot_stride(value),
        .level0_bytes = request.level0_bytes(team_size),
        .level1_bytes = round_up(request.level1.bytes(team_size), tuning::Memory::cache_line)};

    std::size_t const users = team_buffer_bytes(team_size) + plan.level0_bytes;
    std::size_t const available = device.shared_bytes_per_block - kernel.static_shared_bytes;
    // Variables are stored only after the last team, so they may overwrite its scratch.
    plan.slots_offset = in_variables ? 0 : users;
    std::size_t const with_slots =
        std::max(users, plan.slots_offset + slots * plan.stride + value.alignment);
    auto const at_once = [&](std::size_t shared) {
      return blocks_at_once(device, kernel, shared, threads);
    };
    plan.slots_in_shared =
        with_slots <= available && (!in_variables || at_once(with_slots) == at_once(users));
    std::size_t const shared = plan.slots_in_shared ? with_slots : users;

    std::size_t const slots_per_block = plan.slots_in_shared ? 1 : slots + 1;
    plan.violation =
        first_of(block_violation(device, kernel, request.max_block_threads, threads),
                 exceeds(Limit::shared_memory, users + kernel.static_shared_bytes,
                         device.shared_bytes_per_block),
                 exceeds(Limit::device_memory, plan.level1_bytes + slots_per_block * plan.stride,
                         device.memory_bytes));

    auto const resident = static_cast<std::size_t>(device.multiprocessors) *
                          static_cast<std::size_t>(at_once(shared));
    // Blocks that wait for a place would hold level-1 scratch idle.
    std::size_t const waves =
        plan.level1_bytes > 0
            ? 1
            : std::clamp<std::size_t>(
                  tuning::Grid::streaming_waves.partial_bytes / (resident * plan.stride), 1,
                  tuning::Grid::most_waves);
    std::size_t const blocks = std::max<std::size_t>(
        std::min({static_cast<std::size_t>(request.league_size), resident * waves,
                  tuning::Memory::workspace_bytes / (slots_per_block * plan.stride),
                  device.memory_bytes / tuning::Teams::memory_per_level1_byte /
                      std::max<std::size_t>(plan.level1_bytes, 1)}),
        1);
    plan.launch = {static_cast<int>(blocks), request.vector_length, team_size, shared};
    plan.workspace_slots = blocks * slots_per_block;
    return plan;
  }

  /// For `Kokkos::AUTO`: the power of two that keeps most threads busy, with its values in shared
  /// memory if a warp's fit. It is 0 if none can run.
  [[nodiscard]] int automatic_size() const {
    int best = 0;
    std::pair<bool, int> best_merit;
    for (int team_size = 1; team_size * request.vector_length <= device.threads_per_block;
         team_size *= 2) {
      LeaguePlan const candidate = plan(team_size);
      int const threads = team_size * request.vector_length;
      bool const oversized = team_size > 1 && candidate.workspace_slots * candidate.stride >
                                                  tuning::Memory::workspace_bytes;
      if (candidate.violation || oversized) break;

      bool const fast_slots =
          threads >= device.lanes && (candidate.slots_in_shared || keeps_variables());
      auto const affordable =
          candidate.slots_in_shared
              ? tuning::Memory::workspace_bytes
              : tuning::Memory::workspace_bytes /
                    (candidate.workspace_slots / candidate.launch.blocks * candidate.stride);
      auto const blocks = std::min<std::size_t>(
          affordable, static_cast<std::size_t>(device.multiprocessors) *
                          static_cast<std::size_t>(blocks_at_once(
                              device, kernel, candidate.launch.shared_bytes, threads)));
      std::pair const merit{fast_slots, threads * static_cast<int>(blocks)};
      // Up to the preferred size a larger team may keep a tenth fewer; beyond it, it must keep
      // more.
      int const slack = threads <= tuning::Teams::preferred_team_threads
                            ? -best_merit.second / 10
                            : best_merit.second / 10 + 1;
      if (best == 0 || merit >= std::pair(best_merit.first, best_merit.second + slack)) {
        best = team_size;
        best_merit = merit;
      }
    }
    return best;
  }
};

/// The workspace for teams that take turns (engine/team/in_turns.hpp). A group is the slots of one
/// team.
struct TurnPlan {
  int groups;
  int slots_per_thread;
  std::size_t stride;
  std::size_t workspace_bytes;
};

constexpr TurnPlan plan_turns(ValueShape value, int league_size, int team_size, int vector_length) {
  int const per_thread = slots_per_thread(value, vector_length);
  std::size_t const stride = slot_stride(value);
  std::size_t const group_bytes =
      stride * static_cast<std::size_t>(team_size) * static_cast<std::size_t>(per_thread);
  // Half, because the pass that merges them has a workspace too.
  std::size_t const affordable =
      std::max<std::size_t>(tuning::Memory::workspace_bytes / 2 / group_bytes, 1);
  std::size_t const groups = std::min(affordable, static_cast<std::size_t>(league_size));
  return {static_cast<int>(groups), per_thread, stride, groups * group_bytes};
}

}  // namespace sumac::detail
