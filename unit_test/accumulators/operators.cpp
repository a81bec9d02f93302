// SPDX-License-Identifier: BSD-3-Clause

// `-=`, `==` and `<<`.

#include <sstream>
#include <sumac/sumac.hpp>

#include "../support/common.hpp"

using namespace test;

namespace {

template <class A, class... Items>
A of(Items... items) {
  A accumulator;
  [[maybe_unused]] Index place = 0;
  if constexpr (requires { typename A::location_type; }) {
    (accumulator.add(items, place++), ...);
  } else {
    (accumulator.add(items), ...);
  }
  return accumulator;
}

std::string text_of(auto const& accumulator) {
  std::ostringstream text;
  text << accumulator;
  return text.str();
}

struct Subtract {
  KOKKOS_FUNCTION void operator()(Index i, auto& sum) const {
    sum -= static_cast<float>(item(i));
    sum -= item(i + 1);
  }
};

using Exact = sumac::ExactSum<double>;

}  // namespace

TEMPLATE_TEST_CASE("A sum subtracts items and other sums", "", sumac::Sum<double>,
                   sumac::CompensatedSum<double>, sumac::ExactSum<double>, sumac::ExactSum<float>) {
  TestType sum;
  sumac::parallel_reduce(3000, Subtract{}, sum);
  REQUIRE(sum.value() == static_cast<double>(-item_sum(0, 3000) - item_sum(1, 3001)));
  sum -= TestType(sum);
  sum -= of<TestType>(1.5F, 2.0F);
  REQUIRE(sum == of<TestType>(-3.5F));
  sum -= of<TestType>(static_cast<float>(inf));
  REQUIRE(sum.value() == -inf);
}

TEST_CASE("Subtraction loses no bit that the sum can hold") {
  auto exact = of<Exact>(0x1p63);
  exact -= std::numeric_limits<std::int64_t>::max();
  exact -= 0x1p-1074;
  exact -= 1;
  REQUIRE(exact.value() == -0x1p-1074);

  auto compensated = of<sumac::CompensatedSum<double>>(0x1p63);
  compensated -= std::numeric_limits<std::int64_t>::max();
  REQUIRE(compensated.value() == 1);

  sumac::ExactSum<Kokkos::complex<double>> complex;
  complex -= Kokkos::complex<double>(1, 2);
  complex -= 3;
  REQUIRE(complex.value() == Kokkos::complex<double>(-4, -2));

  sumac::Sum<unsigned> below_zero;
  below_zero -= 1U;
  REQUIRE_THROWS_AS(below_zero.value(), sumac::Error);
  REQUIRE(text_of(below_zero) == "-1");
  std::uint64_t wide = 0;
  REQUIRE_THROWS_AS(
      sumac::reduce<sumac::Sum<unsigned>>(Exec(), to_device(std::vector{below_zero}), wide),
      sumac::Error);
}

TEST_CASE("Exact sums are equal if their true sums are, in whatever order they were made") {
  auto items = random_reals(5, 200);
  auto random = seeded(6);
  for (double& x : items) x = std::ldexp(x, static_cast<int>(pick(random, -900, 900)));
  Exact forward;
  Exact shuffled;
  for (double const x : items) forward += x;
  std::shuffle(items.begin(), items.end(), random);
  for (double const x : items) shuffled += x;
  REQUIRE(forward == shuffled);
  shuffled += 0x1p-1074;
  REQUIRE(forward.value() == shuffled.value());
  REQUIRE(forward != shuffled);
  REQUIRE(of<Exact>(inf, 1.0) == of<Exact>(inf));
  REQUIRE(of<Exact>(quiet_nan) != of<Exact>(quiet_nan));
}

TEMPLATE_TEST_CASE("Accumulators are equal if all that can be read is", "", sumac::Sum<float>,
                   sumac::Norm2<double>, sumac::Min<double>, sumac::Max<double>,
                   sumac::MinLoc<double>, sumac::MaxLoc<double>, (sumac::TopK<double, 2>),
                   sumac::Moments<double>) {
  REQUIRE(TestType() == TestType());
  REQUIRE(of<TestType>(2.0, 3.0) == of<TestType>(2.0, 3.0));
  REQUIRE(of<TestType>(2.0, 3.0) != of<TestType>(1.0, 5.0));
  REQUIRE(of<TestType>(2.0) != TestType());
  if constexpr (requires { typename TestType::location_type; })
    REQUIRE(of<TestType>(2.0, 3.0) != of<TestType>(3.0, 2.0));
}

TEST_CASE("Covariances and failures compare") {
  using Point = Kokkos::Array<double, 2>;
  using Covariance = sumac::Covariance<double, 2>;
  REQUIRE(of<Covariance>(Point{0, 0}, Point{2, 2}) == of<Covariance>(Point{2, 2}, Point{0, 0}));
  REQUIRE(of<Covariance>(Point{0, 0}, Point{2, 2}) != of<Covariance>(Point{0, 2}, Point{2, 0}));

  auto const failed_at = [](int index) {
    sumac::Failures failures;
    SUMAC_CHECK(failures, false, index, "failed");
    return failures;
  };
  REQUIRE(failed_at(1) == failed_at(1));
  REQUIRE(failed_at(1) != failed_at(2));
  REQUIRE(failed_at(1) != sumac::Failures());
  REQUIRE(sumac::FailureSites() == sumac::FailureSites());
}

TEST_CASE("Accumulators print what they hold") {
  REQUIRE(text_of(of<sumac::Sum<std::int8_t>>(100, 100)) == "200");
  REQUIRE(text_of(of<sumac::Min<std::int8_t>>(std::int8_t{65})) == "65");
  REQUIRE(text_of(of<Exact>(0.5, 1.0)) == "1.5");
  REQUIRE(text_of(of<sumac::CompensatedSum<double>>(0.5, 1.0)) == "1.5");
  REQUIRE(text_of(of<sumac::Norm2<double>>(3.0, 4.0)) == "5");
  REQUIRE(text_of(sumac::MaxLoc<double>()) == "none");
  REQUIRE(text_of(of<sumac::TopK<double, 2>>(1.0, 5.0, 3.0)) == "5 at 1, 3 at 2");
  REQUIRE(text_of(of<sumac::Moments<double>>(1.0, 3.0)) == "count 2, mean 2, variance 1");
  using Point = Kokkos::Array<double, 2>;
  REQUIRE(text_of(of<sumac::Covariance<double, 2>>(Point{0, 2}, Point{2, 0})) ==
          "count 2, mean (1, 1), covariance ((1, -1), (-1, 1))");

  sumac::MinLoc<double, Kokkos::Array<int, 2>> least;
  least.add(-1.0, {3, 4});
  REQUIRE(text_of(least) == "-1 at (3, 4)");
}
