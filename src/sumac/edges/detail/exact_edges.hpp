// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Where the edges of bins lie: each is the double nearest to the true edge. All arithmetic is on
// integers, so every back end finds the same edges, under any compiler flags.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <bit>
#include <cstdint>
#include <sumac/base/float_format.hpp>
#include <vector>

namespace sumac::detail {

/// The integer `high * 2^32 + low`, times 2 to the power `exponent`.
struct ScaledInteger {
  std::int64_t high;
  std::int64_t low;
  int exponent;

  /// The factors have at most 54 bits and 31 bits, and a sign.
  KOKKOS_FUNCTION static ScaledInteger product(std::int64_t wide, std::int64_t narrow,
                                               int exponent) {
    std::int64_t const low = (wide & 0xFFFFFFFF) * narrow;
    return {(wide >> 32) * narrow + (low >> 32), low & 0xFFFFFFFF, exponent};
  }

  /// Adds one whose exponent is no smaller, and rounds down to that exponent. Returns whether that
  /// lost anything.
  KOKKOS_FUNCTION bool absorb(ScaledInteger const& other) {
    bool lost = false;
    for (int left = Kokkos::min(other.exponent - exponent, 96); left > 0; left -= 24) {
      int const shift = Kokkos::min(left, 24);
      std::int64_t const mask = (1 << shift) - 1;
      lost |= (low & mask) != 0;
      low = (low | (high & mask) << 32) >> shift;
      high >>= shift;
    }
    low += other.low;
    *this = {high + other.high + (low >> 32), low & 0xFFFFFFFF, other.exponent};
    return lost;
  }
};

/// Whether `x` is at least the double nearest to `lowest + k * (highest - lowest) / bins`. That is
/// so if the true edge lies below the point halfway from `x` to the next double.
KOKKOS_INLINE_FUNCTION bool reaches_uniform_edge(double x, double lowest, double highest, int bins,
                                                 int k) {
  using Format = FloatFormat<double>;
  auto const times = [](double end, std::int64_t factor) {
    return ScaledInteger::product(Format::significand(end),
                                  Format::is_negative(end) ? -factor : factor,
                                  static_cast<int>(Format::exponent(end)));
  };
  std::int64_t const ordinal = Format::ordinal(x);
  double const nearer_zero = Format::from_ordinal(ordinal < 0 ? ordinal + 1 : ordinal);
  // The sum of these three is `bins` times the distance from the true edge up to that point.
  auto a =
      ScaledInteger::product(2 * Format::significand(nearer_zero) + 1, ordinal < 0 ? -bins : bins,
                             static_cast<int>(Format::exponent(nearer_zero)) - 1);
  auto b = times(lowest, k - bins);
  auto c = times(highest, -k);
  if (b.exponent < a.exponent) Kokkos::kokkos_swap(a, b);
  if (c.exponent < b.exponent) Kokkos::kokkos_swap(b, c);
  if (b.exponent < a.exponent) Kokkos::kokkos_swap(a, b);
  bool inexact = a.absorb(b);
  inexact |= a.absorb(c);
  bool const tie = a.high == 0 && a.low == 0 && !inexact;
  return tie ? ordinal % 2 == 0 : a.high >= 0;
}

/// A positive number of 192 bits, whose products are rounded down.
class LongFloat {
  static constexpr int words = 6;

 public:
  static constexpr int bits = 32 * words;

  static LongFloat power_of_two(std::int64_t power) {
    LongFloat result;
    result.set_bit(bits - 1);
    result.exponent_ = power;
    return result;
  }

  static LongFloat from(double x) {
    using Format = FloatFormat<double>;
    auto const significand = static_cast<std::uint64_t>(Format::significand(x));
    int const zeros = std::countl_zero(significand);
    LongFloat result;
    result.words_[words - 1] = static_cast<std::uint32_t>(significand << zeros >> 32);
    result.words_[words - 2] = static_cast<std::uint32_t>(significand << zeros);
    result.exponent_ = static_cast<int>(Format::exponent(x)) + Format::lowest_power + 62 - zeros;
    return result;
  }

  void set_bit(int bit) { words_[bit / 32] |= 1U << bit % 32; }

  /// The nearest double. A tie cannot be told from a near miss, and goes up.
  [[nodiscard]] double rounded() const {
    std::uint64_t const top = std::uint64_t{words_[words - 1]} << 32 | words_[words - 2];
    std::int64_t const field = std::max<std::int64_t>(exponent_ + 1022, 0);
    auto const dropped = static_cast<int>(11 + field - (exponent_ + 1022));
    return Kokkos::bit_cast<double>((static_cast<std::uint64_t>(field) << 52) +
                                    ((top >> (dropped - 1)) + 1) / 2);
  }

  friend bool operator<(LongFloat const& a, LongFloat const& b) {
    if (a.exponent_ != b.exponent_) return a.exponent_ < b.exponent_;
    int word = words - 1;
    while (word > 0 && a.words_[word] == b.words_[word]) --word;
    return a.words_[word] < b.words_[word];
  }

  friend LongFloat operator*(LongFloat const& a, LongFloat const& b) {
    std::uint32_t full[2 * words] = {};
    for (int i = 0; i < words; ++i) {
      std::uint64_t carry = 0;
      for (int j = 0; j < words; ++j, carry >>= 32) {
        carry += std::uint64_t{a.words_[i]} * b.words_[j] + full[i + j];
        full[i + j] = static_cast<std::uint32_t>(carry);
      }
      full[i + words] = static_cast<std::uint32_t>(carry);
    }
    unsigned const grew = full[2 * words - 1] >> 31;
    LongFloat product;
    product.exponent_ = a.exponent_ + b.exponent_ + grew;
    for (int i = 0; i < words; ++i) {
      std::uint64_t const pair = std::uint64_t{full[words + i]} << 32 | full[words + i - 1];
      product.words_[i] = static_cast<std::uint32_t>(pair >> (31 + grew));
    }
    return product;
  }

 private:
  /// The lowest first. The leading bit is set, and stands for 2 to the power `exponent_`.
  std::uint32_t words_[words] = {};
  std::int64_t exponent_ = 0;
};

/// The doubles nearest to `lowest * (highest / lowest)^(k / bins)`. No true edge is a tie, and they
/// are worked out to 150 bits.
inline std::vector<double> logarithmic_edges(double lowest, double highest, std::int64_t bins) {
  auto const overshoots = [&](LongFloat ratio) {
    LongFloat last = LongFloat::from(lowest);
    for (std::int64_t left = bins; left > 0; left /= 2, ratio = ratio * ratio) {
      if (left % 2 != 0) last = last * ratio;
    }
    return LongFloat::from(highest) < last;
  };
  // The ratio of neighbours, by bisection: first its exponent, and then its bits.
  std::int64_t power = 0;
  for (int step = 2048; step > 0; step /= 2) {
    if (!overshoots(LongFloat::power_of_two(power + step))) power += step;
  }
  LongFloat ratio = LongFloat::power_of_two(power);
  for (int bit = LongFloat::bits - 2; bit >= 0; --bit) {
    LongFloat larger = ratio;
    larger.set_bit(bit);
    if (!overshoots(larger)) ratio = larger;
  }
  std::vector<double> edges(bins + 1, highest);
  LongFloat edge = LongFloat::from(lowest);
  for (std::int64_t k = 0; k < bins; ++k, edge = edge * ratio) edges[k] = edge.rounded();
  return edges;
}

}  // namespace sumac::detail
