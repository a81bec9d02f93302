// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The passes of a radix sort, and how its items are cut into spans. Pure arithmetic.

#include <Kokkos_Core.hpp>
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
  /// A worker takes one span of consecutive items. That of a block is one tile.
  int spans;
  std::uint64_t span_items;
  /// Of a block.
  int threads = 1;

  /// How many values the digit of a pass can have. The last takes all the bits that are left.
  [[nodiscard]] constexpr std::uint64_t digits(int pass) const {
    return pass + 1 < passes ? std::uint64_t{1} << digit_bits : (groups >> pass * digit_bits) + 1;
  }
  [[nodiscard]] constexpr std::uint64_t most_digits() const {
    return std::max(digits(0), digits(passes - 1));
  }

  /// The arrays of a word for each item: the keys, and what they and their positions move through.
  [[nodiscard]] constexpr std::uint64_t arrays() const {
    return passes == 1 ? 1 : passes == 2 ? 3 : 4;
  }

  /// Those, and for each digit its count in each span, its total and its end.
  [[nodiscard]] constexpr std::uint64_t words() const {
    return arrays() * padded(items) + padded(most_digits()) * (spans + 2);
  }
  /// Whole cache lines, so that workers share none.
  KOKKOS_FUNCTION static constexpr std::uint64_t padded(std::uint64_t words) {
    return round_up(words, 32);
  }
};

constexpr SortPlan plan_sort(std::uint64_t items, std::uint64_t groups, int most_digit_bits,
                             std::uint64_t span_items) {
  int const bits = static_cast<int>(std::bit_width(std::max<std::uint64_t>(groups, 2) - 1));
  int const passes = divide_up(bits, most_digit_bits);
  return {items,
          groups,
          passes,
          divide_up(bits, passes),
          std::max(static_cast<int>(divide_up(items, span_items)), 1),
          span_items};
}

constexpr SortPlan plan_sort_by_workers(std::uint64_t items, std::uint64_t groups,
                                        int most_workers) {
  auto const workers =
      std::clamp<std::uint64_t>(items / tuning::Sort::items_per_worker, 1, most_workers);
  int const bits = std::max(static_cast<int>(std::bit_width(items / workers)) - 1,
                            tuning::Sort::least_worker_digit_bits);
  return plan_sort(items, groups, bits, std::max<std::uint64_t>(divide_up(items, workers), 1));
}

}  // namespace sumac::detail
