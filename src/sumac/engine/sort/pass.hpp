// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// One pass of a stable radix sort, which orders the items by one digit of their keys:
//
//     1. count: each span counts its items of each digit;
//     2. scan:  each count becomes the sum of those of earlier spans;
//     3. move:  each span writes its keys and their positions to their new places.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/base/strided.hpp>
#include <sumac/planning/sort_plan.hpp>

namespace sumac::detail {

/// `Word` holds every key and the number of items.
template <class Word>
struct SortPass {
  Word const* keys;
  /// Where each item stood at first. Null in the first pass.
  Word const* positions;
  /// Null if nothing needs them.
  Word* moved_keys;
  /// For each span and digit.
  Word* counts;
  Word* totals;
  std::uint64_t items;
  std::uint64_t span_items;
  int spans;
  Word digits;
  int shift;
  Word digit_mask;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Word digit_of(Word key) const {
    return key >> shift & digit_mask;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint64_t begin_of(std::uint64_t span) const {
    return span * span_items;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint64_t end_of(std::uint64_t span) const {
    return Kokkos::min(begin_of(span + 1), items);
  }
  /// A worker's counts lie together, in cache lines of its own. On a GPU a digit's do, for the
  /// scan.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Word* counts_of(std::uint64_t span) const {
    return counts + span * SortPlan::padded(digits);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Word* counts_with(std::uint64_t digit) const {
    return counts + digit * spans;
  }
};

/// Where a pass writes positions, as indices that start at `first`.
template <class Out>
struct MovedPositions {
  Strided<Out> out;
  std::uint64_t first = 0;

  KOKKOS_FORCEINLINE_FUNCTION void store(std::uint64_t place, std::uint64_t position) const {
    out(place) = static_cast<Out>(first + position);
  }
};

}  // namespace sumac::detail
