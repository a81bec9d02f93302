// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/accumulators/detail/location.hpp>
#include <sumac/accumulators/detail/ranking.hpp>
#include <sumac/base/conversions.hpp>
#include <sumac/base/half.hpp>
#include <sumac/reduction/accumulator_traits.hpp>
#include <type_traits>

namespace sumac {
namespace detail {

/// The implementation of `MinLoc` and `MaxLoc`. `Loc` is an integer or a `Kokkos::Array` of them.
template <class T, class Loc, Winner winner>
class LocatedExtremum {
  using Rank = Ranking<T, winner>;
  using Order = LocationOrder<Loc>;

 public:
  using location_type = Loc;

  template <ItemFor<T> Item = T>
  KOKKOS_FUNCTION void add(Item const& x, GivenLocation<Loc> const& at) {
    keep_better(Rank::key(exact_item_as<T>(x)), at.location);
    filled_ = 1;
  }

  KOKKOS_FUNCTION void merge(LocatedExtremum const& other) {
    keep_better(other.best_, other.location_);
    filled_ |= other.filled_;
  }

  [[nodiscard]] KOKKOS_FUNCTION T value() const { return Rank::number(best_); }
  [[nodiscard]] KOKKOS_FUNCTION Loc location() const { return location_; }
  /// Whether no item was added, so that `location()` means nothing.
  [[nodiscard]] KOKKOS_FUNCTION bool empty() const { return filled_ == 0; }

 private:
  KOKKOS_FUNCTION void keep_better(typename Rank::Key key, Loc const& location) {
    if (Rank::beats(best_, key)) [[likely]]
      return;
    key = Rank::with_equal_nans(key);
    if (Rank::beats(key, best_) || Order::before(location, location_)) {
      best_ = key;
      location_ = location;
    }
  }

  typename Rank::Key best_ = Rank::worst;
  Loc location_ = Order::last();
  // Four bytes keep the size a multiple of four, which Kokkos's CUDA shuffles need.
  std::uint32_t filled_ = 0;
};

}  // namespace detail

/// `Min` with the place where it was found. Ties, between NaNs too, go to the lowest location.
template <class T, class Loc = std::int64_t>
struct MinLoc : detail::LocatedExtremum<T, Loc, detail::Winner::least> {};

/// `Max` with the place where it was found. Ties, between NaNs too, go to the lowest location.
template <class T, class Loc = std::int64_t>
struct MaxLoc : detail::LocatedExtremum<T, Loc, detail::Winner::greatest> {};

template <class T, class Loc>
struct detail::accumulator_traits<MinLoc<T, Loc>> : default_accumulator_traits<MinLoc<T, Loc>> {
  static constexpr bool order_free = true;
};
template <class T, class Loc>
struct detail::accumulator_traits<MaxLoc<T, Loc>> : default_accumulator_traits<MaxLoc<T, Loc>> {
  static constexpr bool order_free = true;
};

}  // namespace sumac
