// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <sumac/accumulators/exact/exact_digits.hpp>
#include <sumac/base/unroll.hpp>

namespace sumac::detail {

/// Merges any exact sums of a team as digits, from the lowest that some sum uses to the highest.
template <class T>
class TeamDigits {
  using Digits = ExactDigits<T>;
  using Word = typename Digits::Word;

 public:
  template <class Merger>
  KOKKOS_FORCEINLINE_FUNCTION static void merge(Merger const& merger, Word* words) {
    constexpr int top = Digits::digits - 1;
    if (!Digits::are_in(words)) Digits::settle(words);
    Span own{.top = words[top], .flags = words[Digits::digits]};
    SUMAC_DETAIL_UNROLL(1)
    for (int k = 0; k < top; ++k) {
      if (words[k] != 0) own.merge({k, k + 1});
    }
    Span all = own;
    merger.merge(all);
    // Only a thread's first lane counts, so its others may have digits beyond the team's.
    SUMAC_DETAIL_UNROLL(1)
    for (int k = own.first; k < own.end; ++k) {
      if (k < all.first || k >= all.end) words[k] = 0;
    }
    words[top] = all.top;
    words[Digits::digits] = all.flags;

    SUMAC_DETAIL_UNROLL(1)
    for (int end = all.end; end > all.first; end -= Run::length) {
      int const first = end - Run::length;
      Run run;
      SUMAC_DETAIL_UNROLL()
      for (int k = 0; k < Run::length; ++k) run.digit[k] = first + k < 0 ? 0 : words[first + k];
      merger.merge(run);
      SUMAC_DETAIL_UNROLL()
      for (int k = 0; k < Run::length; ++k) {
        if (first + k >= 0) words[first + k] = run.digit[k];
      }
      words[end] += run.carry;
    }
  }

 private:
  /// The digits in use, with the two words that need no carries: the top digit and the flags.
  struct Span {
    int first = Digits::digits;
    int end = 0;
    Word top = 0;
    Word flags = 0;

    KOKKOS_FUNCTION void merge(Span const& other) {
      first = Kokkos::min(first, other.first);
      end = Kokkos::max(end, other.end);
      top += other.top;
      flags |= other.flags;
    }
  };

  /// Neighbouring digits, and what they carry into the next.
  struct Run {
    /// More would raise the registers of every kernel that has a nested exact sum.
    static constexpr int length = 2;
    Word digit[length] = {};
    Word carry = 0;

    KOKKOS_FUNCTION void merge(Run const& other) {
      Word carried = 0;
      SUMAC_DETAIL_UNROLL()
      for (int k = 0; k < length; ++k) {
        Word const word = digit[k] + (other.digit[k] & Digits::digit_mask) + carried;
        digit[k] = word & Digits::digit_mask;
        carried = (word >> Digits::base_bits) + (other.digit[k] >> Digits::base_bits);
      }
      carry += other.carry + carried;
    }
  };
};

}  // namespace sumac::detail
