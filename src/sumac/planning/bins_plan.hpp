// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Where a histogram keeps copies of its bins. Pure arithmetic.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <sumac/core/alignment.hpp>
#include <sumac/planning/limits.hpp>
#include <sumac/planning/tuning.hpp>

namespace sumac::detail {

struct BinsPlan {
  int blocks;
  int threads;
  /// A power of two, or 0 if threads go straight to global memory.
  unsigned shared_copies;
  /// The first so many bins have them, and any others are in global memory alone.
  unsigned shared_bins;
  std::size_t shared_bytes;
  unsigned global_copies;
};

/// Values that `need_locks` are kept in shared memory only if each thread can have its own.
constexpr BinsPlan plan_bins(DeviceLimits const& device, KernelResources const& kernel,
                             ValueShape value, bool need_locks, std::uint64_t bins,
                             std::uint64_t items, bool may_share = true) {
  using Count = std::uint64_t;
  Count const copy_bytes = std::max<Count>(bins, 1) * value.bytes;
  Count const whole = may_share ? device.shared_bytes_per_block - value.alignment : 0;
  auto const largest = std::bit_floor<Count>(kernel.max_block_threads);
  Count threads = std::min<Count>(largest, tuning::largest_block);
  Count copies =
      std::min(std::bit_floor(std::min(tuning::shared_bins_bytes, whole) / copy_bytes), threads);
  if (need_locks) {
    Count const room = std::min(std::bit_floor(whole / copy_bytes), threads);
    copies =
        room >= std::min<Count>(threads, tuning::fewest_threads_with_own_bins) ? threads = room : 0;
  } else if (copies == 0 && copy_bytes <= tuning::most_bins_per_shared_bin * whole &&
             value.bytes <= whole) {
    copies = 1;
    threads = largest;
  }
  // Each block clears and merges all its bins, which must not cost more than its items.
  if (items < tuning::items_per_shared_bin * bins) copies = 0;

  Count const held = copies == 0 ? 0 : std::min(bins, whole / value.bytes);
  std::size_t const shared = copies == 0 ? 0 : copies * held * value.bytes + value.alignment;
  Count const resident = static_cast<Count>(device.multiprocessors) *
                         blocks_at_once(device, kernel, shared, static_cast<int>(threads));
  Count const blocks =
      std::clamp<Count>(items / std::max(threads * tuning::device_unroll, held), 1, resident);
  Count const global_copies =
      need_locks
          ? std::clamp<Count>(
                std::min(tuning::workspace_bytes / 2 / (copy_bytes + sizeof(unsigned) * bins),
                         items / (tuning::items_per_global_bin * bins + 1)),
                1, copies == 0 ? blocks * threads : blocks)
          : 1;
  return {static_cast<int>(blocks),
          static_cast<int>(threads),
          static_cast<unsigned>(copies),
          static_cast<unsigned>(held),
          shared,
          static_cast<unsigned>(global_copies)};
}

/// One copy for each host thread, unless they would take too much memory.
constexpr std::uint64_t host_bin_copies(std::uint64_t workers, std::uint64_t copy_bytes) {
  return std::min(workers, std::max<std::uint64_t>(
                               tuning::workspace_bytes / std::max<std::uint64_t>(copy_bytes, 1),
                               tuning::fewest_host_bin_copies));
}

}  // namespace sumac::detail
