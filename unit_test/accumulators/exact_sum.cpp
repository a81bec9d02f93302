// SPDX-License-Identifier: BSD-3-Clause

// Also built with -ffast-math, so it compares bits and does no floating-point arithmetic itself.

#include <algorithm>
#include <sumac/linalg/blas.hpp>
#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/exact_cases.hpp"

using namespace test;
using Exact = sumac::ExactSum<double>;

namespace {

constexpr double largest = std::numeric_limits<double>::max();
constexpr double smallest = std::numeric_limits<double>::denorm_min();

/// Checks every order on the host, and one on the device.
template <class T>
void check_sum(std::vector<T> const& terms, T expected) {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  CAPTURE(terms);
  std::vector<std::size_t> order(terms.size());
  for (std::size_t i = 0; i < order.size(); ++i) order[i] = i;
  do {
    sumac::ExactSum<T> halves[2];
    for (std::size_t i = 0; i < order.size(); ++i) halves[i % 2].add(terms[order[i]]);
    halves[0].merge(halves[1]);
    REQUIRE(std::bit_cast<Bits>(halves[0].value()) == std::bit_cast<Bits>(expected));
  } while (std::next_permutation(order.begin(), order.end()));
  CHECK(std::bit_cast<Bits>(sumac::reduce<sumac::ExactSum<T>>(Exec(), to_device(terms)).value()) ==
        std::bit_cast<Bits>(expected));
}

struct AddTerms {
  Terms terms;

  KOKKOS_FUNCTION void operator()(Index i, Exact& sum) const { sum.add(terms(i)); }

  KOKKOS_FUNCTION void operator()(Index i, Index& count, Exact& sum, sumac::Failures& failures,
                                  sumac::ExactSum<float>& ones, Exact& negated) const {
    if (!SUMAC_CHECK(failures, i < terms.count, i, "beyond the terms")) return;
    ++count;
    sum.add(terms(i));
    ones.add(1);
    negated.add_product(terms(i), -1);
  }

  KOKKOS_FUNCTION void operator()(Member const& team, Exact& sum) const {
    Exact part;
    for (Index i = team.league_rank() * team.team_size() + team.team_rank(); i < terms.count;
         i += team.league_size() * team.team_size())
      part.add(terms(i));
    sumac::team_reduce(team, part);
    Kokkos::single(Kokkos::PerTeam(team), [&] { sum.merge(part); });
  }
};

struct AsSums {
  Terms terms;

  KOKKOS_FUNCTION Exact operator()(Index i) const {
    Exact one;
    one.add(terms(i));
    return one;
  }
};

struct Constant {
  double x;
  KOKKOS_FUNCTION double operator()(Index) const { return x; }
};

}  // namespace

TEST_CASE("An exact sum survives cancellation, overflow on the way, and subnormals") {
  check_sum<double>({}, 0);
  check_sum({1e16, 1.0, -1e16, 1.0}, 2.0);
  check_sum({0x1p120, 0x1p60, 1.0, -0x1p120, -0x1p60}, 1.0);
  check_sum({1e308, 1e308, -1e308}, 1e308);
  check_sum({smallest, smallest}, 0x1p-1073);
  check_sum({0x1p-1022, -0x1p-1074}, 0x0.fffffffffffffp-1022);
  check_sum({3.0, -3.0}, 0.0);
  check_sum({0x1p127F, 0x1p127F, 0x1p-149F, -0x1p127F, -0x1p127F}, 0x1p-149F);
}

TEST_CASE("Subnormal floats reach a sum of doubles whole") {
  auto const floats = to_device(std::vector(1024, -0x1p-140F));
  CHECK(sumac::reduce<Exact>(Exec(), floats).value() == -0x1p-130);
  Exact sum;
  sum.add_product(0x1p-140F, 0x1p-149F);
  CHECK(sum.value() == 0x1p-289);
}

TEST_CASE("An exact sum rounds once, and a tie to even") {
  check_sum({1.0, 0x1p-53}, 1.0);
  check_sum({1.0, 0x1p-53, smallest}, 0x1.0000000000001p0);
  check_sum({-0x1.0000000000001p0, -0x1p-53}, -0x1.0000000000002p0);
  check_sum({-0x1.0000000000001p0, -0x1p-53, smallest}, -0x1.0000000000001p0);
  check_sum({2.0, -0x1p-53}, 2.0);
  check_sum({1.0F, 0x1p-24F, 0x1p-100F}, 0x1.000002p0F);
  check_sum({largest, 0x1p970, -smallest}, largest);
  check_sum({largest, 0x1p970}, inf);
}

TEST_CASE("Infinities and NaNs give what IEEE arithmetic would") {
  check_sum({1.0, inf}, inf);
  check_sum({largest, largest, -inf}, -inf);
  check_sum({inf, -inf}, quiet_nan);
  check_sum({inf, std::bit_cast<double>(0xFFF0000000000001ULL), 1.0}, quiet_nan);

  auto const product = [](double a, double b) {
    Exact sum;
    sum.add_product(a, b);
    return bits(sum.value());
  };
  CHECK(product(inf, 0) == bits(quiet_nan));
  CHECK(product(inf, -smallest) == bits(-inf));
  CHECK(product(0x1p512, -0x1p512) == bits(-inf));
  CHECK(product(largest, 0) == 0);
  CHECK(product(largest, 1) == bits(largest));
  CHECK(product(0x1p-537, 0x1p-537) == bits(smallest));
}

TEST_CASE("Every path through the engine gives the same bits") {
  for (ExactCase const& known : exact_cases) {
    Terms const terms = known.terms;
    if (few_teams() && terms.count > 5000) continue;
    CAPTURE(terms.seed);
    CHECK(bits(sumac::transform_reduce<Exact>(terms.count, terms).value()) == bits(known.sum));
    Exact sum;
    sumac::parallel_reduce(terms.count, AddTerms{terms}, sum);
    CHECK(bits(sum.value()) == bits(known.sum));

    Index count = 0;
    sumac::Failures failures;
    sumac::ExactSum<float> ones;
    Exact negated;
    sumac::parallel_reduce(terms.count + 2, AddTerms{terms}, count, sum, failures, ones, negated);
    CHECK((bits(sum.value()) == bits(known.sum) &&
           bits(negated.value()) == (bits(known.sum) ^ 1ULL << 63)));
    CHECK((count == terms.count && static_cast<Index>(ones.value()) == count &&
           failures.count() == 2));
    if (terms.count > 100000) continue;

    CHECK(bits(sumac::transform_reduce<Exact>(terms.count, AsSums{terms}).value()) ==
          bits(known.sum));
    sumac::parallel_reduce(Teams(5, Kokkos::AUTO), AddTerms{terms}, sum);
    CHECK(bits(sum.value()) == bits(known.sum));
    sum = {};
    Kokkos::parallel_reduce(Range(0, terms.count), AddTerms{terms}, sumac::reducer(sum));
    CHECK(bits(sum.value()) == bits(known.sum));
  }
}

TEST_CASE("Digits never overflow, however many like terms arrive") {
  // All ones, at the lowest and the highest shift within a digit.
  for (double const x : {0x1.fffffffffffffp17, -0x1.fffffffffffffp16}) {
    int const power = on_gpu && !few_teams() ? 28 : 20;
    Exact sum = sumac::transform_reduce<Exact>(Index{1} << power, Constant{x});
    CHECK(bits(sum.value()) == bits(x) + (std::uint64_t{1} << 52) * power);
    for (int doubling = power; doubling < 64; ++doubling) sum.merge(sum);
    CHECK(bits(sum.value()) == bits(x) + (std::uint64_t{64} << 52));
  }
}

TEST_CASE("Complex sums and products are exact, and strided Views of floats too") {
  using Complex = Kokkos::complex<double>;
  auto sum = sumac::reduce<sumac::ExactSum<Complex>>(
      Exec(), to_device<Complex>({{1e16, 1}, {1, 1e300}, {-1e16, -1e300}}));
  CHECK(sum.value() == Complex(1, 1));
  // (2^30 + 1 + 2^30 i)^2 is 2^31 + 1 + (2^61 + 2^31) i.
  sum.add_product({0x1p30 + 1, 0x1p30}, {0x1p30 + 1, 0x1p30});
  sum.add({0, -0x1p61});
  CHECK(sum.value() == Complex(0x1p31 + 2, 0x1p31 + 1));

  Kokkos::View<float**> const field("field", 1000, 1000);
  Kokkos::deep_copy(field, 0x1.000002p0F);
  auto const part = Kokkos::subview(field, std::pair(1, 513), std::pair(2, 514));
  CHECK(sumac::reduce<Exact>(Exec(), part).value() == 0x1.000002p18);
}

TEST_CASE("The reproducible dot product is exact too, under any flags") {
  auto const x = to_device<double>({1 + 0x1p-30, 0x1p90, -1, -0x1p90});
  CHECK(sumac::blas::reproducible::dot(x, to_device<double>({1 - 0x1p-30, 3, 1, 3})) == -0x1p-60);
}
