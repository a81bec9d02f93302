// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Kokkos's half types. Where a back end has them, they are classes that convert to no number unless
// they are cast. Elsewhere they are float.

#include <Kokkos_Core.hpp>
#include <concepts>
#include <limits>
#include <type_traits>

namespace sumac::detail {

template <class T>
concept Half = !std::is_same_v<T, float> && (std::is_same_v<T, Kokkos::Experimental::half_t> ||
                                             std::is_same_v<T, Kokkos::Experimental::bhalf_t>);

template <class T>
concept FloatingPoint = std::is_floating_point_v<T> || Half<T>;

/// Float, which holds every half exactly, in place of a half.
template <class T>
using FloatIfHalf = std::conditional_t<Half<T>, float, T>;

template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr decltype(auto) widened(T const& x) {
  if constexpr (Half<T>) {
    return static_cast<float>(x);
  } else {
    return x;
  }
}

/// What converts to a `T`, if a half counts as a float.
template <class Item, class T>
concept ItemFor = std::convertible_to<Item, T> || (Half<Item> && std::convertible_to<float, T>);

/// The part of `std::numeric_limits` that says which numbers a type holds.
template <class T>
struct Precision : std::numeric_limits<T> {};

template <Half T>
struct Precision<T> {
  static constexpr bool is_brain_float = std::is_same_v<T, Kokkos::Experimental::bhalf_t>;
  static constexpr int digits = is_brain_float ? 8 : 11;
  static constexpr int max_exponent = is_brain_float ? 128 : 16;
  static constexpr bool is_signed = true;
  static constexpr bool is_integer = false;
};

}  // namespace sumac::detail
