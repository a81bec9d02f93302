// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// How a grid's blocks share a box. Pure arithmetic, which each thread does for itself.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/base/alignment.hpp>
#include <sumac/planning/tuning/grid.hpp>

namespace sumac::detail {

/// A plane is all of a box but its slowest axis. A tile is a patch of the plane with a thread for
/// each item, and `depth` layers of that. A thread marches through the layers, so its neighbours
/// are in the cache, and it reads whole lines even of a View whose layout is the reverse.
struct BoxTiles {
  /// A patch is `width` items of each of several rows. Short rows count as one long row.
  unsigned row_items;
  unsigned rows;
  unsigned width;
  unsigned patches_in_row;
  unsigned patches;
  /// 0 if tiles would leave too many threads idle.
  unsigned depth;
  unsigned count;
};

/// Each extent is below 2^31.
KOKKOS_FUNCTION constexpr BoxTiles plan_box_tiles(unsigned row_items, std::uint64_t plane_items,
                                                  unsigned layers, unsigned threads,
                                                  unsigned blocks) {
  std::uint64_t const items = plane_items * layers;
  if (layers < tuning::Grid::shallowest_tile || plane_items >= 1U << 31 ||
      items >> 32 >= threads / 4 ||
      items < std::uint64_t{tuning::Grid::shallowest_tile} * threads * blocks)
    return {};
  auto const plane = static_cast<unsigned>(plane_items);
  BoxTiles tiles{plane, 1, threads, 0, 0, 0, 0};
  if (threads > tuning::Grid::patch_width && row_items > 2 * tuning::Grid::patch_width) {
    unsigned const rows = plane / row_items;
    std::uint64_t const covered = std::uint64_t{threads} *
                                  divide_up(row_items, tuning::Grid::patch_width) *
                                  divide_up(rows, threads / tuning::Grid::patch_width);
    if (covered <= plane + plane / 8)
      tiles = {row_items, rows, tuning::Grid::patch_width, 0, 0, 0, 0};
  }
  tiles.patches_in_row = divide_up(tiles.row_items, tiles.width);
  tiles.patches = tiles.patches_in_row * divide_up(tiles.rows, threads / tiles.width);

  // The depth at which the tiles come closest to a whole number for each block.
  std::uint64_t const rounds = divide_up<std::uint64_t>(
      std::uint64_t{tiles.patches} * divide_up(layers, tuning::Grid::deepest_tile), blocks);
  tiles.depth = divide_up(layers, static_cast<unsigned>(rounds * blocks / tiles.patches));
  tiles.count = tiles.patches * divide_up(layers, tiles.depth);
  bool const busy = rounds * blocks * threads * tiles.depth <= items + items / 3;
  return busy && tiles.depth >= tuning::Grid::shallowest_tile ? tiles : BoxTiles{};
}

}  // namespace sumac::detail
