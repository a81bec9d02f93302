// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A cell of a Scatter, and how threads add to it.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/accumulators/detail/fixed_point.hpp>
#include <sumac/base/atomics.hpp>
#include <sumac/base/unroll.hpp>

namespace sumac::detail {

/// A count of steps in two signed words, `high * 2^51 + low / 2`. An item leaves the top bits of
/// both free, so each word takes an atomic of its own, and neither waits for a carry. The last bit
/// of `low` says that the cell has met a NaN or an infinity.
struct alignas(16) Cell {
  static constexpr int low_bits = 51;
  static constexpr std::uint64_t nan_bit = 1;

  std::uint64_t low;
  std::uint64_t high;

  KOKKOS_FORCEINLINE_FUNCTION static Cell of(Steps steps) {
    return {steps.low << (64 - low_bits) >> (63 - low_bits),
            steps.high << (64 - low_bits) | steps.low >> low_bits};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Steps steps() const {
    Steps steps = Steps::shifted(static_cast<std::int64_t>(high), low_bits);
    steps.add(Steps::shifted(static_cast<std::int64_t>(low) >> 1, 0));
    return steps;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_empty() const { return (low | high) == 0; }
};

/// What the kernels that add to a Scatter leave for `collect` to check.
struct alignas(Cell) ScatterStatus {
  /// The bits of a double, below which an item takes the quick way: see rounding.hpp.
  std::uint64_t quick_bound = 0;
  std::uint64_t zero = 0;
  /// The bits of the largest item, and total, that were too large, or 0.
  std::uint64_t refused = 0;
  std::uint64_t refused_total = 0;
  /// A high word may wrap around and come back, depending on the order of the items. Each wrap adds
  /// or subtracts a hash of the cell's number here, so this is 0 if all have come back.
  std::uint64_t wraps = 0;
  /// Not 0 if an index lay outside the field.
  std::uint64_t outside = 0;
};

/// Zeroes cell `k`, and with the first cell resets the status.
struct ClearCells {
  Cell* cells;
  ScatterStatus* status;
  ScatterStatus first_status;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::uint64_t k) const {
    if (k == 0) *status = first_status;
    cells[k] = {};
  }
};

/// Returns whether the addition made the word wrap around.
KOKKOS_FORCEINLINE_FUNCTION bool add_wrapping(std::uint64_t& word, std::uint64_t addend) {
  // A host processor has a flag for that.
  KOKKOS_IF_ON_HOST((return __builtin_add_overflow(static_cast<std::int64_t>(word),
                                                   static_cast<std::int64_t>(addend),
                                                   reinterpret_cast<std::int64_t*>(&word));))
  KOKKOS_IF_ON_DEVICE((word += addend; return wraps(word - addend, addend);))
}

/// `amount` with the sign of `addend`.
KOKKOS_FORCEINLINE_FUNCTION std::uint64_t signed_like(std::uint64_t addend, std::uint64_t amount) {
  return addend >> 63 != 0 ? 0 - amount : amount;
}

/// The cell of a given number, in one copy of the field.
struct CellInCopy {
  Cell* cell;
  std::uint64_t number;
  ScatterStatus* status;

  /// For a cell that no other thread adds to.
  KOKKOS_FORCEINLINE_FUNCTION void add_alone(Cell addend) const {
    if (__builtin_expect(add_wrapping(cell->high, addend.high), false))
      count_wrap(status, number, addend.high);
    if (__builtin_expect(add_wrapping(cell->low, addend.low), false) &&
        add_wrapping(cell->high, carry_of(addend.low)))
      count_wrap(status, number, addend.low);
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_atomically(Cell addend) const {
    bool const low_wrapped = add_word(&cell->low, addend.low);
    bool const high_wrapped = add_word(&cell->high, addend.high);
    if (__builtin_expect(low_wrapped | high_wrapped, false))
      pass_on(*this, addend, low_wrapped, high_wrapped);
  }

  /// An atomic addition. Returns whether it made the word wrap around.
  KOKKOS_FORCEINLINE_FUNCTION static bool add_word(std::uint64_t* word, std::uint64_t addend) {
    return wraps(addend == 0 ? 0 : atomic_fetch_add_global(word, addend), addend);
  }

  /// Makes up for the words that an atomic addition has made wrap around.
  SUMAC_DETAIL_OUT_OF_LINE KOKKOS_FUNCTION static void pass_on(CellInCopy to, Cell addend,
                                                               bool low_wrapped,
                                                               bool high_wrapped) {
    if (high_wrapped) count_wrap(to.status, to.number, addend.high);
    if (low_wrapped && add_word(&to.cell->high, carry_of(addend.low)))
      count_wrap(to.status, to.number, addend.low);
  }

 private:
  /// What a wrap of the low word is worth in the high one.
  KOKKOS_FORCEINLINE_FUNCTION static std::uint64_t carry_of(std::uint64_t addend) {
    return signed_like(addend, std::uint64_t{1} << (63 - Cell::low_bits));
  }

  [[gnu::cold]] SUMAC_DETAIL_OUT_OF_LINE KOKKOS_FUNCTION static void count_wrap(
      ScatterStatus* status, std::uint64_t number, std::uint64_t addend) {
    std::uint64_t hash = (number + 1) * 0x9E3779B97F4A7C15U;
    hash = (hash ^ hash >> 31) * 0xBF58476D1CE4E5B9U;
    atomic_fetch_add_global(&status->wraps, signed_like(addend, (hash ^ hash >> 29) | 1));
  }
};

}  // namespace sumac::detail
