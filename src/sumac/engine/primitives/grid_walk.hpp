// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Shares a domain among the threads of a grid, so that neighbouring threads take
// neighbouring items. `visit(indices...)` is called exactly once for each, and may return a
// continuation. No more than `Unroll` items pass without a call of `end_step()`,
// which all lanes of a warp make together.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/engine/primitives/batches.hpp>
#include <sumac/engine/primitives/cursor.hpp>
#include <sumac/planning/box_plan.hpp>
#include <sumac/reduction/invokers.hpp>

namespace sumac::detail {

/// Where no lane is idle, a warp can rejoin after each item, and not only after a step.
template <class EndStep>
KOKKOS_FORCEINLINE_FUNCTION DoNothing within_step(EndStep const&) {
  return {};
}
template <class Block>
KOKKOS_FORCEINLINE_FUNCTION RejoinLanes<Block> within_step(RejoinLanes<Block> const& rejoin) {
  return rejoin;
}

/// Each block takes `Unroll` consecutive rows of items at a time, which on an H100 streams up to 2%
/// faster than a plain grid stride. A thread takes `Run` neighbours in a row. What is left is
/// spread evenly, in consecutive rows too, since those often read the same memory.
template <int Unroll, int Run = 1, class Block, class Index, class Visit, class EndStep = DoNothing>
KOKKOS_FORCEINLINE_FUNCTION void walk_grid(Block const& block, Line<Index> const& line,
                                           Visit const& visit, EndStep const& end_step = {}) {
  auto const threads = static_cast<unsigned>(block.threads());
  auto const thread = static_cast<unsigned>(block.thread());
  unsigned const block_start = threads * static_cast<unsigned>(block.index());
  unsigned const grid = threads * static_cast<unsigned>(block.count());
  unsigned const step = Unroll * grid;
  auto start = static_cast<std::uint64_t>(line.begin);
  std::uint64_t left = line.count;

  SUMAC_DETAIL_UNROLL(1)
  for (; left >= step; left -= step, start += step) {
    auto const first = static_cast<Index>(start + (Unroll * block_start + Run * thread));
    unrolled<Unroll>(
        [&](unsigned row) {
          return visit(static_cast<Index>(
              first + static_cast<Index>(row / Run * Run * threads + row % Run)));
        },
        within_step(end_step));
    end_step();
  }

  auto const rest = static_cast<unsigned>(left);
  auto const index = static_cast<unsigned>(block.index());
  unsigned const rows = divide_up(rest, threads);
  unsigned const share = rows / static_cast<unsigned>(block.count());
  unsigned const longer = rows % static_cast<unsigned>(block.count());
  unsigned offset = (index * share + Kokkos::min(index, longer)) * threads + thread;
  unsigned const end = Kokkos::min(rest, offset + (index < longer ? share + 1 : share) * threads);
  SUMAC_DETAIL_UNROLL(1)
  for (; offset + threads < end; offset += 2 * threads) {
    unrolled<2>(
        [&](unsigned row) { return visit(static_cast<Index>(start + (offset + row * threads))); });
  }
  if (offset < end) complete([&] { return visit(static_cast<Index>(start + offset)); });
}

template <int Unroll, class Coordinate, class Block, class Domain, class Visit,
          class EndStep = DoNothing>
KOKKOS_FORCEINLINE_FUNCTION void walk_box(Block const& block, Domain const& box, Visit const& visit,
                                          EndStep const& end_step = {}) {
  auto const grid = static_cast<unsigned>(block.threads() * block.count());
  auto const thread = static_cast<unsigned>(block.threads() * block.index() + block.thread());
  if (box.count == 0) return;

  Cursor<Coordinate, Domain> cursor(box, thread);
  Cursor<Coordinate, Domain> const step(box, grid);
  std::uint64_t left = box.count / grid;
  bool const one_more = thread < box.count - left * grid;
  auto const next = [&](int) {
    auto const here = cursor;
    cursor.advance(box, step);
    return here.apply(box, visit);
  };
  if constexpr (Unroll > 1) {
    SUMAC_DETAIL_UNROLL(1)
    for (; left >= Unroll; left -= Unroll) {
      unrolled<Unroll>(next);
      end_step();
    }
  }
  SUMAC_DETAIL_UNROLL(1)
  for (std::uint64_t item = 0; item <= left; ++item) {
    if (item < left || one_more) unrolled<1>(next);
    end_step();
  }
}

template <int Unroll, class Block, class Index, std::size_t Rank, bool Reversed, class Visit,
          class EndStep>
KOKKOS_FORCEINLINE_FUNCTION void walk_box_tiles(Block const& block,
                                                Box<Index, Rank, Reversed> const& box,
                                                BoxTiles const& tiles, Visit const& visit,
                                                EndStep const& end_step) {
  auto const thread = static_cast<unsigned>(block.thread());
  auto const layers = static_cast<unsigned>(box.extent[Rank - 1]);
  SUMAC_DETAIL_UNROLL(1)
  for (auto tile = static_cast<unsigned>(block.index()); tile < tiles.count;
       tile += block.count()) {
    unsigned const patch = tile % tiles.patches;
    unsigned const along = patch % tiles.patches_in_row * tiles.width + thread % tiles.width;
    unsigned const row =
        patch / tiles.patches_in_row * (block.threads() / tiles.width) + thread / tiles.width;
    bool const inside = along < tiles.row_items && row < tiles.rows;
    Cursor<std::uint32_t, Box<Index, Rank, Reversed>> const base(box,
                                                                 row * tiles.row_items + along);
    unsigned layer = tile / tiles.patches * tiles.depth;
    unsigned const end = Kokkos::min(layer + tiles.depth, layers);
    auto const in_layer = [&](int ahead) { return base.apply_ahead(box, layer, ahead, visit); };
    SUMAC_DETAIL_UNROLL(1)
    for (; layer + Unroll <= end; layer += Unroll) {
      if (inside) unrolled<Unroll>(in_layer);
      end_step();
    }
    SUMAC_DETAIL_UNROLL(1)
    for (; layer < end; ++layer) {
      if (inside) unrolled<1>(in_layer);
      end_step();
    }
  }
}

/// In tiles where they keep the threads busy, and else by a grid stride in memory order, which is
/// equally fast for every shape.
template <int Unroll, int Run = 1, class Block, class Index, std::size_t Rank, bool Reversed,
          class Visit, class EndStep = DoNothing>
KOKKOS_FORCEINLINE_FUNCTION void walk_grid(Block const& block,
                                           Box<Index, Rank, Reversed> const& box,
                                           Visit const& visit, EndStep const& end_step = {}) {
  if (has_narrow_extents(box)) {
    if constexpr (Rank > 1) {
      std::uint64_t plane = 1;
      for (std::size_t axis = 0; axis + 1 < Rank; ++axis) plane *= box.extent[axis];
      BoxTiles const tiles = plan_box_tiles(static_cast<unsigned>(box.extent[0]), plane,
                                            static_cast<unsigned>(box.extent[Rank - 1]),
                                            block.threads(), block.count());
      if (tiles.depth > 0) return walk_box_tiles<Unroll>(block, box, tiles, visit, end_step);
    }
    walk_box<Unroll, std::uint32_t>(block, box, visit, end_step);
  } else {
    walk_box<1, std::uint64_t>(block, box, visit, end_step);
  }
}

/// Each warp takes one span of a line, so that in sorted input a thread meets long runs.
template <int Unroll, int Lanes, class Block, class Index, class Visit, class Rejoin>
KOKKOS_FORCEINLINE_FUNCTION void walk_in_warp_spans(Block const& block, Line<Index> const& line,
                                                    Visit const& visit, Rejoin const& rejoin) {
  unsigned const width = Lanes > 1 && block.threads() >= Lanes ? Lanes : block.threads();
  unsigned const thread = block.index() * block.threads() + block.thread();
  std::uint64_t const rows = divide_up<std::uint64_t>(line.count, block.count() * block.threads());
  std::uint64_t const first = thread / width * rows * width;
  if (first >= line.count) return;
  std::uint64_t const items = Kokkos::min(rows * width, line.count - first);
  std::uint64_t next = static_cast<std::uint64_t>(line.begin) + first + thread % width;
  auto const fetch = [&](int) {
    next += width;
    return visit(static_cast<Index>(next - width));
  };
  repeat<Unroll>(items / width, fetch, rejoin);
  if (thread % width < items % width) unrolled<1>(fetch);
}

template <int Unroll, int Lanes, class Block, class Index, std::size_t Rank, bool Reversed,
          class Visit, class Rejoin>
KOKKOS_FORCEINLINE_FUNCTION void walk_in_warp_spans(Block const& block,
                                                    Box<Index, Rank, Reversed> const& box,
                                                    Visit const& visit, Rejoin const& rejoin) {
  walk_grid<Unroll>(block, box, visit, rejoin);
}

}  // namespace sumac::detail
