// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Where a histogram keeps copies of its bins. Pure arithmetic.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <sumac/base/alignment.hpp>
#include <sumac/planning/limits.hpp>
#include <sumac/planning/tuning.hpp>

namespace sumac::detail {

struct OwnedBinsPlan {
  int blocks;
  int threads;
  /// The copies of a warp, or without lanes of a block: a power of two.
  unsigned copies;
  /// The lane masks with which a warp finds who takes turns: a power of two, or none. Those of all
  /// warps follow the values, from this byte.
  unsigned peer_masks;
  unsigned peer_masks_offset;
  std::size_t shared_bytes;
  /// The consecutive items that each such warp or block takes.
  std::uint64_t span;
};

/// Copies in shared memory that no two warps share, if they fit. A value that
/// `suits_atomics` gets them only where no two lanes share one either.
constexpr std::optional<OwnedBinsPlan> plan_owned_bins(DeviceLimits const& device,
                                                       KernelResources const& kernel,
                                                       ValueShape value, bool suits_atomics,
                                                       std::uint64_t bins, std::uint64_t items) {
  using Count = std::uint64_t;
  auto const lanes = static_cast<Count>(device.lanes);
  // The size of a `LaneMask`.
  Count const mask_bytes = lanes == 1 ? 0 : std::max<Count>(lanes, 32) / 8;
  Count const padding = value.alignment + 2 * mask_bytes;
  Count const taken = padding + tuning::most_peer_masks * mask_bytes + kernel.static_shared_bytes;
  Count const room = std::max<Count>(device.shared_bytes_per_block, taken) - taken;
  Count const fitting = room / value.bytes / std::max<Count>(bins, 1);
  Count const largest = std::min(kernel.max_block_threads, tuning::largest_block);
  if (largest < lanes || fitting == 0) return std::nullopt;
  Count const copy_bytes = std::max<Count>(bins, 1) * value.bytes;

  Count const width = lanes > 1 ? lanes : std::bit_floor(std::min(largest, fitting));
  if (lanes == 1 && width < std::min(std::bit_floor(largest), tuning::fewest_threads_with_own_bins))
    return std::nullopt;
  Count const copies = lanes > 1
                           ? std::bit_floor(std::clamp<Count>(tuning::warp_bins_bytes / copy_bytes,
                                                              1, std::min(lanes, fitting)))
                           : width;
  Count const peer_masks =
      copies == width ? 0 : std::min(std::bit_ceil(bins * copies), tuning::most_peer_masks);
  auto const shared_bytes = [&](Count warps) {
    return warps * (copies * copy_bytes + peer_masks * mask_bytes) + padding;
  };
  auto const resident = [&](Count warps) {
    return static_cast<Count>(
        blocks_at_once(device, kernel, shared_bytes(warps), static_cast<int>(warps * width)));
  };
  // The block size that keeps most warps busy, and of those the largest.
  Count warps = 1;
  for (Count more = 2; lanes > 1 && more <= largest / width; ++more) {
    if (shared_bytes(more) + kernel.static_shared_bytes > device.shared_bytes_per_block) break;
    if (more * resident(more) >= warps * resident(warps)) warps = more;
  }

  if (suits_atomics && (copies < width || items < tuning::items_per_shared_bin * bins ||
                        warps * resident(warps) * width < tuning::fewest_threads_to_beat_atomics))
    return std::nullopt;

  // Each warp clears and merges all its bins, which must not cost more than its items.
  Count const useful = std::max<Count>(
      items / std::max(width * tuning::bins_unroll, bins * copies / tuning::owned_bins_per_item),
      1);
  warps = std::min(warps, useful);
  Count const blocks = std::min({useful / warps, device.multiprocessors * resident(warps),
                                 std::max<Count>(tuning::workspace_bytes / 2 / copy_bytes, 1)});
  return OwnedBinsPlan{
      static_cast<int>(blocks),
      static_cast<int>(warps * width),
      static_cast<unsigned>(copies),
      static_cast<unsigned>(peer_masks),
      static_cast<unsigned>(round_up(warps * copies * copy_bytes, std::max<Count>(mask_bytes, 1))),
      shared_bytes(warps),
      round_up(divide_up(items, blocks * warps), width)};
}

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
  Count threads = std::min<Count>(largest, tuning::largest_block);
  Count copies =
      std::min(std::bit_floor(std::min(tuning::shared_bins_bytes, whole) / copy_bytes), threads);
  if (copies == 0 && copy_bytes <= tuning::most_bins_per_shared_bin * whole &&
      value.bytes <= whole) {
    copies = 1;
    threads = largest;
  }
  if (update == Update::replace) copies = std::min<Count>(copies, 1);
  // Each block clears and merges all its bins, which must not cost more than its items.
  if (items < tuning::items_per_shared_bin * bins) copies = 0;

  Count const held = copies == 0 ? 0 : std::min(bins, whole / value.bytes);
  std::size_t const shared = copies == 0 ? 0 : copies * held * value.bytes + value.alignment;
  Count const resident = static_cast<Count>(device.multiprocessors) *
                         blocks_at_once(device, kernel, shared, static_cast<int>(threads));
  Count const block_items = copies == 0 ? threads : std::max(threads * tuning::device_unroll, held);
  return {static_cast<int>(std::clamp<Count>(items / block_items, 1, resident)),
          static_cast<int>(threads), static_cast<unsigned>(copies), static_cast<unsigned>(held),
          shared};
}

/// The indices in each batch that is sorted by bin, if each gives so many items of so many bytes.
constexpr std::uint64_t indices_to_sort(std::uint64_t items_per_index, std::size_t item_bytes,
                                        std::uint64_t bins_bytes, std::uint64_t indices) {
  std::uint64_t const bytes =
      std::max(tuning::sorted_batch_bytes, tuning::sorted_batch_copies * bins_bytes);
  std::uint64_t const items = std::min(bytes / item_bytes, tuning::most_sorted_items);
  return std::max<std::uint64_t>(std::min(items / items_per_index, indices), 1);
}

struct HostBinsPlan {
  std::uint64_t workers;
  /// In values, from one copy of the bins to the next.
  std::uint64_t copy_length;
  /// The items that a thread fetches in each round, where the bins of one copy are dealt to the
  /// threads; 0 where each has a copy.
  std::uint64_t batch;
};

/// A copy for each thread, unless the copies take too much memory, or more time than the items.
constexpr HostBinsPlan plan_host_bins(std::uint64_t threads, std::size_t value_bytes,
                                      std::size_t item_bytes, std::uint64_t bins,
                                      std::uint64_t items) {
  using Count = std::uint64_t;
  Count const workers = std::clamp<Count>(std::max(items, bins), 1, threads);
  Count const share = divide_up(items, workers);
  // Copies a page apart, or threads would fight over the lines and the prefetches between them.
  Count const padded = workers == 1 ? bins : bins + divide_up(tuning::prefetch_reach, value_bytes);
  bool const fit = workers == 1 || padded <= tuning::workspace_bytes / workers / value_bytes;
  if (fit && bins * value_bytes <=
                 tuning::host_strip_bytes + std::min<Count>(share, tuning::workspace_bytes) *
                                                tuning::host_copy_bytes_per_item)
    return {workers, padded, 0};
  // One round lets the output be the only copy.
  Count const room = tuning::workspace_bytes / 4 / workers;
  if (share <= room / item_bytes) return {workers, bins, std::max<Count>(share, 1)};
  if (workers == 1) return {1, bins, 0};
  return {workers, bins, std::max<Count>(std::min(room, tuning::host_batch_bytes) / item_bytes, 1)};
}

}  // namespace sumac::detail
