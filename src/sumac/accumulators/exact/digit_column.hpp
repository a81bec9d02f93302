// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>
#include <sumac/accumulators/detail/internals.hpp>
#include <sumac/accumulators/exact/exact_digits.hpp>
#include <sumac/base/conversions.hpp>
#include <sumac/base/strict_math.hpp>
#include <sumac/base/unroll.hpp>

namespace sumac::detail {

/// The column form of an exact sum. Its `add` has no branch, so that the additions of a step
/// overlap.
template <class Sum, class T>
struct DigitColumn {
  using stands_for = Sum;
  using Digits = ExactDigits<T>;

  Digits digits;
  /// A plain sum, scaled so that only infinities and NaNs among the items can make it one. It runs
  /// on the floating-point units, which are otherwise idle.
  T probe = 0;
  int lazy_adds = 0;

  template <std::convertible_to<T> X>
  KOKKOS_FORCEINLINE_FUNCTION void add(X const& item) {
    SUMAC_DETAIL_AS_WRITTEN
    if constexpr (WiderThan<X, T>) {
      digits.add_wide(item);
    } else {
      T const x = converted<T>(item);
      digits.add_lazily(x);
      probe += x * T{0x1p-100};
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void end_step(int items) {
    lazy_adds += items;
    if (lazy_adds < Digits::lazy_room) return;
    digits.carry();
    lazy_adds = 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION void merge(Sum const& other) const {
    digits.merge(Internals::words(other));
  }

  KOKKOS_FORCEINLINE_FUNCTION void clear() const {
    for (unsigned word = 0; word < Digits::words; ++word) digits[word] = 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION void end_walk() const {
    digits[Digits::digits] |= Digits::flags_of(probe);
  }

  /// Sums the columns of all the block's threads, with one thread for each row. It takes the
  /// carries from the row below, and each thread starts at another column, to keep out of the
  /// others' banks.
  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION static void merge_columns(Block const& block,
                                                        std::int64_t const* rows, Sum& merged) {
    std::int64_t* const sum = Internals::words(merged);
    int const columns = block.threads();
    block.barrier();
    for (int row = block.thread(); row < Digits::words; row += columns) {
      std::int64_t const mask = row + 1 < Digits::digits ? Digits::digit_mask : -1;
      std::int64_t total = 0;
      std::int64_t flags = 0;
      SUMAC_DETAIL_UNROLL(8)
      for (int step = 0; step < columns; ++step) {
        std::int64_t const* const word = rows + row * columns + ((row + step) & (columns - 1));
        total += (*word & mask) + (row > 0 ? word[-columns] >> Digits::base_bits : 0);
        flags |= *word;
      }
      sum[row] = row < Digits::digits ? total : flags;
    }
    block.barrier();
  }
};

}  // namespace sumac::detail
