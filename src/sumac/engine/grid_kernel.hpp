#pragma once

// A whole reduction in one launch. Threads accumulate, each block merges its threads, and the last
// block to finish merges the blocks. The order of all merges is fixed by the plan alone.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <sumac/core/alignment.hpp>
#include <sumac/device/unroll.hpp>
#include <sumac/engine/block_merge.hpp>
#include <sumac/engine/delivery.hpp>
#include <sumac/engine/grid_walk.hpp>
#include <sumac/planning/grid_plan.hpp>
#include <sumac/planning/tuning.hpp>

namespace sumac::detail {

template <class C>
struct GridMemory {
  /// One value for each block, then, under `Placement::global`, one for each thread.
  Slots<typename C::value_type> workspace;
  unsigned* arrivals = nullptr;
  Delivery<C> delivery;
};

template <class Device, class Feed, Placement placement>
struct GridKernel {
  template <class Block, class Space, class Functor, class C>
  KOKKOS_FORCEINLINE_FUNCTION static void run(Block const& block, Space const& space,
                                              Functor const& functor, C const& combiner,
                                              GridMemory<C> const& memory) {
    using Value = typename C::value_type;
    auto const slots = block_slots(block, memory);
    auto const accumulate = [&](Value* mine) {
      combiner.init(mine);
      walk_grid<tuning::device_unroll>(block, space, [&](auto... indices) {
        Feed::template apply<Device>(functor, C::arguments(mine), indices...);
      });
    };

    if constexpr (placement == Placement::lanes) {
      Value value{};
      accumulate(&value);
      merge_grid(block, combiner, memory, slots, &value);
    } else {
      if constexpr (placement == Placement::registers) {
        Value value{};
        accumulate(&value);
        *slots[block.thread()] = value;
      } else {
        accumulate(slots[block.thread()]);
      }
      merge_grid(block, combiner, memory, slots, slots[block.thread()]);
    }
  }

 private:
  template <class Block, class C>
  KOKKOS_FORCEINLINE_FUNCTION static Slots<typename C::value_type> block_slots(
      Block const& block, GridMemory<C> const& memory) {
    std::size_t const stride = memory.workspace.stride;
    if constexpr (placement == Placement::global) {
      int const first = block.count() + block.index() * block.threads();
      return {memory.workspace.first + static_cast<std::size_t>(first) * stride, stride};
    } else {
      return {align_up(block.shared_memory(), alignof(typename C::value_type)), stride};
    }
  }

  template <class Block, class C, class Value>
  KOKKOS_FORCEINLINE_FUNCTION static void merge_grid(Block const& block, C const& combiner,
                                                     GridMemory<C> const& memory,
                                                     Slots<Value> slots, Value* mine) {
    auto const thread = static_cast<std::size_t>(block.thread());
    auto const threads = static_cast<std::size_t>(block.threads());
    Value* const merged = placement == Placement::lanes ? mine : slots[0];

    // The last block comes round a second time, through code that is by then in the cache.
    SUMAC_DETAIL_UNROLL(1)
    for (bool holds_all = block.count() == 1;; holds_all = true) {
      if constexpr (placement == Placement::lanes) {
        merge_registers(block, combiner, slots, *mine);
      } else {
        merge_slots(block, combiner, slots, block.threads());
      }
      if (holds_all) break;

      Value* const partial = memory.workspace[block.index()];
      for_my_elements(combiner, thread, threads, [&](std::size_t i) { partial[i] = merged[i]; });
      if (!block.arrives_last(memory.arrivals)) return;

      combiner.init(mine);
      SUMAC_DETAIL_UNROLL(1)
      for (int other = block.thread(); other < block.count(); other += block.threads()) {
        combiner.join(mine, memory.workspace[other]);
      }
    }

    if (thread == 0) combiner.final(merged);
    if constexpr (C::is_array) block.barrier();
    memory.delivery.write(combiner, merged, thread, threads);
    if constexpr (C::is_array) block.barrier();
    if (thread == 0 && memory.delivery.mailbox != nullptr)
      block.signal_host(memory.delivery.mailbox_full);
  }
};

}  // namespace sumac::detail
