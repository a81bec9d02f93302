// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <sumac/base/conversions.hpp>
#include <sumac/base/float_format.hpp>
#include <sumac/base/half.hpp>
#include <sumac/base/strict_math.hpp>
#include <sumac/reduction/accumulator_traits.hpp>

namespace sumac {

/// A sum that also sums its own rounding errors, and so is about as accurate as one in twice the
/// precision of double. `T` is float, double or a half type. It does not compile under -ffast-math.
template <class T>
class CompensatedSum {
  static_assert(detail::check_strict_real<T>());

 public:
  /// Takes any real number or integer, with all its bits.
  template <detail::ItemFor<double> Item = double>
  KOKKOS_FORCEINLINE_FUNCTION void add(Item const& x) {
    add_with_sign<1>(x);
  }

  KOKKOS_FUNCTION void merge(CompensatedSum const& other) {
    SUMAC_DETAIL_AS_WRITTEN
    double const other_error = other.error_;
    add_rounded(other.sum_);
    error_ += other_error;
  }

  template <detail::ItemFor<double> Item>
  KOKKOS_FORCEINLINE_FUNCTION CompensatedSum& operator+=(Item const& x) {
    add(x);
    return *this;
  }

  template <std::same_as<CompensatedSum> Other>
  KOKKOS_FUNCTION CompensatedSum& operator+=(Other const& other) {
    merge(other);
    return *this;
  }

  template <detail::ItemFor<double> Item>
  KOKKOS_FORCEINLINE_FUNCTION CompensatedSum& operator-=(Item const& x) {
    add_with_sign<-1>(x);
    return *this;
  }

  template <std::same_as<CompensatedSum> Other>
  KOKKOS_FUNCTION CompensatedSum& operator-=(Other other) {
    other.sum_ = -other.sum_;
    other.error_ = -other.error_;
    return *this += other;
  }

  [[nodiscard]] KOKKOS_FUNCTION T value() const {
    SUMAC_DETAIL_AS_WRITTEN
    // The error of an infinite sum is a NaN, which must not hide the infinity. That of a finite sum
    // is one only after an overflow on the way, and the sum can then be far off.
    return static_cast<T>(detail::FloatFormat<double>::is_finite(sum_) ? sum_ + error_ : sum_);
  }

 private:
  template <int Sign, class Item>
  KOKKOS_FORCEINLINE_FUNCTION void add_with_sign(Item const& x) {
    if constexpr (detail::WiderThan<Item, double>) {
      detail::for_each_piece(x,
                             [this](double piece) { add_rounded(Sign * detail::rounded(piece)); });
    } else {
      double const item = detail::rounded(detail::item_as<double>(x));
      add_rounded(Sign > 0 ? item : -item);
    }
  }

  /// Knuth's two-sum, which needs no branch.
  KOKKOS_FUNCTION void add_rounded(double x) {
    SUMAC_DETAIL_AS_WRITTEN
    double const sum = sum_ + x;
    double const taken = sum - sum_;
    error_ += (sum_ - (sum - taken)) + (x - taken);
    sum_ = sum;
  }

  double sum_ = 0;
  double error_ = 0;
};

template <class T>
struct detail::accumulator_traits<CompensatedSum<T>>
    : default_accumulator_traits<CompensatedSum<T>> {
  static constexpr bool value_is_item = true;
};

}  // namespace sumac
