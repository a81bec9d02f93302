// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>
#include <sumac/accumulators/detail/internals.hpp>
#include <sumac/core/float_format.hpp>
#include <sumac/core/strict_math.hpp>

namespace sumac {

/// The Euclidean norm, which overflows or underflows only if the result does. A NaN wins.
///
/// After Blue, it keeps three sums of squares, and scales the items of the outer two.
template <class T>
class Norm2 {
  static_assert(detail::check_strict_real<T>());
  using Format = detail::FloatFormat<double>;

 public:
  template <std::convertible_to<T> X>
  KOKKOS_FUNCTION void add(X const& item) {
    SUMAC_DETAIL_AS_WRITTEN
    double const x = detail::converted<double>(item);
    unsigned const exponent = Format::exponent_field(x);
    if (exponent - (1023 - reach) <= 2 * reach) {
      medium_ += x * x;
    } else if (exponent < 1023) {
      double const scaled = detail::scaled_up(x);
      small_ += scaled * scaled;
    } else {
      large_ += (x * down) * (x * down);
    }
  }

  template <class Real>
  KOKKOS_FUNCTION void add(Kokkos::complex<Real> const& z) {
    add(z.real());
    add(z.imag());
  }

  KOKKOS_FUNCTION void merge(Norm2 const& other) {
    small_ += other.small_;
    medium_ += other.medium_;
    large_ += other.large_;
  }

  [[nodiscard]] KOKKOS_FUNCTION T value() const {
    SUMAC_DETAIL_AS_WRITTEN
    if (large_ != 0) return static_cast<T>(Kokkos::sqrt(large_ + medium_ * down * down) * up);
    if (medium_ != 0) return static_cast<T>(Kokkos::sqrt(medium_ + small_ * down * down));
    return static_cast<T>(Kokkos::sqrt(small_) * down);
  }

 private:
  friend detail::Internals;

  /// Items within this many binades of 1 need no scaling, even 2^60 of them.
  static constexpr unsigned reach = 480;
  static constexpr double up = 0x1p600;
  static constexpr double down = 0x1p-600;

  double small_ = 0;
  double medium_ = 0;
  double large_ = 0;
};

}  // namespace sumac
