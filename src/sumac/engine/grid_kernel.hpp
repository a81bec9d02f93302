#pragma once

// A whole reduction in one launch. Threads accumulate, each block merges its threads, and the last
// block to finish merges the blocks. The order of all merges is fixed by the plan alone.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <sumac/core/alignment.hpp>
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

/// Merges `count` slots, a power of two, into the first. Ends with a barrier.
template <class Block, class C>
KOKKOS_FORCEINLINE_FUNCTION void merge_slots(Block const& block, C const& combiner,
                                             Slots<typename C::value_type> slots, int count) {
  block.barrier();
  for (int half = count / 2; half > 0; half /= 2) {
    if (block.thread() < half) combiner.join(slots[block.thread()], slots[block.thread() + half]);
    block.barrier();
  }
}

/// Merges the first `width` lanes of each warp into its lane 0.
template <class Block, class C>
KOKKOS_FORCEINLINE_FUNCTION void merge_lanes([[maybe_unused]] Block const& block,
                                             [[maybe_unused]] C const& combiner,
                                             [[maybe_unused]] typename C::value_type& value,
                                             [[maybe_unused]] int width) {
  if constexpr (Block::lanes > 1) {
    for (int half = width / 2; half > 0; half /= 2) {
      typename C::value_type received = value;
      block.shuffle_down(received, value, half);
      // The other lanes would count items twice, which a join may take for an error.
      if (block.thread() % Block::lanes < half) combiner.join(&value, &received);
    }
  }
}

template <class Device, class Feed, Placement placement>
struct GridKernel {
  template <class Block, class Space, class Functor, class C>
  KOKKOS_FORCEINLINE_FUNCTION static void run(Block const& block, Space const& space,
                                              Functor const& functor, C const& combiner,
                                              GridMemory<C> const& memory) {
    using Value = typename C::value_type;
    auto const slots = block_slots(block, memory);
    if constexpr (placement == Placement::registers) {
      Value value;
      reduce(block, space, functor, combiner, memory, slots, &value);
    } else {
      reduce(block, space, functor, combiner, memory, slots, slots[block.thread()]);
    }
  }

 private:
  template <class Block, class C>
  KOKKOS_FORCEINLINE_FUNCTION static Slots<typename C::value_type> block_slots(
      Block const& block, GridMemory<C> const& memory) {
    std::size_t const stride = memory.workspace.stride;
    if constexpr (placement == Placement::global) {
      auto const first = static_cast<std::size_t>(block.count() + block.index() * block.threads());
      return {memory.workspace.first + first * stride, stride};
    } else {
      return {align_up(block.shared_memory(), alignof(typename C::value_type)), stride};
    }
  }

  template <class Block, class Space, class Functor, class C, class Value>
  KOKKOS_FORCEINLINE_FUNCTION static void reduce(Block const& block, Space const& space,
                                                 Functor const& functor, C const& combiner,
                                                 GridMemory<C> const& memory, Slots<Value> slots,
                                                 Value* mine) {
    auto const thread = static_cast<std::size_t>(block.thread());
    auto const threads = static_cast<std::size_t>(block.threads());

    combiner.init(mine);
    walk_grid<unroll<Value>>(block, space, [&](auto... indices) {
      Feed::template apply<Device>(functor, C::arguments(mine), indices...);
    });
    merge_block(block, combiner, slots, mine);

    if (block.count() > 1) {
      Value* const partial = memory.workspace[block.index()];
      for (std::size_t i = thread; i < combiner.length(); i += threads) partial[i] = slots[0][i];
      if (!block.arrives_last(memory.arrivals)) return;

      combiner.init(mine);
      for (int other = block.thread(); other < block.count(); other += block.threads()) {
        combiner.join(mine, memory.workspace[other]);
      }
      merge_block(block, combiner, slots, mine);
    }

    if (thread == 0) combiner.final(slots[0]);
    if constexpr (C::is_array) block.barrier();
    memory.delivery.write(combiner, slots[0], thread, threads);
    if constexpr (C::is_array) block.barrier();
    if (thread == 0 && memory.delivery.mailbox != nullptr)
      block.signal_host(memory.delivery.mailbox_full);
  }

  /// Leaves the block's value in slot 0, and ends with a barrier.
  template <class Block, class C, class Value>
  KOKKOS_FORCEINLINE_FUNCTION static void merge_block(Block const& block, C const& combiner,
                                                      Slots<Value> slots,
                                                      [[maybe_unused]] Value* mine) {
    if constexpr (placement == Placement::registers) {
      int const width = Kokkos::min(block.threads(), +Block::lanes);
      merge_lanes(block, combiner, *mine, width);
      if (block.thread() % Block::lanes == 0) *slots[block.thread() / Block::lanes] = *mine;
      merge_slots(block, combiner, slots, block.threads() / width);
    } else {
      merge_slots(block, combiner, slots, block.threads());
    }
  }

  template <class Value>
  static constexpr int unroll = tuning::device_unroll(sizeof(Value));
};

}  // namespace sumac::detail
