// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <ostream>
#include <sumac/accumulators/compensated_sum.hpp>
#include <sumac/accumulators/covariance.hpp>
#include <sumac/accumulators/exact_sum.hpp>
#include <sumac/accumulators/extremum.hpp>
#include <sumac/accumulators/fixed_sum.hpp>
#include <sumac/accumulators/located_extremum.hpp>
#include <sumac/accumulators/moments.hpp>
#include <sumac/accumulators/norm2.hpp>
#include <sumac/accumulators/sum.hpp>
#include <sumac/accumulators/top_k.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/half.hpp>
#include <type_traits>

namespace sumac {

namespace detail {

/// Halves and 8-bit integers as numbers, and the coordinates of a location in parentheses.
template <class T>
std::ostream& print(std::ostream& out, T const& x) {
  if constexpr (is_kokkos_array<T>) {
    for (std::size_t k = 0; k != T::size(); ++k) print(out << (k == 0 ? "(" : ", "), x[k]);
    return out << ')';
  } else if constexpr (std::is_arithmetic_v<T>) {
    return out << +x;
  } else {
    return out << widened(x);
  }
}

}  // namespace detail

/// \name Printing accumulators
/// `<<` on Sumac's accumulators, on the host. Numbers follow the stream's own format.
/// \{

/// The whole total, so that one which does not fit `T` can be seen.
template <class T>
  requires requires(std::ostream& out, detail::reading_of<T> total) { out << total; }
std::ostream& operator<<(std::ostream& out, Sum<T> const& sum) {
  return detail::print(
      out, detail::accumulator_traits<Sum<T>>::template read<detail::reading_of<T>>(sum));
}

template <class T>
std::ostream& operator<<(std::ostream& out, CompensatedSum<T> const& sum) {
  return detail::print(out, sum.value());
}

template <class T>
std::ostream& operator<<(std::ostream& out, ExactSum<T> const& sum) {
  return detail::print(out, sum.value());
}

template <class T>
std::ostream& operator<<(std::ostream& out, FixedSum<T> const& sum) {
  return detail::print(out, sum.value());
}

template <class T>
std::ostream& operator<<(std::ostream& out, Norm2<T> const& norm) {
  return detail::print(out, norm.value());
}

template <class T>
std::ostream& operator<<(std::ostream& out, Min<T> const& least) {
  return detail::print(out, least.value());
}

template <class T>
std::ostream& operator<<(std::ostream& out, Max<T> const& greatest) {
  return detail::print(out, greatest.value());
}

template <class T, class Loc, detail::Winner winner>
std::ostream& operator<<(std::ostream& out, detail::LocatedExtremum<T, Loc, winner> const& best) {
  if (best.empty()) return out << "none";
  return detail::print(detail::print(out, best.value()) << " at ", best.location());
}

template <class T, std::size_t K, class Loc>
std::ostream& operator<<(std::ostream& out, TopK<T, K, Loc> const& top) {
  for (int k = 0; k < top.size(); ++k)
    detail::print(detail::print(out << (k > 0 ? ", " : ""), top.value(k)) << " at ",
                  top.location(k));
  return top.size() == 0 ? out << "none" : out;
}

template <class T>
std::ostream& operator<<(std::ostream& out, Moments<T> const& moments) {
  detail::print(out << "count " << moments.count() << ", mean ", moments.mean());
  return detail::print(out << ", variance ", moments.variance());
}

template <class T, std::size_t N>
std::ostream& operator<<(std::ostream& out, Covariance<T, N> const& statistics) {
  Kokkos::Array<T, N> means{};
  Kokkos::Array<Kokkos::Array<T, N>, N> matrix{};
  for (int i = 0; i < static_cast<int>(N); ++i) {
    means[i] = statistics.mean(i);
    for (int j = 0; j < static_cast<int>(N); ++j) matrix[i][j] = statistics.covariance(i, j);
  }
  detail::print(out << "count " << statistics.count() << ", mean ", means);
  return detail::print(out << ", covariance ", matrix);
}

/// \}

}  // namespace sumac
