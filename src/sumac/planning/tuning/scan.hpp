// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/planning/tuning/gpu.hpp>

namespace sumac::detail::tuning {

/// Scans on a GPU.
struct DefaultScan {
  /// A scan stages values up to this size in shared memory, in tiles of so many threads and rows.
  static constexpr std::size_t largest_tiled_value = 64;

  /// With 32 rows a sum of ints is 12% faster on an H200, and a compaction of doubles 18% slower.
  static constexpr int block = 256;

  /// Left alone, nvcc gives `reduce_by_key` 100 registers, for what only the first warp does.
  /// Bound to 4 blocks it takes 417 us on an H200, and to 5 or 6 it spills and takes 465 and 494.
  static constexpr unsigned min_blocks(std::size_t value_bytes, std::size_t staged_bytes) {
    if (value_bytes <= 8 || value_bytes > 24) return 0;
    return staged_bytes <= 8 ? 4 : 3;
  }
  KOKKOS_FUNCTION static constexpr unsigned rows(std::size_t value_bytes) {
    unsigned count = 16;
    while (count * value_bytes > 256) count /= 2;
    return count;
  }

  /// The rows of a partial tile whose loads are in flight together.
  static constexpr unsigned rows_at_once = 4;

  /// Up to here one block is faster than several, whose statuses must be cleared first.
  static constexpr std::uint64_t items_for_one_tile = 2048;

  /// A scan's kernel with more registers has a functor that computes rather than streams.
  static constexpr int most_streaming_registers = 80;

  /// A kernel that fetches one item through a few branches needs no more.
  static constexpr int most_registers_without_loop = 14;

  /// The items of a costly functor that are fetched ahead of each launch.
  static constexpr std::size_t bytes_ahead = 24 << 20;

  /// In one launch of a scan. Their statuses take 2 MiB for doubles on an H100, and 18 at most.
  static constexpr std::uint64_t most_tiles_per_multiprocessor = 1024;

  /// Nanoseconds between a tile's looks at the tiles before it.
  static constexpr unsigned look_back_pause = 100;

  /// For wider values: a block's threads, and the fewest items that pay for a thread's joins.
  static constexpr std::uint64_t run_block = 128;
  static constexpr std::uint64_t shortest_run = 4;
};

template <Gpu>
struct ScanFor : DefaultScan {};

using Scan = ScanFor<gpu>;

}  // namespace sumac::detail::tuning
