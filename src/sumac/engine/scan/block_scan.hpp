// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Scans over the lanes of a warp and the threads of a block. Lower values are always on the left.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <new>
#include <sumac/backend/concepts.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/base/unroll.hpp>

namespace sumac::detail {

/// As `overwrite` does.
template <class Combiner, class Value>
KOKKOS_FORCEINLINE_FUNCTION void copy_value(Combiner const& combiner, Value* to,
                                            Value const* from) {
  for (std::size_t i = 0; i < combiner.length(); ++i) overwrite(to + i, from[i]);
}

template <class Combiner>
KOKKOS_FORCEINLINE_FUNCTION auto empty_value(Combiner const& combiner) {
  typename Combiner::value_type value{};
  combiner.init(&value);
  return value;
}

template <class Combiner, class Value>
KOKKOS_FORCEINLINE_FUNCTION Value joined(Combiner const& combiner, Value left, Value const& right) {
  combiner.join(&left, &right);
  return left;
}

/// In each group of `width` lanes, returns the join of the lower lanes' values, and leaves that of
/// all in `value`.
template <class Block, class Combiner, class Value>
KOKKOS_FORCEINLINE_FUNCTION Value scan_lanes(Block const& block, Combiner const& combiner,
                                             Value& value, int width) {
  Value before = empty_value(combiner);
  [[maybe_unused]] constexpr int steps = sizeof(Value) <= 16 ? Block::lanes : 1;
  SUMAC_DETAIL_UNROLL(steps)
  for (int distance = 1; distance < width; distance *= 2) {
    Value other = value;
    block.exchange(other, value, distance);
    if ((block.thread() & distance) != 0) {
      before = joined(combiner, other, before);
      Value const lower = other;
      other = value;
      value = lower;
    }
    combiner.join(&value, &other);
  }
  return before;
}

/// Replaces each of `count` values with the join of all up to it, through as many `spare` slots.
/// Begins and ends with a barrier.
template <class Block, class Combiner, class Value>
KOKKOS_FORCEINLINE_FUNCTION void scan_slots(Block const& block, Combiner const& combiner,
                                            Slots<Value> values, Slots<Value> spare, int count) {
  block.barrier();
  // After an odd number of steps, one more only copies the values back.
  bool in_spare = false;
  SUMAC_DETAIL_UNROLL(1)
  for (int distance = 1; distance < count || in_spare; distance *= 2, in_spare = !in_spare) {
    Slots<Value> const from = in_spare ? spare : values;
    Slots<Value> const to = in_spare ? values : spare;
    SUMAC_DETAIL_UNROLL(1)
    for (int slot = block.thread(); slot < count; slot += block.threads()) {
      copy_value(combiner, to[slot], from[slot >= distance ? slot - distance : slot]);
      if (slot >= distance) combiner.join(to[slot], from[slot]);
    }
    block.barrier();
  }
}

/// Returns the join of all that comes before this thread's value. `link(total)` is given that of
/// the block, and returns all before the block. The first warp calls it, or without lanes the first
/// thread. `spare` has a value for each warp, or without lanes two for each thread.
template <class Block, class Combiner, class Value, class Link>
KOKKOS_FORCEINLINE_FUNCTION Value scan_threads(Block const& block, Combiner const& combiner,
                                               int threads, Value mine, Value* spare,
                                               Link const& link) {
  auto const thread = static_cast<unsigned>(block.thread());
  if constexpr (LaneBlock<Block>) {
    auto const warps = static_cast<unsigned>(threads / Block::lanes);
    Value const in_warp = scan_lanes(block, combiner, mine, Block::lanes);
    if (thread % Block::lanes == 0) new (spare + thread / Block::lanes) Value(mine);
    block.barrier();
    if (warp_of(block) == 0) {
      Value total = spare[thread % warps];
      Value const in_block = scan_lanes(block, combiner, total, static_cast<int>(warps));
      Value const before = link(total);
      block.warp_barrier();
      if (thread < warps) spare[thread] = joined(combiner, before, in_block);
    }
    block.barrier();
    return joined(combiner, spare[thread / Block::lanes], in_warp);
  } else {
    auto const slots = [](Value* first) {
      return Slots<Value>{reinterpret_cast<std::byte*>(first), sizeof(Value)};
    };
    new (spare + thread) Value(mine);
    scan_slots(block, combiner, slots(spare), slots(spare + threads), threads);
    if (thread == 0) new (spare + threads) Value(link(spare[threads - 1]));
    block.barrier();
    return thread == 0 ? spare[threads] : joined(combiner, spare[threads], spare[thread - 1]);
  }
}

}  // namespace sumac::detail
