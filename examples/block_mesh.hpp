// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The mesh and the gas of the mesh-diagnostics example. None of it needs Sumac.

#include <Kokkos_Core.hpp>
#include <Kokkos_OffsetView.hpp>
#include <cstdint>
#include <vector>

namespace block_mesh {

using Index = std::int64_t;
/// As z, y, x.
using Cell = Kokkos::Array<Index, 3>;
using Cells = Kokkos::MDRangePolicy<Kokkos::Rank<3>, Kokkos::IndexType<Index>>;

inline constexpr Index side = 32;
inline constexpr Index block_side = 8;
inline constexpr Index ghosts = 2;
inline constexpr double spacing = 1.0 / side;
inline constexpr double cell_volume = spacing * spacing * spacing;
inline constexpr double sound_speed = 1.5;

enum Variable : std::uint8_t { density, momentum_x, momentum_y, momentum_z, energy, variables };

/// A turbulent atmosphere in a periodic box. Each value is one quotient of whole numbers, so every
/// machine computes the same bits.
KOKKOS_INLINE_FUNCTION double initial_value(int variable, Index z, Index y, Index x) {
  Index const height = (z + side) % side;
  auto const seed = static_cast<std::uint64_t>(
      ((variable * side + height) * side + (y + side) % side) * side + (x + side) % side);
  std::uint64_t const mixed = (seed + 1) * 0x9E3779B97F4A7C15ULL;
  auto const noise = static_cast<Index>(((mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9ULL) >> 54);
  bool const positive = variable == density || variable == energy;
  return static_cast<double>(positive ? noise + 200 : noise - 512) /
         static_cast<double>(210 + 7 * height * height);
}

/// A block's cells have the indices of the whole mesh. Its ghost cells repeat its neighbours'.
struct Block {
  Cell first;
  Kokkos::Experimental::OffsetView<double****> u;

  [[nodiscard]] Cells cells(Index margin = 0) const {
    Index const end = block_side + margin;
    return {{first[0] - margin, first[1] - margin, first[2] - margin},
            {first[0] + end, first[1] + end, first[2] + end}};
  }
};

inline Block make_block(Cell first) {
  constexpr Index width = block_side + 2 * ghosts;
  Kokkos::Array<Index, 4> const begins{0, first[0] - ghosts, first[1] - ghosts, first[2] - ghosts};
  Kokkos::Experimental::OffsetView<double****> const u(
      Kokkos::View<double****>("u", Index{variables}, width, width, width), begins);
  Block block{first, u};
  Kokkos::parallel_for(
      "fill", block.cells(ghosts), KOKKOS_LAMBDA(Index z, Index y, Index x) {
        for (int v = 0; v < variables; ++v) u(v, z, y, x) = initial_value(v, z, y, x);
      });
  return block;
}

/// Deals the blocks from the bottom up, so that ranks split the vertical axis. Higher ranks get
/// more, and of three or more ranks, the first gets none.
inline std::vector<Block> blocks_of(int rank, int ranks) {
  constexpr Index across = side / block_side;
  auto const shares_below = [ranks](Index r) { return r * (ranks >= 3 ? r - 1 : r + 1) / 2; };
  auto const first_of = [&](int r) {
    return across * across * across * shares_below(r) / shares_below(ranks);
  };
  std::vector<Block> blocks;
  for (Index b = first_of(rank); b < first_of(rank + 1); ++b) {
    blocks.push_back(make_block({b / across / across * block_side, b / across % across * block_side,
                                 b % across * block_side}));
  }
  return blocks;
}

}  // namespace block_mesh
