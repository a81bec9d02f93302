// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <sumac/accumulators/compensated_sum.hpp>
#include <sumac/accumulators/covariance.hpp>
#include <sumac/accumulators/detail/internals.hpp>
#include <sumac/accumulators/detail/ranking.hpp>
#include <sumac/accumulators/exact_sum.hpp>
#include <sumac/accumulators/extremum.hpp>
#include <sumac/accumulators/fixed_sum.hpp>
#include <sumac/accumulators/located_extremum.hpp>
#include <sumac/accumulators/moments.hpp>
#include <sumac/accumulators/norm2.hpp>
#include <sumac/accumulators/sum.hpp>
#include <sumac/accumulators/top_k.hpp>
#include <sumac/base/half.hpp>

namespace sumac {
namespace detail {

template <class Loc>
KOKKOS_FUNCTION bool same_location(Loc const& a, Loc const& b) {
  return !LocationOrder<Loc>::before(a, b) && !LocationOrder<Loc>::before(b, a);
}

/// Here NaNs are equal, since they stand for a statistic that the samples do not define.
template <class T>
KOKKOS_FUNCTION bool same_statistic(T const& a, T const& b) {
  return a == b || (Kokkos::isnan(widened(a)) && Kokkos::isnan(widened(b)));
}

}  // namespace detail

/// \name Comparing accumulators
/// `==` and `!=` on Sumac's accumulators. Two are equal if all that can be read from them is, as
/// numbers compare, so that a NaN equals nothing. `Sum`, `ExactSum` and `FixedSum` compare their
/// whole totals, before those are rounded to their type. The undefined statistics of `Moments`
/// and `Covariance` are equal.
/// \{

template <class T>
KOKKOS_FUNCTION bool operator==(Sum<T> const& a, Sum<T> const& b) {
  using Traits = detail::accumulator_traits<Sum<T>>;
  return Traits::template read<detail::total_of<T>>(a) ==
         Traits::template read<detail::total_of<T>>(b);
}

template <class T>
KOKKOS_FUNCTION bool operator==(ExactSum<T> const& a, ExactSum<T> const& b) {
  return detail::Internals::equals(a, b);
}

template <class T>
KOKKOS_FUNCTION bool operator==(FixedSum<T> const& a, FixedSum<T> const& b) {
  return detail::Internals::equals(a, b);
}

template <class T>
KOKKOS_FUNCTION bool operator==(CompensatedSum<T> const& a, CompensatedSum<T> const& b) {
  return a.value() == b.value();
}

template <class T>
KOKKOS_FUNCTION bool operator==(Norm2<T> const& a, Norm2<T> const& b) {
  return a.value() == b.value();
}

template <class T>
KOKKOS_FUNCTION bool operator==(Min<T> const& a, Min<T> const& b) {
  return a.value() == b.value();
}

template <class T>
KOKKOS_FUNCTION bool operator==(Max<T> const& a, Max<T> const& b) {
  return a.value() == b.value();
}

template <class T, class Loc, detail::Winner winner>
KOKKOS_FUNCTION bool operator==(detail::LocatedExtremum<T, Loc, winner> const& a,
                                detail::LocatedExtremum<T, Loc, winner> const& b) {
  return a.empty() == b.empty() && a.value() == b.value() &&
         detail::same_location(a.location(), b.location());
}

template <class T, std::size_t K, class Loc>
KOKKOS_FUNCTION bool operator==(TopK<T, K, Loc> const& a, TopK<T, K, Loc> const& b) {
  bool equal = a.size() == b.size();
  for (int k = 0; equal && k < a.size(); ++k)
    equal = a.value(k) == b.value(k) && detail::same_location(a.location(k), b.location(k));
  return equal;
}

template <class T>
KOKKOS_FUNCTION bool operator==(Moments<T> const& a, Moments<T> const& b) {
  using detail::same_statistic;
  return a.count() == b.count() && a.weight() == b.weight() && same_statistic(a.mean(), b.mean()) &&
         same_statistic(a.variance(), b.variance()) && same_statistic(a.skewness(), b.skewness()) &&
         same_statistic(a.kurtosis(), b.kurtosis());
}

template <class T, std::size_t N>
KOKKOS_FUNCTION bool operator==(Covariance<T, N> const& a, Covariance<T, N> const& b) {
  bool equal = a.count() == b.count() && a.weight() == b.weight();
  for (int i = 0; i < static_cast<int>(N); ++i) {
    equal &= detail::same_statistic(a.mean(i), b.mean(i));
    for (int j = 0; j <= i; ++j)
      equal &= detail::same_statistic(a.covariance(i, j), b.covariance(i, j));
  }
  return equal;
}

/// \}

}  // namespace sumac
