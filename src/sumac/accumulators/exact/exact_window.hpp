// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A GPU thread sums the items of like size in four doubles, without rounding, and gives only the
// others to digits in memory.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/accumulators/exact/exact_digits.hpp>
#include <sumac/base/float_format.hpp>
#include <sumac/base/strict_math.hpp>
#include <sumac/base/unroll.hpp>

namespace sumac::detail {

/// A fixed-point number of 159 bits, counted in a unit that the data choose. Level k takes the
/// multiples of 2^(40 k) units. A level is a double that starts at a large constant, its bias,
/// whose last bit is worth one such multiple. So adding an item rounds it to a multiple, and the
/// next level takes what was rounded away.
struct ExactWindow {
  using Format = FloatFormat<double>;

  static constexpr int levels = 4;
  static constexpr int level_bits = 40;
  /// The exponents, in units, of the items and the products that fit with all their bits.
  static constexpr int highest = levels * level_bits - 2;
  static constexpr int lowest_item = Format::precision - 1;
  static constexpr int lowest_product = 2 * Format::precision - 1;
  /// A level holds 2^51 of its multiples, and a product brings it at most 2^40.
  static constexpr int capacity = 2000;
  /// Binades left free above the item that places the window.
  static constexpr int headroom = 12;

  double level[levels] = {bias(0), bias(1), bias(2), bias(3)};
  /// The exponent field of the unit.
  int unit = 1;
  /// Items until it must be emptied and placed anew.
  int room = 0;

  KOKKOS_FORCEINLINE_FUNCTION static double bias(int k) {
    int const field = 1023 + Format::fraction_bits + k * level_bits;
    return Kokkos::bit_cast<double>((2 * static_cast<std::uint64_t>(field) + 1)
                                    << (Format::fraction_bits - 1));
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool fits(unsigned exponent_field, int lowest) const {
    bool const within = exponent_field - static_cast<unsigned>(unit + lowest) <=
                        static_cast<unsigned>(highest - lowest);
    return within && room > 0;
  }

  /// `x` has no bits beyond these levels. It meets only `fma`, which no caller's product can join.
  template <int Top, int Bottom>
  KOKKOS_FORCEINLINE_FUNCTION void add(double x) {
    SUMAC_DETAIL_AS_WRITTEN
    auto const scale =
        Kokkos::bit_cast<double>(std::uint64_t{static_cast<unsigned>(2046 - unit) << 20} << 32);
    double rest = Kokkos::fma(x, scale, move_level<Top>(Kokkos::fma(x, scale, level[Top])));
    if constexpr (Top - Bottom > 2)
      rest = pinned(rest + move_level<Top - 1>(level[Top - 1] + rest));
    if constexpr (Top - Bottom > 1)
      rest = pinned(rest + move_level<Bottom + 1>(level[Bottom + 1] + rest));
    level[Bottom] = pinned(level[Bottom] + rest);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t multiples(int k) const {
    return static_cast<std::int64_t>(Format::bits(level[k]) - Format::bits(bias(k)));
  }

 private:
  /// Returns the old value less the new.
  template <int K>
  KOKKOS_FORCEINLINE_FUNCTION double move_level(double to) {
    SUMAC_DETAIL_AS_WRITTEN
    double const from = level[K];
    level[K] = pinned(to);
    return pinned(from - level[K]);
  }
};

/// A window in front of the `Digits` of an exact sum of `T`s, which take what it cannot.
template <class T, class Digits>
class WindowedDigits {
  using Layout = ExactDigits<T>;
  using Window = ExactWindow;
  using Format = FloatFormat<double>;

 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit WindowedDigits(Digits const& digits) : digits_(digits) {}

  /// Floats come twice as fast as doubles, and use two levels. Only normal ones enter the window,
  /// since converting a subnormal may flush it.
  KOKKOS_FORCEINLINE_FUNCTION void add(T item) {
    constexpr bool narrow = sizeof(T) == 4;
    constexpr int bottom = narrow ? 2 : 0;
    unsigned const field = FloatFormat<T>::exponent_field(item);
    if (__builtin_expect(
            (!narrow || field - 1 < 254) &&
                window_.fits(field + (narrow ? 1023 - 127 : 0),
                             bottom * Window::level_bits + FloatFormat<T>::precision - 1),
            true)) {
      window_.add<3, bottom>(static_cast<double>(item));
      --window_.room;
    } else if (!FloatFormat<T>::is_zero(item)) {
      window_ = add_outside<false>(window_, digits_,
                                   Format::exponent_field(converted<double>(item)), item, item);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_product(T a, T b) {
    SUMAC_DETAIL_AS_WRITTEN
    double const x = pinned(converted<double>(a) * converted<double>(b));
    constexpr int lowest = sizeof(T) == 4 ? Window::lowest_item : Window::lowest_product;
    if (__builtin_expect(window_.fits(Format::exponent_field(x), lowest), true)) {
      if constexpr (sizeof(T) == 4) {
        window_.add<3, 0>(x);
      } else {
        window_.add<3, 1>(x);
        window_.add<2, 0>(Kokkos::fma(a, b, -x));
      }
      --window_.room;
    } else if (!Format::is_zero(x) || !(FloatFormat<T>::is_zero(a) || FloatFormat<T>::is_zero(b))) {
      window_ = add_outside<true>(window_, digits_, Format::exponent_field(x), a, b);
    }
  }

  /// Ends the adding: the digits then hold all.
  KOKKOS_FORCEINLINE_FUNCTION void finish() const { empty(window_, digits_); }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Digits const& digits() const { return digits_; }

 private:
  /// The window lies within the digits, and holds no subnormal, infinity or NaN.
  static constexpr int lowest_unit = sizeof(T) == 4 ? Layout::unit_power + 1023 : 1;
  static constexpr int highest_unit = Layout::highest_power + 1022 - Window::highest;

  SUMAC_DETAIL_OUT_OF_LINE KOKKOS_FUNCTION static void empty(Window window, Digits digits) {
    SUMAC_DETAIL_UNROLL()
    for (int k = 0; k < Window::levels; ++k) {
      int const position = window.unit - 1023 + k * Window::level_bits - Layout::unit_power;
      if (window.multiples(k) != 0) digits.deposit(Layout::place(window.multiples(k), position));
    }
  }

  /// The window moves up to any larger item, and down only once its room is used.
  template <bool Product>
  SUMAC_DETAIL_OUT_OF_LINE KOKKOS_FUNCTION static Window add_outside(Window window, Digits digits,
                                                                     int exponent, T a, T b) {
    if constexpr (Product) {
      digits.add_product(a, b);
    } else {
      digits.add(a);
    }
    if (--window.room > 0 && exponent <= window.unit + Window::highest) return window;
    empty(window, digits);
    int const unit = exponent + Window::headroom - Window::highest;
    return {.unit = Kokkos::clamp(unit, int{lowest_unit}, int{highest_unit}),
            .room = Window::capacity};
  }

  Window window_;
  Digits digits_;
};

}  // namespace sumac::detail
