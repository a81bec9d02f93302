// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Which types hold which numbers, and conversions that keep an item's bits or its order.

#include <Kokkos_Core.hpp>
#include <complex>
#include <cstdint>
#include <limits>
#include <sumac/base/concepts.hpp>
#include <sumac/base/float_format.hpp>
#include <sumac/base/half.hpp>
#include <type_traits>

namespace sumac::detail {

/// Also `__int128`, which is no integral type under `-std=c++20`.
template <class Item>
concept Number =
    std::is_arithmetic_v<Item> || (std::numeric_limits<Item>::is_integer && !std::is_class_v<Item>);

template <class Item>
struct PromotedNumber : std::type_identity<Item> {};
template <class Item>
  requires(!Number<Item> && Number<decltype(+std::declval<Item const&>())>)
struct PromotedNumber<Item> : std::type_identity<decltype(+std::declval<Item const&>())> {};

/// The number behind an enumerator or a proxy, such as the element of an atomic View.
template <class Item>
using number_of = typename PromotedNumber<std::remove_cvref_t<Item>>::type;

/// Whether every `Item` is exactly a `T`.
template <class T, class Item, class To = Precision<T>, class From = Precision<Item>>
inline constexpr bool holds_every =
    To::digits >= From::digits && (To::is_signed || !From::is_signed) &&
    (From::is_integer || (!To::is_integer && To::max_exponent >= From::max_exponent));

/// An item that is a number, and need not be exactly a `T`.
template <class Item, class T>
concept WiderThan = Number<number_of<Item>> && !holds_every<T, number_of<Item>>;

/// A real item with more bits or range than `T`, or a complex one with such parts.
template <class Item, class T>
inline constexpr bool is_wider_real =
    WiderThan<Item, T> && std::is_floating_point_v<number_of<Item>>;
template <class Item, class T>
  requires is_complex<Item>
inline constexpr bool is_wider_real<Item, T> = is_wider_real<typename Item::value_type, T>;

/// Stops the compilation unless an accumulator `holds` its items. `Item` gives each type an error
/// of its own.
template <class Item, bool holds>
struct CheckItem : std::true_type {
  static_assert(holds,
                "Sumac: the accumulator cannot hold every item of this type. Widen the "
                "accumulator's type, or cast the items.");
};

/// An item as the `T` in which an accumulator takes it, also where one of them is a half.
template <class T, class Item>
KOKKOS_FORCEINLINE_FUNCTION constexpr T item_as(Item const& x) {
  if constexpr (std::is_same_v<Item, T>) {
    return x;
  } else {
    return static_cast<T>(widened(x));
  }
}

/// The same for an accumulator that would give a wrong result if two items rounded to one `T`.
template <class T, class Item>
KOKKOS_FORCEINLINE_FUNCTION constexpr T exact_item_as(Item const& x) {
  static_assert(CheckItem < Item, std::is_same_v<Item, T> || !WiderThan < FloatIfHalf<Item>,
                T >> ::value);
  return item_as<T>(x);
}

/// The greatest double that is not above `x`. It compares with any double as `x` does, by < and >=.
template <Number Item>
KOKKOS_FORCEINLINE_FUNCTION double rounded_down(Item x) {
  using Format = FloatFormat<double>;
  auto const nearest = static_cast<double>(x);
  bool above = false;
  if constexpr (std::numeric_limits<Item>::is_integer) {
    constexpr double beyond =
        2.0 * static_cast<double>(Item{1} << (std::numeric_limits<Item>::digits - 1));
    above = nearest >= beyond || static_cast<Item>(nearest) > x;
  } else {
    above = nearest > x;
  }
  return above ? Format::from_ordinal(Format::ordinal(nearest) - 1) : nearest;
}

/// Calls `visit` with doubles whose sum is `x`. That is exact for integers, and for a `long double`
/// whose bits lie within the range of doubles.
template <class Item, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_piece(Item const& item, Visit const& visit) {
  using Plain = number_of<Item>;
  if constexpr (!WiderThan<Item, double>) {
    visit(converted<double>(item));
  } else if constexpr (std::numeric_limits<Plain>::is_integer) {
    auto x = static_cast<Plain>(item);
    double unit = 1;
    for (std::size_t word = 1; word < sizeof x / 4; ++word, x >>= 32, unit *= 0x1p32)
      visit(static_cast<std::uint32_t>(x) * unit);
    visit(static_cast<double>(x) * unit);
  } else {
    auto rest = static_cast<Plain>(item);
    for (int bits = 0; bits < std::numeric_limits<Plain>::digits; bits += 53) {
      auto const piece = static_cast<double>(rest);
      if (bits == 0 || !FloatFormat<double>::is_zero(piece)) visit(piece);
      if (!FloatFormat<double>::is_finite(piece)) break;
      rest -= piece;
    }
  }
}

/// Calls `visit` with pairs of doubles whose products sum to `a * b`.
template <class Left, class Right, class Visit>
KOKKOS_FUNCTION void for_each_factor_pair(Left const& a, Right const& b, Visit const& visit) {
  using Format = FloatFormat<double>;
  // A piece may be 0 or of the other sign, which must not meet an infinity.
  if (!Format::is_finite(converted<double>(a)) || !Format::is_finite(converted<double>(b)))
    return visit(converted<double>(a), converted<double>(b));
  for_each_piece(
      a, [&](double left) { for_each_piece(b, [&](double right) { visit(left, right); }); });
}

template <class Item>
concept RealOrComplex = Number<number_of<Item>> || is_complex<Item>;

/// The real and the imaginary part, in their own type.
template <class Item>
KOKKOS_FORCEINLINE_FUNCTION auto parts_of(Item const& x) {
  if constexpr (is_complex<Item>) {
    // Through Kokkos's type, since a device cannot call the members of the standard one.
    Kokkos::complex<typename Item::value_type> const z(x);
    return Kokkos::pair{z.real(), z.imag()};
  } else {
    return Kokkos::pair{static_cast<number_of<Item>>(x), number_of<Item>{0}};
  }
}

}  // namespace sumac::detail
