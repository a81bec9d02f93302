// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What each BLAS call computes from elements of type `T`: the `item` of one row (a call with one
// input gets its element twice), the accumulator `A` that takes those, and the `Result` that its
// `value()` becomes.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/accumulators/exact_sum.hpp>
#include <sumac/accumulators/extremum.hpp>
#include <sumac/accumulators/located_extremum.hpp>
#include <sumac/accumulators/norm2.hpp>
#include <sumac/accumulators/sum.hpp>
#include <sumac/linalg/detail/exact_norm.hpp>
#include <sumac/linalg/detail/scalars.hpp>
#include <type_traits>

namespace sumac::detail {

/// A sum that becomes infinite where its result's type cannot hold it, as those of a BLAS do.
template <class T>
struct BlasSum : Sum<T> {};

template <class T>
struct accumulator_traits<BlasSum<T>> : default_accumulator_traits<BlasSum<T>> {
  static constexpr bool value_is_item = true;
  using summand = T;
};

/// The two factors of a product, kept apart so that it can be added without rounding.
template <class T>
struct Factors {
  T left;
  T right;
};

/// An exact sum whose items are products, terms, or for a real `T` complex numbers of which both
/// parts count.
template <class T>
struct ExactTerms {
  ExactSum<T> sum;

  template <class Sum>
  KOKKOS_FORCEINLINE_FUNCTION static void add_to(Sum& into, Factors<T> const& term) {
    into.add_product(term.left, term.right);
  }
  template <class Sum>
  KOKKOS_FORCEINLINE_FUNCTION static void add_to(Sum& into, T const& term) {
    into.add(term);
  }

  template <class Sum, class Real>
    requires(!is_complex<T>)
  KOKKOS_FORCEINLINE_FUNCTION static void add_to(Sum& into, Kokkos::complex<Real> const& parts) {
    into.add(parts.real());
    into.add(parts.imag());
  }

  template <class Term>
  KOKKOS_FORCEINLINE_FUNCTION void add(Term const& term) {
    add_to(sum, term);
  }
  KOKKOS_FUNCTION void merge(ExactTerms const& other) { sum.merge(other.sum); }
  [[nodiscard]] KOKKOS_FUNCTION T value() const { return sum.value(); }
};

/// The accumulator of nrminf, which is 0 for no elements.
template <class T>
struct LargestMagnitude {
  Max<real_of<T>> largest;

  KOKKOS_FUNCTION void add(T const& x) { largest.add(magnitude(x)); }
  KOKKOS_FUNCTION void merge(LargestMagnitude const& other) { largest.merge(other.largest); }
  [[nodiscard]] KOKKOS_FUNCTION real_of<T> value() const {
    auto with_zero = largest;
    with_zero.add(real_of<T>{0});
    return with_zero.value();
  }
};

/// The accumulator of iamax.
template <class T>
struct PlaceOfLargest {
  using location_type = std::int64_t;

  MaxLoc<real_of<T>> largest;

  KOKKOS_FUNCTION void add(T const& x, std::int64_t row) { largest.add(magnitude(x), row); }
  KOKKOS_FUNCTION void merge(PlaceOfLargest const& other) { largest.merge(other.largest); }
  /// Merges one whose row 0 is this one's row `first`.
  KOKKOS_FUNCTION void append(PlaceOfLargest const& other, std::int64_t first) {
    if (!other.largest.empty())
      largest.add(other.largest.value(), first + other.largest.location());
  }
  [[nodiscard]] KOKKOS_FUNCTION std::int64_t value() const {
    return largest.empty() ? 0 : largest.location() + 1;
  }
};

template <class T, bool Exact>
struct DotOf {
  static constexpr int inputs = 2;
  using A = std::conditional_t<Exact, ExactTerms<T>, BlasSum<Widened<T>>>;
  using Result = T;

  KOKKOS_FORCEINLINE_FUNCTION static auto item(T const& x, T const& y) {
    if constexpr (Exact) {
      return Factors<T>{conjugate(x), y};
    } else if constexpr (is_complex<T>) {
      return Kokkos::conj(Widened<T>(x)) * Widened<T>(y);
    } else {
      return Widened<T>(x) * y;
    }
  }
};

/// The base of an operation whose items are the elements of its one input.
template <class T, class Accumulator, class Value>
struct OfElements {
  static constexpr int inputs = 1;
  using A = Accumulator;
  using Result = Value;

  KOKKOS_FORCEINLINE_FUNCTION static T item(T const& x, T const&) { return x; }
};

template <class T, bool Exact>
struct SumOf : OfElements<T, std::conditional_t<Exact, ExactSum<T>, BlasSum<Widened<T>>>, T> {};

template <class T, bool Exact>
struct Nrm1Of {
  static constexpr int inputs = 1;
  using Result = real_of<T>;
  using A =
      std::conditional_t<Exact, std::conditional_t<is_complex<T>, ExactTerms<Result>, ExactSum<T>>,
                         BlasSum<double>>;

  KOKKOS_FORCEINLINE_FUNCTION static auto item(T const& x, T const&) {
    if constexpr (!is_complex<T>) {
      return magnitude(x);
    } else if constexpr (Exact) {
      return T(magnitude(x.real()), magnitude(x.imag()));
    } else {
      return double{magnitude(x.real())} + magnitude(x.imag());
    }
  }
};

template <class T, bool Exact>
struct Nrm2Of
    : OfElements<T, std::conditional_t<Exact, ExactNorm<real_of<T>>, Norm2<double>>, real_of<T>> {};

template <class T, bool>
struct NrmInfOf : OfElements<T, LargestMagnitude<T>, real_of<T>> {};

template <class T, bool>
struct IamaxOf : OfElements<T, PlaceOfLargest<T>, std::int64_t> {};

}  // namespace sumac::detail
