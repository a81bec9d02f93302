// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The numbers of `Scatter` and `FixedSum`: whole multiples of a step, which is a power of two. Only
// integer operations touch them here, so no compiler flag or rounding mode can change a result.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/base/float_format.hpp>

namespace sumac::detail {

/// Items and totals may reach 2 to this power times the scale.
inline constexpr int bits_above_scale = 32;
inline constexpr int bits_below_scale = 80;

/// The step is 2 to this power.
KOKKOS_FORCEINLINE_FUNCTION int step_power(double scale) {
  return static_cast<int>(FloatFormat<double>::exponent_field(scale)) - 1023 - bits_below_scale;
}

/// For a power that a normal double has.
KOKKOS_FORCEINLINE_FUNCTION double two_to_the(int power) {
  return Kokkos::bit_cast<double>(static_cast<std::uint64_t>(power + 1023)
                                  << FloatFormat<double>::fraction_bits);
}

/// A count of steps in 128 bits, in two's complement. SYCL has no integer that wide.
struct Steps {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  /// `number * 2^shift`, for a shift below 128.
  KOKKOS_FORCEINLINE_FUNCTION static Steps shifted(std::int64_t number, int shift) {
    auto const bits = static_cast<std::uint64_t>(number);
    if (shift >= 64) return {0, bits << (shift - 64)};
    return {bits << shift, static_cast<std::uint64_t>(number >> 1 >> (63 - shift))};
  }

  /// The count that is nearest to `x`, and at a tie the even one. It must fit.
  KOKKOS_FUNCTION static Steps nearest(double x, int power) {
    using Format = FloatFormat<double>;
    int const shift = static_cast<int>(Format::exponent(x)) + Format::lowest_power - 1 - power;
    std::int64_t count = Format::significand(x);
    if (shift < 0)
      count = static_cast<std::int64_t>(shifted_to_even(static_cast<std::uint64_t>(count), -shift));
    return shifted(Format::is_negative(x) ? -count : count, Kokkos::max(shift, 0));
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_zero() const { return (low | high) == 0; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_negative() const { return high >> 63 != 0; }

  /// False if the sum does not fit.
  KOKKOS_FORCEINLINE_FUNCTION bool add(Steps other) {
    bool const was_negative = is_negative();
    low += other.low;
    high += other.high + (low < other.low ? 1 : 0);
    return was_negative != other.is_negative() || was_negative == is_negative();
  }

  /// The `Out` that is nearest to so many steps of `2^power`, and at a tie the even one.
  template <FloatOrDouble Out>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Out rounded(int power) const {
    using Format = FloatFormat<Out>;
    if (is_zero()) return 0;
    Steps size = is_negative() ? Steps{0 - low, ~high + (low == 0 ? 1 : 0)} : *this;
    if (size.high == 0) {
      size = {0, size.low};
      power -= 64;
    }
    // The leading 64 bits, the last of which stands for all below it too.
    int const zeros = Kokkos::Experimental::countl_zero_builtin(size.high);
    std::uint64_t const leading =
        size.high << zeros | size.low >> 1 >> (63 - zeros) | (size.low << zeros != 0 ? 1 : 0);
    int const subnormal = Format::lowest_power - (power + 64 - zeros);
    int const dropped = Kokkos::max(64 - Format::precision, subnormal);
    // The leading bit, and any carry from rounding, spill into the exponent.
    std::uint64_t const bits =
        (static_cast<std::uint64_t>(dropped - subnormal) << Format::fraction_bits) +
        shifted_to_even(leading, dropped);
    return Kokkos::bit_cast<Out>(
        static_cast<typename Format::Bits>(Kokkos::min(bits, std::uint64_t{Format::infinity}) |
                                           std::uint64_t{is_negative()} << Format::sign_position));
  }

 private:
  /// `bits / 2^shift`, rounded to nearest and at a tie to even, for a shift of 1 or more.
  KOKKOS_FORCEINLINE_FUNCTION static std::uint64_t shifted_to_even(std::uint64_t bits, int shift) {
    if (shift > 64) return 0;
    std::uint64_t const kept = bits >> 1 >> (shift - 1);
    std::uint64_t const rest = bits << (64 - shift);
    return kept + ((rest | (kept & 1)) > std::uint64_t{1} << 63 ? 1 : 0);
  }
};

}  // namespace sumac::detail
