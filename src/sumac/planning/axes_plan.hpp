// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Plans how the threads of a grid share a reduction along axes, whose outputs all have equally many
// items.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <sumac/base/alignment.hpp>
#include <sumac/planning/grid_plan.hpp>
#include <sumac/planning/limits.hpp>
#include <sumac/planning/tuning/axes.hpp>
#include <sumac/planning/tuning/grid.hpp>
#include <sumac/planning/tuning/memory.hpp>

namespace sumac::detail {

/// The size and number of the blocks of a kernel in which each thread needs a slot for one value.
struct SlotPlan {
  int threads;
  int resident_blocks;
  int most_blocks;
  std::size_t stride;
  /// 0 if the slots are in the workspace.
  std::size_t shared_bytes;
};

constexpr SlotPlan plan_slots(DeviceLimits const& device, KernelResources const& kernel,
                              ValueShape value) {
  std::size_t const stride = slot_stride(value);
  auto threads =
      std::bit_floor<std::size_t>(std::min(tuning::Grid::spread_block, kernel.max_block_threads));
  std::size_t const fewest = std::min<std::size_t>(threads, std::max(device.lanes, 32));
  auto const bytes = [&] { return threads * stride + value.alignment; };
  while (threads > fewest &&
         tuning::Axes::fewest_resident_blocks * bytes() > device.shared_bytes_per_block)
    threads /= 2;

  std::size_t shared = bytes();
  std::size_t most_blocks = 1 << 20;
  if (shared > device.shared_bytes_per_block) {
    std::size_t const slots =
        std::max<std::size_t>(tuning::Memory::workspace_bytes / 2 / stride, 1);
    shared = 0;
    threads = std::min(threads, std::bit_floor(slots));
    most_blocks = slots / threads;
  }
  int const resident =
      device.multiprocessors * blocks_at_once(device, kernel, shared, static_cast<int>(threads));
  return {static_cast<int>(threads), std::min(resident, static_cast<int>(most_blocks)),
          static_cast<int>(most_blocks), stride, shared};
}

struct AxesShape {
  std::uint64_t outputs;
  /// Items in each output.
  std::uint64_t length;
  /// Outputs whose items lie side by side in memory.
  std::uint64_t neighbours;
};

/// A block's threads are numbered as memory runs: through `across` neighbouring outputs, then
/// through `along` items of each, and then through `stacked` such groups.
struct AxesPlan {
  unsigned across;
  unsigned along;
  unsigned stacked;
  /// Blocks that share each output. More than one means a second pass.
  unsigned splits;
  /// Blocks for each split.
  unsigned tile_blocks;
};

/// The neighbouring outputs that a block takes side by side: all, or else about a warp's worth that
/// leaves few threads idle.
constexpr std::uint64_t outputs_across(std::uint64_t neighbours, std::uint64_t threads) {
  if (neighbours <= tuning::Axes::most_outputs_across)
    return std::clamp<std::uint64_t>(neighbours, 1, threads);
  auto const busy = [&](std::uint64_t across) {
    return threads / across * neighbours / divide_up(neighbours, across);
  };
  std::uint64_t best = std::min<std::uint64_t>(32, threads);
  if (neighbours > 8 * best) return best;
  for (std::uint64_t across = std::min(tuning::Axes::most_outputs_across, threads); across >= 24;
       --across) {
    if (busy(across) > busy(best) + busy(best) / 10) best = across;
  }
  return best;
}

/// Without `may_split` the items are partial values, and each output is finished by one block.
constexpr AxesPlan plan_axes(SlotPlan const& slots, AxesShape shape, bool may_split) {
  using Count = std::uint64_t;
  auto const threads = static_cast<Count>(slots.threads);
  auto const resident = static_cast<Count>(slots.resident_blocks);
  Count across = outputs_across(shape.neighbours, threads);
  // Few outputs would then leave most blocks without work.
  if (!may_split && shape.outputs < across * resident)
    across = std::clamp<Count>(tuning::Axes::sector_bytes / slots.stride, 1, across);

  // Enough for a warp to use what it reads, and no more, since each must be merged.
  Count const fewest = shape.length <= tuning::Axes::longest_row_for_one_thread
                           ? 1
                           : tuning::Axes::fewest_row_threads;
  Count const coalescing = std::bit_floor(std::clamp<Count>(
      std::max(shape.length / tuning::Axes::items_per_row_thread(slots.stride), fewest / across), 1,
      std::max<Count>(32 / across, 1)));
  // Few outputs need many threads each, but those should be kept busy.
  Count const wanted = divide_up(resident * threads, shape.outputs);
  Count const filling =
      std::max(std::min(wanted, shape.length / tuning::Grid::unroll),
               std::min(divide_up(tuning::Grid::most_waves * resident * threads, shape.outputs),
                        shape.length / (2 * tuning::Grid::items_per_thread_for_a_wave)));
  Count const along = std::min(std::max(coalescing, std::bit_floor(filling)), threads / across);
  Count const stacked = threads / (across * along);

  Count const room = tuning::Memory::workspace_bytes / 2 / slots.stride / shape.outputs;
  Count const splits =
      may_split ? std::max<Count>(
                      std::min({filling / along, room, static_cast<Count>(slots.most_blocks)}), 1)
                : 1;
  Count const tile_blocks =
      std::min({divide_up(shape.outputs, across * stacked), 4 * tuning::Grid::most_waves * resident,
                slots.most_blocks / splits});
  return {static_cast<unsigned>(across), static_cast<unsigned>(along),
          static_cast<unsigned>(stacked), static_cast<unsigned>(splits),
          static_cast<unsigned>(tile_blocks)};
}

}  // namespace sumac::detail
