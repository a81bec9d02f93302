// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A minimum or a maximum across ranks follows Sumac's own order, whatever names it: a NaN wins, and
// -0 is less than +0. Otherwise the result would depend on which rank has the NaN.

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstddef>
#include <limits>
#include <sumac/accumulators/detail/ranking.hpp>
#include <sumac/base/float_format.hpp>
#include <sumac/reduction/combiner.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

template <Winner winner, FloatingPoint T>
T extreme_of(T a, T b) {
  if constexpr (HalfToDouble<T>) {
    using Rank = Ranking<T, winner>;
    return Rank::number(Rank::key(Rank::beats(Rank::key(a), Rank::key(b)) ? a : b));
  } else {
    if (std::isnan(a) || std::isnan(b)) return std::numeric_limits<T>::quiet_NaN();
    bool const a_is_less = a == b ? std::signbit(a) : a < b;
    return a_is_less == (winner == Winner::least) ? a : b;
  }
}

template <class Part, class Value>
void join_part_across(Part const& part, Value* into, Value const* from) {
  part.join(into, from);
}

template <FloatingPoint T, class Space>
void join_part_across(SingleCombiner<T, Kokkos::Min<T, Space>> const&, T* into, T const* from) {
  *into = extreme_of<Winner::least>(*into, *from);
}

template <FloatingPoint T, class Space>
void join_part_across(SingleCombiner<T, Kokkos::Max<T, Space>> const&, T* into, T const* from) {
  *into = extreme_of<Winner::greatest>(*into, *from);
}

template <class Value, FloatingPoint T, class Space>
void join_part_across(SingleCombiner<Value, Kokkos::MinMax<T, Space>> const&, Value* into,
                      Value const* from) {
  into->min_val = extreme_of<Winner::least>(into->min_val, from->min_val);
  into->max_val = extreme_of<Winner::greatest>(into->max_val, from->max_val);
}

/// Lets a NaN win, at the lower location if both are. Returns whether either is one.
template <class T, class Location>
bool nan_wins(T& value, Location& location, T other, Location const& other_location) {
  bool const is_nan = Kokkos::isnan(value);
  if (Kokkos::isnan(other) && (!is_nan || other_location < location)) {
    value = other;
    location = other_location;
  }
  return Kokkos::isnan(value);
}

template <class Value, template <class...> class Reducer, FloatingPoint T, std::integral Location,
          class Space>
  requires(std::is_same_v<Reducer<T, Location, Space>, Kokkos::MinLoc<T, Location, Space>> ||
           std::is_same_v<Reducer<T, Location, Space>, Kokkos::MaxLoc<T, Location, Space>>)
void join_part_across(SingleCombiner<Value, Reducer<T, Location, Space>> const& part, Value* into,
                      Value const* from) {
  if (!nan_wins(into->val, into->loc, from->val, from->loc)) part.join(into, from);
}

template <class Value, FloatingPoint T, std::integral Location, class Space>
void join_part_across(SingleCombiner<Value, Kokkos::MinMaxLoc<T, Location, Space>> const& part,
                      Value* into, Value const* from) {
  // No comparison with a NaN is true, so the join leaves one in place.
  nan_wins(into->min_val, into->min_loc, from->min_val, from->min_loc);
  nan_wins(into->max_val, into->max_loc, from->max_val, from->max_loc);
  part.join(into, from);
}

/// A combiner's join, between the values of two ranks.
template <class Combiner, class Value>
void join_across(Combiner const& combiner, Value* into, Value const* from) {
  if constexpr (requires { typename Combiner::part_indices; }) {
    [&]<std::size_t... Is>(std::index_sequence<Is...>) {
      (join_part_across(combiner.template part<Is>(), Combiner::template slice<Is>(into),
                        Combiner::template slice<Is>(from)),
       ...);
    }(typename Combiner::part_indices{});
  } else {
    combiner.join(into, from);
  }
}

}  // namespace sumac::detail
