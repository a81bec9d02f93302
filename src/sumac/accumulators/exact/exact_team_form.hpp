// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Merges the exact sums of a team, and moves only the bits that they use. In one round,
//
//     1. the team agrees on the largest exponent among its expansions;
//     2. each thread cuts three slices below that exponent from its terms, about 130 bits in all;
//     3. the team adds the slices as plain doubles, which leave room for every carry.
//
// That is nearly always the whole sum. If bits are left, further rounds take them, and their slices
// wait in the expansion. What even those cannot take is added as digits (team_digits.hpp).

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/accumulators/detail/internals.hpp>
#include <sumac/accumulators/exact/exact_digits.hpp>
#include <sumac/accumulators/exact/short_sum.hpp>
#include <sumac/accumulators/exact/team_digits.hpp>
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
    Digits::copy(Internals::words(to), Internals::words(from));
  }

  template <class Merger>
  KOKKOS_FORCEINLINE_FUNCTION static void merge(Merger const& merger, Sum& sum) {
    Word* const words = Internals::words(sum);
    KOKKOS_IF_ON_HOST((ShortSum<T>{words}.take_waiting();))
    if (merger.is_alone()) return;

    ExpansionTerms terms = Short::terms_of(words);
    if (merge_terms(merger, terms, Short::is_all_in_terms(words) && rounds_to_nearest())) {
      Short::store(words, terms);
    } else {
      merge_in_rounds(merger, words);
    }
  }

  /// One round. `are_all` says that the terms hold this thread's whole sum. It returns the same in
  /// all threads: true if the terms are now the team's, and false if they are rubbish.
  template <class Merger>
  KOKKOS_FORCEINLINE_FUNCTION static bool merge_terms(Merger const& merger, ExpansionTerms& terms,
                                                      bool are_all) {
    Top top;
    SUMAC_DETAIL_UNROLL()
    for (int k = 0; k < Short::terms; ++k) top.add(terms[k]);
    if (!are_all) top = Top::beyond();
    merger.merge(top);
    if (__builtin_expect(top.exponent > Short::highest, false)) return false;
    Cutter cutter(top, merger.count(), Short::terms);
    bool lost = !Format::is_zero(cutter.cut(terms[0]));
    if (!Format::is_zero(terms[1]) || !Format::is_zero(terms[2])) {
      lost |= !Format::is_zero(cutter.cut(terms[1]));
      lost |= !Format::is_zero(cutter.cut(terms[2]));
    }
    Slices slices = cutter.slices();
    if (lost) slices.slice[2] = Slices::incomplete;
    merger.merge(slices);
    terms = slices.slice;
    return __builtin_expect(slices.are_complete(), true);
  }

  /// For sums in any state. Out of line, it would add 24 registers to a kernel's 56.
  template <class Merger>
  KOKKOS_FORCEINLINE_FUNCTION static void merge_in_rounds(Merger const& merger, Word* words) {
    constexpr int most_numbers = Short::terms + Short::room;
    bool const can_cut = Short::is_in(words) && rounds_to_nearest();
    int const numbers = can_cut ? Short::numbers_in(words) : 0;
    double totals[most_numbers];
    int found = 0;
    for (;; found += Short::terms) {
      Top top = can_cut ? Top{} : Top::beyond();
      SUMAC_DETAIL_UNROLL(1)
      for (int k = 0; k < numbers; ++k) {
        double const number = Short::number(words, k);
        // A waiting item may be too small to cut.
        bool const tiny =
            !Format::is_zero(number) && Format::exponent_field(number) < Short::lowest;
        top.merge(tiny ? Top::beyond() : Top{Format::exponent_field(number)});
      }
      merger.merge(top);
      if (top.exponent == 0) {
        Short::begin_in(words);
        break;
      }
      if (top.exponent > Short::highest || found + Short::terms > most_numbers) {
        TeamDigits<T>::merge(merger, words);
        break;
      }
      Cutter cutter(top, merger.count(), most_numbers);
      SUMAC_DETAIL_UNROLL(1)
      for (int k = 0; k < numbers; ++k)
        words[Short::place_of(k)] = Kokkos::bit_cast<Word>(cutter.cut(Short::number(words, k)));
      Slices slices = cutter.slices();
      merger.merge(slices);
      SUMAC_DETAIL_UNROLL()
      for (int k = 0; k < Short::terms; ++k) totals[found + k] = slices.slice[k];
    }

    bool const has_digits = Digits::are_in(words);
    SUMAC_DETAIL_UNROLL(1)
    for (int k = 0; k < found; ++k) {
      if (has_digits) {
        Digits::deposit_double(Digits{words, 1}, totals[k]);
      } else {
        words[Short::place_of(k)] = Kokkos::bit_cast<Word>(totals[k]);
      }
    }
    if (!has_digits && found > 0) Short::set_waiting(words, found - Short::terms);
  }

 private:
  /// The largest exponent field.
  struct Top {
    unsigned exponent = 0;

    /// For a sum that cannot be cut.
    KOKKOS_FORCEINLINE_FUNCTION static Top beyond() { return {Format::special_exponent}; }

    KOKKOS_FORCEINLINE_FUNCTION void add(double x) { merge({Format::exponent_field(x)}); }
    KOKKOS_FORCEINLINE_FUNCTION void merge(Top const& other) {
      exponent = Kokkos::max(exponent, other.exponent);
    }
  };

  struct Slices {
    /// In the lowest slice, it says that bits were left. Fast-math flags could fold a NaN away.
    static constexpr double incomplete = 0x1p1000;

    ExpansionTerms slice = {};

    KOKKOS_FORCEINLINE_FUNCTION void merge(Slices const& other) {
      SUMAC_DETAIL_UNROLL()
      for (int k = 0; k < Short::terms; ++k) slice[k] += other.slice[k];
    }
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool are_complete() const {
      return Format::exponent_field(slice[2]) <= Short::highest;
    }
  };

  /// Each of its sums starts at a large constant, the bias, whose last bit is that slice's unit.
  /// Adding a number then rounds it to the unit, and the next sum takes what was rounded away.
  class Cutter {
   public:
    /// For so many threads, each with up to so many numbers. Counting at least 4 threads keeps a
    /// thread's own sums in the binades of their biases.
    KOKKOS_FORCEINLINE_FUNCTION Cutter(Top top, int threads, unsigned numbers)
        : top_(Kokkos::max(top.exponent, unsigned{Short::lowest})),
          carry_bits_(Kokkos::Experimental::bit_width_builtin(
              Kokkos::max(static_cast<unsigned>(threads), 4U) * numbers)),
          sums_{bias(0), bias(1), bias(2)} {}

    /// Returns what lies below the slices.
    KOKKOS_FORCEINLINE_FUNCTION double cut(double x) {
      SUMAC_DETAIL_AS_WRITTEN
      SUMAC_DETAIL_UNROLL()
      for (double& sum : sums_) {
        double const before = sum;
        sum = pinned(before + x);
        x = pinned(x - pinned(sum - before));
      }
      return x;
    }

    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Slices slices() const {
      SUMAC_DETAIL_AS_WRITTEN
      return {
          {{pinned(sums_[0] - bias(0)), pinned(sums_[1] - bias(1)), pinned(sums_[2] - bias(2))}}};
    }

   private:
    /// 1.5 times a power of two, so that numbers of either sign leave its exponent alone.
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double bias(unsigned slice) const {
      unsigned const field = top_ + carry_bits_ - slice * (Format::precision - carry_bits_);
      return Kokkos::bit_cast<double>(std::uint64_t{(2 * field + 1) << 19} << 32);
    }

    unsigned top_;
    unsigned carry_bits_;
    double sums_[Short::terms];
  };
};

}  // namespace sumac::detail
