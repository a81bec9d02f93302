// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The planners' inputs, which describe a device, a kernel and a value; and the occupancy that
// follows.

#include <algorithm>
#include <cstddef>
#include <sumac/base/alignment.hpp>

namespace sumac::detail {

/// What a device offers, as its back end reports it.
struct DeviceLimits {
  int multiprocessors;
  /// Threads that exchange registers without shared memory; 1 where the back end has no shuffle.
  int lanes;
  int threads_per_block;
  int threads_per_multiprocessor;
  int blocks_per_multiprocessor;
  int registers_per_multiprocessor;
  std::size_t shared_bytes_per_multiprocessor;
  std::size_t shared_bytes_per_block;
  std::size_t memory_bytes;
};

/// What the compiler made of one kernel. Zero registers means unknown.
struct KernelResources {
  int max_block_threads;
  int registers_per_thread = 0;
  std::size_t local_bytes = 0;
  std::size_t static_shared_bytes = 0;
};

/// What the planners know of a reduction's value.
struct ValueShape {
  std::size_t bytes;
  std::size_t alignment;
  /// Whether its length is known only at run time.
  bool is_array = false;
  /// The shared memory that a value needs beside one whole copy, if each result is kept in a form
  /// of its own.
  std::size_t thread_bytes = 0;
  std::size_t warp_bytes = 0;
  std::size_t padding_bytes = 0;
  std::size_t block_bytes = 0;
};

template <class Combiner>
ValueShape shape_of_value(Combiner const& combiner) {
  using Value = typename Combiner::value_type;
  return {combiner.length() * sizeof(Value), alignof(Value), Combiner::is_array};
}

struct LaunchShape {
  int blocks;
  /// A block's threads, or a team's vector length and then its size.
  int width;
  int height;
  std::size_t shared_bytes;
};

/// Blocks that one multiprocessor runs at once, which may be none.
constexpr int resident_blocks(DeviceLimits const& device, KernelResources const& kernel,
                              std::size_t shared_bytes, int block_threads) {
  int const warps = divide_up(block_threads, device.lanes);
  int blocks = std::min(device.blocks_per_multiprocessor,
                        device.threads_per_multiprocessor / (warps * device.lanes));
  if (kernel.registers_per_thread > 0) {
    // Registers are dealt eight to a thread at a time, from four files that a warp cannot span.
    int const per_warp = divide_up(kernel.registers_per_thread, 8) * 8 * device.lanes;
    blocks = std::min(blocks, device.registers_per_multiprocessor / 4 / per_warp * 4 / warps);
  }
  if (shared_bytes > 0) {
    blocks = static_cast<int>(std::min(static_cast<std::size_t>(blocks),
                                       device.shared_bytes_per_multiprocessor / shared_bytes));
  }
  return blocks;
}

/// The same for a block that is known to fit, counting the driver's own share of shared memory.
constexpr int blocks_at_once(DeviceLimits const& device, KernelResources const& kernel,
                             std::size_t shared_bytes, int block_threads) {
  std::size_t const reserved = std::min<std::size_t>(
      device.shared_bytes_per_multiprocessor - device.shared_bytes_per_block, 1024);
  return std::max(
      resident_blocks(device, kernel, shared_bytes + kernel.static_shared_bytes + reserved,
                      block_threads),
      1);
}

}  // namespace sumac::detail
