// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/base/conversions.hpp>
#include <sumac/base/float_format.hpp>
#include <sumac/base/half.hpp>
#include <sumac/base/strict_math.hpp>
#include <sumac/reduction/accumulator_traits.hpp>
#include <type_traits>
#include <utility>

namespace sumac {

/// The Euclidean norm of real or complex items, which overflows or underflows only if the result
/// does. A NaN wins. `T` is float, double or a half type. It does not compile under -ffast-math.
///
/// It follows Blue's algorithm: small, medium and large items have a sum of squares each, and the
/// small and the large are scaled into range first.
template <class T>
class Norm2 {
  static_assert(detail::check_strict_real<T>());
  using Format = detail::FloatFormat<double>;

 public:
  template <detail::ItemFor<double> Item>
  KOKKOS_FUNCTION void add(Item const& item) {
    SUMAC_DETAIL_AS_WRITTEN
    static_assert(detail::CheckItem<Item, !detail::is_wider_real<Item, double>>::value);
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
  friend detail::accumulator_traits<Norm2>;

  /// Items within this many binades of 1 need no scaling, even 2^60 of them.
  static constexpr unsigned reach = 480;
  static constexpr double up = 0x1p600;
  static constexpr double down = 0x1p-600;

  double small_ = 0;
  double medium_ = 0;
  double large_ = 0;
};

template <class T>
struct detail::accumulator_traits<Norm2<T>> : default_accumulator_traits<Norm2<T>> {
  static constexpr bool value_is_item = true;

  /// Sums the squares without scaling, which has no branch, and starts again if that was unsafe.
  template <class Items, class Item = std::invoke_result_t<Items const&, int>>
    requires RealOrComplex<Item> && FloatOrDouble<decltype(parts_of(std::declval<Item>()).first)>
  static void add_batch(Norm2<T>& norm, std::int64_t, int count, Items const& items) {
    auto const square = [&](int k) {
      auto const [real, imaginary] = parts_of(items(k));
      double const first = double{real} * real;
      return is_complex<Item> ? first + double{imaginary} * imaginary : first;
    };
    // GCC 12 vectorises no narrower loop at full width.
    constexpr int width = 32;
    double sums[width] = {};
    int k = 0;
    for (; k + width <= count; k += width) {
      for (int turn = 0; turn < width; ++turn) sums[turn] += square(k + turn);
    }
    for (; k < count; ++k) sums[0] += square(k);
    for (int half = width / 2; half > 0; half /= 2) {
      for (int turn = 0; turn < half; ++turn) sums[turn] += sums[turn + half];
    }
    // Then no square overflowed, and any that underflowed or was flushed is too small to count.
    if (sums[0] >= (sizeof(parts_of(items(0)).first) == 4 ? 0x1p-180 : 0x1p-900) &&
        sums[0] <= 0x1p900) {
      norm.medium_ += sums[0];
    } else {
      for (k = 0; k < count; ++k) norm.add(items(k));
    }
  }
};

}  // namespace sumac
