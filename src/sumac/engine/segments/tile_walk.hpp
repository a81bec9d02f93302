// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A warp's walk over its span of segments, for small items. It fetches tiles of consecutive items
// whatever the segments are, so short segments cost no trips to memory of their own.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <new>
#include <sumac/backend/intrinsics.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/engine/primitives/batches.hpp>
#include <sumac/engine/primitives/block_merge.hpp>
#include <sumac/planning/tuning/segments.hpp>
#include <sumac/reduction/combiner.hpp>
#include <sumac/reduction/invokers.hpp>

namespace sumac::detail {

/// Reduces the span between `from` and `to`. `emit(segment, value)` gets the span's part of each
/// segment, the last of which may end later. Returns false in some lane if the offsets decrease.
template <class Backend, class A, class Item, class Block, class Path, class Point, class Get,
          class Emit>
KOKKOS_FORCEINLINE_FUNCTION bool walk_tiles(Block const& block, Path const& path, Point const from,
                                            Point const to, Get const& get, Emit const& emit) {
  constexpr int lanes = Block::lanes;
  constexpr int rows = tuning::Segments::tile_rows;
  int const lane = block.thread() % lanes;
  Item* const staged = reinterpret_cast<Item*>(block.template shared_memory<Item>()) +
                       (block.thread() - lane) * rows;

  bool sound = from.item <= to.item;
  std::int64_t segment = from.segment;
  // This lane's part of `segment` so far.
  A open{};
  auto const close = [&] {
    merge_lanes(block, SingleCombiner<A>{}, open, lanes);
    if (lane == 0) emit(segment, open);
    open = A();
  };

  SUMAC_DETAIL_UNROLL(1)
  for (std::int64_t tile = from.item; tile <= to.item; tile += rows * lanes) {
    auto const size = static_cast<int>(Kokkos::min<std::int64_t>(to.item - tile, rows * lanes));
    // Where segment `s` ends within the tile, or `size + 1` if it ends later.
    auto const end_of = [&](std::int64_t s) {
      std::int64_t const offset = path.offset(Kokkos::min(s + 1, to.segment));
      return static_cast<int>(
          Kokkos::clamp<std::int64_t>(offset - tile, s < to.segment ? 0 : size + 1, size + 1));
    };
    Vacancy<Item> items[rows];
    auto const fetch = [&](int count) {
      SUMAC_DETAIL_UNROLL()
      for (int row = 0; row < rows; ++row) {
        if (count == rows * lanes || row * lanes + lane < count)
          new (&items[row].value) Item(get(tile + row * lanes + lane));
      }
    };
    // A full tile has no branches, behind which a function that computes would wait for each load.
    if (size == rows * lanes) {
      fetch(rows * lanes);
    } else {
      fetch(size);
    }
    // The offsets share the items' trip to memory.
    int begin = end_of(segment);
    int end = end_of(segment + 1 + lane);
    issue_loads();
    SUMAC_DETAIL_UNROLL()
    for (int row = 0; row < rows; ++row) {
      int const k = row * lanes + lane;
      if (k < Kokkos::min(begin, size))
        AddReturned<void>::add<Backend>(open, items[row].value, tile + k);
    }
    if (begin > size) continue;

    block.warp_barrier();
    SUMAC_DETAIL_UNROLL()
    for (int row = 0; row < rows; ++row) {
      if (row * lanes + lane < size) new (staged + row * lanes + lane) Item(items[row].value);
    }
    block.warp_barrier();
    sound &= path.offset(segment) <= path.offset(segment + 1);
    close();
    ++segment;

    // A lane for each segment that ends in the tile. Long ones then get the whole warp in turn.
    for (;;) {
      std::int64_t const mine = segment + lane;
      int const previous = block.from_lane(end, (lane + lanes - 1) % lanes);
      int const first = lane == 0 ? begin : previous;
      int const ended = Kokkos::Experimental::countr_one_builtin(block.vote(end <= size));
      if (ended == 0) break;
      bool const active = lane < ended;
      bool const waits = active && end - first > tuning::Segments::longest_lane_segment;
      if (active) sound &= path.offset(mine) <= path.offset(mine + 1);
      if (active && !waits) {
        A value{};
        SUMAC_DETAIL_UNROLL(4)
        for (int k = first; k < end; ++k)
          AddReturned<void>::add<Backend>(value, staged[k], tile + k);
        emit(mine, value);
      }
      for (auto waiting = block.vote(waits); waiting != 0; waiting &= waiting - 1) {
        int const owner = Kokkos::Experimental::countr_zero_builtin(waiting);
        int const last = block.from_lane(end, owner);
        A value{};
        SUMAC_DETAIL_UNROLL(1)
        for (int k = block.from_lane(first, owner) + lane; k < last; k += lanes)
          AddReturned<void>::add<Backend>(value, staged[k], tile + k);
        merge_lanes(block, SingleCombiner<A>{}, value, lanes);
        if (lane == 0) emit(segment + owner, value);
      }
      begin = block.from_lane(end, ended - 1);
      segment += ended;
      if (ended < lanes) break;
      end = end_of(segment + lane);
    }
    SUMAC_DETAIL_UNROLL(1)
    for (int k = begin + lane; k < size; k += lanes)
      AddReturned<void>::add<Backend>(open, staged[k], tile + k);
  }
  if (segment != to.segment) return false;
  close();
  return sound;
}

}  // namespace sumac::detail
