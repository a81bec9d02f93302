// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The arithmetic of an exact sum: a fixed-point number wide enough for every float or double. No
// step rounds, so no compiler flag, rounding mode or flush-to-zero can change a result.
// An `Expansion` does compute in doubles, and leaves all to these digits where that is not safe.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/accumulators/exact/buffered_items.hpp>
#include <sumac/accumulators/exact/expansion.hpp>
#include <sumac/base/conversions.hpp>
#include <sumac/base/float_format.hpp>
#include <sumac/base/strict_math.hpp>
#include <sumac/base/unroll.hpp>

namespace sumac::detail {

/// An exact sum as signed digits in base 2^52, one in each 64-bit word. For doubles:
///
///     word     0          1          ...   41          42
///     holds    digit 0    digit 1          digit 41    flags: +infinity, -infinity, both for a NaN
///     worth    2^-1075    2^-1023          2^1057
///
/// An item's 53 bits fall into two neighbouring digits. A word has bits to spare, so carries need
/// be passed on only before its magnitude reaches 2^61. The words lie `stride` apart.
///
/// The flags are never negative. A negative last word says that the others hold no digits yet, but
/// an `Expansion` or `BufferedItems`.
template <FloatOrDouble T>
struct ExactDigits {
  using Format = FloatFormat<T>;
  using Word = std::int64_t;

  static constexpr int base_bits = 52;
  static constexpr Word digit_mask = (Word{1} << base_bits) - 1;
  /// Those for floats hold every product too. The top digit takes the carries of 2^64 terms.
  static constexpr int digits = sizeof(T) == 4 ? 12 : 42;
  static constexpr int words = digits + 1;
  /// The lowest bit stands for 2 to this power.
  static constexpr int unit_power = (Format::lowest_power - 1) * (sizeof(T) == 4 ? 2 : 1);

  /// Every term is below 2 to this power.
  static constexpr int highest_power = sizeof(T) == 4 ? 256 : 1024;

  static constexpr Word positive_infinity = 1;
  static constexpr Word negative_infinity = 2;
  static constexpr Word not_a_number = positive_infinity | negative_infinity;

  using Short = Expansion<T, words>;
  using Buffered = BufferedItems<T, words>;

  /// An addend, as what it adds to two neighbouring digits.
  struct Term {
    unsigned digit;
    Word low;
    Word high;
  };

  Word* first;
  unsigned stride;

  KOKKOS_FORCEINLINE_FUNCTION Word& operator[](unsigned word) const { return first[word * stride]; }

  KOKKOS_FORCEINLINE_FUNCTION static bool are_in(Word const* sum) { return sum[digits] >= 0; }

  /// Of an infinity or a NaN, a harmless term, since the flags then decide.
  KOKKOS_FORCEINLINE_FUNCTION static Term term_of(T x) {
    if constexpr (sizeof(T) == 8) {
      KOKKOS_IF_ON_DEVICE((return split(x);))
    }
    return place(signed_as(Format::is_negative(x), Format::significand(x)),
                 Format::exponent(x) + exponent_offset);
  }

  KOKKOS_FORCEINLINE_FUNCTION static Word flags_of(T x) {
    if (Format::is_finite(x)) return 0;
    return Format::is_nan(x) ? not_a_number : infinity_flag(Format::is_negative(x));
  }

  KOKKOS_FORCEINLINE_FUNCTION void add(T x) const {
    deposit(term_of(x));
    if (!Format::is_finite(x)) (*this)[digits] |= flags_of(x);
  }

  /// Calls of `add_lazily` between two of `carry`. Twice as many would still fit.
  static constexpr int lazy_room = 1000;

  /// Leaves the carries and the flags to the caller.
  KOKKOS_FORCEINLINE_FUNCTION void add_lazily(T x) const {
    Term const term = term_of(x);
    Word* const word = &(*this)[term.digit];
    Word const high = word[stride] + term.high;
    word[0] += term.low;
    word[stride] = high;
  }

  KOKKOS_FORCEINLINE_FUNCTION void carry() const {
    Word carried = 0;
    SUMAC_DETAIL_UNROLL(6)
    for (unsigned k = 0; k + 1 < digits; ++k) {
      Word const word = (*this)[k];
      (*this)[k] = (word & digit_mask) + carried;
      carried = word >> base_bits;
    }
    (*this)[digits - 1] += carried;
  }

  /// Stops the compilation for a wider floating-point type, which may lie beyond the digits. They
  /// hold any integer.
  template <class X>
  static constexpr bool takes = CheckItem<X, !is_wider_real<X, T>>::value;

  /// An integer of any width, as the doubles that it is the sum of.
  template <class X>
  KOKKOS_FUNCTION void add_wide(X const& x) const {
    static_assert(takes<X>);
    for_each_piece(x, [this](double piece) {
      if constexpr (sizeof(T) == 8) {
        add(piece);
      } else {
        add_product(piece, 1.0);
      }
    });
  }

  /// A product that is too large for the digits counts as an infinity, and one that is too small
  /// loses its lowest bits. Neither happens if both `T` and the factors are floats.
  template <FloatOrDouble Factor>
  KOKKOS_FUNCTION void add_product(Factor a, Factor b) const {
    deposit_product(*this, a, b);
  }

  /// The same for any digits that have `deposit` and `raise`.
  template <class Target, FloatOrDouble Factor>
  KOKKOS_FORCEINLINE_FUNCTION static void deposit_product(Target const& target, Factor a,
                                                          Factor b) {
    using Source = FloatFormat<Factor>;
    bool const negative = Source::is_negative(a) != Source::is_negative(b);
    if (!Source::is_finite(a) || !Source::is_finite(b)) {
      bool const nan =
          Source::is_nan(a) || Source::is_nan(b) || Source::is_zero(a) || Source::is_zero(b);
      target.raise(nan ? not_a_number : infinity_flag(negative));
      return;
    }
    int const position = static_cast<int>(Source::exponent(a) + Source::exponent(b)) +
                         2 * (Source::lowest_power - 1) - unit_power;
    if constexpr (sizeof(Factor) == 4) {
      target.deposit(
          place(signed_as(negative, Source::significand(a) * Source::significand(b)), position));
    } else {
      auto const [low, high] = multiply(Source::significand(a), Source::significand(b));
      int const top = position + base_bits +
                      Kokkos::Experimental::bit_width_builtin(static_cast<std::uint64_t>(high));
      if (high != 0 && top + unit_power > highest_power) {
        target.raise(infinity_flag(negative));
        return;
      }
      target.deposit(clipped(negative, low, position));
      target.deposit(clipped(negative, high, position + base_bits));
    }
  }

  /// Adds a term of an expansion or an item that waits in one, which for a sum of floats need not
  /// be a float.
  template <class Target>
  KOKKOS_FORCEINLINE_FUNCTION static void deposit_double(Target const& target, double x) {
    using Source = FloatFormat<double>;
    if (Source::is_zero(x)) return;
    if (!Source::is_finite(x))
      return target.raise(Source::is_nan(x) ? not_a_number : infinity_flag(Source::is_negative(x)));
    target.deposit(
        clipped(Source::is_negative(x), Source::significand(x),
                static_cast<int>(Source::exponent(x)) + Source::lowest_power - 1 - unit_power));
  }

  /// Adds a sum that has no digits to any that have `add`, `add_product`, `deposit` and `raise`.
  template <class Target>
  KOKKOS_FORCEINLINE_FUNCTION static void deposit_unsettled(Target const& target, Word const* sum) {
    if (Buffered::are_in(sum)) return Buffered::add_all(sum, target);
    SUMAC_DETAIL_UNROLL(1)
    for (int k = 0; k < Short::numbers_in(sum); ++k) deposit_double(target, Short::number(sum, k));
  }

  /// `other` is a sum's words, one after another. Its digits may fill their words.
  KOKKOS_FUNCTION void merge(Word const* other) const {
    if (!are_in(other)) return deposit_unsettled(*this, other);
    Word carry = 0;
    SUMAC_DETAIL_UNROLL(14)
    for (unsigned k = 0; k + 1 < digits; ++k) {
      Word const theirs = other[k];
      Word const sum = (*this)[k] + (theirs & digit_mask);
      (*this)[k] = (sum & digit_mask) + carry;
      carry = (sum >> base_bits) + (theirs >> base_bits);
    }
    (*this)[digits - 1] += other[digits - 1] + carry;
    (*this)[digits] |= other[digits];
  }

  /// Changes the sign. The digits must not fill their words.
  KOKKOS_FUNCTION void negate() const {
    for (unsigned k = 0; k < digits; ++k) (*this)[k] = -(*this)[k];
    if (Word& flags = (*this)[digits]; flags != 0 && flags != not_a_number) flags ^= not_a_number;
  }

  /// Passes every carry up to the top digit, after which equal totals have equal digits.
  KOKKOS_FUNCTION void normalise() const {
    for (unsigned k = 0; k + 1 < digits; ++k) {
      (*this)[k + 1] += (*this)[k] >> base_bits;
      (*this)[k] &= digit_mask;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static Term place(Word value, unsigned position) {
    unsigned const digit = digit_at(position);
    unsigned const shift = position - digit * base_bits;
    return {digit, (value << shift) & digit_mask, value >> (base_bits - shift)};
  }

  /// The carry that goes on to the third digit is too small ever to fill it.
  KOKKOS_FORCEINLINE_FUNCTION void deposit(Term term) const {
    constexpr Word limit = Word{1} << 61;
    Word* const word = &(*this)[term.digit];
    Word const low = word[0] + term.low;
    Word high = word[stride] + term.high + (low >> base_bits);
    if (static_cast<std::uint64_t>(high + limit) >= 2 * limit) {
      (*this)[term.digit + 2] += high >> base_bits;
      high &= digit_mask;
    }
    word[0] = low & digit_mask;
    word[stride] = high;
  }

  KOKKOS_FORCEINLINE_FUNCTION void raise(Word flags) const { (*this)[digits] |= flags; }

  /// Turns an expansion or buffered items into digits.
  SUMAC_DETAIL_OUT_OF_LINE KOKKOS_FUNCTION static void settle(Word* sum) {
    Word before[words];
    copy_words(before, sum);
    clear(sum);
    deposit_unsettled(ExactDigits{sum, 1}, before);
  }

  /// Copies the words of a sum that are in use.
  KOKKOS_FORCEINLINE_FUNCTION static void copy(Word* to, Word const* from) {
    if (__builtin_expect(!Short::is_all_in_terms(from), false)) return copy_many(to, from);
    Short::store(to, Short::terms_of(from));
  }

  /// Makes the words the digits of zero, whatever they held.
  KOKKOS_FORCEINLINE_FUNCTION static constexpr void clear(Word* sum) {
    for (int k = 0; k < words; ++k) sum[k] = 0;
  }

 private:
  SUMAC_DETAIL_OUT_OF_LINE KOKKOS_FUNCTION static void copy_many(Word* to, Word const* from) {
    copy_words(to, from);
  }

  /// Word by word, since a GPU would hold a whole copy in registers on its way.
  KOKKOS_FORCEINLINE_FUNCTION static void copy_words(Word* to, Word const* from) {
    int const leading = Short::is_in(from)       ? static_cast<int>(Short::waiting(from))
                        : Buffered::are_in(from) ? Buffered::end
                                                 : Short::first;
    SUMAC_DETAIL_UNROLL(2)
    for (int k = 0; k < leading; ++k) to[k] = from[k];
    SUMAC_DETAIL_UNROLL()
    for (int k = Short::first; k < words; ++k) to[k] = from[k];
  }

  static constexpr unsigned exponent_offset = Format::lowest_power - 1 - unit_power;

  KOKKOS_FORCEINLINE_FUNCTION static Word signed_as(bool negative, Word magnitude) {
    Word const ones = -static_cast<Word>(negative);
    return (magnitude ^ ones) - ones;
  }

  KOKKOS_FORCEINLINE_FUNCTION static Word infinity_flag(bool negative) {
    return negative ? negative_infinity : positive_infinity;
  }

  /// Divides by 52, for positions below 6,000.
  KOKKOS_FORCEINLINE_FUNCTION static unsigned digit_at(unsigned position) {
    return position * 5042 >> 18;
  }

  /// `term_of` in half the instructions, for GPUs, which never flush a double. With the point moved
  /// between the two digits, they are the whole part and the fraction. Every step is exact.
  KOKKOS_FORCEINLINE_FUNCTION static Term split(double x) {
    SUMAC_DETAIL_AS_WRITTEN
    unsigned const digit = digit_at(Format::exponent_field(x));
    double const scaled =
        x * Kokkos::bit_cast<double>(std::uint64_t{(2046 - base_bits * digit) << 20} << 32);
    double const whole = Kokkos::floor(scaled);
    return {digit, Kokkos::bit_cast<Word>(scaled - whole + 1) - Kokkos::bit_cast<Word>(1.0),
            static_cast<Word>(whole)};
  }

  /// Drops the bits below the unit.
  KOKKOS_FUNCTION static Term clipped(bool negative, Word magnitude, int position) {
    if (position < 0) magnitude = position > -64 ? magnitude >> -position : 0;
    return place(signed_as(negative, magnitude), position < 0 ? 0 : position);
  }

  /// The two digits of a product of significands.
  KOKKOS_FUNCTION static Kokkos::pair<Word, Word> multiply(Word a, Word b) {
    constexpr int half = base_bits / 2;
    constexpr Word half_mask = (Word{1} << half) - 1;
    auto const times = [](Word x, Word y) {
      return static_cast<Word>(std::uint64_t{static_cast<std::uint32_t>(x)} *
                               static_cast<std::uint32_t>(y));
    };
    Word const middle = times(a & half_mask, b >> half) + times(a >> half, b & half_mask);
    Word const low = times(a & half_mask, b & half_mask) + ((middle & half_mask) << half);
    return {low & digit_mask, times(a >> half, b >> half) + (middle >> half) + (low >> base_bits)};
  }
};

}  // namespace sumac::detail
