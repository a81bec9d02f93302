// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The end of a reduction in one launch. Each block merges its threads, and the last block to finish
// merges the blocks. The order of all merges is fixed by the shape of the launch alone.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <sumac/backend/selection.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/engine/primitives/block_merge.hpp>
#include <sumac/engine/primitives/result_sink.hpp>
#include <sumac/planning/tuning/grid.hpp>
#include <sumac/reduction/combiner_traits.hpp>

namespace sumac::detail {

template <class Combiner>
struct GridMemory {
  /// One value for each block, then, if they are in global memory, those of the threads.
  Slots<typename Combiner::value_type> workspace;
  Counters* counters = nullptr;
  ResultSink<Combiner> sink;
  bool no_items = false;
  /// As in `GridPlan`.
  int owners = 0;

  /// This block's `count` slots in the workspace.
  template <class Block>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Slots<typename Combiner::value_type> slots_of(
      Block const& block, int count) const {
    std::size_t const first =
        static_cast<std::size_t>(block.count()) +
        static_cast<std::size_t>(block.index()) * static_cast<std::size_t>(count);
    return {workspace.first + first * workspace.stride, workspace.stride};
  }

  /// Slots in shared memory, from `offset` on.
  template <class Block>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Slots<typename Combiner::value_type> shared_slots(
      Block const& block, std::size_t offset = 0) const {
    return {align_up(block.template shared_memory<std::byte>() + offset,
                     alignof(typename Combiner::value_type)),
            workspace.stride};
  }
};

template <class Exec, class Combiner>
GridMemory<Combiner> reserve_grid_memory(Workspace<Exec>& workspace, std::size_t slots,
                                         std::size_t stride, ResultSink<Combiner> const& sink,
                                         bool no_items) {
  return {{workspace.reserve(Area::values, saturated_bytes(slots, stride),
                             alignof(typename Combiner::value_type)),
           stride},
          workspace.counters(),
          sink,
          no_items};
}

/// `merge_block()` leaves the value of the block's threads in `merged`. `gather()` gives each
/// thread of the last block, in place of its own value, its share of the blocks' values.
template <class Block, class Combiner, class Value, class MergeBlock, class Gather>
KOKKOS_FORCEINLINE_FUNCTION void finish_grid(Block const& block, Combiner const& combiner,
                                             GridMemory<Combiner> const& memory, Value* merged,
                                             MergeBlock const& merge_block, Gather const& gather) {
  [[maybe_unused]] auto const thread = static_cast<std::size_t>(block.thread());
  [[maybe_unused]] auto const threads = static_cast<std::size_t>(block.threads());

  // The last block comes round a second time, through code that is by then in the cache.
  SUMAC_DETAIL_UNROLL(1)
  for (bool holds_all = block.count() == 1;; holds_all = true) {
    merge_block();
    if (holds_all) break;
    Value* const partial = memory.workspace[block.index()];
    if constexpr (copied_by_block<Combiner>) {
      copy_by_block(block, partial, merged);
    } else {
      for_my_elements(combiner, thread, threads, [&](std::size_t i) { partial[i] = merged[i]; });
    }
    if (!block.arrives_last(&memory.counters->arrivals)) return;
    gather();
  }
  if constexpr (!takes_any_order<Combiner>) {
    // As in Kokkos, no items give what `init` does, even if that is no identity of `join`.
    if (memory.no_items && thread == 0) combiner.init(merged);
  }
  memory.sink.finish(block, combiner, merged);
}

/// Joins every `step`-th of the blocks' values, from this thread's own number on, into a new value.
template <int Unroll, class Block, class Combiner, class Value>
KOKKOS_FORCEINLINE_FUNCTION void gather_blocks(Block const& block, Combiner const& combiner,
                                               GridMemory<Combiner> const& memory, Value* mine,
                                               int step) {
  combiner.init(mine);
  SUMAC_DETAIL_UNROLL(Unroll)
  for (int other = block.thread(); other < block.count(); other += step)
    combiner.join(mine, memory.workspace[other]);
}

/// Merges the values in all threads' registers, and delivers the result.
template <class Block, class Combiner, class Value>
KOKKOS_FORCEINLINE_FUNCTION void merge_grid_by_lanes(Block const& block, Combiner const& combiner,
                                                     GridMemory<Combiner> const& memory,
                                                     Slots<Value> slots, Value& mine) {
  finish_grid(
      block, combiner, memory, &mine, [&] { merge_registers(block, combiner, slots, mine); },
      [&] { gather_blocks<1>(block, combiner, memory, &mine, block.threads()); });
}

/// The same for values in the first `count` slots of each block.
template <class Block, class Combiner, class Value>
KOKKOS_FORCEINLINE_FUNCTION void merge_grid_in_slots(Block const& block, Combiner const& combiner,
                                                     GridMemory<Combiner> const& memory,
                                                     Slots<Value> slots, int count) {
  auto const gather = [&] {
    if constexpr (Combiner::joins_by_element) {
      if (is_long_for(block, combiner)) {
        fold_by_element(block, combiner, memory.workspace, block.count(), slots[0]);
        count = 1;
        return;
      }
    }
    constexpr int unroll =
        sizeof(Value) <= tuning::Grid::largest_unrolled_merge ? tuning::Grid::gather_unroll : 1;
    if (block.thread() < count)
      gather_blocks<unroll>(block, combiner, memory, slots[block.thread()], count);
  };
  finish_grid(
      block, combiner, memory, slots[0], [&] { merge_slots(block, combiner, slots, count); },
      gather);
}

}  // namespace sumac::detail
