// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The passes of a radix sort, and how its items are cut into spans. Pure arithmetic.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <sumac/base/alignment.hpp>
#include <sumac/planning/tuning/sort.hpp>

namespace sumac::detail {

struct SortPlan {
  std::uint64_t items;
  /// Keys run from 0 to this number, which stands for an item that has no group.
  std::uint64_t groups;
  int passes;
  int digit_bits;
  /// A block or a worker takes one span of consecutive items.
  int spans;
  std::uint64_t span_items;
  /// Of a block.
  int threads = 1;

  [[nodiscard]] constexpr std::uint64_t digits() const {
    return passes == 1 ? groups + 1 : std::uint64_t{1} << digit_bits;
  }

  /// The arrays of a word for each item: the keys, and what they and their positions move through.
  [[nodiscard]] constexpr std::uint64_t arrays() const {
    return passes == 1 ? 1 : passes == 2 ? 3 : 4;
  }

  /// Those, and each digit's count in each span and in all.
  [[nodiscard]] constexpr std::uint64_t words() const {
    return arrays() * array_stride() + digits() * (spans + 1);
  }
  [[nodiscard]] constexpr std::uint64_t array_stride() const { return round_up(items, 32); }
};

/// Spans are whole tiles, and the digits of all passes equally wide.
constexpr SortPlan plan_sort(std::uint64_t items, std::uint64_t groups, int most_digit_bits,
                             std::uint64_t most_spans, std::uint64_t tile_items) {
  int const bits = std::max(static_cast<int>(std::bit_width(groups)), 1);
  int const passes = divide_up(bits, most_digit_bits);
  std::uint64_t const tiles = std::max<std::uint64_t>(divide_up(items, tile_items), 1);
  std::uint64_t const span_tiles = divide_up(tiles, most_spans);
  return {items,
          groups,
          passes,
          divide_up(bits, passes),
          static_cast<int>(divide_up(tiles, span_tiles)),
          span_tiles * tile_items};
}

constexpr SortPlan plan_sort_by_workers(std::uint64_t items, std::uint64_t groups,
                                        int most_workers) {
  auto const workers =
      std::clamp<std::uint64_t>(items / tuning::Sort::items_per_worker, 1, most_workers);
  int const bits = std::max(static_cast<int>(std::bit_width(items / workers)),
                            tuning::Sort::least_worker_digit_bits);
  return plan_sort(items, groups, bits, workers, 1);
}

}  // namespace sumac::detail
