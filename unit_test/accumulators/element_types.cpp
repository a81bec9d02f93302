// SPDX-License-Identifier: BSD-3-Clause

// Kokkos's half types, which are classes only on a GPU, and sums of structs.

#include <cmath>
#include <sumac/linalg/blas.hpp>
#include <sumac/sumac.hpp>
#include <vector>

#include "../support/common.hpp"

using namespace test;
using Kokkos::Experimental::bhalf_t;
using Kokkos::Experimental::half_t;

namespace {

template <class Half>
Kokkos::View<Half*> halves(std::vector<float> const& values) {
  return to_device(std::vector<Half>(values.begin(), values.end()));
}

template <class T>
double real(T const& x) {
  return static_cast<double>(x);
}

template <class Half>
struct AddHalves {
  Kokkos::View<Half*> x;

  KOKKOS_FUNCTION void operator()(Index i, sumac::Sum<float>& sum, sumac::Norm2<double>& norm,
                                  sumac::MinLoc<float>& least) const {
    sum += x(i);
    norm.add(x(i));
    least.add(x(i), i);
  }
};

struct WeightedHalves {
  KOKKOS_FUNCTION auto operator()(Index i) const {
    return sumac::weighted(static_cast<half_t>(static_cast<float>(i)), static_cast<bhalf_t>(0.5F));
  }
};

/// As applications write them: a copy constructor, and a default that is not zero.
struct Force {
  int x = -1;
  int y = -1;

  Force() = default;
  KOKKOS_FUNCTION Force(int x, int y) : x(x), y(y) {}
  KOKKOS_FUNCTION Force(Force const& other) : x(other.x), y(other.y) {}  // NOLINT(*-equals-default)
  Force& operator=(Force const&) = default;

  KOKKOS_FUNCTION void operator+=(Force const& other) {
    x += other.x;
    y += other.y;
  }
};

struct OwnCopy : sumac::Sum<Force> {};

struct Forces {
  KOKKOS_FUNCTION Force operator()(Index i) const { return {1, static_cast<int>(item(i))}; }
};

struct AddForces {
  KOKKOS_FUNCTION void operator()(Index i, Kokkos::Array<Force, 2>& sums) const {
    sums[1] += Forces{}(i);
  }
};

struct BinnedForces {
  KOKKOS_FUNCTION auto operator()(Index i) const { return Kokkos::pair{i / 3000, Forces{}(i)}; }
};

}  // namespace

template <>
struct Kokkos::reduction_identity<Force> {
  KOKKOS_FUNCTION static Force sum() { return {0, 0}; }
};

TEMPLATE_TEST_CASE("Accumulators take and give halves", "", half_t, bhalf_t) {
  using Half = TestType;
  auto const fed = [](auto accumulator) {
    for (float const x : {3.0F, -4.0F}) accumulator.add(Half(x));
    return accumulator;
  };
  CHECK(real(fed(sumac::Sum<Half>()).value()) == -1);
  CHECK(real(fed(sumac::CompensatedSum<Half>()).value()) == -1);
  CHECK(real(fed(sumac::ExactSum<Half>()).value()) == -1);
  CHECK(fed(sumac::ExactSum<double>()).value() == -1);
  CHECK(real(fed(sumac::Min<Half>()).value()) == -4);
  CHECK(real(sumac::Min<Half>().value()) == inf);
  CHECK(real(fed(sumac::Norm2<Half>()).value()) == 5);
  CHECK(real(fed(sumac::Moments<Half>()).variance()) == 12.25);

  sumac::TopK<Half, 2> top;
  sumac::Covariance<Half, 1> spread;
  for (int const k : {1, 5, 3}) {
    top.add(Half(static_cast<float>(k)), k);
    spread.add(Kokkos::Array<Half, 1>{Half(static_cast<float>(k))});
  }
  CHECK(real(top.value(1)) == 3);
  CHECK(real(spread.mean(0)) == 3);
}

TEMPLATE_TEST_CASE("An exact sum is rounded to a half once", "", half_t, bhalf_t) {
  float step = 1;
  while (real(TestType(1 + step / 2)) > 1) step /= 2;
  for (float const nudge : {0x1p-60F, 0.0F, -0x1p-60F}) {
    sumac::ExactSum<TestType> sum;
    for (float const x : {1.0F, step / 2, nudge}) sum += x;
    CHECK(real(sum.value()) == (nudge > 0 ? 1 + step : 1));
  }
}

TEST_CASE("Views of halves are inputs and outputs") {
  std::vector<float> values(1001, 0.5F);
  values[700] = -2;
  auto const x = halves<half_t>(values);
  CHECK(sumac::reduce<sumac::Sum<float>>(Exec(), x).value() == 498);
  CHECK(real(sumac::reduce<sumac::ExactSum<half_t>>(Exec(), x).value()) == 498);
  CHECK(sumac::reduce<sumac::MinLoc<half_t>>(Exec(), x).location() == 700);
  CHECK(sumac::check_finite(Exec(), halves<half_t>({1, INFINITY})).first().index == 1);
  CHECK(sumac::blas::dot(x, x) == 254);
  CHECK(sumac::UniformEdges(0, 1, 4)(half_t(0.5F)) == 2);
  CHECK(sumac::ExplicitEdges(halves<half_t>({0, 1, 2}))(half_t(1.0F)) == 1);

  sumac::Sum<float> sum;
  sumac::Norm2<double> norm;
  sumac::MinLoc<float> least;
  sumac::parallel_reduce(Range(0, 1001), AddHalves<half_t>{x}, sum, norm, least);
  CHECK(sum.value() == 498);
  CHECK(norm.value() == std::sqrt(254.0));
  CHECK(least.location() == 700);

  auto const out = halves<half_t>({4});
  sumac::reduce_axes<sumac::Sum<float>, 0>(Exec(), x, sumac::into(Kokkos::subview(out, 0)));
  CHECK(real(to_vector(out)[0]) == 502);

  auto const moments =
      sumac::transform_reduce<sumac::Moments<double>>(Range(0, 2), WeightedHalves{});
  CHECK(moments.weight() == 1);
  CHECK(moments.mean() == 0.5);
}

TEST_CASE("Sum takes a struct with a copy constructor and a reduction_identity") {
  using Sum = sumac::Sum<Force>;
  STATIC_CHECK(sumac::Accumulator<Sum>);
  STATIC_CHECK(!sumac::Accumulator<OwnCopy>);

  Force total(0, 0);
  sumac::transform_reduce<Sum>(Range(0, 6000), Forces{}, sumac::into(total));
  CHECK(total.x == 6000);
  CHECK(total.y == item_sum(0, 6000));

  Kokkos::View<Force*> const bins("bins", 3);
  sumac::reduce_bins<Sum>(Range(0, 6000), BinnedForces{}, bins);
  auto const found = to_vector(bins);
  CHECK(found[0].x == 3000);
  CHECK(found[1].y == item_sum(3000, 6000));
  CHECK(found[2].x == 0);
}

TEST_CASE("The structs in an array start from their reduction_identity") {
  Kokkos::Array<Force, 2> sums;
  sumac::parallel_reduce(Range(0, 6000), AddForces{}, sums);
  CHECK(sums[0].x == 0);
  CHECK(sums[1].x == 6000);
}
