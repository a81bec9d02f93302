// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Merges the exact sums of a team, and moves only the bits that they use:
//
//     1. the team agrees on the largest exponent among its expansions;
//     2. each thread cuts its terms into three slices below that exponent;
//     3. the team adds the slices as plain doubles, which leave room for every carry.
//
// If some bit lies below the lowest slice, or some sum has digits, the team adds digits instead,
// from the lowest that any sum uses to the highest.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cstring>
#include <sumac/accumulators/detail/internals.hpp>
#include <sumac/accumulators/exact/exact_digits.hpp>
#include <sumac/accumulators/exact/short_sum.hpp>
#include <sumac/base/float_format.hpp>
#include <sumac/base/strict_math.hpp>
#include <sumac/base/unroll.hpp>

namespace sumac::detail {

template <class Sum, class T>
class ExactTeamForm {
  using Digits = ExactDigits<T>;
  using Short = typename Digits::Short;
  using Word = typename Digits::Word;
  using Format = FloatFormat<double>;

 public:
  KOKKOS_FORCEINLINE_FUNCTION static void copy(Sum& to, Sum const& from) {
    Word const* const words = Internals::words(from);
    if (__builtin_expect(!Short::is_all_in_terms(words), false))
      return copy_words(Internals::words(to), words);
    Short::store(Internals::words(to),
                 {Short::term(words, 0), Short::term(words, 1), Short::term(words, 2)});
  }

  template <class Merger>
  KOKKOS_FORCEINLINE_FUNCTION static void merge(Merger const& merger, Sum& sum) {
    Word* const words = Internals::words(sum);
    KOKKOS_IF_ON_HOST((ShortSum<T>{words}.take_waiting();))
    if (merger.is_alone()) return;
    Top top = top_of(words);
    merger.merge(top);
    if (__builtin_expect(top.exponent <= Short::highest, true)) {
      Slices slices = slices_of(words, top, merger.count());
      merger.merge(slices);
      if (__builtin_expect(slices.are_complete(), true)) return Short::store(words, slices.slice);
    }
    merge_digits(merger, words);
  }

 private:
  /// The largest exponent field.
  struct Top {
    unsigned exponent = Short::lowest;

    KOKKOS_FORCEINLINE_FUNCTION void merge(Top const& other) {
      exponent = Kokkos::max(exponent, other.exponent);
    }
  };

  struct Slices {
    /// In the lowest slice, it says that bits were lost. Fast-math flags could fold a NaN away.
    static constexpr double incomplete = 0x1p1000;

    double slice[Short::terms] = {};

    KOKKOS_FORCEINLINE_FUNCTION void merge(Slices const& other) {
      SUMAC_DETAIL_UNROLL()
      for (int k = 0; k < Short::terms; ++k) slice[k] += other.slice[k];
    }
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool are_complete() const {
      return Format::exponent_field(slice[Short::terms - 1]) <= Short::highest;
    }
  };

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
    static constexpr int length = 4;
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

  KOKKOS_FORCEINLINE_FUNCTION static Top top_of(Word const* words) {
    if (!Short::is_all_in_terms(words) || !rounds_to_nearest()) return {Format::special_exponent};
    Top top;
    SUMAC_DETAIL_UNROLL()
    for (int k = 0; k < Short::terms; ++k)
      top.merge({Format::exponent_field(Short::term(words, k))});
    return top;
  }

  /// A slice starts at a large constant, its bias, whose last bit is the slice's unit. Adding a
  /// number then rounds that to the unit, and the next slice takes what was rounded away.
  KOKKOS_FORCEINLINE_FUNCTION static Slices slices_of(Word const* words, Top top, int sums) {
    SUMAC_DETAIL_AS_WRITTEN
    auto const carry_bits = static_cast<unsigned>(
        2 + Kokkos::Experimental::bit_width_builtin(static_cast<unsigned>(sums - 1) | 3U));
    auto const bias = [&](unsigned k) {
      unsigned const field = top.exponent + carry_bits - k * (Format::precision - carry_bits);
      return Kokkos::bit_cast<double>(std::uint64_t{(2 * field + 1) << 19} << 32);
    };
    Slices slices{{bias(0), bias(1), bias(2)}};
    bool lost = false;
    SUMAC_DETAIL_UNROLL()
    for (int k = 0; k < Short::terms; ++k) {
      double rest = Short::term(words, k);
      if (k > 0 && Format::is_zero(rest)) continue;
      SUMAC_DETAIL_UNROLL()
      for (double& slice : slices.slice) {
        double const before = slice;
        slice = pinned(before + rest);
        rest = pinned(rest - pinned(slice - before));
      }
      lost |= !Format::is_zero(rest);
    }
    SUMAC_DETAIL_UNROLL()
    for (int k = 0; k < Short::terms; ++k) slices.slice[k] = pinned(slices.slice[k] - bias(k));
    if (lost) slices.slice[Short::terms - 1] = Slices::incomplete;
    return slices;
  }

  template <class Merger>
  SUMAC_DETAIL_OUT_OF_LINE KOKKOS_FUNCTION static void merge_digits(Merger merger, Word* words) {
    constexpr int top = Digits::digits - 1;
    if (!Digits::are_in(words)) Digits::settle(words);
    Span own{.top = words[top], .flags = words[Digits::digits]};
    SUMAC_DETAIL_UNROLL(1)
    for (int k = 0; k < top; ++k) {
      if (words[k] != 0) own.merge({k, k + 1});
    }
    Span all = own;
    merger.merge(all);
    // Only a lane whose sum does not count can have digits beyond the team's.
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

  /// A GPU goes word by word, since it would hold a whole copy in registers on its way.
  SUMAC_DETAIL_OUT_OF_LINE KOKKOS_FUNCTION static void copy_words(Word* to, Word const* from) {
    KOKKOS_IF_ON_HOST((std::memmove(to, from, sizeof(Sum)); return;))
    SUMAC_DETAIL_UNROLL(4)
    for (int k = 0; k < Digits::words; ++k) to[k] = from[k];
  }
};

}  // namespace sumac::detail
