// SPDX-License-Identifier: BSD-3-Clause

// The BLAS calls against whole-number arithmetic. They need only Views, so this runs on every back
// end; kokkos_kernels/ compares them with KokkosBlas.

#include <algorithm>
#include <sumac/linalg/blas.hpp>

#include "../support/blas_cases.hpp"
#include "../support/exact_cases.hpp"
#include "../support/thrown.hpp"
#include "../support/tools.hpp"

using namespace test;
namespace blas = sumac::blas;
namespace reproducible = sumac::blas::reproducible;
using Complex = Kokkos::complex<double>;

TEMPLATE_TEST_CASE("BLAS calls reduce vectors", "[threads]", float, double, Kokkos::complex<float>,
                   Complex) {
  using T = TestType;
  for (Index const rows : {0, 1, 33, 1000, few_teams() ? 2000 : 270337}) {
    CAPTURE(rows);
    std::vector<T> x;
    std::vector<T> y;
    for (Index i = 0; i < rows; ++i) {
      x.push_back(narrowed<T>(whole<T>(i, 0)));
      y.push_back(narrowed<T>(whole<T>(i, 1)));
    }
    auto const expected = expected_blas<T>(rows, 0, 1);
    check_blas(SUMAC_TEST_BLAS_OF_VECTORS(T, blas, to_device(x), to_device(y), Exec()), expected);
    check_blas(SUMAC_TEST_BLAS_OF_VECTORS(T, reproducible, to_device(x), to_device(y), "label"),
               expected);
  }
}

TEST_CASE("BLAS calls reduce each column, in any layout", "[threads]") {
  using T = Complex;
  auto random = seeded(21);
  for (int trial = 0; trial < (few_teams() ? 4 : 24); ++trial) {
    Index const rows = pick(random, 0, std::array{1, 300, 40000}[trial % (few_teams() ? 2 : 3)]);
    Index const columns = pick(random, 0, rows > 300 ? 5 : 70);
    auto const x = gapped<T>(0, rows, columns, trial % 2 == 0);
    bool const one_y = trial % 4 == 1;
    auto const y = gapped<T>(0, rows, one_y ? 1 : columns, trial % 5 == 0, 100);
    auto const dots = results_of<T>(columns, [&](auto const& r) { blas::dot(r, x, y); });
    auto const exact_dots =
        results_of<T>(columns, [&](auto const& r) { reproducible::dot(r, x, y); });
    auto const sums = results_of<T>(columns, [&](auto const& r) { blas::sum(r, x); });
    auto const nrm1s = results_of<double>(columns, [&](auto const& r) { blas::nrm1(r, x); });
    auto const nrm2s =
        results_of<double>(columns, [&](auto const& r) { reproducible::nrm2(r, x); });
    auto const largest = results_of<double>(columns, [&](auto const& r) { blas::nrminf(r, x); });
    auto const places = results_of<unsigned>(columns, [&](auto const& r) { blas::iamax(r, x); });
    for (Index j = 0; j < columns; ++j) {
      CAPTURE(trial, rows, columns, j);
      check_blas<T>({dots[j], sums[j], nrm1s[j], nrm2s[j], largest[j], places[j]},
                    expected_blas<T>(rows, j, one_y ? 100 : 100 + j));
      CHECK(exact_dots[j] == dots[j]);
    }
  }
}

TEST_CASE("BLAS calls keep every scale, and let a NaN win") {
  for (double const scale :
       {0x1p-1074, 1e-300, 0x1p-400, 0x1p-320, 1.0, 0x1p400, 0x1p520, 0x1p1018}) {
    CAPTURE(scale);
    std::vector<double> values(1000, 0);
    values[7] = 3 * scale;
    values[900] = -4 * scale;
    auto const x = to_device(values);
    CHECK_THAT(blas::nrm2(x), WithinRel(5 * scale, 1e-15));
    CHECK_THAT(reproducible::nrm2(x), WithinRel(5 * scale, 1e-15));
    CHECK_THAT(blas::nrminf(to_device<Complex>({{0, scale}, {3 * scale, -4 * scale}})),
               WithinRel(5 * scale, 1e-15));
  }
  CHECK(reproducible::nrm2(to_device<double>({0x3p600, 1e-200, 1, 0x4p600, 1e-310})) == 0x5p600);
  CHECK(reproducible::nrm2(to_device<double>({1e-200, 3, 4})) == 5);
  CHECK(reproducible::nrm2(to_device<double>({1, -inf})) == inf);
  CHECK(blas::nrm2(to_device<float>({0x3p100F, 0x4p100F})) == 0x5p100F);

  std::vector<double> values(500, 1);
  values[3] = inf;
  values[200] = values[400] = quiet_nan;
  auto const x = to_device(values);
  for (double const norm : {blas::nrm1(x), blas::nrm2(x), blas::nrminf(x), reproducible::nrm2(x)})
    CHECK(std::isnan(norm));
  CHECK(blas::iamax(x) == 201);
  CHECK(blas::iamax(to_device<Complex>({{9, 9}, {inf, quiet_nan}, {inf, 0}})) == 2);
  CHECK(blas::iamax(to_device<double>({0, -0.0})) == 1);
}

TEST_CASE("Reproducible BLAS calls do not depend on the order of the elements", "[threads]") {
  auto random = seeded(22);
  for (ExactCase const& known : exact_cases) {
    if (known.terms.count > (few_teams() ? 5000 : 100000)) continue;
    std::vector<double> values(known.terms.count);
    for (Index i = 0; i < known.terms.count; ++i) values[i] = known.terms(i);
    auto const x = to_device(values);
    std::shuffle(values.begin(), values.end(), random);
    auto const shuffled = to_device(values);
    long double squares = 0;
    for (long double const value : values) squares += value * value;
    CHECK(reproducible::sum(shuffled) == known.sum);
    std::vector<double> const factors = random_reals(known.terms.seed, known.terms.count);
    sumac::ExactSum<double> one_by_one;
    for (std::size_t i = 0; i < values.size(); ++i) one_by_one.add_product(values[i], factors[i]);
    CHECK(reproducible::dot(shuffled, to_device(factors)) == one_by_one.value());
    CHECK(reproducible::nrm1(shuffled) == reproducible::nrm1(x));
    CHECK(reproducible::nrm2(shuffled) == reproducible::nrm2(x));
    if (std::numeric_limits<long double>::max_exponent > 2048)
      CHECK_THAT(reproducible::nrm2(x), WithinRel(static_cast<double>(std::sqrt(squares)), 1e-15));
  }
  // All but the products' rounding errors cancel.
  auto x = random_reals(1, 3000);
  auto y = random_reals(2, 3000);
  sumac::ExactSum<double> errors;
  for (std::size_t i = 0; i < 3000; ++i) {
    double const volatile product = x[i] * y[i];
    errors.add(std::fma(x[i], y[i], -product));
    x.push_back(double{product});
    y.push_back(-1);
  }
  CHECK(reproducible::dot(to_device(x), to_device(y)) == errors.value());
  CHECK(reproducible::dot(to_device<double>({1 + 0x1p-30, -1}),
                          to_device<double>({1 - 0x1p-30, 1})) == -0x1p-60);
}

TEST_CASE("A BLAS result may be anywhere, and one on the device does not make the call wait") {
  auto const x = gapped<double>(0, 5000, 3, false);
  auto const column = Kokkos::subview(x, Kokkos::ALL, 1);
  Kokkos::View<double> const one("one");
  Kokkos::View<double**, Kokkos::LayoutRight> const table("table", 3, 2);
  Kokkos::View<double*, Kokkos::HostSpace> const on_host("on host", 3);
  auto const calls = [&] {
    blas::nrm2("one", Exec(), one, column);
    blas::dot("several", Kokkos::subview(table, Kokkos::ALL, 1), column, x);
  };
  calls();
  Events const seen = events_of(calls);
  CHECK(seen.kernels == std::vector<std::string>{"one", "several"});
  CHECK((seen.allocations == 0 && (!on_gpu || seen.fenced_instances.empty())));
  CHECK(to_host(one)() == expected_blas<double>(5000, 1, 1).nrm2);

  blas::nrm2(on_host, x);
  blas::nrm2(
      Kokkos::View<double, Kokkos::HostSpace, Kokkos::MemoryTraits<Kokkos::Atomic>>(&on_host(0)),
      column);
  CHECK(on_host(0) == to_host(one)());
  CHECK(on_host(2) == expected_blas<double>(5000, 2, 2).nrm2);
  for (Index j = 0; j < 3; ++j) {
    CHECK(to_host(table)(j, 0) == 0);
    CHECK(to_host(table)(j, 1) == expected_blas<double>(5000, 1, j).dot);
  }
}

TEST_CASE("BLAS calls refuse extents that do not match, and leave the result alone") {
  auto const x = gapped<double>(0, 200, 3, false);
  auto const two = to_device<double>({7, 7});
  auto const three = to_device<double>({7, 7, 7});
  CHECK_THAT(error_of([&] { return blas::dot("mixed", two, three); }),
             ContainsSubstring("sumac::blas::dot \"mixed\": x is 2 x 1 and y is 3 x 1"));
  auto const column = Kokkos::subview(x, Kokkos::ALL, 0);
  CHECK_THAT(error_of([&] { blas::dot(three, column, gapped<double>(0, 9, 3, true)); }),
             ContainsSubstring("y is 9 x 3"));
  CHECK_THAT(error_of([&] { blas::nrm2(two, x); }), ContainsSubstring("3 columns and 2 results"));
  CHECK_THAT(error_of([&] { blas::nrm2(Kokkos::subview(x, 0, Kokkos::ALL), x); }),
             ContainsSubstring("overlaps"));
  CHECK_THAT(error_of([&] { blas::nrm2(Kokkos::View<double>(), column); }),
             ContainsSubstring("no memory"));
  CHECK_THAT(error_of([&] { blas::iamax(Kokkos::View<std::int8_t>("place"), column); }),
             ContainsSubstring("the result's type holds only"));
  CHECK((to_vector(two) == std::vector<double>{7, 7} &&
         to_vector(three) == std::vector<double>{7, 7, 7}));
}
