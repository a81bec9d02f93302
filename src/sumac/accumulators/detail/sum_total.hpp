// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The type in which a `Sum` keeps its total, and whether a total fits another type.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <sumac/base/conversions.hpp>
#include <sumac/base/fault.hpp>
#include <sumac/base/float_format.hpp>
#include <type_traits>

namespace sumac::detail {

/// A sum in float stops growing at 2^24 items, and one in 32 bits soon wraps.
template <class T>
struct TotalOf : std::type_identity<T> {};
template <class T>
  requires std::is_same_v<FloatIfHalf<T>, float>
struct TotalOf<T> : std::type_identity<double> {};
template <template <class> class Complex>
  requires is_complex<Complex<float>>
struct TotalOf<Complex<float>> : std::type_identity<Complex<double>> {};
template <Integer T>
  requires(sizeof(T) < sizeof(std::int64_t))
struct TotalOf<T> : std::conditional<std::is_signed_v<T>, std::int64_t, std::uint64_t> {};

template <class T>
using total_of = typename TotalOf<T>::type;

/// The type as which a total is read. That of narrow unsigned integers has its top bit set only if
/// it has fallen below 0, or beyond 2^31 of the largest items.
template <class T>
using reading_of =
    std::conditional_t<Integer<T> && sizeof(T) < sizeof(std::int64_t), std::int64_t, total_of<T>>;

/// Whether a sum of `T`s adds an `Item` with no more error than its own rounding. Integers may
/// differ in sign, since that leaves a total that fits right.
template <class T, class Item>
inline constexpr bool sums_items = [] {
  using Plain = number_of<FloatIfHalf<Item>>;
  if constexpr (Integer<T> && Number<Plain>) {
    return Precision<Plain>::is_integer && sizeof(Plain) <= std::max(sizeof(T), sizeof(int));
  } else if constexpr (is_complex<T>) {
    return !is_wider_real<Item, typename total_of<T>::value_type>;
  } else if constexpr (FloatingPoint<T>) {
    return !is_wider_real<Item, total_of<T>>;
  } else {
    return true;
  }
}();

/// Whether some `Total` is too large for an `Out`.
template <class Total, class Out>
inline constexpr bool may_exceed = [] {
  if constexpr (is_complex<Total> && is_complex<Out>) {
    return !holds_every<typename Out::value_type, typename Total::value_type>;
  } else if constexpr ((Integer<Total> && Integer<Out>) ||
                       (FloatingPoint<Total> && FloatingPoint<Out>)) {
    return !holds_every<Out, Total>;
  } else {
    return false;
  }
}();

template <class Real>
inline constexpr double largest_finite = [] {
  double largest = 2 - 2.0 / static_cast<double>(std::uint64_t{1} << Precision<Real>::digits);
  for (int power = 1; power < Precision<Real>::max_exponent; ++power) largest *= 2;
  return largest;
}();

/// The fault of a total that would wrap as an `Out`, or become infinite.
template <class Out, class Total>
KOKKOS_FORCEINLINE_FUNCTION constexpr Fault overflow_of(Total const& total) {
  using Kokkos::Experimental::finite_max_v;
  using Kokkos::Experimental::finite_min_v;
  if constexpr (is_complex<Out>) {
    Fault const real = overflow_of<typename Out::value_type>(total.real());
    return real ? real : overflow_of<typename Out::value_type>(total.imag());
  } else if constexpr (Integer<Out>) {
    auto const stored = static_cast<Out>(total);
    bool const keeps_sign =
        std::is_signed_v<Out> == std::is_signed_v<Total> || static_cast<std::int64_t>(total) >= 0;
    if (__builtin_expect(static_cast<Total>(stored) == total && keeps_sign, true)) return {};
    return {Fault::overflow, static_cast<double>(total),
            static_cast<double>(total > 0 ? finite_max_v<Out> : finite_min_v<Out>)};
  } else {
    if (is_finite_number(static_cast<Out>(total)) || !is_finite_number(total)) return {};
    constexpr double largest = largest_finite<Out>;
    return {Fault::overflow, static_cast<double>(total), total > 0 ? largest : -largest};
  }
}

}  // namespace sumac::detail
