// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>
#include <sumac/accumulators/detail/fixed_point.hpp>
#include <sumac/accumulators/detail/internals.hpp>
#include <sumac/base/float_format.hpp>
#include <sumac/reduction/accumulator_traits.hpp>
#include <type_traits>

namespace sumac {

/// A cell of a `Scatter` before it is rounded: a whole number of steps, and the scale that fixes
/// their size. Merging never rounds, so the value is the same in any order. `T` is float or double.
template <class T>
class FixedSum {
  static_assert(detail::FloatOrDouble<T>, "Sumac: FixedSum takes float or double.");
  using Format = detail::FloatFormat<double>;

 public:
  using guarded_as = FixedSum;

  /// Empty, and so of any scale.
  FixedSum() = default;

  /// The sum becomes NaN if the scales differ, or if it passes 2^46 times the scale.
  KOKKOS_FUNCTION void merge(FixedSum const& other) {
    if (other.scale_ == 0) return;
    bool const fits = steps_.add(other.steps_);
    if (scale_ == 0) scale_ = other.scale_;
    if (!fits || scale_ != other.scale_ || scale_ == not_a_number) {
      steps_ = {};
      scale_ = not_a_number;
    }
  }

  template <std::same_as<FixedSum> Other>
  KOKKOS_FUNCTION FixedSum& operator+=(Other const& other) {
    merge(other);
    return *this;
  }

  /// Rounded to nearest, and at a tie to even.
  [[nodiscard]] KOKKOS_FUNCTION T value() const { return rounded<T>(); }

  /// That of its Scatter; 0 if it is empty, and NaN if its value is.
  [[nodiscard]] KOKKOS_FUNCTION double scale() const { return Kokkos::bit_cast<double>(scale_); }

 private:
  friend detail::Internals;
  friend detail::accumulator_traits<FixedSum>;

  static constexpr std::uint64_t not_a_number = Format::quiet_nan;

  KOKKOS_FUNCTION FixedSum(detail::Steps steps, std::uint64_t scale_bits)
      : steps_(steps), scale_(scale_bits) {}

  template <class Out>
  [[nodiscard]] KOKKOS_FUNCTION Out rounded() const {
    if constexpr (detail::FloatOrDouble<Out>) {
      using Bits = typename detail::FloatFormat<Out>::Bits;
      if (scale_ == not_a_number)
        return Kokkos::bit_cast<Out>(Bits{detail::FloatFormat<Out>::quiet_nan});
      return steps_.template rounded<Out>(detail::step_power(scale()));
    } else {
      return static_cast<Out>(value());
    }
  }

  /// Compares the sums before they are rounded. A NaN equals nothing.
  [[nodiscard]] KOKKOS_FUNCTION bool equals(FixedSum const& other) const {
    return scale_ != not_a_number && other.scale_ != not_a_number &&
           steps_.low == other.steps_.low && steps_.high == other.steps_.high &&
           (scale_ == other.scale_ || steps_.is_zero());
  }

  detail::Steps steps_;
  /// By its bits, which fast-math flags leave alone.
  std::uint64_t scale_ = 0;
};

template <class T>
struct detail::accumulator_traits<FixedSum<T>> : default_accumulator_traits<FixedSum<T>> {
  static constexpr bool order_free = true;

  template <class Out>
  KOKKOS_FUNCTION static Out read(FixedSum<T> const& sum) {
    return sum.template rounded<Out>();
  }
};

}  // namespace sumac
