// SPDX-License-Identifier: BSD-3-Clause

// The same text calls KokkosBlas and Sumac, on random numbers.

#include <KokkosBlas1_dot.hpp>
#include <KokkosBlas1_iamax.hpp>
#include <KokkosBlas1_nrm1.hpp>
#include <KokkosBlas1_nrm2.hpp>
#include <KokkosBlas1_nrminf.hpp>
#include <KokkosBlas1_sum.hpp>
#include <sumac/kokkos_kernels.hpp>

#include "../support/blas_cases.hpp"

using namespace test;

namespace {

/// Each column has one element that is the largest by any measure: with a BLAS library, KokkosBlas
/// ranks complex numbers by |re| + |im|.
template <class T, class Layout>
Kokkos::View<T**, Layout> random_multivector(std::uint64_t seed, Index rows, Index columns) {
  Kokkos::View<T**, Layout> const view("multivector", rows, columns);
  auto const host = Kokkos::create_mirror_view(view);
  auto const reals = random_reals(seed, 2 * rows * columns);
  auto random = seeded(seed);
  for (Index j = 0; j < columns; ++j) {
    for (Index i = 0, k = 2 * rows * j; i < rows; ++i, k += 2)
      host(i, j) = narrowed<T>({reals[k], reals[k + 1]});
    host(pick(random, 0, rows - 1), j) = narrowed<T>({-3, 1});
  }
  Kokkos::deep_copy(view, host);
  return view;
}

/// Rounding errors grow with the sum of the terms' magnitudes, which is about the number of rows.
template <class T, class Ours, class Theirs>
void check_close(Ours ours, Theirs theirs, Index rows) {
  if constexpr (std::is_integral_v<Ours>) {
    CHECK(std::cmp_equal(ours, theirs));
  } else {
    static_assert(std::is_same_v<Ours, Theirs>);
    CHECK(Kokkos::abs(ours - theirs) <= 50 * std::numeric_limits<Real<T>>::epsilon() * rows);
  }
}

}  // namespace

TEMPLATE_TEST_CASE("Vectors give KokkosBlas's results", "", float, double, Kokkos::complex<float>,
                   Kokkos::complex<double>) {
  for (Index const rows : {1, 100, 20001}) {
    auto const both = random_multivector<TestType, Kokkos::LayoutLeft>(rows, rows, 2);
    auto const x = Kokkos::subview(both, Kokkos::ALL, 0);
    auto const y = Kokkos::subview(both, Kokkos::ALL, 1);
#define COMPARE(call, ...) \
  check_close<TestType>(sumac::blas::call(__VA_ARGS__), KokkosBlas::call(__VA_ARGS__), rows)
    COMPARE(dot, x, y);
    COMPARE(sum, Exec(), x);
    COMPARE(nrm1, x);
    COMPARE(nrm2, Exec(), x);
    COMPARE(nrminf, x);
    COMPARE(iamax, x);
#undef COMPARE
  }
}

TEMPLATE_TEST_CASE("Multivectors give KokkosBlas's results", "",
                   (Kokkos::View<double**, Kokkos::LayoutRight>),
                   (Kokkos::View<Kokkos::complex<double>**, Kokkos::LayoutLeft>)) {
  using T = typename TestType::value_type;
  constexpr Index rows = 3001;
  constexpr Index columns = 5;
  auto const x = random_multivector<T, typename TestType::array_layout>(1, rows, columns);
  auto const y = random_multivector<T, typename TestType::array_layout>(2, rows, columns);
  auto const compare = [&]<class Result>(Result, auto const& by_sumac, auto const& by_kokkos_blas) {
    // KokkosBlas's nrminf writes its results from the host.
    Kokkos::View<Result*, typename TestType::array_layout, Kokkos::HostSpace> const ours("ours",
                                                                                         columns);
    decltype(ours) theirs("theirs", columns);
    by_sumac(ours);
    by_kokkos_blas(theirs);
    Kokkos::fence();
    for (Index j = 0; j < columns; ++j) check_close<T>(ours(j), theirs(j), rows);
  };
#define COMPARE(Result, call, ...)                                                 \
  compare(                                                                         \
      Result(), [&](auto const& r) { sumac::blas::call(Exec(), r, __VA_ARGS__); }, \
      [&](auto const& r) { KokkosBlas::call(Exec(), r, __VA_ARGS__); })
  COMPARE(T, dot, x, y);
  COMPARE(T, dot, x, Kokkos::subview(y, Kokkos::ALL, 2));
  COMPARE(T, sum, x);
  COMPARE(double, nrm1, x);
  COMPARE(double, nrm2, x);
  COMPARE(double, nrminf, x);
  COMPARE(typename TestType::size_type, iamax, x);
#undef COMPARE
}
