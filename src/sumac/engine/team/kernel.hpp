// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Sumac's own kernel for a TeamPolicy, on a back end that can make Kokkos's team members. Each
// block runs many teams in turn, and its threads keep their values from one to the next.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <sumac/base/alignment.hpp>
#include <sumac/engine/primitives/grid_merge.hpp>
#include <sumac/engine/team/nested_reduce.hpp>
#include <sumac/planning/grid_plan.hpp>
#include <sumac/planning/tuning/teams.hpp>

namespace sumac::detail {

/// Where a block finds its teams' scratch memory and its threads' slots.
struct LeagueLayout {
  int league_size;
  std::size_t buffer_bytes;
  std::size_t level0_bytes;
  std::byte* level1;
  std::size_t level1_bytes;
  bool slots_in_shared;
  std::size_t slots_offset;
};

/// `placement` says where threads keep their values. The `general` form leaves the team's shape and
/// the place of its slots to run time, so that one compiled kernel serves them all.
template <class Backend, class Invoker, Placement placement, bool general = false>
struct LeagueKernel {
  template <class Block, class Functor, class Combiner>
  KOKKOS_FORCEINLINE_FUNCTION static void run(Block const&, LeagueLayout const& layout,
                                              Functor const& functor, Combiner const& combiner,
                                              GridMemory<Combiner> const& memory) {
    using Value = typename Combiner::value_type;
    typename Backend::TeamBlock const block;
    auto const run_teams = [&](Value* mine) {
      auto const loop = [&] {
        auto const league_size = static_cast<unsigned>(layout.league_size);
        for (auto rank = static_cast<unsigned>(block.index()); rank < league_size;
             rank += block.count()) {
          auto const team = block.member(layout, static_cast<int>(rank));
          Invoker::template apply<Backend>(functor, Combiner::arguments(mine), team);
          // The next team reuses the scratch memory.
          if (layout.level0_bytes + layout.level1_bytes > 0) block.barrier();
        }
      };
      if constexpr (general || placement == Placement::global) {
        loop();
      } else {
        block.template favouring<tuning::Teams::preferred_team_threads>(loop);
      }
    };

    if constexpr (placement == Placement::per_result) {
      keep_per_result(block, layout, combiner, memory, run_teams);
    } else {
      keep_in_slots(block, layout, combiner, memory, run_teams);
    }
  }

 private:
  /// The threads merge as in a nested reduction, so the block needs only one slot.
  template <class Block, class Combiner, class RunTeams>
  KOKKOS_FORCEINLINE_FUNCTION static void keep_per_result(Block const& block,
                                                          LeagueLayout const& layout,
                                                          Combiner const& combiner,
                                                          GridMemory<Combiner> const& memory,
                                                          RunTeams const& run_teams) {
    typename Combiner::value_type value{};
    combiner.init(&value);
    run_teams(&value);
    auto* const merged =
        layout.slots_in_shared ? memory.shared_slots(block)[0] : memory.slots_of(block, 1)[0];
    finish_grid(
        block, combiner, memory, merged,
        [&] {
          merge_over_team(block.member(layout, 0), combiner, value);
          if (block.thread() == 0) overwrite(merged, value);
        },
        [&] { gather_blocks<1>(block, combiner, memory, &value, block.threads()); });
  }

  template <class Block, class Combiner, class RunTeams>
  KOKKOS_FORCEINLINE_FUNCTION static void keep_in_slots(Block const& block,
                                                        LeagueLayout const& layout,
                                                        Combiner const& combiner,
                                                        GridMemory<Combiner> const& memory,
                                                        RunTeams const& run_teams) {
    using Value = typename Combiner::value_type;
    constexpr bool lanes_have_slots = placement != Placement::registers && !Combiner::is_array;
    int const per_thread = lanes_have_slots ? block.vector_length() : 1;
    bool const in_shared = general || placement == Placement::registers
                               ? layout.slots_in_shared
                               : placement == Placement::shared;
    auto const slots = in_shared ? memory.shared_slots(block, layout.slots_offset)
                                 : memory.slots_of(block, block.threads() * per_thread);
    Value* const slot =
        slots[block.team_rank() * per_thread + (lanes_have_slots ? block.lane() : 0)];

    if constexpr (placement == Placement::registers) {
      Value value{};
      combiner.init(&value);
      run_teams(&value);
      block.barrier();
      if (block.lane() == 0) *slot = value;
    } else {
      if (lanes_have_slots || block.lane() == 0) combiner.init(slot);
      block.barrier();
      run_teams(slot);
    }
    merge_grid_in_slots(block, combiner, memory,
                        Slots<Value>{slots.first, slots.stride * per_thread}, block.threads());
  }
};

}  // namespace sumac::detail
