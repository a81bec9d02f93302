// SPDX-License-Identifier: BSD-3-Clause

// CompensatedSum, Norm2, Covariance and TopK.

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/exact_cases.hpp"
#include "../support/thrown.hpp"

using namespace test;

namespace {

using Point = Kokkos::Array<double, 3>;
using Covariance = sumac::Covariance<double, 3>;

/// Far from zero, and drifting.
struct Particles {
  KOKKOS_FUNCTION static Point at(Index i) {
    auto const x = static_cast<double>(item(i));
    return {1e12 + x, -1e9 - 3 * x + static_cast<double>(item(i + 7)), static_cast<double>(i)};
  }
  KOKKOS_FUNCTION static double weight(Index i) { return static_cast<double>(i % 5) / 4; }
  KOKKOS_FUNCTION void operator()(Index i, Covariance& found) const { found.add(at(i), weight(i)); }
};

struct Products {
  Kokkos::View<double*> x;
  KOKKOS_FUNCTION double operator()(Index i) const { return x(i) * 0.1; }
};

template <class T>
T norm_of(std::vector<T> const& items) {
  return sumac::reduce<sumac::Norm2<T>>(Exec(), to_device(items)).value();
}

}  // namespace

TEST_CASE("A compensated sum keeps its error bound") {
  for (ExactCase const& known : exact_cases) {
    Terms const terms = known.terms;
    if (terms.highest > 2030) continue;
    double magnitudes = 0;
    for (Index i = 0; i < terms.count; ++i) magnitudes += std::abs(terms(i));
    double const bound =
        0x1p-53 * std::abs(known.sum) + std::pow(0x1p-53 * terms.count, 2) * magnitudes;
    CHECK_THAT(sumac::transform_reduce<sumac::CompensatedSum<double>>(terms.count, terms).value(),
               WithinAbs(known.sum, bound));
  }
  using Compensated = sumac::CompensatedSum<double>;
  CHECK(sumac::reduce<Compensated>(Exec(), to_device<double>({1e16, 1, -1e16, 1})).value() == 2);
  CHECK(sumac::reduce<Compensated>(Exec(), to_device<double>({1, inf})).value() == inf);
  CHECK(sumac::reduce<sumac::CompensatedSum<float>>(Exec(), to_device<float>({1e30F, 1, -1e30F}))
            .value() == 1);
}

TEST_CASE("A product is rounded before it is summed, even where it could be fused") {
  auto x = random_reals(1, 1000);
  sumac::ExactSum<double> rest;
  for (double const value : x) rest.add(value * 0.1);
  x.push_back(-10 * rest.value());
  rest.add(x.back() * 0.1);
  CHECK_THAT(
      sumac::transform_reduce<sumac::CompensatedSum<double>>(1001, Products{to_device(x)}).value(),
      WithinAbs(rest.value(), 1e-23));
}

TEST_CASE("A norm is right at every scale") {
  auto const reals = random_reals(2, 500);
  for (int power = -1070; power <= 1015; power += 15) {
    std::vector<double> items;
    long double squares = 0;
    for (double const x : reals) {
      items.push_back(std::ldexp(x, power));
      squares += static_cast<long double>(items.back()) * items.back();
    }
    CAPTURE(power);
    auto const expected = static_cast<double>(std::sqrt(squares));
    REQUIRE_THAT(norm_of(items), WithinRel(expected, 3e-15) || WithinAbs(expected, 0x1p-1074));
  }
  CHECK(norm_of<double>({}) == 0);
  CHECK(norm_of<float>({0x3p120F, -0x4p120F}) == 0x5p120F);
  CHECK(norm_of<double>({1, -inf}) == inf);
  CHECK(std::isnan(norm_of<double>({inf, quiet_nan, 1e-300})));
  CHECK(sumac::reduce<sumac::Norm2<double>>(Exec(),
                                            to_device<Kokkos::complex<float>>({{3, 4}, {0, 12}}))
            .value() == 13);
}

TEST_CASE("Weighted covariances are accurate far from zero") {
  for (Index const size : {3, 1000, few_teams() ? 3001 : 300007}) {
    long double weight = 0;
    long double mean[3] = {};
    auto const shifted = [](Index i, int a) {
      return static_cast<long double>(Particles::at(i)[a] - Particles::at(0)[a]);
    };
    for (Index i = 0; i < size; ++i) {
      weight += Particles::weight(i);
      for (int a = 0; a < 3; ++a) mean[a] += Particles::weight(i) * shifted(i, a);
    }
    Covariance found;
    sumac::parallel_reduce(size, Particles{}, found);
    CHECK((found.count() == size && found.weight() == weight));
    for (int a = 0; a < 3; ++a) {
      // One rounding of the mean, and the error of a long sum of deviations.
      auto const expected = static_cast<double>(mean[a] / weight + Particles::at(0)[a]);
      CHECK_THAT(found.mean(a), WithinAbs(expected, 4e-16 * std::abs(expected) +
                                                        1e-11 * std::sqrt(found.covariance(a, a))));
      for (int b = 0; b < 3; ++b) {
        long double products = 0;
        for (Index i = 0; i < size; ++i)
          products += Particles::weight(i) * (shifted(i, a) - mean[a] / weight) *
                      (shifted(i, b) - mean[b] / weight);
        double const scale = std::sqrt(found.covariance(a, a) * found.covariance(b, b));
        CHECK_THAT(found.covariance(a, b),
                   WithinAbs(static_cast<double>(products / weight), 1e-12 * scale));
      }
    }
  }
}

TEST_CASE("Covariances of no samples, no weight and one sample raise no floating-point exception") {
  Covariance none;
  Covariance weightless;
  Covariance one;
  std::feclearexcept(FE_ALL_EXCEPT);
  none.merge(Covariance());
  weightless.add({1, 2, 3}, 0);
  weightless.merge(weightless);
  one.merge(weightless);
  one.add(Kokkos::Array<float, 3>{4, 5, 6}, 2);
  one.merge(weightless);
  bool const undefined = std::isnan(none.mean(0)) && std::isnan(none.covariance(0, 1)) &&
                         std::isnan(weightless.mean(2)) && std::isnan(weightless.covariance(2, 2));
  bool const defined = one.mean(1) == 5 && one.covariance(0, 2) == 0 && one.count() == 5;
  CHECK(std::fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW) == 0);
  CHECK((undefined && defined));

  Covariance negative;
  negative.add({1, 2, 3}, -1);
  one.merge(negative);
  CHECK((std::isnan(one.mean(0)) && std::isnan(one.covariance(1, 1))));
  CHECK_THAT(error_of([&] { return one.mean(3); }), ContainsSubstring("no entry 3"));
}

TEMPLATE_TEST_CASE("TopK agrees with a sort", "", (sumac::TopK<double, 1>),
                   (sumac::TopK<double, 8>), (sumac::TopK<double, 50, int>)) {
  for (Index const size : {0, 5, 1000, few_teams() ? 3001 : 300007}) {
    std::vector<double> values(size);
    std::vector<Index> order(size);
    for (Index i = 0; i < size; ++i)
      values[order[i] = i] = i == 3 ? -inf : static_cast<double>(item(i));
    std::ranges::sort(order, {}, [&](Index i) { return std::pair(-values[i], i); });
    auto const found = sumac::reduce<TestType>(Exec(), to_device(values));
    REQUIRE(found.size() == std::min<Index>(size, sizeof(TestType) / 16));
    for (int k = 0; k < found.size(); ++k)
      CHECK((found.location(k) == order[k] && found.value(k) == values[order[k]]));
  }
}

TEST_CASE("TopK puts NaNs first, and locates elements of any rank") {
  Kokkos::View<float**> const field("field", 30, 40);
  Kokkos::deep_copy(Kokkos::subview(field, 7, 9), 2.0F);
  Kokkos::deep_copy(Kokkos::subview(field, 20, 1), static_cast<float>(quiet_nan));
  auto const top = sumac::reduce<sumac::TopK<double, 3, Kokkos::Array<int, 2>>>(Exec(), field);
  CHECK((std::isnan(top.value(0)) && top.location(0)[0] == 20));
  auto doubled = top;
  doubled.merge(doubled);
  CHECK((std::isnan(doubled.value(1)) && doubled.value(2) == 2));
  CHECK((top.value(1) == 2 && top.location(1)[1] == 9));
  CHECK((top.value(2) == 0 && top.location(2)[0] == 0 && top.location(2)[1] == 0));
  CHECK_THAT(error_of([&] { return top.value(3); }), ContainsSubstring("no entry 3; it has 3"));
}

TEST_CASE("A compensated sum that overflows on the way is within its bound, or not finite") {
  constexpr double most = std::numeric_limits<double>::max();
  sumac::CompensatedSum<double> sum;
  for (double const x : {1.0, 0x1.8p971, -most, most, -0x1.8p971}) sum.add(x);
  CHECK((!std::isfinite(sum.value()) || std::abs(sum.value() - 1) <= 50 * 0x1p-106 * most));
}
