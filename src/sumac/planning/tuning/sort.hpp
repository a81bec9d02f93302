// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstddef>
#include <cstdint>
#include <sumac/planning/tuning/gpu.hpp>

namespace sumac::detail::tuning {

/// The radix sort behind `group_by`, and behind bins that fit no shared memory.
struct DefaultSort {
  static constexpr int block_threads = 256;
  /// With fewer on a multiprocessor, none loads while the others wait at their barriers.
  static constexpr int least_blocks = 3;

  /// The keys that a thread holds at once. A longer tile gives each digit a longer run to write.
  static constexpr std::size_t key_bytes_per_thread = 64;

  /// The last digit has one bit more, for the keys that have no group.
  static constexpr int most_digit_bits = 8;

  /// For the block that sums one digit's counts over all tiles.
  static constexpr int scan_threads = 1024;

  /// A worker's digit is as wide as gives it no more counts than items, since one pass with cache
  /// misses is faster than two without. It may always have this many bits.
  static constexpr int least_worker_digit_bits = 11;

  /// A worker searches the sorted keys for one offset, and walks on from there to the next ones.
  static constexpr std::uint64_t offsets_per_search = 1024;

  /// A further worker pays only with this many items.
  static constexpr std::uint64_t items_per_worker = 8192;
};

template <Gpu>
struct SortFor : DefaultSort {};

using Sort = SortFor<gpu>;

}  // namespace sumac::detail::tuning
