// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstddef>
#include <cstdint>

namespace sumac::detail::tuning {

/// Every shape of work on the host.
struct Host {
  /// Independent values for each host thread, which hide the latency of an addition. GCC 12 unrolls
  /// a loop of 16 or fewer before it vectorises, and then uses half the vector width or none.
  static constexpr int interleave = 32;
  /// The rows of boxes and their tiles are often shorter than that, and sums then use this many.
  static constexpr int short_interleave = 8;

  /// Interleaved copies of a larger value would crowd the first-level cache.
  static constexpr std::size_t largest_interleaved_value = 128;

  /// For shorter rows, interleaving costs more than it gains.
  static constexpr std::uint64_t shortest_interleaved_row = 256;

  /// The host lengthens the rows of a user's tiles to this, where the order is free.
  static constexpr std::int64_t shortest_tile_row = 16;

  /// A box whose tiles the user has not chosen gets tiles of so many layers, a cache line of
  /// doubles, each of at least so many items. A View of the other layout goes from 0.8 of Kokkos's
  /// speed to 1.4 or more on 16 cores of a Xeon.
  static constexpr std::uint64_t tile_layers = 8;
  static constexpr std::uint64_t patch_items = 256;

  /// With fewer tiles than this for each thread, a box is shared out item by item.
  static constexpr std::uint64_t tiles_per_thread = 4;

  /// Items that the host gathers for an accumulator that takes batches.
  static constexpr int gathered_batch = 128;

  /// A host thread keeps a larger value in the workspace, not on its stack.
  static constexpr std::size_t largest_stack_value = 1024;

  /// A larger function is not copied to help the compiler, since registers could not hold it.
  static constexpr std::size_t largest_loop_copy = 256;

  /// Values that host threads keep updating lie a page apart, beyond the reach of the prefetcher.
  static constexpr std::size_t prefetch_reach = 4096;

  /// Pieces for each host thread under an MDRange's dynamic schedule.
  static constexpr std::uint64_t dynamic_pieces_per_thread = 64;

  /// With fewer strips of outputs than this for each host thread, their items are split, into
  /// pieces of at least so many.
  static constexpr std::uint64_t strips_per_thread = 4;
  static constexpr std::uint64_t shortest_split = 64;

  /// Up to this size a host thread keeps two values for a short run of items.
  static constexpr std::size_t largest_paired_value = 32;

  /// Accumulators that a host thread advances together, in its first-level cache.
  static constexpr std::size_t strip_bytes = 16 << 10;

  /// Values that a thread advances together in the first pass of a scan.
  static constexpr int scan_chains = 4;

  /// On the host, the caller times one in so many items of a short scan, and does the rest alone if
  /// all would take no more than these seconds.
  static constexpr std::uint64_t most_probed_scan_items = 8192;
  static constexpr std::uint64_t items_per_scan_probe = 32;
  static constexpr double longest_serial_scan = 4e-6;

  /// Handing an item to another host thread is taken to cost as much as clearing and merging this
  /// much of a copy of the bins.
  static constexpr std::uint64_t copy_bytes_per_item = 16;

  /// A host thread sorts this much of its items at a time, within its second-level cache.
  static constexpr std::uint64_t batch_bytes = 256 << 10;

  /// Elements that a host thread packs for each division of their number into indices.
  static constexpr std::uint64_t packing_run = 1024;
};

}  // namespace sumac::detail::tuning
