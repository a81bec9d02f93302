// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstddef>
#include <cstdint>
#include <sumac/planning/tuning/gpu.hpp>

namespace sumac::detail::tuning {

/// Reductions into bins on a GPU.
struct DefaultBins {
  /// Unbounded, nvcc spreads a step's loads among the arithmetic of the edges, which costs 256 bins
  /// 16% on an H200.
  static constexpr Bounds bounds{1024, 1};

  /// Half of the usual, since an item is a coordinate and a weight.
  static constexpr int unroll = 4;

  /// Items of up to 4 bytes need twice as many in flight to hide the memory's latency.
  template <std::size_t ItemBytes>
  static constexpr int shared_bins_unroll = ItemBytes <= 4 ? 2 * unroll : unroll;

  /// A block's copies of the bins, unless one copy needs more. Three such blocks fit on an H100.
  static constexpr std::uint64_t shared_bins_bytes = 64 << 10;

  /// A copy of the bins in shared memory must be cleared and merged, so it pays only with this many
  /// items for each bin.
  static constexpr std::uint64_t items_per_shared_bin = 4;

  /// A batch of items that is sorted by bin has this many bytes, which stay in an H100's cache; or
  /// as many as so many copies of the bins, all of which each batch must visit.
  static constexpr std::uint64_t sorted_batch_bytes = 30 << 20;
  static constexpr std::uint64_t sorted_batch_copies = 6;
  static constexpr std::uint64_t most_sorted_items = 1 << 24;

  /// The smallest block in which each thread has bins of its own.
  static constexpr std::uint64_t fewest_threads_with_own_bins = 64;

  /// Where warps own their bins, the kernel may have 128 registers, which few functors exceed.
  static constexpr Bounds owned_bins_bounds{512, 1};

  /// A warp has several copies within this size, so that fewer lanes meet. With 32 warps, that
  /// leaves half of an H200's first-level memory to the loads.
  static constexpr std::uint64_t warp_bins_bytes = 4 << 10;

  /// With so many masks, few lanes of a warp share one by chance. Votes on the bits of a bin's
  /// number need no memory, but are a fifth slower for 256 bins on an H200.
  static constexpr std::uint64_t most_peer_masks = 512;

  /// An item that waits its turn is taken to cost as much as clearing and merging this many values.
  static constexpr std::uint64_t owned_bins_per_item = 4;

  /// With fewer threads on a multiprocessor, too few loads are in flight.
  static constexpr std::uint64_t fewest_threads_to_beat_atomics = 384;

  /// Global atomics bound a large histogram, so it pays to keep even this small a part in shared
  /// memory.
  static constexpr std::uint64_t most_bins_per_shared_bin = 8;
};

template <Gpu>
struct BinsFor : DefaultBins {};

using Bins = BinsFor<gpu>;

}  // namespace sumac::detail::tuning
