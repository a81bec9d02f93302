// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <sumac/planning/tuning/gpu.hpp>

namespace sumac::detail::tuning {

/// The copies of a `Scatter`'s cells, which docs/memory.md states as bounds.
struct DefaultScatter {
  /// Atomics on one address take turns, so on a GPU the blocks spread over copies of a small field.
  /// Those must stay in the L2 cache, and each costs `collect` time.
  static constexpr std::size_t gpu_copy_bytes = std::size_t{8} << 20;
  static constexpr std::size_t most_gpu_copies = 128;

  /// A power of two.
  static constexpr unsigned gpu_copies(std::size_t field_bytes) {
    return static_cast<unsigned>(
        std::bit_floor(std::clamp<std::size_t>(gpu_copy_bytes / field_bytes, 1, most_gpu_copies)));
  }

  /// In `collect`, a GPU thread sums this many copies of a cell.
  static constexpr unsigned copies_per_thread = 8;

  /// A host thread adds to a copy of its own several times as fast as by atomics.
  static constexpr std::size_t host_copy_bytes = std::size_t{1} << 30;

  /// One that any thread may add to by atomics, and then those of single threads.
  static constexpr unsigned host_copies(std::size_t field_bytes, int threads) {
    return 1 + static_cast<unsigned>(
                   std::min(host_copy_bytes / field_bytes, static_cast<std::size_t>(threads)));
  }
};

template <Gpu>
struct ScatterFor : DefaultScatter {};

using Scatter = ScatterFor<gpu>;

}  // namespace sumac::detail::tuning
