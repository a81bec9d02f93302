// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/accumulators/exact_sum.hpp>
#include <sumac/base/float_format.hpp>
#include <sumac/base/strict_math.hpp>
#include <sumac/reduction/working_forms.hpp>

namespace sumac::detail {

/// Whether `x` is neither 0 nor within 300 binades of 1.
KOKKOS_FORCEINLINE_FUNCTION bool is_outlier(double x) {
  using Format = FloatFormat<double>;
  return (Format::is_zero(x) ? 1023 : Format::exponent_field(x)) - (1023 - 300) > 2 * 300;
}

/// The root of an exact sum of squares.
///
/// Squares span twice the range of an `ExactSum`. So a second sum holds those of the outliers,
/// scaled into range: the very large items or, if there are none, the very small. It is read only
/// if the first sum is out of range, and the other items are then too small to count.
template <class Real>
class ExactNorm {
  static_assert(check_strict_real<Real>());
  using Format = FloatFormat<double>;

 public:
  class ThreadForm {
   public:
    using stands_for = ExactNorm;

    KOKKOS_FORCEINLINE_FUNCTION explicit ThreadForm(ExactNorm& norm)
        : norm_(norm), squares_(norm.squares_) {}

    template <class Item>
    KOKKOS_FORCEINLINE_FUNCTION void add(Item const& item) {
      norm_.add_through(squares_, item);
    }
    KOKKOS_FORCEINLINE_FUNCTION void merge(ExactNorm const& other) { norm_.merge(other); }
    KOKKOS_FORCEINLINE_FUNCTION void finish() const { squares_.finish(); }

   private:
    ExactNorm& norm_;
    accumulator_traits<ExactSum<double>>::thread_form squares_;
  };

  /// Has no room for outliers.
  struct ShortForm : ShortDigits<ExactSum<double>> {
    ShortForm() = default;
    explicit ShortForm(ExactNorm const& norm) : ShortDigits(norm.squares_) {
      if (norm.kind_ != none) give_up();
    }
    void restore(ExactNorm& norm) const { ShortDigits::restore(norm.squares_); }
  };

  template <class Item>
  KOKKOS_FORCEINLINE_FUNCTION void add(Item const& item) {
    add_through(squares_, item);
  }

  /// For the squares of items that are no outliers.
  ExactSum<double>& ordinary_squares() { return squares_; }

  KOKKOS_FUNCTION void merge(ExactNorm const& other) {
    squares_.merge(other.squares_);
    if (other.kind_ != none && make_room_for(other.kind_)) outliers_.merge(other.outliers_);
  }

  [[nodiscard]] KOKKOS_FUNCTION Real value() const {
    double const squares = squares_.value();
    bool const overflows = kind_ == large && !Format::is_finite(squares);
    bool const underflows = kind_ == small && squares < 0x1p-700;
    if (!overflows && !underflows) return static_cast<Real>(Kokkos::sqrt(squares));
    return static_cast<Real>(Kokkos::sqrt(outliers_.value()) * (overflows ? up : down));
  }

 private:
  enum Kind : std::uint8_t { none, small, large };

  static constexpr double up = 0x1p600;
  static constexpr double down = 0x1p-600;

  template <class Squares>
  KOKKOS_FORCEINLINE_FUNCTION void add_through(Squares& squares, Real item) {
    double const x = converted<double>(item);
    if constexpr (sizeof(Real) == 4) {
      squares.add(x * x);
    } else {
      squares.add_product(x, x);
      if (is_outlier(x)) add_outlier(x);
    }
  }

  template <class Squares>
  KOKKOS_FORCEINLINE_FUNCTION void add_through(Squares& squares, Kokkos::complex<Real> const& z) {
    add_through(squares, z.real());
    add_through(squares, z.imag());
  }

  SUMAC_DETAIL_OUT_OF_LINE KOKKOS_FUNCTION void add_outlier(double x) {
    Kind const kind = Format::exponent_field(x) < 1023 ? small : large;
    double const scaled = kind == small ? scaled_up(x) : x * down;
    if (make_room_for(kind)) outliers_.add_product(scaled, scaled);
  }

  /// Returns whether outliers of this kind still count.
  KOKKOS_FUNCTION bool make_room_for(Kind kind) {
    if (kind > kind_) {
      outliers_ = {};
      kind_ = kind;
    }
    return kind == kind_;
  }

  ExactSum<double> squares_;
  ExactSum<double> outliers_;
  Kind kind_ = none;
};

}  // namespace sumac::detail
