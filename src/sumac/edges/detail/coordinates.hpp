// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// How the edges of bins take numbers that no double holds, without moving any across an edge.

#include <Kokkos_Core.hpp>
#include <limits>
#include <sumac/base/conversions.hpp>
#include <sumac/base/float_format.hpp>
#include <sumac/base/half.hpp>

namespace sumac::detail {

/// What `x` lost when it was `rounded` down, in a type that compares with a double.
template <Number X>
KOKKOS_FORCEINLINE_FUNCTION auto excess_over(double rounded, X x) {
  X const excess = x - static_cast<X>(rounded);
  if constexpr (std::numeric_limits<X>::is_integer) {
    return static_cast<double>(excess);
  } else {
    return excess;
  }
}

/// An edge as the user gives it. It is rounded as coordinates are, so that it lies in its own bin.
struct Edge {
  Edge(double x = 0) : value(x) {}

  template <ItemFor<double> X>
  Edge(X const& x) {
    if constexpr (WiderThan<X, double>) {
      auto const wide = static_cast<number_of<X>>(x);
      value = rounded_down(wide);
      if (FloatFormat<double>::is_finite(value))
        excess = static_cast<double>(excess_over(value, wide));
    } else {
      value = converted<double>(x);
    }
  }

  operator double() const { return value; }

  double value;
  /// What the rounding took off, which a closed top still includes.
  double excess = 0;
};

}  // namespace sumac::detail
