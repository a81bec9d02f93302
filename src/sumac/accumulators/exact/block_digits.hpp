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
  static constexpr int cells = (halves + 1) * Copies;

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

  KOKKOS_FORCEINLINE_FUNCTION void merge(Word const* sum) const {
    if (!Digits::are_in(sum)) return Digits::deposit_unsettled(*this, sum);
    SUMAC_DETAIL_UNROLL(1)
    for (unsigned digit = 0; digit < Digits::digits; ++digit) add_from(2 * digit, sum[digit]);
    raise(sum[Digits::digits]);
  }

  /// Adds `count` sums that have digits, with the whole block. Each thread totals the same word of
  /// many sums in registers, and so needs few atomics.
  template <class Block, class WordsOf>
  KOKKOS_FORCEINLINE_FUNCTION void merge_all(Block const& block, int count,
                                             WordsOf const& words_of) const {
    constexpr int loads = 12;
    int const groups = Kokkos::max(block.threads() / Digits::words, 1);
    for (int task = block.thread(); task < groups * Digits::words; task += block.threads()) {
      int const word = task % Digits::words;
      Word low = 0;
      Word high = 0;
      Word flags = 0;
      SUMAC_DETAIL_UNROLL(1)
      for (int next = task / Digits::words; next < count; next += loads * groups) {
        SUMAC_DETAIL_UNROLL()
        for (int k = 0; k < loads; ++k) {
          int const sum = next + k * groups;
          Word const loaded = words_of(Kokkos::min(sum, count - 1))[word];
          Word const theirs = sum < count ? loaded : 0;
          low += theirs & half_mask;
          high += theirs >> half_bits;
          flags |= theirs;
        }
      }
      if (word == Digits::digits) {
        raise(flags);
      } else {
        add_from(2 * word, low);
        add_from(2 * word + 1, high);
      }
    }
  }

  /// Sums the columns into the words of a sum, with one thread for each word. The sum's address
  /// chooses those threads, so that different warps read neighbouring sums at the same time.
  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void read(Block const& block, Word* sum) const {
    auto const threads = static_cast<unsigned>(block.threads());
    auto const skipped = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(sum) / 4) % threads;
    for (unsigned word = (block.thread() + skipped) % threads; word < Digits::words;
         word += threads) {
      std::uint32_t const* const own = first(block) + 2 * word * Copies;
      std::uint32_t const* const above = word < Digits::digits ? own + Copies : own;
      std::uint32_t const* const below = word > 0 ? own - Copies : own;
      auto const mask = static_cast<std::int32_t>(word + 1 < Digits::digits ? half_mask : -1);
      Word low = 0;
      Word high = 0;
      std::int32_t carried = 0;
      std::uint32_t flags = 0;
      SUMAC_DETAIL_UNROLL(8)
      for (unsigned step = 0; step < Copies; ++step) {
        unsigned const copy = (word + step) % Copies;
        low += static_cast<std::int32_t>(own[copy]);
        high += static_cast<std::int32_t>(above[copy]) & mask;
        carried += static_cast<std::int32_t>(below[copy]) >> half_bits;
        flags |= own[copy];
      }
      sum[word] =
          word == Digits::digits ? flags : low + (high << half_bits) + (word > 0 ? carried : 0);
    }
  }

 private:
  template <class Block>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint32_t* first(Block const& block) const {
    return column - static_cast<unsigned>(block.thread()) % Copies;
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
