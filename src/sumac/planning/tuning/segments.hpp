// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/planning/tuning/axes.hpp>
#include <sumac/planning/tuning/gpu.hpp>

namespace sumac::detail::tuning {

/// Reductions over segments.
struct DefaultSegments {
  /// Steps of the merge path for each worker at least, and rounds of blocks, which even out its
  /// cost.
  static constexpr std::int64_t shortest_span = 256;
  static constexpr int waves = 8;

  /// Items up to this size go through tiles in shared memory, where one lane sums this many at
  /// most.
  static constexpr std::size_t largest_tiled_item = 8;
  static constexpr int tile_rows = 8;
  static constexpr int longest_lane_segment = 32;

  /// A larger value is too slow to merge once for each tile.
  static constexpr std::size_t largest_tiled_value = 32;

  /// Items for each thread beyond which a segment goes from a group to the whole worker.
  KOKKOS_FUNCTION static constexpr std::int64_t longest_group_share(std::size_t value_bytes) {
    return 2 * static_cast<std::int64_t>(Axes::items_per_row_thread(value_bytes));
  }

  static constexpr std::int64_t sampled_segments = 8;

  /// Threads for each segment, from the items in a sample of segments.
  KOKKOS_FUNCTION static constexpr unsigned group_for(std::int64_t items, std::int64_t segments) {
    if (items <= 6 * segments) return 1;
    return items <= 128 * segments ? 4 : 8;
  }
};

template <Gpu>
struct SegmentsFor : DefaultSegments {};

using Segments = SegmentsFor<gpu>;

}  // namespace sumac::detail::tuning
