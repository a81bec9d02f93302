// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Merges the values of a block's threads, in a fixed order.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <sumac/base/alignment.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/planning/tuning/grid.hpp>
#include <sumac/reduction/combiner.hpp>

namespace sumac::detail {

/// Whether arrays are best merged with a thread for each element. In a tree, one thread joins a
/// whole array at each level while more and more stand idle.
template <class Block, class Combiner>
KOKKOS_FORCEINLINE_FUNCTION bool is_long_for(Block const& block, Combiner const& combiner) {
  return combiner.length() >= static_cast<std::size_t>(block.threads()) / 2;
}

template <class Block, class Combiner, class Value>
KOKKOS_FORCEINLINE_FUNCTION void fold_by_element(Block const& block, Combiner const& combiner,
                                                 Slots<Value> arrays, int count, Value* into) {
  SingleCombiner<Value> const single{};
  for (std::size_t i = block.thread(); i < combiner.length(); i += block.threads()) {
    auto merged = arrays[0][i];
    for (int array = 1; array < count; ++array) single.join(&merged, arrays[array] + i);
    into[i] = merged;
  }
}

/// Merges `count` slots into the first. Ends with a barrier.
template <class Block, class Combiner>
KOKKOS_FORCEINLINE_FUNCTION void merge_slots(Block const& block, Combiner const& combiner,
                                             Slots<typename Combiner::value_type> slots,
                                             int count) {
  block.barrier();
  if constexpr (Combiner::joins_by_element) {
    if (is_long_for(block, combiner)) {
      fold_by_element(block, combiner, slots, count, slots[0]);
      block.barrier();
      return;
    }
  }
  while (count > 1) {
    int const kept = (count + 1) / 2;
    if (block.thread() + kept < count)
      combiner.join(slots[block.thread()], slots[block.thread() + kept]);
    block.barrier();
    count = kept;
  }
}

/// Merges each group of `width` lanes. Every lane joins, which spares a branch that would keep two
/// whole values in registers.
template <class Block, class Combiner>
KOKKOS_FORCEINLINE_FUNCTION void merge_lanes(Block const& block, Combiner const& combiner,
                                             typename Combiner::value_type& value, int width) {
  using Value = typename Combiner::value_type;
  [[maybe_unused]] constexpr int steps =
      sizeof(Value) <= tuning::Grid::largest_unrolled_merge ? Block::lanes : 1;
  SUMAC_DETAIL_UNROLL(steps)
  for (int half = Block::lanes / 2; half > 0; half /= 2) {
    if (half >= width) continue;
    Value received = value;
    block.exchange(received, value, half);
    combiner.join(&value, &received);
  }
}

/// Merges values that are in the registers of a power of two of full warps. Only thread 0 is left
/// with the block's value.
template <class Block, class Combiner>
KOKKOS_FORCEINLINE_FUNCTION void merge_registers(Block const& block, Combiner const& combiner,
                                                 Slots<typename Combiner::value_type> slots,
                                                 typename Combiner::value_type& value) {
  auto const thread = static_cast<unsigned>(block.thread());
  int const warps = block.threads() / Block::lanes;
  merge_lanes(block, combiner, value, Block::lanes);
  if (thread % Block::lanes == 0) *slots[thread / Block::lanes] = value;
  block.barrier();
  if (thread >= Block::lanes) return;
  value = *slots[thread & (warps - 1)];
  merge_lanes(block, combiner, value, warps);
}

}  // namespace sumac::detail
