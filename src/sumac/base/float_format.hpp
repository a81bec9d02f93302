// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Floating-point numbers by their bits, where no compiler flag or processor mode can reach them.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <limits>
#include <sumac/base/concepts.hpp>
#include <sumac/base/half.hpp>
#include <type_traits>

namespace sumac::detail {

template <class T>
concept FloatOrDouble = std::is_same_v<T, float> || std::is_same_v<T, double>;

template <class T>
concept HalfToDouble = FloatOrDouble<T> || Half<T>;

/// The IEEE 754 layout of `T`, with tests and operations that use only its bits.
template <FloatOrDouble T>
struct FloatFormat {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

  static constexpr int precision = std::numeric_limits<T>::digits;
  static constexpr int fraction_bits = precision - 1;
  static constexpr int sign_position = 8 * sizeof(T) - 1;
  static constexpr Bits fraction_mask = (Bits{1} << fraction_bits) - 1;
  /// The exponent field of infinities and NaNs.
  static constexpr unsigned special_exponent = 2 * std::numeric_limits<T>::max_exponent - 1;
  static constexpr Bits infinity = Bits{special_exponent} << fraction_bits;
  static constexpr Bits quiet_nan = infinity | Bits{1} << (fraction_bits - 1);
  /// The smallest subnormal is 2 to this power.
  static constexpr int lowest_power = std::numeric_limits<T>::min_exponent - precision;

  KOKKOS_FORCEINLINE_FUNCTION static Bits bits(T x) { return Kokkos::bit_cast<Bits>(x); }

  KOKKOS_FORCEINLINE_FUNCTION static unsigned exponent_field(T x) {
    return static_cast<unsigned>(bits(x) >> fraction_bits) & special_exponent;
  }

  KOKKOS_FORCEINLINE_FUNCTION static bool is_finite(T x) {
    return exponent_field(x) != special_exponent;
  }
  KOKKOS_FORCEINLINE_FUNCTION static bool is_nan(T x) { return bits(x) << 1 > infinity << 1; }
  /// Flips the sign bit, where a minus sign might flush a subnormal to zero.
  KOKKOS_FORCEINLINE_FUNCTION static T negated(T x) {
    return Kokkos::bit_cast<T>(bits(x) ^ Bits{1} << sign_position);
  }
  KOKKOS_FORCEINLINE_FUNCTION static bool is_zero(T x) { return bits(x) << 1 == 0; }
  KOKKOS_FORCEINLINE_FUNCTION static bool is_negative(T x) { return bits(x) >> sign_position != 0; }

  /// |x| is `significand(x) * 2^(exponent(x) + lowest_power - 1)`.
  KOKKOS_FORCEINLINE_FUNCTION static unsigned exponent(T x) {
    return Kokkos::max(exponent_field(x), 1U);
  }

  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t significand(T x) {
    // Taking all but one from the exponent field leaves the leading bit, if there is one.
    return static_cast<std::int64_t>((bits(x) << 1 >> 1) -
                                     (Bits{exponent(x) - 1} << fraction_bits));
  }

  /// The place of `x` among all numbers of its type: neighbours differ by 1, and both zeros are 0.
  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t ordinal(T x) {
    auto const magnitude = static_cast<std::int64_t>(bits(x) << 1 >> 1);
    return is_negative(x) ? -magnitude : magnitude;
  }

  KOKKOS_FORCEINLINE_FUNCTION static T from_ordinal(std::int64_t ordinal) {
    T const magnitude = Kokkos::bit_cast<T>(static_cast<Bits>(ordinal < 0 ? -ordinal : ordinal));
    return ordinal < 0 ? negated(magnitude) : magnitude;
  }
};

/// For any real or complex type.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool is_finite_number(T const& x) {
  if constexpr (is_complex<T>) {
    return is_finite_number(x.real()) && is_finite_number(x.imag());
  } else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
    return FloatFormat<T>::is_finite(x);
  } else if constexpr (std::is_floating_point_v<T>) {
    // A finite long double may exceed every double.
    return Kokkos::isfinite(x);
  } else {
    return is_finite_number(static_cast<float>(x));
  }
}

/// `static_cast<T>(x)`, except that a subnormal float stays what it is under flush-to-zero.
template <class T, class From>
KOKKOS_FORCEINLINE_FUNCTION T converted(From const& x) {
  if constexpr (Half<From>) {
    return converted<T>(widened(x));
  } else if constexpr (std::is_same_v<T, double> && std::is_same_v<From, float>) {
    using Format = FloatFormat<float>;
    auto const fraction = static_cast<std::int32_t>(Format::bits(x) & Format::fraction_mask);
    return Format::exponent_field(x) != 0
               ? x
               : (Format::is_negative(x) ? -fraction : fraction) * 0x1p-149;
  } else {
    return static_cast<T>(x);
  }
}

/// `x * 2^600`, up to its sign. A subnormal is read by its bits, since the processor may be set to
/// take it for zero.
KOKKOS_FORCEINLINE_FUNCTION double scaled_up(double x) {
  using Format = FloatFormat<double>;
  auto const fraction = static_cast<std::int64_t>(Format::bits(x) & Format::fraction_mask);
  return Format::exponent_field(x) == 0 ? static_cast<double>(fraction) * 0x1p-474 : x * 0x1p600;
}

}  // namespace sumac::detail
