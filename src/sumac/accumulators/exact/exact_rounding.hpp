// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Rounds the digits of an exact sum to a floating-point type: once, to nearest, at a tie to even.

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>
#include <limits>
#include <sumac/accumulators/exact/exact_digits.hpp>
#include <sumac/base/float_format.hpp>
#include <sumac/base/unroll.hpp>

namespace sumac::detail {

/// The magnitude of an exact sum of `T`s, with all carries made.
template <class T>
class ExactMagnitude {
  using Digits = ExactDigits<T>;
  using Word = typename Digits::Word;
  static constexpr int base_bits = Digits::base_bits;

 public:
  /// `sum` has `count` digits, from the number `first` on. All others are zero.
  KOKKOS_FORCEINLINE_FUNCTION explicit ExactMagnitude(Word const* sum, int first = 0,
                                                      int count = Digits::digits)
      : count_(count),
        unit_power_(Digits::unit_power + first * base_bits),
        negative_(normalise(sum, false) < 0) {
    if (negative_) normalise(sum, true);
    digits_[count + 1] = 0;
  }

  /// For a float or a double, by integer operations alone.
  template <FloatOrDouble Out>
  [[nodiscard]] KOKKOS_FUNCTION Out rounded() const {
    using Format = FloatFormat<Out>;
    int const subnormal = Format::lowest_power - unit_power_;
    int const width = bit_width();
    int const last_kept = Kokkos::max(width - Format::precision, subnormal);
    std::uint64_t bits = 0;
    if (width > 0 && last_kept <= width) {
      std::uint64_t const kept =
          last_kept > 0 ? bits_from(last_kept) + rounds_up(last_kept) : bits_from(0) << -last_kept;
      // The leading bit, and any carry from rounding, spill into the exponent.
      bits = (static_cast<std::uint64_t>(last_kept - subnormal) << Format::fraction_bits) + kept;
    }
    if (bits > Format::infinity) bits = Format::infinity;
    return Kokkos::bit_cast<Out>(static_cast<typename Format::Bits>(
        bits | std::uint64_t{negative_} << Format::sign_position));
  }

  /// For a `long double`, which only the host has.
  template <class Out>
  [[nodiscard]] Out rounded_wide() const {
    int const last_kept = std::max(bit_width() - std::numeric_limits<Out>::digits, 0);
    Out kept = 0;
    for (int position = bit_width() - 1; position >= last_kept; --position)
      kept = 2 * kept + static_cast<Out>(bits_from(position) % 2);
    if (last_kept > 0 && rounds_up(last_kept)) ++kept;
    return std::ldexp(negative_ ? -kept : kept, last_kept + unit_power_);
  }

 private:
  /// Leaves every digit in [0, 2^52), and returns the top one, which takes the sign.
  KOKKOS_FUNCTION Word normalise(Word const* sum, bool negate) {
    Word carry = 0;
    SUMAC_DETAIL_UNROLL(1)
    for (int k = 0; k < count_; ++k) {
      Word const word = (negate ? -sum[k] : sum[k]) + carry;
      digits_[k] = word & Digits::digit_mask;
      carry = word >> base_bits;
    }
    return digits_[count_] = carry;
  }

  [[nodiscard]] KOKKOS_FUNCTION int bit_width() const {
    int top = count_;
    // Unrolled, each step would hold a mask in two of AMD's scalar registers.
    SUMAC_DETAIL_UNROLL(1)
    while (top > 0 && digits_[top] == 0) --top;
    return top * base_bits +
           Kokkos::Experimental::bit_width_builtin(static_cast<std::uint64_t>(digits_[top]));
  }

  /// At least 53 bits, from a position on.
  [[nodiscard]] KOKKOS_FUNCTION std::uint64_t bits_from(int position) const {
    int const digit = position / base_bits;
    int const shift = position % base_bits;
    return static_cast<std::uint64_t>(digits_[digit]) >> shift |
           static_cast<std::uint64_t>(digits_[digit + 1]) << (base_bits - shift);
  }

  [[nodiscard]] KOKKOS_FUNCTION bool rounds_up(int last_kept) const {
    int const half = last_kept - 1;
    bool beyond_half = (digits_[half / base_bits] & ((Word{1} << half % base_bits) - 1)) != 0;
    for (int k = 0; k < half / base_bits; ++k) beyond_half |= digits_[k] != 0;
    std::uint64_t const bits = bits_from(half);
    return (bits & 1) != 0 && (beyond_half || (bits & 2) != 0);
  }

  /// Two more than the sum has, so that the digits around any bit can be read.
  Word digits_[Digits::digits + 2];
  int count_;
  int unit_power_;
  bool negative_;
};

/// What the flags of an exact sum of `T`s stand for.
template <FloatOrDouble Out, class T>
KOKKOS_FUNCTION Out non_finite_sum(std::int64_t flags) {
  using Digits = ExactDigits<T>;
  using Format = FloatFormat<Out>;
  using Bits = typename Format::Bits;
  Out const special = Kokkos::bit_cast<Out>(flags == Digits::not_a_number ? Bits{Format::quiet_nan}
                                                                          : Bits{Format::infinity});
  return flags == Digits::negative_infinity ? Format::negated(special) : special;
}

/// The number that the words of an exact sum of `T`s hold.
template <class Out, class T>
KOKKOS_FUNCTION Out round_exact(std::int64_t const* sum) {
  using Digits = ExactDigits<T>;
  if constexpr (FloatOrDouble<Out>) {
    if (sum[Digits::digits] != 0) return non_finite_sum<Out, T>(sum[Digits::digits]);
    int first = 0;
    int end = Digits::digits;
    SUMAC_DETAIL_UNROLL(1)
    while (end > 0 && sum[end - 1] == 0) --end;
    SUMAC_DETAIL_UNROLL(1)
    while (first < end && sum[first] == 0) ++first;
    return ExactMagnitude<T>(sum + first, first, end - first).template rounded<Out>();
  } else {
    KOKKOS_IF_ON_HOST((if (sum[Digits::digits] == 0) {
      return ExactMagnitude<T>(sum).template rounded_wide<Out>();
    }))
    return round_exact<double, T>(sum);
  }
}

}  // namespace sumac::detail
