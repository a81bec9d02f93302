// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The launch for bins that threads share by atomics, and the batches of bins that sort their items.
// Pure arithmetic.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <sumac/base/alignment.hpp>
#include <sumac/planning/limits.hpp>
#include <sumac/planning/tuning/bins.hpp>
#include <sumac/planning/tuning/grid.hpp>

namespace sumac::detail {

struct BinsPlan {
  int blocks;
  int threads;
  /// A power of two, or 0 if threads go straight to global memory.
  unsigned shared_copies;
  /// The first so many bins have shared copies, and any others are in global memory alone.
  unsigned shared_bins;
  std::size_t shared_bytes;
};

/// How threads update a value that they share.
enum class Update : std::uint8_t {
  /// Each item is an atomic addition, so threads must be kept apart.
  add,
  /// By compare-and-swap, if the item changes it. The more items share an extremum, the fewer do.
  replace
};

/// Copies that threads share.
constexpr BinsPlan plan_bins(DeviceLimits const& device, KernelResources const& kernel,
                             ValueShape value, Update update, std::uint64_t bins,
                             std::uint64_t items) {
  using Count = std::uint64_t;
  Count const copy_bytes = std::max<Count>(bins, 1) * value.bytes;
  Count const whole = device.shared_bytes_per_block - value.alignment;
  auto const largest = std::bit_floor<Count>(kernel.max_block_threads);
  Count threads = std::min<Count>(largest, tuning::Grid::largest_block);
  Count copies = std::min(
      std::bit_floor(std::min(tuning::Bins::shared_bins_bytes, whole) / copy_bytes), threads);
  if (copies == 0 && copy_bytes <= tuning::Bins::most_bins_per_shared_bin * whole &&
      value.bytes <= whole) {
    copies = 1;
    threads = largest;
  }
  if (update == Update::replace) copies = std::min<Count>(copies, 1);
  // Each block clears and merges all its bins, which must not cost more than its items.
  if (items < tuning::Bins::items_per_shared_bin * bins) copies = 0;

  Count const held = copies == 0 ? 0 : std::min(bins, whole / value.bytes);
  std::size_t const shared = copies == 0 ? 0 : copies * held * value.bytes + value.alignment;
  Count const resident = static_cast<Count>(device.multiprocessors) *
                         blocks_at_once(device, kernel, shared, static_cast<int>(threads));
  Count const block_items = copies == 0 ? threads : std::max(threads * tuning::Grid::unroll, held);
  return {static_cast<int>(std::clamp<Count>(items / block_items, 1, resident)),
          static_cast<int>(threads), static_cast<unsigned>(copies), static_cast<unsigned>(held),
          shared};
}

/// The indices in each batch that is sorted by bin, if each gives so many items of so many bytes.
constexpr std::uint64_t indices_to_sort(std::uint64_t items_per_index, std::size_t item_bytes,
                                        std::uint64_t bins_bytes, std::uint64_t indices) {
  std::uint64_t const bytes =
      std::max(tuning::Bins::sorted_batch_bytes, tuning::Bins::sorted_batch_copies * bins_bytes);
  std::uint64_t const items = std::min(bytes / item_bytes, tuning::Bins::most_sorted_items);
  return std::max<std::uint64_t>(std::min(items / items_per_index, indices), 1);
}

}  // namespace sumac::detail
