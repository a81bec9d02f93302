// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// How the edges of bins take their bounds and coordinates, without moving any across an edge.

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>
#include <limits>
#include <sumac/core/conversions.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/float_format.hpp>

namespace sumac::detail {

inline void require_range(Call const& call, double lowest, double highest, std::int64_t bins) {
  constexpr int most = std::numeric_limits<int>::max() - 1;
  if (bins < 1 || bins > most) call.fail("there are ", bins, " bins; there must be 1 to ", most);
  if (!FloatFormat<double>::is_finite(highest - lowest) || !(lowest < highest))
    call.fail("the edges run from ", lowest, " to ", highest,
              "; they must be finite, and increase");
}

/// Under -ffast-math a comparison may let a NaN through.
KOKKOS_FORCEINLINE_FUNCTION bool within(double x, double lowest, double highest) {
#if __FINITE_MATH_ONLY__
  if (FloatFormat<double>::is_nan(x)) return false;
#endif
  return (x >= lowest) & (x < highest);
}

/// A double that lies on the same side of every edge as `x`.
template <class X>
KOKKOS_FORCEINLINE_FUNCTION double coordinate(X const& x) {
  if constexpr (WiderThan<X, double>) {
    return rounded_down(static_cast<number_of<X>>(x));
  } else {
    return converted<double>(x);
  }
}

/// An edge as the user gives it. It is rounded as coordinates are, so that it lies in its own bin.
struct Edge {
  Edge(double x = 0) : value(x) {}
  template <std::convertible_to<double> X>
  Edge(X const& x) : value(coordinate(x)) {}

  operator double() const { return value; }

  double value;
};

}  // namespace sumac::detail
