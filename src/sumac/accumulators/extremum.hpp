// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <sumac/accumulators/detail/ranking.hpp>
#include <sumac/base/conversions.hpp>
#include <sumac/reduction/accumulator_traits.hpp>
#include <type_traits>

namespace sumac {
namespace detail {

/// The implementation of `Min` and `Max`, for an integer type, a half type, float or double.
template <class T, Winner winner>
class Extremum {
  using Rank = Ranking<T, winner>;

 public:
  /// A floating-point `T` takes any number. Rounding keeps the order, so its result is the true
  /// one, rounded once.
  template <ItemFor<T> Item = T>
  KOKKOS_FUNCTION void add(Item const& x) {
    if constexpr (std::is_integral_v<T>) {
      keep_better(Rank::key(exact_item_as<T>(x)));
    } else {
      keep_better(Rank::key(item_as<T>(x)));
    }
  }

  KOKKOS_FUNCTION void merge(Extremum const& other) { keep_better(other.best_); }

  [[nodiscard]] KOKKOS_FUNCTION T value() const { return Rank::number(best_); }

 private:
  KOKKOS_FUNCTION void keep_better(typename Rank::Key key) {
    best_ = Rank::beats(key, best_) ? key : best_;
  }

  typename Rank::Key best_ = Rank::worst;
};

}  // namespace detail

/// The least item. A NaN wins, -0 is less than +0, and no items give +infinity or the greatest `T`.
template <class T>
struct Min : detail::Extremum<T, detail::Winner::least> {};

/// The greatest item. A NaN wins, +0 is greater than -0, and no items give -infinity or the least
/// `T`.
template <class T>
struct Max : detail::Extremum<T, detail::Winner::greatest> {};

namespace detail {

template <class A>
struct ExtremumTraits : default_accumulator_traits<A> {
  static constexpr bool order_free = true;
  static constexpr bool value_is_item = true;
};

template <class T>
struct accumulator_traits<Min<T>> : ExtremumTraits<Min<T>> {
  using minimand = typename Ranking<T, Winner::least>::Key;
};
template <class T>
struct accumulator_traits<Max<T>> : ExtremumTraits<Max<T>> {
  using maximand = typename Ranking<T, Winner::greatest>::Key;
};

}  // namespace detail
}  // namespace sumac
