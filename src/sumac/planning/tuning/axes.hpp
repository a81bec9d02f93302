// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/planning/tuning/gpu.hpp>
#include <sumac/planning/tuning/grid.hpp>

namespace sumac::detail::tuning {

/// Reductions along axes on a GPU.
struct DefaultAxes {
  /// Along the axes of a View, for a sum that widens its items. Unbounded, one of ints takes 46
  /// registers, which costs short rows a tenth on an H100.
  static constexpr Bounds bounds{Grid::spread_block, 6};

  /// A short row gets one thread for so many items, more for a value that takes longer to merge,
  /// and at least two. Rows of 8 run at 0.83 of an H200's bandwidth with two, and 0.59 with four.
  KOKKOS_FUNCTION static constexpr std::uint64_t items_per_row_thread(std::size_t value_bytes) {
    return value_bytes <= 8 ? 8 : value_bytes * 2 / 3 + 8;
  }
  static constexpr std::uint64_t fewest_row_threads = 2;
  static constexpr std::uint64_t longest_row_for_one_thread = 5;

  /// Up to this many neighbouring outputs, a block takes them all side by side; else a warp's
  /// worth.
  static constexpr std::uint64_t most_outputs_across = 64;

  /// The least that a GPU reads from memory at once.
  static constexpr std::size_t sector_bytes = 32;

  /// Blocks shrink until this many fit in shared memory at once.
  static constexpr std::size_t fewest_resident_blocks = 4;
};

template <Gpu>
struct AxesFor : DefaultAxes {};

using Axes = AxesFor<gpu>;

}  // namespace sumac::detail::tuning
