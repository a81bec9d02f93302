// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Decides where each thread keeps its value and how many threads run. Pure arithmetic.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <sumac/base/alignment.hpp>
#include <sumac/planning/limits.hpp>
#include <sumac/planning/tuning/grid.hpp>
#include <sumac/planning/tuning/memory.hpp>

namespace sumac::detail {

/// Where a thread keeps its value.
enum class Placement : std::uint8_t {
  /// In registers throughout, merged by lane shuffles.
  lanes,
  /// In registers, then in shared memory to be merged.
  registers,
  shared,
  global,
  /// In shared memory, one for all lanes of a warp.
  warps,
  /// Each part of it where that part belongs.
  per_result,
  /// The same, but a part with a block form only buffers the items of one call.
  buffered,
  /// An exact sum, with its digits down a column of shared memory.
  columns
};

/// For a value that stays in registers. A `max_block_threads` of 0 sets no bound.
constexpr Placement register_placement(int lanes, unsigned max_block_threads,
                                       std::size_t value_bytes) {
  bool const full_warps =
      max_block_threads == 0 || max_block_threads >= static_cast<unsigned>(lanes);
  return lanes > 1 && full_warps && value_bytes <= tuning::Grid::largest_shuffled_value
             ? Placement::lanes
             : Placement::registers;
}

struct GridPlan {
  Placement placement;
  int blocks;
  int block_threads;
  /// The first threads of a block, which have a value and take items. Any others only help to
  /// merge.
  int owners;
  /// Bytes from one value to the next, in shared memory and in the workspace.
  std::size_t stride;
  std::size_t shared_bytes;
  /// Values in the workspace: one for each block, then those of the threads if they are global.
  std::size_t workspace_slots;
};

/// An odd number of alignment units, so that the lanes of a warp use different banks.
KOKKOS_FUNCTION constexpr std::size_t slot_stride(ValueShape value) {
  std::size_t const unit = value.alignment > 4 ? value.alignment : 4;
  return (divide_up(value.bytes, unit) | 1) * unit;
}

constexpr std::size_t shared_bytes_for(DeviceLimits const& device, Placement placement,
                                       ValueShape value, int block_threads) {
  if (placement == Placement::global) return 0;
  if (placement >= Placement::per_result) {
    auto const threads = static_cast<std::size_t>(block_threads);
    return slot_stride(value) + value.alignment + value.padding_bytes + value.block_bytes +
           threads * value.thread_bytes +
           threads / static_cast<std::size_t>(device.lanes) * value.warp_bytes;
  }
  bool const by_warp = placement == Placement::lanes || placement == Placement::warps;
  int const slots = by_warp ? std::max(block_threads / device.lanes, 1) : block_threads;
  return static_cast<std::size_t>(slots) * slot_stride(value) + value.alignment;
}

/// Copies of the parts that a block shares: a power of two.
constexpr int block_copies(std::size_t copy_bytes, std::size_t other_bytes) {
  int copies = tuning::Grid::most_block_copies;
  while (copies > 1 && copies * copy_bytes + other_bytes > tuning::Grid::most_shared_part_bytes)
    copies /= 2;
  return copies;
}

/// Even a few threads are faster with their values there than the workspace's many in global
/// memory: 12 on each multiprocessor of an H200, sevenfold.
constexpr std::size_t values_in_shared(DeviceLimits const& device, ValueShape value) {
  return (device.shared_bytes_per_block -
          std::min(value.alignment, device.shared_bytes_per_block)) /
         slot_stride(value);
}

/// A value that the functor indexes at run time is compiled into local memory, where four bins
/// were 2.4 times slower than in shared memory. Comparing the two kernels discounts what the
/// functor itself keeps there.
constexpr bool stays_in_registers(KernelResources const& for_registers,
                                  KernelResources const& for_shared, ValueShape value) {
  return for_registers.local_bytes < for_shared.local_bytes + value.bytes;
}

/// Whether the compiler has dropped all the accumulators, of so many bytes together, that a kernel
/// sets to buffer. The kernel that keeps them has them in local memory, give or take other frames.
constexpr bool buffers_in_registers(KernelResources const& buffered, KernelResources const& kept,
                                    std::size_t bytes) {
  return buffered.local_bytes == 0 || buffered.local_bytes + bytes * 3 / 4 <= kept.local_bytes;
}

/// Whether the functor does enough for its arithmetic, not the memory, to set the pace.
constexpr bool computes(KernelResources const& kernel, Placement placement, ValueShape value) {
  return placement <= Placement::registers &&
         kernel.registers_per_thread >
             tuning::Grid::most_streaming_registers + static_cast<int>(value.bytes / 2);
}

/// The power of two that keeps the most threads resident; the larger of equals.
constexpr int choose_block_threads(DeviceLimits const& device, KernelResources const& kernel,
                                   Placement placement, ValueShape value, std::uint64_t items) {
  auto const filling =
      static_cast<std::uint64_t>(device.multiprocessors) * tuning::Grid::largest_block;
  int const wanted = items < filling || computes(kernel, placement, value)
                         ? tuning::Grid::spread_block
                         : tuning::Grid::largest_block;
  auto const largest =
      std::bit_floor(static_cast<unsigned>(std::min(wanted, kernel.max_block_threads)));

  int best = 1;
  int best_resident = 0;
  for (auto threads = static_cast<int>(largest); threads >= 1; threads /= 2) {
    if (best_resident > 0 && threads < std::max(device.lanes, 32)) break;
    std::size_t const shared = shared_bytes_for(device, placement, value, threads);
    if (shared > device.shared_bytes_per_block) continue;
    // The warps of a block spare each other work, and those of the last share the final merge.
    // When they confer, each lane reads one warp's value.
    if (placement == Placement::warps) return std::min(threads, device.lanes * device.lanes);
    int const resident = threads * blocks_at_once(device, kernel, shared, threads);
    // Smaller blocks mean more partial values to merge, so they must gain a tenth.
    if (resident > best_resident + best_resident / 10) {
      best = threads;
      best_resident = resident;
    }
  }
  return best;
}

/// The same arguments always give the same plan, and so the same order of additions.
constexpr GridPlan plan_grid(DeviceLimits const& device, KernelResources const& kernel,
                             Placement placement, ValueShape value, std::uint64_t items) {
  std::size_t const stride = slot_stride(value);
  auto threads =
      static_cast<std::uint64_t>(choose_block_threads(device, kernel, placement, value, items));
  std::uint64_t const workspace_slots =
      std::max<std::size_t>(tuning::Memory::workspace_bytes / stride, 2);
  if (placement == Placement::global) {
    // Every value is initialised and merged, so an idle thread is dear.
    threads = std::min({threads, std::bit_floor(workspace_slots - 1), std::bit_ceil(items)});
  }
  std::uint64_t owners = threads;
  if (std::size_t const room = values_in_shared(device, value);
      placement == Placement::shared &&
      room < static_cast<std::size_t>(std::max(device.lanes, 32))) {
    threads = std::bit_floor<std::uint64_t>(
        std::min(tuning::Grid::spread_block, kernel.max_block_threads));
    owners = std::clamp<std::uint64_t>(items, 1, std::min<std::uint64_t>(room, threads));
  }
  std::size_t const shared = shared_bytes_for(device, placement, value, static_cast<int>(owners));
  std::uint64_t const slots_per_block = placement == Placement::global ? threads + 1 : 1;

  int const at_once = blocks_at_once(device, kernel, shared, static_cast<int>(threads));
  auto const resident = static_cast<std::uint64_t>(device.multiprocessors) * at_once;
  // A sparse part costs the last block next to nothing.
  std::size_t const merged_bytes =
      placement >= Placement::per_result
          ? std::max<std::size_t>(value.thread_bytes + value.warp_bytes + value.block_bytes, 8)
          : stride;
  tuning::Grid::Waves const tuned = computes(kernel, placement, value)
                                        ? tuning::Grid::computing_waves
                                        : tuning::Grid::streaming_waves;
  std::uint64_t const waves =
      std::min<std::uint64_t>({tuned.most, items / (resident * owners * tuned.items_per_thread),
                               tuned.partial_bytes / (resident * merged_bytes)});
  std::uint64_t const blocks = std::max<std::uint64_t>(
      std::min({resident * std::max<std::uint64_t>(waves, 1), divide_up(items, owners),
                workspace_slots / slots_per_block}),
      1);

  return {placement,
          static_cast<int>(blocks),
          static_cast<int>(threads),
          static_cast<int>(owners),
          stride,
          shared,
          blocks * slots_per_block};
}

}  // namespace sumac::detail
