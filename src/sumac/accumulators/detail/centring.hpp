// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What `Moments` and `Covariance` share: both sum weighted deviations from a centre that follows
// the mean.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <limits>
#include <sumac/base/conversions.hpp>
#include <sumac/base/float_format.hpp>
#include <sumac/base/strict_math.hpp>

namespace sumac::detail {

inline constexpr double quiet_nan = std::numeric_limits<double>::quiet_NaN();

/// `a / b`, or NaN if `b` is 0. Dividing by a quiet NaN raises no floating-point exception, where
/// dividing by zero would.
KOKKOS_INLINE_FUNCTION double ratio(double a, double b) { return a / (b != 0 ? b : quiet_nan); }

/// Nearly `deviations / weight`, for a centre, which need only be near the mean. A GPU divides a
/// zero many times more slowly than other numbers, and deviations from a centre often sum to zero.
KOKKOS_FORCEINLINE_FUNCTION double quotient(double deviations, double weight) {
  SUMAC_DETAIL_AS_WRITTEN
  return deviations * (1 / weight);
}

/// A sample's deviation from `centre`. One that has more bits than a double keeps them, and one
/// without weight has no deviation, even if it is a NaN.
template <class Item>
KOKKOS_FORCEINLINE_FUNCTION double deviation(Item const& sample, double centre, double weight) {
  SUMAC_DETAIL_AS_WRITTEN
  double distance = 0;
  if constexpr (WiderThan<Item, double>) {
    auto const wide = static_cast<number_of<Item>>(sample);
    double const below = rounded_down(wide);
    distance = (below - centre) + static_cast<double>(wide - static_cast<number_of<Item>>(below));
  } else {
    distance = rounded(item_as<double>(sample)) - centre;
  }
  return weight == 0 ? 0 : distance;
}

/// The mean once weight `w` has arrived at `x`, of samples whose deviations from `centre` sum to
/// `deviations`. It steps from the heavier side, so that the step's rounding error is small.
KOKKOS_INLINE_FUNCTION double mean_after(double centre, double deviations, double weight, double x,
                                         double w) {
  SUMAC_DETAIL_AS_WRITTEN
  bool const from_x = w > weight;
  return (from_x ? x : centre) +
         quotient(deviations + (from_x ? -weight : w) * (x - centre), weight + w);
}

/// The sum of the weights. Each is first multiplied by `scale`, a power of two that keeps the sum
/// near 1, so that no weighted sum underflows or overflows for the weights' sake.
struct TotalWeight {
  double sum = 0;
  /// The sum at which the centre is next moved.
  double limit = 0;
  double scale = 1;

  /// Whether a weight can be added without rescaling or moving the centre.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool admits(double weight) const {
    SUMAC_DETAIL_AS_WRITTEN
    return weight >= 0 && sum + weight * scale <= limit;
  }

  /// The scale that suits this total once `weight` has joined it.
  [[nodiscard]] KOKKOS_FUNCTION double scale_for(double weight) const {
    int const power = sum > 0 ? Kokkos::max(log2(weight), log2(sum) - log2(scale)) : log2(weight);
    return power_of_two(-power);
  }

  /// The scale that suits both totals.
  [[nodiscard]] KOKKOS_FUNCTION double scale_for(TotalWeight const& other) const {
    return sum > 0 && (scale < other.scale || other.sum == 0) ? scale : other.scale;
  }

  /// Changes the scale, and returns the factor by which the caller must multiply its weighted sums.
  KOKKOS_FUNCTION double rescale(double new_scale) {
    double const factor =
        log2(new_scale) - log2(scale) < -1022 ? 0 : power_of_two(log2(new_scale) - log2(scale));
    sum *= factor;
    limit *= factor;
    scale = new_scale;
    return factor;
  }

 private:
  KOKKOS_FUNCTION static int log2(double x) {
    return static_cast<int>(FloatFormat<double>::exponent_field(x)) - 1023;
  }

  /// 2 to this power, clamped to the normal numbers.
  KOKKOS_FUNCTION static double power_of_two(int power) {
    return Kokkos::bit_cast<double>(
        static_cast<std::uint64_t>(Kokkos::clamp(power, -1022, 1022) + 1023) << 52);
  }
};

}  // namespace sumac::detail
