// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// For kernels in which groups of threads work on different outputs: where a thread keeps its value,
// and how a group merges.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <new>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/engine/primitives/block_merge.hpp>
#include <sumac/planning/axes_plan.hpp>
#include <sumac/planning/tuning/grid.hpp>
#include <sumac/reduction/accumulator_traits.hpp>
#include <sumac/reduction/combiner.hpp>
#include <sumac/reduction/invokers.hpp>
#include <sumac/reduction/merge_into.hpp>

namespace sumac::detail {

template <class A>
inline constexpr bool lives_in_registers = accumulator_traits<A>::access == AccessPattern::plain &&
                                           sizeof(A) <= tuning::Grid::largest_shuffled_value;

/// One slot for each thread, in shared memory unless `global` is set.
template <class A>
struct BlockSlots {
  std::byte* global;
  std::size_t stride;

  template <class Block>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Slots<A> of(Block const& block) const {
    if (lives_in_registers<A> || global == nullptr)
      return {block.template shared_memory<A>(), stride};
    return {global + stride * block.threads() * block.index(), stride};
  }
};

template <class A, class Exec>
BlockSlots<A> reserve_slots(Workspace<Exec>& workspace, SlotPlan const& plan, int blocks) {
  std::size_t const bytes = plan.stride * plan.threads * blocks;
  return {plan.shared_bytes > 0 ? nullptr : workspace.reserve(Area::scratch, bytes, alignof(A)),
          plan.stride};
}

/// Calls `work(value)` with an empty accumulator, which is a variable or else the thread's slot.
template <class A, class Work>
KOKKOS_FORCEINLINE_FUNCTION void with_empty(A* slot, Work const& work) {
  if constexpr (lives_in_registers<A>) {
    A value{};
    work(value);
  } else {
    work(*new (slot) A());
  }
}

/// The continuation for an item that has been fetched.
template <class Backend, class A, class Item>
KOKKOS_FORCEINLINE_FUNCTION auto add_later(A& accumulator, Item const& item) {
  require_merge_on<Backend>(accumulator);
  return [&accumulator, item] { AddReturned<void>::add<Backend>(accumulator, item); };
}

/// Groups of `size` threads that lie `spacing` apart merge into the one whose `place` is 0. All
/// threads of a warp call this if it is done by shuffles, and otherwise all of the block.
template <class Backend, class Block, class A>
KOKKOS_FORCEINLINE_FUNCTION void merge_group(Block const& block, Slots<A> slots, A& value,
                                             unsigned place, unsigned size, unsigned spacing) {
  if (size == 1) return;
  if constexpr (Backend::lanes > 1 && lives_in_registers<A>) {
    if (spacing == 1 && size <= Backend::lanes)
      return merge_lanes(block, SingleCombiner<A>{}, value, static_cast<int>(size));
  }
  for (unsigned count = size; count > 1; count = (count + 1) / 2) {
    unsigned const kept = (count + 1) / 2;
    if constexpr (lives_in_registers<A>) {
      if (place >= kept && place < count) *slots[block.thread()] = value;
    }
    block.barrier();
    if (place + kept < count) merge_into(value, *slots[block.thread() + kept * spacing]);
  }
  block.barrier();
}

}  // namespace sumac::detail
