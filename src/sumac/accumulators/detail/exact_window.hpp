// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The block form of an exact sum. A thread sums the items of like size in four doubles, without
// rounding, and gives all others to the digits of its block.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/accumulators/detail/block_digits.hpp>
#include <sumac/accumulators/detail/exact_digits.hpp>
#include <sumac/accumulators/detail/internals.hpp>
#include <sumac/core/float_format.hpp>
#include <sumac/core/strict_math.hpp>
#include <sumac/core/unroll.hpp>

namespace sumac::detail {

/// A fixed-point number of 159 bits, counted in a unit that the data choose. Level k takes the
/// multiples of 2^(40 k) units. Its bias pins its exponent, so that adding to it rounds an item to
/// such a multiple, and the next level takes the rest.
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
    auto const field = static_cast<std::uint64_t>(1023 + Format::fraction_bits + k * level_bits);
    return Kokkos::bit_cast<double>((2 * field + 1) << (Format::fraction_bits - 1));
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool fits(double x, int lowest) const {
    return room > 0 && Format::exponent_field(x) - static_cast<unsigned>(unit + lowest) <=
                           static_cast<unsigned>(highest - lowest);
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

template <class Sum, class T, int Copies, class Atomics>
class WindowedSum {
  using Digits = ExactDigits<T>;
  using Waiting = typename Digits::Waiting;
  using Shared = BlockDigits<T, Copies, Atomics>;
  using Window = ExactWindow;
  using Format = FloatFormat<double>;

 public:
  using Item = typename Waiting::Item;
  static constexpr std::size_t shared_bytes = Shared::cells * sizeof(std::uint32_t);

  KOKKOS_FORCEINLINE_FUNCTION WindowedSum(std::byte* shared, unsigned thread)
      : shared_{reinterpret_cast<std::uint32_t*>(shared) + thread % Copies} {}

  KOKKOS_FORCEINLINE_FUNCTION static void refresh(Sum& sum) {
    Waiting::begin_in(Internals::words(sum));
  }
  KOKKOS_FORCEINLINE_FUNCTION static bool is_fresh(Sum const& sum) {
    return Waiting::are_in(Internals::words(sum));
  }

  /// Leaves the latest item to the caller, who may first want to start further loads.
  KOKKOS_FORCEINLINE_FUNCTION Item take_all_but_one(Sum const& fresh) {
    SUMAC_DETAIL_UNROLL()
    for (int place = 1; place < Waiting::places; ++place)
      take(Waiting::at(Internals::words(fresh), place));
    return Waiting::at(Internals::words(fresh), 0);
  }

  KOKKOS_FORCEINLINE_FUNCTION void take(Item const& item) { item.add_to(*this); }

  KOKKOS_FORCEINLINE_FUNCTION void add(T item) {
    Atomics::together([&]() SUMAC_DETAIL_INLINED { add_item(item); });
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_product(T a, T b) {
    Atomics::together([&]() SUMAC_DETAIL_INLINED { add_factors(a, b); });
  }

  KOKKOS_FORCEINLINE_FUNCTION void merge(Sum const& sum) const {
    if (is_fresh(sum)) {
      Waiting::add_all(Internals::words(sum), shared_);
    } else {
      shared_.merge(Internals::words(sum));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void end_walk() const { empty(window_, shared_); }

  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void clear(Block const& block) const {
    shared_.clear(block);
  }

  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void read(Block const& block, Sum& sum) const {
    shared_.read(block, Internals::words(sum));
  }

  template <class Block, class SumAt>
  KOKKOS_FORCEINLINE_FUNCTION void merge_all(Block const& block, int count,
                                             SumAt const& sum_at) const {
    shared_.merge_all(block, count, [&](int k) { return Internals::words(*sum_at(k)); });
  }

 private:
  /// The window lies within the digits, and holds no subnormal, infinity or NaN.
  static constexpr int lowest_unit = sizeof(T) == 4 ? Digits::unit_power + 1023 : 1;
  static constexpr int highest_unit = Digits::highest_power + 1022 - Window::highest;

  KOKKOS_FORCEINLINE_FUNCTION void add_item(T item) {
    double const x = converted<double>(item);
    if (__builtin_expect(window_.fits(x, Window::lowest_item), true)) {
      window_.add<3, 0>(x);
      --window_.room;
    } else if (!Format::is_zero(x)) {
      window_ = add_outside<false>(window_, shared_, Format::exponent_field(x), item, item);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_factors(T a, T b) {
    SUMAC_DETAIL_AS_WRITTEN
    double const x = pinned(converted<double>(a) * converted<double>(b));
    constexpr int lowest = sizeof(T) == 4 ? Window::lowest_item : Window::lowest_product;
    if (__builtin_expect(window_.fits(x, lowest), true)) {
      if constexpr (sizeof(T) == 4) {
        window_.add<3, 0>(x);
      } else {
        window_.add<3, 1>(x);
        window_.add<2, 0>(Kokkos::fma(a, b, -x));
      }
      --window_.room;
    } else if (!Format::is_zero(x) || !(FloatFormat<T>::is_zero(a) || FloatFormat<T>::is_zero(b))) {
      window_ = add_outside<true>(window_, shared_, Format::exponent_field(x), a, b);
    }
  }

  SUMAC_DETAIL_OUT_OF_LINE KOKKOS_FUNCTION static void empty(Window window, Shared shared) {
    SUMAC_DETAIL_UNROLL()
    for (int k = 0; k < Window::levels; ++k) {
      int const position = window.unit - 1023 + k * Window::level_bits - Digits::unit_power;
      if (window.multiples(k) != 0) shared.deposit(Digits::place(window.multiples(k), position));
    }
  }

  /// The window moves up to any larger item, and down only once its room is used.
  template <bool Product>
  SUMAC_DETAIL_OUT_OF_LINE KOKKOS_FUNCTION static Window add_outside(Window window, Shared shared,
                                                                     int exponent, T a, T b) {
    if constexpr (Product) {
      shared.add_product(a, b);
    } else {
      shared.add(a);
    }
    if (--window.room > 0 && exponent <= window.unit + Window::highest) return window;
    empty(window, shared);
    int const unit = exponent + Window::headroom - Window::highest;
    return {.unit = Kokkos::clamp(unit, int{lowest_unit}, int{highest_unit}),
            .room = Window::capacity};
  }

  Window window_;
  Shared shared_;
};

}  // namespace sumac::detail
