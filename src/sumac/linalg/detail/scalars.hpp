// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The real and complex elements that the BLAS calls take.

#include <Kokkos_Core.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/float_format.hpp>
#include <sumac/base/strict_math.hpp>
#include <type_traits>

namespace sumac::detail {

template <class T>
struct RealOf : std::type_identity<T> {};
template <class Real>
struct RealOf<Kokkos::complex<Real>> : std::type_identity<Real> {};

template <class T>
using real_of = typename RealOf<T>::type;

template <class T>
concept BlasScalar = FloatOrDouble<real_of<T>>;

/// The type in which plain sums of `T` are kept: double, also for floats.
template <class T>
using Widened = std::conditional_t<is_complex<T>, Kokkos::complex<double>, double>;

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T conjugate(T const& x) {
  if constexpr (is_complex<T>) {
    return {x.real(), FloatFormat<real_of<T>>::negated(x.imag())};
  } else {
    return x;
  }
}

template <FloatOrDouble T>
KOKKOS_FORCEINLINE_FUNCTION T magnitude(T x) {
  return Kokkos::fabs(x);
}

/// The modulus. It avoids `hypot`, which is slow, differs between back ends, and can hide a NaN.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real magnitude(Kokkos::complex<Real> const& z) {
  SUMAC_DETAIL_AS_WRITTEN
  using Format = FloatFormat<double>;
  double const a = converted<double>(z.real());
  double const b = converted<double>(z.imag());
  auto const length = [](double x, double y) {
    return Kokkos::sqrt(rounded(x * x) + rounded(y * y));
  };
  unsigned const exponent = Kokkos::max(Format::exponent_field(a), Format::exponent_field(b));
  if (sizeof(Real) == 4 || exponent - (1023 - 480) <= 2 * 480)
    return static_cast<Real>(length(a, b));
  return static_cast<Real>(exponent < 1023 ? length(scaled_up(a), scaled_up(b)) * 0x1p-600
                                           : length(a * 0x1p-600, b * 0x1p-600) * 0x1p600);
}

}  // namespace sumac::detail
