#pragma once

#include <Kokkos_Core.hpp>
#include <sumac/accumulators/ranking.hpp>

namespace sumac {
namespace detail {

template <class T, Winner winner>
class Extremum {
  using Rank = Ranking<T, winner>;

 public:
  KOKKOS_FUNCTION void add(T x) { keep_better(Rank::key(x)); }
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

}  // namespace sumac
