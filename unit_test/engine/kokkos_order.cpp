// SPDX-License-Identifier: BSD-3-Clause

// Reductions whose result depends on the order of the items, or on how often init runs.

#include <sumac/sumac.hpp>

#include "../support/common.hpp"

using namespace test;

namespace {

constexpr bool keeps_order =
    std::is_same_v<sumac::detail::backend_for<Exec>, sumac::detail::HostBackend>;

/// Its join is associative, and does not commute.
struct FirstHit {
  using value_type = int;
  Kokkos::Array<int, 2> hits;

  KOKKOS_FUNCTION static void init(int& first) { first = -1; }
  KOKKOS_FUNCTION static void join(int& first, int const& later) {
    first = first < 0 ? later : first;
  }
  KOKKOS_FUNCTION void operator()(int i, int& first) const {
    if (i == hits[0] || i == hits[1]) join(first, i);
  }
  KOKKOS_FUNCTION void operator()(int i, int j, int k, int& first) const {
    (*this)(100 * i + 10 * j + k, first);
  }
};

struct Seesaw {
  KOKKOS_FUNCTION void operator()(int i, double& product) const {
    product *= i % 2 == 0 ? 0x1p40 : 0x1p-40;
  }
};

template <class Value>
struct StartsAtFive {
  using value_type = Value;
  unsigned value_count = 1;

  KOKKOS_FUNCTION static void init(double& sum) { sum = 5; }
  KOKKOS_FUNCTION static void init(double* sum) { *sum = 5; }
  KOKKOS_FUNCTION void operator()(auto const&, auto&&) const {}
};

}  // namespace

TEST_CASE("On the host, a user's join and a product keep Kokkos's order") {
  if (!keeps_order) SKIP("only the host back end has an order to keep");
  int first = 0;
  sumac::parallel_reduce(1000, FirstHit{{5, 32}}, first);
  CHECK(first == 5);
  double product = 0;
  sumac::parallel_reduce(10000, Seesaw{}, Kokkos::Prod<double>(product));
  CHECK(product == 1);
}

TEMPLATE_TEST_CASE("On the host, a user's join follows Kokkos through the tiles", "",
                   Kokkos::Rank<3>,
                   (Kokkos::Rank<3, Kokkos::Iterate::Left, Kokkos::Iterate::Right>),
                   (Kokkos::Rank<3, Kokkos::Iterate::Right, Kokkos::Iterate::Left>)) {
  if (!keeps_order) SKIP("only the host back end has an order to keep");
  auto random = seeded(6);
  for (int round = 0; round < 200; ++round) {
    Kokkos::MDRangePolicy<Exec, TestType> const box(
        {1, 0, 2}, {10, 9, 9}, {pick(random, 0, 4), pick(random, 0, 4), pick(random, 0, 4)});
    FirstHit const functor{
        {static_cast<int>(pick(random, 100, 499)), static_cast<int>(pick(random, 100, 499))}};
    int ours = 0;
    int theirs = 0;
    sumac::parallel_reduce(box, functor, ours);
    Kokkos::parallel_reduce(box, functor, theirs);
    REQUIRE(ours == theirs);
  }
}

TEMPLATE_TEST_CASE("No items give what init gives", "", double, double[]) {
  double result[1] = {};
  sumac::parallel_reduce(0, StartsAtFive<TestType>{}, result);
  CHECK(std::exchange(result[0], 0) == 5);
  sumac::parallel_reduce(Teams(0, Kokkos::AUTO), StartsAtFive<TestType>{}, result);
  CHECK(result[0] == 5);
}
