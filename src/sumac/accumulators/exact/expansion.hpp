// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/base/float_format.hpp>
#include <sumac/base/strict_math.hpp>
#include <sumac/base/unroll.hpp>

namespace sumac::detail {

using ExpansionTerms = Kokkos::Array<double, 3>;

/// An exact sum starts as an expansion: three doubles, its terms, whose true sum it is. Each term
/// takes what was rounded away from the one before, so together they hold about 150 bits.
///
///     word     0 ... n - 1      ...        last - 3   last - 2   last - 1   last
///     holds    waiting items    anything   term 0     term 1     term 2     -2 - n
///
/// Most sums never need more, and are then added to, copied and rounded without touching the other
/// words. What the terms cannot hold waits in those. When they are full, the sum turns into digits.
///
/// A GPU adds each item to the terms. On the host that would take as long as adding it to digits,
/// so every item waits, until the vector units can sum many (slices.hpp).
template <FloatOrDouble T, int Words>
struct Expansion {
  using Word = std::int64_t;
  using Format = FloatFormat<double>;

  static constexpr int terms = 3;
  static constexpr int first = Words - 1 - terms;

  /// The exponent fields of its items. Within these no step overflows or meets a subnormal, which
  /// the processor might flush, and every term lies within the digits of a sum of `T`s.
  static constexpr unsigned lowest = 1023 - 800;
  static constexpr unsigned highest = 1023 + (sizeof(T) == 4 ? 255 : 900);

  /// The items that can wait: whole vectors of them.
  static constexpr unsigned room = first / 4 * 4;

  KOKKOS_FORCEINLINE_FUNCTION static bool is_in(Word const* sum) { return sum[Words - 1] <= mark; }

  /// Whether the words are an expansion with no items waiting.
  KOKKOS_FORCEINLINE_FUNCTION static bool is_all_in_terms(Word const* sum) {
    return sum[Words - 1] == mark;
  }

  /// More than `room` if the words are no expansion.
  KOKKOS_FORCEINLINE_FUNCTION static std::uint64_t waiting(Word const* sum) {
    return static_cast<std::uint64_t>(mark - sum[Words - 1]);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void set_waiting(Word* sum, std::uint64_t items) {
    sum[Words - 1] = mark - static_cast<Word>(items);
  }

  /// Makes the words an empty expansion, whatever they held.
  KOKKOS_FORCEINLINE_FUNCTION static constexpr void begin_in(Word* sum) {
    for (int k = 0; k < terms; ++k) sum[first + k] = 0;
    sum[Words - 1] = mark;
  }

  /// The same with the given terms.
  KOKKOS_FORCEINLINE_FUNCTION static void store(Word* sum, ExpansionTerms const& values) {
    SUMAC_DETAIL_UNROLL()
    for (int k = 0; k < terms; ++k) sum[first + k] = Kokkos::bit_cast<Word>(values[k]);
    sum[Words - 1] = mark;
  }

  KOKKOS_FORCEINLINE_FUNCTION static double term(Word const* sum, int k) {
    return Kokkos::bit_cast<double>(sum[first + k]);
  }

  KOKKOS_FORCEINLINE_FUNCTION static ExpansionTerms terms_of(Word const* sum) {
    return {{term(sum, 0), term(sum, 1), term(sum, 2)}};
  }

  /// Its numbers are the terms, and then the waiting items.
  KOKKOS_FORCEINLINE_FUNCTION static int numbers_in(Word const* sum) {
    return terms + static_cast<int>(waiting(sum));
  }
  KOKKOS_FORCEINLINE_FUNCTION static int place_of(int k) {
    return k < terms ? first + k : k - terms;
  }
  KOKKOS_FORCEINLINE_FUNCTION static double number(Word const* sum, int k) {
    return Kokkos::bit_cast<double>(sum[place_of(k)]);
  }

  KOKKOS_FORCEINLINE_FUNCTION static bool is_in_range(double x) {
    return Format::exponent_field(x) - lowest <= highest - lowest;
  }

  /// A product as its rounded value and the error that a fused multiply-add finds, which for floats
  /// is 0. False if it is out of range, or if that instruction is lacking.
  KOKKOS_FORCEINLINE_FUNCTION static bool multiply(T a, T b, ExactPair& product) {
    SUMAC_DETAIL_AS_WRITTEN
    if (sizeof(T) == 8 && !has_fast_fma()) return false;
    product = {unfused(converted<double>(a) * converted<double>(b)), 0};
    if (__builtin_expect(!is_in_range(product.rounded), false))
      return Format::is_zero(product.rounded) &&
             (FloatFormat<T>::is_zero(a) || FloatFormat<T>::is_zero(b));
    if constexpr (sizeof(T) == 8) product.error = Kokkos::fma(a, b, -product.rounded);
    return true;
  }

  /// Adds `x` to the terms from `K` on, and returns what they cannot hold. Like
  /// `rounded_for`, it needs rounding to nearest.
  template <int K = 0>
  KOKKOS_FORCEINLINE_FUNCTION static double add(Word* sum, double x) {
    auto const [total, error] = two_sum(term(sum, K), x);
    sum[first + K] = Kokkos::bit_cast<Word>(total);
    if constexpr (K + 1 < terms) {
      if (!Format::is_zero(error)) return add<K + 1>(sum, error);
    }
    return error;
  }

  /// The sum of three terms as a double, from which one conversion gives the nearest `Out`.
  /// Rounding to odd keeps an earlier rounding from making a false tie, as Boldo and Melquiond
  /// showed (2008).
  template <FloatOrDouble Out>
  KOKKOS_FORCEINLINE_FUNCTION static double rounded_for(double high, double low,
                                                        double lowest_term = 0) {
    SUMAC_DETAIL_AS_WRITTEN
    if (!Format::is_zero(lowest_term)) {
      if constexpr (sizeof(Out) == 8) {
        // The two lower terms sum to something between these neighbours, which mostly round alike.
        double const rest = pinned(low + lowest_term);
        double const nearer = pinned(high + pinned(rest * (1 - 0x1p-52)));
        double const farther = pinned(high + pinned(rest * (1 + 0x1p-52)));
        if (__builtin_expect(Format::bits(nearer) == Format::bits(farther), true)) return nearer;
      }
      ExactPair const lower = two_sum(low, lowest_term);
      ExactPair const upper = two_sum(high, lower.rounded);
      high = upper.rounded;
      low = sum_to_odd(upper.error, lower.error);
    }
    return sizeof(Out) == 8 ? pinned(high + low) : sum_to_odd(high, low);
  }

  /// False if the conversion is to a subnormal float, which the processor may flush.
  template <FloatOrDouble Out>
  KOKKOS_FORCEINLINE_FUNCTION static bool convert(double value, Out& nearest) {
    nearest = static_cast<Out>(value);
    return sizeof(Out) == 8 || Format::is_zero(value) || Format::exponent_field(value) > 1023 - 127;
  }

  template <FloatOrDouble Out>
  KOKKOS_FORCEINLINE_FUNCTION static bool round(ExpansionTerms const& values, Out& nearest) {
    return convert(rounded_for<Out>(values[0], values[1], values[2]), nearest);
  }

 private:
  static constexpr Word mark = -2;

  /// `a + b` if that is a double, and else its neighbour whose last bit is 1.
  KOKKOS_FORCEINLINE_FUNCTION static double sum_to_odd(double a, double b) {
    auto const [total, error] = two_sum(a, b);
    if (Format::is_zero(error)) return total;
    bool const rounded_outwards = Format::is_negative(total) != Format::is_negative(error);
    return Kokkos::bit_cast<double>((Format::bits(total) - (rounded_outwards ? 1 : 0)) | 1);
  }
};

}  // namespace sumac::detail
