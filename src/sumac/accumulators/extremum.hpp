// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <sumac/accumulators/detail/ranking.hpp>
#include <sumac/core/accumulator_traits.hpp>
#include <sumac/core/conversions.hpp>
#include <type_traits>

namespace sumac {
namespace detail {

/// An item that an integer `Min` or `Max` may not hold. Floating-point ones need no warning:
/// rounding keeps the order, so their result is the true one, rounded once.
template <class Item, class T>
concept BeyondExtremum = std::is_integral_v<T> && WiderThan<Item, T>;

/// The implementation of `Min` and `Max`, for an integer type, a half type, float or double.
template <class T, Winner winner>
class ExtremumBase {
  using Rank = Ranking<T, winner>;

 public:
  KOKKOS_FUNCTION void add(T x) { keep_better(Rank::key(x)); }

  KOKKOS_FUNCTION void merge(ExtremumBase const& other) { keep_better(other.best_); }

  [[nodiscard]] KOKKOS_FUNCTION T value() const { return Rank::number(best_); }

 private:
  KOKKOS_FUNCTION void keep_better(typename Rank::Key key) {
    best_ = Rank::beats(key, best_) ? key : best_;
  }

  typename Rank::Key best_ = Rank::worst;
};

template <class T, Winner winner>
struct IntegerExtremum : ExtremumBase<T, winner> {
  using ExtremumBase<T, winner>::add;

  template <BeyondExtremum<T> Item>
  SUMAC_DETAIL_NARROWS KOKKOS_FUNCTION void add(Item const& x) {
    add(saturated<T>(static_cast<number_of<Item>>(x)));
  }
};

/// Floats need no second `add`, and programs may take the address of the only one.
template <class T, Winner winner>
using Extremum =
    std::conditional_t<std::is_integral_v<T>, IntegerExtremum<T, winner>, ExtremumBase<T, winner>>;

}  // namespace detail

/// The least item. A NaN wins, -0 is less than +0, and no items give +infinity or the greatest `T`.
template <class T>
struct Min : detail::Extremum<T, detail::Winner::least> {
  using guarded_as = Min;
};

/// The greatest item. A NaN wins, +0 is greater than -0, and no items give -infinity or the least
/// `T`.
template <class T>
struct Max : detail::Extremum<T, detail::Winner::greatest> {
  using guarded_as = Max;
};

namespace detail {

template <class A, class T>
struct ExtremumTraits : default_accumulator_traits<A> {
  static constexpr bool order_free = true;
  static constexpr bool value_is_item = true;
  using item_type = T;

  template <class Item>
  static constexpr bool narrows = BeyondExtremum<Item, T>;
};

template <class T>
struct accumulator_traits<Min<T>> : ExtremumTraits<Min<T>, T> {
  using minimand = typename Ranking<T, Winner::least>::Key;
};
template <class T>
struct accumulator_traits<Max<T>> : ExtremumTraits<Max<T>, T> {
  using maximand = typename Ranking<T, Winner::greatest>::Key;
};

}  // namespace detail
}  // namespace sumac
