// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/planning/tuning/gpu.hpp>

namespace sumac::detail::tuning {

/// A reduction with one result on a GPU, and the walks and merges that other shapes share with it.
struct DefaultGrid {
  struct Waves {
    /// Each further wave pays for its merging only once a thread has this many items for it.
    std::uint64_t items_per_thread;
    std::uint64_t most;
    /// One block merges all partial values, so further waves stop at this many bytes of them.
    std::size_t partial_bytes;
  };

  /// Blocks of 512 stream floats 1% faster than blocks of 256 on an H100.
  static constexpr int largest_block = 512;

  /// An input that cannot fill the device is spread in blocks of this size, so that a costly
  /// functor gets as many multiprocessors as Kokkos would give it.
  static constexpr int spread_block = 256;

  /// Launching four times the blocks that fit evens out the last round: 1% on an H100.
  static constexpr int most_waves = 4;

  /// A further wave pays for its merging only once each thread has this many items.
  static constexpr std::uint64_t items_per_thread_for_a_wave = 64;

  /// A kernel with more registers than these, beside two values, computes rather than streams. Its
  /// warps end at different times, so it gets small blocks in many waves: on an H200 forces over a
  /// neighbour list go from 0.92 of Kokkos's speed to 1.01, as does a root search.
  static constexpr int most_streaming_registers = 40;
  static constexpr Waves streaming_waves{items_per_thread_for_a_wave, most_waves, 64 << 10};
  static constexpr Waves computing_waves{4, 16, 256 << 10};

  /// 160 of a thread's 255 registers.
  static constexpr std::size_t largest_register_value = 640;

  /// Up to this size a value stays in registers even if the functor indexes it at run time.
  static constexpr std::size_t largest_unchecked_register_value = 8;

  /// Merging by shuffles holds two values in registers. Those of 64 doubles spill, in the main loop
  /// too.
  static constexpr std::size_t largest_shuffled_value = 256;

  /// Items that a device thread takes in one unrolled step, to keep enough loads in flight.
  static constexpr int unroll = 8;

  /// The tiles of a box: the items of a row in a patch, and the layers that a thread marches
  /// through.
  static constexpr unsigned patch_width = 64;
  static constexpr unsigned shallowest_tile = 4;
  static constexpr unsigned deepest_tile = 32;

  /// With a column or thread form, as of an exact sum, few threads run, so each needs more loads in
  /// flight.
  static constexpr int form_unroll = 16;

  /// A larger value would leave too few warps resident, even with one for each.
  static constexpr std::size_t largest_warp_value = 16 << 10;

  /// A thread loads narrow elements in packs, if their accumulator is small enough to be copied.
  static constexpr std::size_t largest_packed_element = 2;
  static constexpr std::size_t largest_packed_value = 16;
  static constexpr std::size_t pack_bytes = 32;

  /// Items that are fetched before the first is added. `bytes` counts an index and a pointer too.
  KOKKOS_FUNCTION static constexpr int batch_for(std::size_t bytes, int unroll) {
    if (bytes <= 40) return unroll;
    return bytes <= 80 && unroll > 1 ? 2 : 1;
  }

  /// No load moves ahead of the branch of a check, so a warp has one in flight. Where an exact sum
  /// also leaves room for fewer warps, each thread takes this many neighbours, and that load
  /// fetches them all. With all warps resident, a run of 2 costs a triad 18%.
  static constexpr int checked_run = 4;

  /// A value is kept result by result if each thread then needs no more shared memory than this,
  /// which lets a block of 32 fit on any device.
  static constexpr std::size_t most_per_result_bytes = 768;

  /// The words in which blocks total such a value of the largest size, 8 times those bytes.
  static constexpr std::size_t most_total_words = 2 * most_per_result_bytes;

  /// Parts that a block shares get a copy for each bank, or as many as leave a block of 32 within
  /// these bytes.
  static constexpr int most_block_copies = 32;
  static constexpr std::size_t most_shared_part_bytes = 30 << 10;

  /// Calls of a functor whose items are held at once, for so many results with a block form.
  KOKKOS_FUNCTION static constexpr int block_form_unroll(int forms) {
    if (forms == 1) return form_unroll;
    return forms <= 6 ? 4 : 1;
  }

  /// Launch bounds for a value in registers, under a policy that has none. Unbounded, nvcc 13 saves
  /// registers, at some sizes by issuing the loads of a step one after another. Figures: an H200.
  static constexpr Bounds bounds_for(std::size_t value_bytes) {
    // Kokkos's MinMaxLoc goes from 0.84 to 0.98 of the bandwidth. A functor with roots and
    // divisions loses 15% to a looser bound, and as much to larger blocks on an H100. One that
    // spills under this bound falls back on shared memory.
    if (value_bytes > 16 && value_bytes <= 48) return {256, 4};
    // 64 power sums go from 3.0 to 2.6 ms.
    if (value_bytes > 384) return {256, 1};
    return {0, 0};
  }

  /// Up to this size the five steps of a warp's merge are unrolled. Thousands of warps run them, so
  /// their instruction count shows in the time of a mid-sized input.
  static constexpr std::size_t largest_unrolled_merge = 32;

  /// The last block fetches this many of such values at a time from the other blocks.
  static constexpr int gather_unroll = 4;

  /// In a kernel that clears or copies values. With one for each thread, starting the blocks takes
  /// longer than the stores.
  static constexpr std::uint64_t stores_per_thread = 4;

  /// Reads of the mailbox between two queries of the stream: tens of microseconds' worth, so that a
  /// small reduction ends before the first.
  static constexpr int polls_per_stream_query = 1 << 16;
};

template <Gpu>
struct GridFor : DefaultGrid {};

using Grid = GridFor<gpu>;

}  // namespace sumac::detail::tuning
