// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The launch for bins that warps own: each warp has its own copies in shared memory, and so needs
// no atomics. Pure arithmetic. A block's shared memory holds:
//
//     | warp 0: copies of the bins | warp 1: ... | warp 0: peer masks | warp 1: ... |
//                                                peer_masks_offset

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <sumac/base/alignment.hpp>
#include <sumac/planning/limits.hpp>
#include <sumac/planning/tuning/bins.hpp>
#include <sumac/planning/tuning/grid.hpp>
#include <sumac/planning/tuning/memory.hpp>

namespace sumac::detail {

struct OwnedBinsPlan {
  int blocks;
  int threads;
  /// The copies of a warp, or without lanes of a block: a power of two.
  unsigned copies;
  /// How many lane masks a warp has, a power of two or none. Lanes that want one value mark
  /// themselves in its mask, and then take turns.
  unsigned peer_masks;
  unsigned peer_masks_offset;
  std::size_t shared_bytes;
  /// The consecutive items that each such warp or block takes.
  std::uint64_t span;
};

/// Returns nothing if the copies do not fit. An accumulator that `suits_atomics` gets a plan only
/// if every lane can have its own copy, since atomics are faster than taking turns.
constexpr std::optional<OwnedBinsPlan> plan_owned_bins(DeviceLimits const& device,
                                                       KernelResources const& kernel,
                                                       ValueShape value, bool suits_atomics,
                                                       std::uint64_t bins, std::uint64_t items) {
  using Count = std::uint64_t;
  auto const lanes = static_cast<Count>(device.lanes);
  // The size of a `LaneMask`.
  Count const mask_bytes = lanes == 1 ? 0 : std::max<Count>(lanes, 32) / 8;
  Count const padding = value.alignment + 2 * mask_bytes;
  Count const taken =
      padding + tuning::Bins::most_peer_masks * mask_bytes + kernel.static_shared_bytes;
  Count const room = std::max<Count>(device.shared_bytes_per_block, taken) - taken;
  Count const fitting = room / value.bytes / std::max<Count>(bins, 1);
  Count const largest = std::min(kernel.max_block_threads, tuning::Grid::largest_block);
  if (largest < lanes || fitting == 0) return std::nullopt;
  Count const copy_bytes = std::max<Count>(bins, 1) * value.bytes;

  Count const width = lanes > 1 ? lanes : std::bit_floor(std::min(largest, fitting));
  if (lanes == 1 &&
      width < std::min(std::bit_floor(largest), tuning::Bins::fewest_threads_with_own_bins))
    return std::nullopt;
  Count const copies =
      lanes > 1 ? std::bit_floor(std::clamp<Count>(tuning::Bins::warp_bins_bytes / copy_bytes, 1,
                                                   std::min(lanes, fitting)))
                : width;
  Count const peer_masks =
      copies == width ? 0 : std::min(std::bit_ceil(bins * copies), tuning::Bins::most_peer_masks);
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

  if (suits_atomics &&
      (copies < width || items < tuning::Bins::items_per_shared_bin * bins ||
       warps * resident(warps) * width < tuning::Bins::fewest_threads_to_beat_atomics))
    return std::nullopt;

  // Each warp clears and merges all its bins, which must not cost more than its items.
  Count const useful =
      std::max<Count>(items / std::max(width * tuning::Bins::unroll,
                                       bins * copies / tuning::Bins::owned_bins_per_item),
                      1);
  warps = std::min(warps, useful);
  Count const blocks =
      std::min({useful / warps, device.multiprocessors * resident(warps),
                std::max<Count>(tuning::Memory::workspace_bytes / 2 / copy_bytes, 1)});
  return OwnedBinsPlan{
      static_cast<int>(blocks),
      static_cast<int>(warps * width),
      static_cast<unsigned>(copies),
      static_cast<unsigned>(peer_masks),
      static_cast<unsigned>(round_up(warps * copies * copy_bytes, std::max<Count>(mask_bytes, 1))),
      shared_bytes(warps),
      round_up(divide_up(items, blocks * warps), width)};
}

}  // namespace sumac::detail
