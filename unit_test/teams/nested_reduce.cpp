// SPDX-License-Identifier: BSD-3-Clause

// sumac::parallel_reduce inside a kernel.

#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/team_work.hpp"

using namespace test;

namespace {

using Sums = Kokkos::Array<sumac::Sum<Index>, 3>;
using Least = sumac::MinLoc<Index>;
template <Kokkos::Iterate Direction>
using Cube = Kokkos::Rank<3, Direction>;

struct Survey {
  KOKKOS_FUNCTION void operator()(Index i, Index& count, Index& most, Least& least,
                                  Sums& sums) const {
    ++count;
    most = Kokkos::max(most, item(i));
    least.add(item(i), i);
    sums[i % 3] += item(i);
  }

  /// For extents that end in 7, or in 5 and 7.
  KOKKOS_FUNCTION void operator()(int i, int j, Index& count, Index& most, Least& least,
                                  Sums& sums) const {
    (*this)(7 * i + j, count, most, least, sums);
  }
  KOKKOS_FUNCTION void operator()(int i, int j, int k, Index& count, Index& most, Least& least,
                                  Sums& sums) const {
    (*this)(5 * i + j, k, count, most, least, sums);
  }
};

/// Reduces a range of `items` twice: over what the results hold, and then into it.
template <class Range>
KOKKOS_FUNCTION bool surveys(Range const& range, Index items) {
  Index count = -1;
  Index most = 5000;
  Least least;
  Sums sums;
  sums[0] += 1;
  sumac::parallel_reduce(range, Survey{}, count, Kokkos::Max<Index>(most), least, sums);
  sumac::parallel_reduce(range, Survey{}, sumac::into(count), sumac::into(Kokkos::Max<Index>(most)),
                         least, sumac::into(sums));
  Index largest = INT64_MIN;
  Index place = 0;
  Index expected[3] = {};
  for (Index i = 0; i < items; ++i) {
    largest = Kokkos::max(largest, item(i));
    if (item(i) < item(place)) place = i;
    expected[i % 3] += 2 * item(i);
  }
  return count == 2 * items && most == largest &&
         (items == 0 ? least.empty() : least.location() == place) &&
         sums[0].value() == expected[0] && sums[1].value() == expected[1] &&
         sums[2].value() == expected[2];
}

struct EveryRange {
  template <class Handle>
  KOKKOS_FUNCTION bool operator()(Handle const& team) const {
    int const n = 11 * team.league_rank();
    bool right = surveys(Kokkos::TeamThreadRange(team, 9 * n), 9 * n);
    right &= surveys(Kokkos::TeamVectorRange(team, 9 * n), 9 * n);
    right &= surveys(Kokkos::ThreadVectorRange(team, 9 * n), 9 * n);
    right &= surveys(Kokkos::TeamThreadMDRange(team, n, 7), 7 * n);
    right &= surveys(Kokkos::TeamVectorMDRange<Cube<Kokkos::Iterate::Right>, Handle>(team, n, 5, 7),
                     35 * n);
    right &= surveys(
        Kokkos::ThreadVectorMDRange<Cube<Kokkos::Iterate::Left>, Handle>(team, n, 5, 7), 35 * n);
    if constexpr (MakesRangePolicy<Handle>) right &= surveys(Kokkos::RangePolicy(team, 0, n), n);
    return right;
  }
};

/// The lanes of each thread reduce a plane, within a reduction over the threads.
struct TwoLevels {
  KOKKOS_FUNCTION bool operator()(Member const& team) const {
    using Exact = sumac::ExactSum<double>;
    Exact total;
    sumac::parallel_reduce(
        Kokkos::TeamThreadRange(team, 10),
        [&](int i, Exact& mine) {
          sumac::parallel_reduce(
              Kokkos::ThreadVectorMDRange(team, 3, 4),
              [&](int j, int, Exact& sum) { sum += j == 1 ? i : (j - 1) * 1e300; },
              sumac::into(mine));
        },
        total);
    return total.value() == 4 * 45;
  }
};

/// As in Kokkos, a result may be one place that all the threads name.
struct IntoSharedPlace {
  Kokkos::View<Index*> totals;

  KOKKOS_FUNCTION bool operator()(Member const& team) const {
    Index& total = totals(team.league_rank());
    auto const add = [](int i, Index& sum) { sum += i; };
    sumac::parallel_reduce(Kokkos::TeamVectorRange(team, 100), add, total);
    for (int round = 0; round < 20; ++round)
      sumac::parallel_reduce(Kokkos::TeamVectorRange(team, 100), add, sumac::into(total));
    return total == 21 * 4950;
  }
};

/// Its default value is not the start of a sum.
struct Tally {
  int count = -1;
  KOKKOS_FUNCTION void operator+=(Tally const& other) { count += other.count; }
};

}  // namespace

template <>
struct Kokkos::reduction_identity<Tally> {
  KOKKOS_FUNCTION static Tally sum() { return {0}; }
};

namespace {

struct FromIdentity {
  KOKKOS_FUNCTION bool operator()(Member const& team) const {
    Tally tally;
    sumac::parallel_reduce(
        Kokkos::TeamVectorRange(team, 50), [](int, Tally& t) { ++t.count; }, tally);
    return tally.count == 50;
  }
};

}  // namespace

TEST_CASE("parallel_reduce takes every nested range, with every kind of result") {
  check_in_teams(EveryRange{});
}

TEST_CASE("Nested reductions nest") { check_in_teams(TwoLevels{}); }

TEST_CASE("A nested reduction merges once into a place that the team shares") {
  check_in_teams(IntoSharedPlace{Kokkos::View<Index*>("totals", 3)});
}

TEST_CASE("A nested sum starts from Kokkos's identity") { check_in_teams(FromIdentity{}); }
