// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The tuned numbers of the engine and the planners, with what they were tuned on. Those of `core/`
// and of an accumulator are in their own files, as are the bounds of MPI's caches.
// docs/performance.md names the hardware.

#include <Kokkos_Macros.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace sumac::detail::tuning {

/// Blocks of 512 stream floats 1% faster than blocks of 256 on an H100.
inline constexpr int largest_block = 512;
/// An input that cannot fill the device is spread in blocks of this size, so that a costly functor
/// gets as many multiprocessors as Kokkos would give it.
inline constexpr int spread_block = 256;

/// Launching four times the blocks that fit evens out the last round: 1% on an H100.
inline constexpr int most_waves = 4;
/// A further wave pays for its merging only once each thread has this many items.
inline constexpr std::uint64_t items_per_thread_for_a_wave = 64;

/// A kernel with more registers than these, beside two values, computes rather than streams. Its
/// warps end at different times, so it gets small blocks in many waves: on an H200 forces over a
/// neighbour list go from 0.92 of Kokkos's speed to 1.01, as does a root search.
inline constexpr int most_streaming_registers = 40;

struct Waves {
  /// Each further wave pays for its merging only once a thread has this many items for it.
  std::uint64_t items_per_thread;
  std::uint64_t most;
  /// One block merges all partial values, so further waves stop at this many bytes of them.
  std::size_t partial_bytes;
};
inline constexpr Waves streaming_waves{items_per_thread_for_a_wave, most_waves, 64 << 10};
inline constexpr Waves computing_waves{4, 16, 256 << 10};

/// 160 of a thread's 255 registers.
inline constexpr std::size_t largest_register_value = 640;
/// Up to this size a value stays in registers even if the functor indexes it at run time.
inline constexpr std::size_t largest_unchecked_register_value = 8;
/// The most that threads' values may take in global memory, unless a few values exceed it.
inline constexpr std::size_t workspace_bytes = std::size_t{32} << 20;

/// A device keeps this many workspaces whatever their size, and others within these bytes, of which
/// each counts for at least so many.
inline constexpr std::size_t workspaces_of_any_size = 4;
inline constexpr std::size_t further_workspace_bytes = std::size_t{16} << 20;
inline constexpr std::size_t least_workspace_weight = 128 << 10;

/// Merging by shuffles holds two values in registers. Those of 64 doubles spill, in the main loop
/// too.
inline constexpr std::size_t largest_shuffled_value = 256;

/// Items that a device thread takes in one unrolled step, to keep enough loads in flight.
inline constexpr int device_unroll = 8;

/// The tiles of a box: the items of a row in a patch, and the layers that a thread marches through.
inline constexpr unsigned patch_width = 64;
inline constexpr unsigned shallowest_tile = 4;
inline constexpr unsigned deepest_tile = 32;

/// With a column or thread form, as of an exact sum, few threads run, so each needs more loads in
/// flight.
inline constexpr int form_unroll = 16;

/// A larger value would leave too few warps resident, even with one for each.
inline constexpr std::size_t largest_warp_value = 16 << 10;

/// A thread loads narrow elements in packs, if their accumulator is small enough to be copied.
inline constexpr std::size_t largest_packed_element = 2;
inline constexpr std::size_t largest_packed_value = 16;
inline constexpr std::size_t pack_bytes = 32;

/// Items that are fetched before the first is added. `bytes` counts an index and a pointer too.
KOKKOS_FUNCTION constexpr int batch_for(std::size_t bytes, int unroll) {
  if (bytes <= 40) return unroll;
  return bytes <= 80 && unroll > 1 ? 2 : 1;
}

/// No load moves ahead of the branch of a check, so a warp has one in flight. Where an exact sum
/// also leaves room for fewer warps, each thread takes this many neighbours, and that load fetches
/// them all. With all warps resident, a run of 2 costs a triad 18%.
inline constexpr int checked_run = 4;

/// A value is kept result by result if each thread then needs no more shared memory than this,
/// which lets a block of 32 fit on any device.
inline constexpr std::size_t most_per_result_bytes = 768;

/// Parts that a block shares get a copy for each bank, or as many as leave a block of 32 within
/// these bytes.
inline constexpr int most_block_copies = 32;
inline constexpr std::size_t most_shared_part_bytes = 30 << 10;

/// Calls of a functor whose items are held at once, for so many results with a block form. Intel's
/// SYCL driver for CPUs takes a minute to compile 16 of them, and 10 seconds for one.
KOKKOS_FUNCTION constexpr int block_form_unroll(int forms, bool compiled_at_launch) {
  if (compiled_at_launch) return 1;
  if (forms == 1) return form_unroll;
  return forms <= 6 ? 4 : 1;
}

struct Bounds {
  unsigned max_block_threads;
  unsigned min_blocks;
};

/// Along the axes of a View, for a sum that widens its items. Unbounded, one of ints takes 46
/// registers, which costs short rows a tenth on an H100.
inline constexpr Bounds axes_bounds{spread_block, 6};

/// Launch bounds for a value in registers, under a policy that has none. Unbounded, nvcc 13 saves
/// registers, at some sizes by issuing the loads of a step one after another. Figures: an H200.
constexpr Bounds bounds_for(std::size_t value_bytes) {
  // Kokkos's MinMaxLoc goes from 0.84 to 0.98 of the bandwidth. A functor with roots and divisions
  // loses 15% to a looser bound, and as much to larger blocks on an H100. One that spills under
  // this bound falls back on shared memory.
  if (value_bytes > 16 && value_bytes <= 48) return {256, 4};
  // 64 power sums go from 3.0 to 2.6 ms.
  if (value_bytes > 384) return {256, 1};
  return {0, 0};
}

/// Under `Kokkos::AUTO`, as Kokkos prefers it. Smaller teams share less, and larger ones wait
/// longer at barriers.
inline constexpr int preferred_team_threads = 128;
/// Fewer teams run at once if their level-1 scratch would take more than this part of the memory.
inline constexpr std::size_t memory_per_level1_byte = 16;
/// Up to this size Kokkos's own merge of a team is used: it is fastest, and safe on every back end.
inline constexpr std::size_t largest_kokkos_team_value = 256;

/// Some milliseconds on the host, and most of a second on a GPU.
inline constexpr int polls_for_an_earlier_team = 1 << 20;

/// Separately locked values of a Collector: enough that teams seldom wait, within 8 MiB.
constexpr std::size_t collector_slots(std::size_t value_bytes) {
  return std::clamp<std::size_t>((std::size_t{8} << 20) / value_bytes, 1, 1024);
}

/// Up to this size the five steps of a warp's merge are unrolled. Thousands of warps run them, so
/// their instruction count shows in the time of a mid-sized input.
inline constexpr std::size_t largest_unrolled_merge = 32;
/// The last block fetches this many of such values at a time from the other blocks.
inline constexpr int gather_unroll = 4;

/// A short row gets one thread for so many items, more for a value that takes longer to merge, and
/// at least two. Rows of 8 run at 0.83 of an H200's bandwidth with two, and 0.59 with four.
KOKKOS_FUNCTION constexpr std::uint64_t items_per_row_thread(std::size_t value_bytes) {
  return value_bytes <= 8 ? 8 : value_bytes * 2 / 3 + 8;
}
inline constexpr std::uint64_t fewest_row_threads = 2;
inline constexpr std::uint64_t longest_row_for_one_thread = 5;
/// Up to this many neighbouring outputs, a block takes them all side by side; else a warp's worth.
inline constexpr std::uint64_t most_outputs_across = 64;
/// The least that a GPU reads from memory at once.
inline constexpr std::size_t sector_bytes = 32;
/// Blocks shrink until this many fit in shared memory at once.
inline constexpr std::size_t fewest_resident_blocks = 4;

/// With fewer strips of outputs than this for each host thread, their items are split, into pieces
/// of at least so many.
inline constexpr std::uint64_t strips_per_host_thread = 4;
inline constexpr std::uint64_t shortest_host_split = 64;

/// Up to this size a host thread keeps two values for a short run of items.
inline constexpr std::size_t largest_paired_value = 32;

/// Accumulators that a host thread advances together, in its first-level cache.
inline constexpr std::size_t host_strip_bytes = 16 << 10;

/// Steps of the merge path for each worker at least, and rounds of blocks, which even out its cost.
inline constexpr std::int64_t shortest_segment_span = 256;
inline constexpr int segment_waves = 8;
/// Items up to this size go through tiles in shared memory, where one lane sums this many at most.
inline constexpr std::size_t largest_tiled_item = 8;
inline constexpr int tile_rows = 8;
inline constexpr int longest_lane_segment = 32;
/// A larger value is too slow to merge once for each tile.
inline constexpr std::size_t largest_tiled_value = 32;
/// Items for each thread beyond which a segment goes from a group to the whole worker.
KOKKOS_FUNCTION constexpr std::int64_t longest_group_share(std::size_t value_bytes) {
  return 2 * static_cast<std::int64_t>(items_per_row_thread(value_bytes));
}

inline constexpr std::int64_t sampled_segments = 8;

/// Threads for each segment, from the items in a sample of segments.
KOKKOS_FUNCTION constexpr unsigned segment_group_for(std::int64_t items, std::int64_t segments) {
  if (items <= 6 * segments) return 1;
  return items <= 128 * segments ? 4 : 8;
}

/// A scan stages values up to this size in shared memory, in tiles of so many threads and rows.
inline constexpr std::size_t largest_tiled_scan = 64;
/// With 32 rows a sum of ints is 12% faster on an H200, and a compaction of doubles 18% slower.
inline constexpr int scan_block = 256;
/// Left alone, nvcc gives `reduce_by_key` 100 registers, for what only the first warp does.
constexpr unsigned scan_min_blocks(std::size_t value_bytes) {
  return value_bytes > 8 && value_bytes <= 16 ? 3 : 0;
}
KOKKOS_FUNCTION constexpr unsigned scan_rows(std::size_t value_bytes) {
  unsigned rows = 16;
  while (rows * value_bytes > 256) rows /= 2;
  return rows;
}
/// The rows of a partial tile whose loads are in flight together.
inline constexpr unsigned scan_rows_at_once = 4;
/// Up to here one block is faster than several, whose statuses must be cleared first.
inline constexpr std::uint64_t items_for_one_tile = 2048;
/// A scan's kernel with more registers has a functor that computes rather than streams.
inline constexpr int most_streaming_scan_registers = 80;
/// In one launch of a scan. Their statuses take 2 MiB for doubles on an H100, and 18 at most.
inline constexpr std::uint64_t most_tiles_per_multiprocessor = 1024;
/// Nanoseconds between a tile's looks at the tiles before it.
inline constexpr unsigned look_back_pause = 100;
/// On the host, the caller times one in so many items of a short scan, and does the rest alone if
/// all would take no more than these seconds.
inline constexpr std::uint64_t most_probed_scan_items = 8192;
inline constexpr std::uint64_t items_per_scan_probe = 32;
inline constexpr double longest_serial_scan = 4e-6;
/// For wider values: a block's threads, and the fewest items that pay for a thread's joins.
inline constexpr std::uint64_t scan_run_block = 128;
inline constexpr std::uint64_t shortest_scan_run = 4;

/// Unbounded, nvcc spreads a step's loads among the arithmetic of the edges, which costs 256 bins
/// 16% on an H200.
inline constexpr Bounds bins_bounds{1024, 1};

/// Half of the usual, since an item is a coordinate and a weight.
inline constexpr int bins_unroll = 4;
/// Items of up to 4 bytes need twice as many in flight to hide the memory's latency.
template <std::size_t ItemBytes>
inline constexpr int shared_bins_unroll = ItemBytes <= 4 ? 2 * bins_unroll : bins_unroll;
/// A block's copies of the bins, unless one copy needs more. Three such blocks fit on an H100.
inline constexpr std::uint64_t shared_bins_bytes = 64 << 10;
/// A copy of the bins in shared memory must be cleared and merged, so it pays only with this many
/// items for each bin.
inline constexpr std::uint64_t items_per_shared_bin = 4;
/// In a kernel that clears or copies values. With one for each thread, starting the blocks takes
/// longer than the stores.
inline constexpr std::uint64_t stores_per_thread = 4;
/// A batch of items that is sorted by bin has this many bytes, which stay in an H100's cache; or as
/// many as so many copies of the bins, all of which each batch must visit.
inline constexpr std::uint64_t sorted_batch_bytes = 24 << 20;
inline constexpr std::uint64_t sorted_batch_copies = 6;
inline constexpr std::uint64_t most_sorted_items = 1 << 24;
/// The smallest block in which each thread has bins of its own.
inline constexpr std::uint64_t fewest_threads_with_own_bins = 64;

/// Where warps own their bins, the kernel may have 128 registers, which few functors exceed.
inline constexpr Bounds owned_bins_bounds{512, 1};
/// A warp has several copies within this size, so that fewer lanes meet. With 32 warps, that leaves
/// half of an H200's first-level memory to the loads.
inline constexpr std::uint64_t warp_bins_bytes = 4 << 10;
/// With so many masks, few lanes of a warp share one by chance. Votes on the bits of a bin's
/// number need no memory, but are a fifth slower for 256 bins on an H200.
inline constexpr std::uint64_t most_peer_masks = 512;
/// An item that waits its turn is taken to cost as much as clearing and merging this many values.
inline constexpr std::uint64_t owned_bins_per_item = 4;
/// With fewer threads on a multiprocessor, too few loads are in flight.
inline constexpr std::uint64_t fewest_threads_to_beat_atomics = 384;

/// Handing an item to another host thread is taken to cost as much as clearing and merging this
/// much of a copy of the bins.
inline constexpr std::uint64_t host_copy_bytes_per_item = 16;
/// A host thread sorts this much of its items at a time, within its second-level cache.
inline constexpr std::uint64_t host_batch_bytes = 256 << 10;

/// Global atomics bound a large histogram, so it pays to keep even this small a part in shared
/// memory.
inline constexpr std::uint64_t most_bins_per_shared_bin = 8;

/// Independent values for each host thread, which hide the latency of an addition. GCC 12 unrolls
/// a loop of 16 or fewer before it vectorises, and then uses half the vector width or none.
inline constexpr int host_interleave = 32;
/// Interleaved copies of a larger value would crowd the first-level cache.
inline constexpr std::size_t largest_interleaved_value = 128;

/// The host lengthens the rows of a user's tiles to this, where the order is free.
inline constexpr std::int64_t shortest_host_tile_row = 16;

/// Items that the host gathers for an accumulator that takes batches.
inline constexpr int gathered_batch = 128;

/// For shorter rows, interleaving costs more than it gains.
inline constexpr std::uint64_t shortest_interleaved_row = 256;

/// A host thread keeps a larger value in the workspace, not on its stack.
inline constexpr std::size_t largest_stack_value = 1024;
inline constexpr std::size_t cache_line = 128;
/// Values that host threads keep updating lie a page apart, beyond the reach of the prefetcher.
inline constexpr std::size_t prefetch_reach = 4096;
/// Pieces for each host thread under an MDRange's dynamic schedule.
inline constexpr std::uint64_t dynamic_pieces_per_thread = 64;

/// Reads of the mailbox between two queries of the stream: tens of microseconds' worth, so that a
/// small reduction ends before the first.
inline constexpr int polls_per_stream_query = 1 << 16;

/// The calls of different names, labels or instances whose late errors a device keeps apart.
inline constexpr std::size_t alarms = 256;

/// Bytes of a View in one blocking collective. Every rank must use the same figure.
inline constexpr std::size_t mpi_chunk_bytes = std::size_t{1} << 20;
/// Up to this size, exact sums of elements send all their digits, which spares the round in which
/// ranks agree on those that they need.
inline constexpr std::size_t most_bytes_in_one_round = 4 << 10;
/// Up to this size of all ranks' totals, a scan gathers them, in one collective in place of two.
inline constexpr std::size_t most_gathered_bytes = 64 << 10;

/// Elements that a host thread packs for each division of their number into indices.
inline constexpr std::uint64_t host_packing_run = 1024;

}  // namespace sumac::detail::tuning
