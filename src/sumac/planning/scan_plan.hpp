// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// How a scan is cut into tiles, or into a run for each thread. Pure arithmetic.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <sumac/base/alignment.hpp>
#include <sumac/planning/limits.hpp>
#include <sumac/planning/tuning/grid.hpp>
#include <sumac/planning/tuning/memory.hpp>
#include <sumac/planning/tuning/scan.hpp>

namespace sumac::detail {

struct ScanPlan {
  int threads;
  std::size_t shared_bytes;
  /// The consecutive items of a tile, or without tiles those of a thread.
  std::uint64_t piece;
  /// For a scan in two passes: the blocks, and the consecutive items of each.
  int blocks;
  std::uint64_t span;
};

/// For values that are staged in shared memory. With lanes, a block has exactly `threads`.
/// `costly` says that the functor is known to be.
constexpr ScanPlan plan_tiled_scan(DeviceLimits const& device, KernelResources const& kernel,
                                   ValueShape value, int threads, std::uint64_t items,
                                   bool costly = false) {
  using Count = std::uint64_t;
  auto const rows = static_cast<Count>(tuning::Scan::rows(value.bytes));
  auto const shared_bytes = [&](Count used_rows) {
    Count const spare = device.lanes > 1 ? threads / device.lanes : 2 * threads;
    return (divide_up(used_rows * threads, rows) * (rows + 1) + spare + 2) * value.bytes +
           std::max<Count>(value.alignment, 16) + 16 + value.block_bytes;
  };
  auto const fits = [&](Count used_rows) {
    return shared_bytes(used_rows) + kernel.static_shared_bytes <= device.shared_bytes_per_block;
  };
  if (device.lanes == 1) {
    threads =
        std::min(threads, static_cast<int>(std::bit_floor<unsigned>(kernel.max_block_threads)));
    while (threads > 1 && !fits(rows)) threads /= 2;
  }
  Count most_rows = rows;
  while (most_rows > 1 && !fits(most_rows)) --most_rows;
  Count const resident = static_cast<Count>(device.multiprocessors) *
                         blocks_at_once(device, kernel, shared_bytes(most_rows), threads);
  // A short input gets short tiles, so that a costly functor still has the whole device.
  Count const wanted_tiles =
      costly || kernel.registers_per_thread > tuning::Scan::most_streaming_registers
          ? tuning::Grid::most_waves * resident
          : device.multiprocessors;
  Count const used_rows = std::clamp<Count>(!costly && items <= tuning::Scan::items_for_one_tile
                                                ? divide_up<Count>(items, threads)
                                                : items / (wanted_tiles * threads),
                                            1, most_rows);
  Count const tile = used_rows * threads;
  Count const tiles = std::max<Count>(divide_up(items, tile), 1);
  Count const tiles_in_span = divide_up(tiles, resident);
  return {threads, shared_bytes(used_rows), tile, static_cast<int>(divide_up(tiles, tiles_in_span)),
          tiles_in_span * tile};
}

/// For any other value. The workspace has two for each thread, two for each block, and a seed.
constexpr ScanPlan plan_scan_in_runs(DeviceLimits const& device, KernelResources const& kernel,
                                     ValueShape value, std::uint64_t items) {
  using Count = std::uint64_t;
  Count const room =
      std::max<Count>(tuning::Memory::workspace_bytes / std::max<Count>(value.bytes, 1) / 3, 1);
  Count const useful = std::clamp<Count>(items / tuning::Scan::shortest_run, 1, room);
  Count const threads = std::bit_floor(std::min<Count>(
      {useful, tuning::Scan::run_block, static_cast<Count>(kernel.max_block_threads)}));
  Count const resident = static_cast<Count>(device.multiprocessors) *
                         blocks_at_once(device, kernel, 0, static_cast<int>(threads));
  Count const blocks = std::min(useful / threads, resident);
  Count const run = divide_up(items, blocks * threads);
  return {static_cast<int>(threads), 0, run, static_cast<int>(blocks), run * threads};
}

}  // namespace sumac::detail
