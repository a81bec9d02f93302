// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/accumulators/exact/exact_digits.hpp>
#include <sumac/base/atomics.hpp>
#include <sumac/base/unroll.hpp>

namespace sumac::detail {

/// An exact sum in shared memory, to which all threads of a block add with atomics.
///
/// Shared memory has fast atomics only on 32 bits, so each 52-bit digit is kept as two halves of 26
/// bits, in a 32-bit cell each. There are `Copies` of the sum side by side, and a thread adds to
/// copy `thread % Copies`, so that the lanes of a warp use different banks:
///
///                        copy 0   copy 1   ...
///     digit 0, low       cell     cell
///     digit 0, high      cell     cell
///     digit 1, low       cell     cell
///     ...
///     flags              cell     cell
template <class T, int Copies, class Atomics>
struct BlockDigits {
  using Digits = ExactDigits<T>;
  using Word = typename Digits::Word;

  static constexpr int half_bits = Digits::base_bits / 2;
  static constexpr Word half_mask = (Word{1} << half_bits) - 1;
  /// The halves, lowest first, are followed by a row of flags.
  static constexpr unsigned halves = 2 * Digits::digits;
  static constexpr unsigned rows = halves + 1;
  static constexpr int cells = rows * Copies;

  /// This thread's column.
  std::uint32_t* column;

  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void clear(Block const& block) const {
    for (int cell = block.thread(); cell < cells; cell += block.threads()) first(block)[cell] = 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION void add(T x) const {
    deposit(Digits::term_of(x));
    raise(Digits::flags_of(x));
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_product(T a, T b) const {
    Digits::deposit_product(*this, a, b);
  }

  KOKKOS_FORCEINLINE_FUNCTION void deposit(typename Digits::Term term) const {
    Word const pieces[] = {term.low & half_mask, term.low >> half_bits, term.high & half_mask,
                           term.high >> half_bits};
    std::int32_t carries[4];
    SUMAC_DETAIL_UNROLL()
    for (unsigned k = 0; k < 4; ++k) carries[k] = add_half(2 * term.digit + k, pieces[k]);
    if ((carries[0] | carries[1] | carries[2] | carries[3]) == 0) return;
    SUMAC_DETAIL_UNROLL()
    for (unsigned k = 0; k < 4; ++k) add_from(2 * term.digit + k + 1, carries[k]);
  }

  KOKKOS_FORCEINLINE_FUNCTION void raise(Word flags) const {
    if (flags != 0) detail::atomic_or(column + halves * Copies, static_cast<std::uint32_t>(flags));
  }

  SUMAC_DETAIL_OUT_OF_LINE KOKKOS_FUNCTION static void merge(BlockDigits into, Word const* sum) {
    if (!Digits::are_in(sum)) return Digits::deposit_unsettled(into, sum);
    SUMAC_DETAIL_UNROLL(1)
    for (unsigned digit = 0; digit < Digits::digits; ++digit) into.add_from(2 * digit, sum[digit]);
    into.raise(sum[Digits::digits]);
  }

  /// Adds each row's cells to its word of the grid's `totals`. Most rows are zero.
  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void post(Block const& block, std::uint64_t* totals) const {
    SUMAC_DETAIL_UNROLL(1)
    for (unsigned row = first_task(block, totals); row < rows; row += block.threads()) {
      Word total = 0;
      std::uint32_t flags = 0;
      SUMAC_DETAIL_UNROLL(8)
      for (unsigned step = 0; step < Copies; ++step) {
        std::uint32_t const cell = first(block)[row * Copies + (row + step) % Copies];
        total += static_cast<std::int32_t>(cell);
        flags |= cell;
      }
      if (flags == 0) continue;
      if (row < halves) {
        atomic_fetch_add_global(totals + row, static_cast<std::uint64_t>(total));
      } else {
        detail::atomic_or(totals + row, std::uint64_t{flags});
      }
    }
  }

  /// Turns the grid's totals into the words of a sum, with one thread for each word.
  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION static void collect(Block const& block, std::uint64_t* totals,
                                                  Word* sum) {
    auto const total = [totals](unsigned row) { return static_cast<Word>(totals[row]); };
    SUMAC_DETAIL_UNROLL(1)
    for (unsigned word = first_task(block, totals); word < Digits::words; word += block.threads()) {
      Word const low = total(2 * word);
      Word const high = word < Digits::digits ? total(2 * word + 1) : 0;
      Word const below = word > 0 && word < Digits::digits ? total(2 * word - 1) : 0;
      sum[word] = low + ((word + 1 < Digits::digits ? high & half_mask : high) << half_bits) +
                  (below >> half_bits);
    }
  }

 private:
  template <class Block>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint32_t* first(Block const& block) const {
    return column - static_cast<unsigned>(block.thread()) % Copies;
  }

  /// The address of the totals chooses the threads, so that different warps serve a call's several
  /// sums at the same time.
  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION static unsigned first_task(Block const& block,
                                                         std::uint64_t const* totals) {
    auto const threads = static_cast<unsigned>(block.threads());
    auto const skipped =
        static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(totals) / 8) % threads;
    return (block.thread() + threads - skipped) % threads;
  }

  /// Adds to one cell. If that makes the cell wrap around, returns the carry for the next cell up.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int32_t add_half(unsigned half, Word piece) const {
    constexpr std::int32_t wrap = 1 << (32 - half_bits);
    auto const step = static_cast<std::uint32_t>(piece);
    std::uint32_t const before = Atomics::fetch_add(column + half * Copies, step);
    std::uint32_t const after = before + step;
    if (((before ^ after) & (step ^ after)) >> 31 == 0) return 0;
    return step >> 31 == 0 ? wrap : -wrap;
  }

  /// Adds a number of any size at one cell, and passes the carries up.
  KOKKOS_FORCEINLINE_FUNCTION void add_from(unsigned half, Word addend) const {
    SUMAC_DETAIL_UNROLL(1)
    for (; addend != 0 && half < halves; ++half) {
      bool const last = addend == static_cast<std::int32_t>(addend);
      addend =
          (last ? 0 : addend >> half_bits) + add_half(half, last ? addend : addend & half_mask);
    }
  }
};

}  // namespace sumac::detail
