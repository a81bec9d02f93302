// SPDX-License-Identifier: BSD-3-Clause

// Sumac's accumulators as reducers in Kokkos's own parallel_reduce.

#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/expected_items.hpp"
#include "../support/reducers.hpp"

using namespace test;

namespace {

constexpr Index rows = 37;
constexpr Index columns = 53;
constexpr Index size = rows * columns;

template <class A>
struct Feeder {
  KOKKOS_FUNCTION void operator()(Index i, A& a) const { feed(a, i); }
  KOKKOS_FUNCTION void operator()(Index row, Index column, A& a) const {
    feed(a, row * columns + column);
  }

  /// A third of the row's columns through each kind of nested range.
  KOKKOS_FUNCTION void operator()(Member const& team, A& a) const {
    Index const first = team.league_rank() * columns;
    A by_threads;
    A by_all;
    A by_lanes;
    Kokkos::parallel_reduce(Kokkos::TeamThreadRange(team, first, first + 20), *this,
                            sumac::reducer(by_threads));
    Kokkos::parallel_reduce(Kokkos::TeamVectorRange(team, first + 20, first + 40), *this,
                            sumac::reducer(by_all));
    Kokkos::parallel_reduce(Kokkos::ThreadVectorRange(team, first + 40, first + columns), *this,
                            sumac::reducer(by_lanes));
    Kokkos::single(Kokkos::PerTeam(team), [&] {
      a.merge(by_threads);
      a.merge(by_all);
      a.merge(by_lanes);
    });
  }
};

template <class A>
struct FusedFeeder {
  KOKKOS_FUNCTION void operator()(Index i, A& a, Index& greatest, int& count) const {
    feed(a, i);
    greatest = Kokkos::max(greatest, item(i));
    ++count;
  }
};

}  // namespace

TEMPLATE_TEST_CASE("An accumulator is a Kokkos reducer", "", sumac::Sum<double>, sumac::Min<double>,
                   sumac::Max<double>, sumac::MinLoc<double>, sumac::MaxLoc<double>,
                   sumac::Moments<double>, Interval) {
  using A = TestType;
  static_assert(Kokkos::is_reducer_v<sumac::Reducer<A>>);
  Expected const expected(size);
  A found;
  // A reduction overwrites its result.
  feed(found, size + 1);

  SECTION("under a RangePolicy, into a View") {
    Kokkos::View<A> const result("result");
    Kokkos::parallel_reduce(Range(0, size), Feeder<A>{}, sumac::reducer(result));
    found = to_host(result)();
  }
  SECTION("under an MDRangePolicy") {
    Kokkos::parallel_reduce(MDRange<2>({0, 0}, {rows, columns}), Feeder<A>{},
                            sumac::reducer(found));
  }
  SECTION("under a TeamPolicy, and in nested ranges") {
    Kokkos::parallel_reduce(Teams(rows,
                                  on_gpu                     ? 8
                                  : Exec().concurrency() > 1 ? 2
                                                             : 1,
                                  4),
                            Feeder<A>{}, sumac::reducer(found));
  }
  SECTION("fused with Kokkos's own reducers") {
    Index greatest = 0;
    int count = 0;
    Kokkos::parallel_reduce(Range(0, size), FusedFeeder<A>{}, sumac::reducer(found),
                            Kokkos::Max<Index>(greatest), count);
    CHECK(greatest == item(expected.greatest()));
    CHECK(count == size);
  }
  expected.check(found);
}
