// SPDX-License-Identifier: BSD-3-Clause

// `Kokkos::Array`s of accumulators as results, and += on the sums.

#include <sumac/sumac.hpp>

#include "../support/common.hpp"

using namespace test;

namespace {

using Exact = sumac::ExactSum<double>;
using Totals = Kokkos::Array<Exact, 3>;

/// Each total gets `item(i) * (k + 1)` beside large terms that cancel in pairs.
struct AddAll {
  KOKKOS_FUNCTION void operator()(Index i, Totals& totals) const {
    for (int k = 0; k < 3; ++k) {
      totals[k] += static_cast<double>(item(i) * (k + 1));
      totals[k] += i % 2 == 0 ? 0x1p80 : -0x1p80;
    }
  }

  KOKKOS_FUNCTION void operator()(Member const& team, Totals& totals) const {
    if (team.team_rank() == 0) (*this)(team.league_rank(), totals);
  }
};

/// Chooses a total at run time, and now and then adds more than a sum can buffer.
struct AddToOne {
  using Peaks = Kokkos::Array<Kokkos::Array<sumac::Max<Index>, 2>, 2>;

  KOKKOS_FUNCTION void operator()(Index i, Totals& totals, Peaks& peaks,
                                  Kokkos::Array<sumac::Failures, 2>& failures) const {
    for (int turn = 0; turn < turns(i); ++turn) totals[i % 3] += static_cast<double>(item(i));
    peaks[i % 2][i / 2 % 2].add(i);
    SUMAC_CHECK(failures[1], i != 77, i, "found");
  }

  KOKKOS_FUNCTION static int turns(Index i) { return i % 1001 == 1000 ? 9 : 1; }
};

struct AddByParity {
  using Sums = Kokkos::Array<sumac::Sum<Index>, 2>;

  KOKKOS_FUNCTION void operator()(Index i, Sums& sums) const { sums[i % 2] += i; }
};

template <class A, class Item>
concept TakesPlus = requires(A& a, Item const& x) { a += x; };

struct Counted : sumac::Sum<double> {
  int count = 0;
};

}  // namespace

TEMPLATE_TEST_CASE("+= adds an item or merges", "", sumac::Sum<double>,
                   sumac::CompensatedSum<double>, Exact, sumac::ExactSum<Kokkos::complex<double>>) {
  TestType sum;
  (sum += 1.5) += 2;
  TestType other;
  other += 0.25F;
  sum += other;
  sum += sum;
  CHECK(sum.value() == 7.5);
}

TEST_CASE("+= keeps the bits of a long integer, and slices no derived class") {
  Exact sum;
  sum += (Index{1} << 60) + 1;
  sum += -0x1p60;
  CHECK(sum.value() == 1);

  STATIC_CHECK(!TakesPlus<Counted, Counted>);
  STATIC_CHECK(!TakesPlus<Exact, sumac::Sum<double>>);
}

TEST_CASE("An array of exact sums is a result") {
  auto const check = [](Totals const& totals, Index expected) {
    for (int k = 0; k < 3; ++k) CHECK(totals[k].value() == static_cast<double>(expected * (k + 1)));
  };
  Totals totals;
  for (Index const count : {0, 2, 70000}) {
    sumac::parallel_reduce(Range(0, count), AddAll{}, totals);
    check(totals, item_sum(0, count));
  }
  sumac::parallel_reduce(Teams(20, 1), AddAll{}, sumac::into(totals));
  check(totals, item_sum(0, 70000) + item_sum(0, 20));
  CHECK(sumac::plan(Range(0, 9), AddAll{}, totals).runs);

  Kokkos::View<Totals> const view("totals");
  for (Index const begin : {0, 500})
    sumac::parallel_reduce(Range(begin, begin + 500), AddAll{}, sumac::into(view));
  check(to_host(view)(), item_sum(0, 1000));
}

TEST_CASE("An array goes to stock Kokkos through sumac::reducer") {
  AddByParity::Sums sums;
  Kokkos::parallel_reduce(Range(0, 1000), AddByParity{}, sumac::reducer(sums));
  sumac::parallel_reduce(Range(0, 4), AddByParity{}, sumac::into(sumac::reducer(sums)));
  CHECK((sums[0].value() == 249502 && sums[1].value() == 250004));
}

TEST_CASE("Arrays are fused, nested, and subscripted at run time") {
  Index const count = 40000;
  Totals totals;
  AddToOne::Peaks peaks;
  Kokkos::Array<sumac::Failures, 2> failures;
  sumac::parallel_reduce(Range(0, count), AddToOne{}, totals, peaks, failures);

  Index expected[3] = {};
  for (Index i = 0; i < count; ++i) expected[i % 3] += AddToOne::turns(i) * item(i);
  for (int k = 0; k < 3; ++k) CHECK(totals[k].value() == static_cast<double>(expected[k]));
  for (int k = 0; k < 4; ++k) CHECK(peaks[k % 2][k / 2].value() == count - 4 + k);
  CHECK(!failures[0]);
  CHECK(failures[1].count() == 1);
  CHECK(failures[1].first().index == 77);
}
