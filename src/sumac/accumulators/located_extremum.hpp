#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <sumac/accumulators/ranking.hpp>
#include <sumac/core/concepts.hpp>
#include <type_traits>

namespace sumac {
namespace detail {

/// The order that breaks ties, and the location that loses every tie.
template <class Loc>
struct LocationOrder {
  static_assert(std::is_integral_v<Loc>,
                "Sumac: a location must be an integer or a Kokkos::Array of integers.");
  static constexpr Loc highest = std::numeric_limits<Loc>::max();

  KOKKOS_FUNCTION static constexpr Loc last() { return highest; }
  KOKKOS_FUNCTION static constexpr bool before(Loc a, Loc b) { return a < b; }
};

template <class Index, std::size_t Rank>
struct LocationOrder<Kokkos::Array<Index, Rank>> {
  using Loc = Kokkos::Array<Index, Rank>;

  KOKKOS_FUNCTION static constexpr Loc last() {
    Loc loc{};
    for (std::size_t axis = 0; axis < Rank; ++axis) loc[axis] = LocationOrder<Index>::last();
    return loc;
  }

  KOKKOS_FUNCTION static constexpr bool before(Loc const& a, Loc const& b) {
    bool earlier = false;
    for (std::size_t axis = Rank; axis-- > 0;) {
      earlier = a[axis] == b[axis] ? earlier : a[axis] < b[axis];
    }
    return earlier;
  }
};

template <class T, class Loc, Winner winner>
class LocatedExtremum {
  using Rank = Ranking<T, winner>;
  using Order = LocationOrder<Loc>;

 public:
  using location_type = Loc;

  KOKKOS_FUNCTION void add(T x, Loc const& location) {
    keep_better(Rank::key(x), location);
    filled_ = 1;
  }

  KOKKOS_FUNCTION void merge(LocatedExtremum const& other) {
    keep_better(other.best_, other.location_);
    filled_ |= other.filled_;
  }

  [[nodiscard]] KOKKOS_FUNCTION T value() const { return Rank::number(best_); }
  [[nodiscard]] KOKKOS_FUNCTION Loc location() const { return location_; }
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

}  // namespace sumac
