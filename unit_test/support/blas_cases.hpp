// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Multivectors of whole numbers, whose sums are exact in any order, and what BLAS should make of
// them.

#include <cmath>
#include <complex>
#include <sumac/linalg/detail/scalars.hpp>

#include "common.hpp"

namespace test {

template <class T>
using Real = sumac::detail::real_of<T>;

template <class T>
std::complex<double> whole(Index row, Index column) {
  Index const at = 2 * row + (column << 32);
  return {static_cast<double>(item(at)),
          std::is_same_v<T, Real<T>> ? 0.0 : static_cast<double>(item(at + 1))};
}

template <class T>
T narrowed(std::complex<double> z) {
  if constexpr (std::is_same_v<T, Real<T>>) {
    return static_cast<T>(z.real());
  } else {
    return {static_cast<Real<T>>(z.real()), static_cast<Real<T>>(z.imag())};
  }
}

/// Rows `first` to `end` of the columns from `first_column` on, with gaps between the elements.
template <class T>
Kokkos::View<T**, Kokkos::LayoutStride> gapped(Index first, Index end, Index columns, bool by_rows,
                                               Index first_column = 0) {
  Index const rows = end - first;
  Kokkos::LayoutStride const layout(rows, by_rows ? 2 * columns + 1 : 2, columns,
                                    by_rows ? 2 : 2 * rows + 1);
  Kokkos::View<T**, Kokkos::LayoutStride> const view("multivector", layout);
  std::vector<T> all(view.span(), T(9999));
  for (Index j = 0; j < columns; ++j) {
    for (Index i = 0; i < rows; ++i)
      all[i * layout.stride[0] + j * layout.stride[1]] =
          narrowed<T>(whole<T>(first + i, first_column + j));
  }
  Kokkos::deep_copy(Kokkos::View<T*>(view.data(), all.size()), to_device(all));
  return view;
}

template <class T>
struct BlasResults {
  T dot{};
  T sum{};
  Real<T> nrm1{};
  Real<T> nrm2{};
  Real<T> nrminf{};
  Index iamax = 0;
};

template <class T>
BlasResults<T> expected_blas(Index rows, Index column, Index other_column) {
  std::complex<double> dot;
  std::complex<double> sum;
  double nrm1 = 0;
  double squares = 0;
  Real<T> largest = 0;
  Index place = 0;
  for (Index i = 0; i < rows; ++i) {
    auto const x = whole<T>(i, column);
    dot += std::conj(x) * whole<T>(i, other_column);
    sum += x;
    nrm1 += std::abs(x.real()) + std::abs(x.imag());
    double const square = x.real() * x.real() + x.imag() * x.imag();
    squares += square;
    if (auto const size = static_cast<Real<T>>(std::sqrt(square)); i == 0 || size > largest) {
      largest = size;
      place = i + 1;
    }
  }
  return {narrowed<T>(dot),
          narrowed<T>(sum),
          static_cast<Real<T>>(nrm1),
          static_cast<Real<T>>(std::sqrt(squares)),
          largest,
          place};
}

template <class T>
void check_blas(BlasResults<T> const& found, BlasResults<T> const& expected) {
  CHECK(found.dot == expected.dot);
  CHECK(found.sum == expected.sum);
  CHECK(found.nrm1 == expected.nrm1);
  CHECK(found.nrm2 == expected.nrm2);
  CHECK(found.nrminf == expected.nrminf);
  CHECK(found.iamax == expected.iamax);
}

/// What `call(results)` leaves in a device View.
template <class Result, class Call>
std::vector<Result> results_of(Index columns, Call const& call) {
  auto const results = to_device(std::vector(columns, Result(77)));
  call(results);
  return to_vector(results);
}

}  // namespace test

/// All six calls of a namespace. The last arguments go before the Views.
#define SUMAC_TEST_BLAS_OF_VECTORS(T, calls, x, y, ...)                                          \
  test::BlasResults<T> {                                                                         \
    calls::dot(__VA_ARGS__, x, y), calls::sum(__VA_ARGS__, x), calls::nrm1(__VA_ARGS__, x),      \
        calls::nrm2(__VA_ARGS__, x), calls::nrminf(__VA_ARGS__, x), calls::iamax(__VA_ARGS__, x) \
  }
