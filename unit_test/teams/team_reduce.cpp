// SPDX-License-Identifier: BSD-3-Clause

// Reductions inside a user's own kernel.

#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/reducers.hpp"
#include "../support/team_work.hpp"

using namespace test;

namespace {

/// Counts the lanes whose result differs from a plain loop over `items(team)`.
template <class A>
KOKKOS_FUNCTION void check_bins(A const& found, Index begin, Index end,
                                Kokkos::View<int> const& wrong) {
  bool right = true;
  for (Index b = 0; b < static_cast<Index>(A::count); ++b) {
    std::remove_extent_t<decltype(A::bins)> expected = 0;
    for (Index i = begin + b; i < end; i += A::count) expected += item(i);
    right = right && found.bins[b] == expected;
  }
  if (!right) Kokkos::atomic_inc(&wrong());
}

/// One item for each thread, the last team being partly idle. Only first lanes hold the item.
template <class A>
struct OneItemEach {
  Index items;
  Kokkos::View<int> wrong;

  KOKKOS_FUNCTION void operator()(Member const& team) const {
    Index const first = Index{team.league_rank()} * team.team_size();
    Index const mine = first + team.team_rank();
    A a;
    Kokkos::single(Kokkos::PerThread(team),
                   [&] { a.bins[team.team_rank() % A::count] = item(mine); });
    sumac::team_reduce(team, a, mine < items);
    check_bins(a, first, Kokkos::min<Index>(first + team.team_size(), items), wrong);
  }
};

template <class A>
struct EachNestedRange {
  Kokkos::View<int> wrong;

  KOKKOS_FUNCTION void operator()(Member const& team) const {
    Index const begin = team.league_rank();
    Index const end = begin + 150 * team.league_rank();
    auto const add = [=](Index i, A& a) { a.bins[(i - begin) % A::count] += item(i); };
    A a;
    sumac::parallel_reduce(Kokkos::TeamThreadRange(team, begin, end), add, a);
    check_bins(a, begin, end, wrong);
    sumac::parallel_reduce(Kokkos::TeamVectorRange(team, begin, end), add, a);
    check_bins(a, begin, end, wrong);
    sumac::parallel_reduce(Kokkos::ThreadVectorRange(team, begin, end), add, a);
    check_bins(a, begin, end, wrong);
  }
};

}  // namespace

TEMPLATE_TEST_CASE("team_reduce gives every lane the team's value, whatever its size", "",
                   (Bins<std::uint8_t, 7>), (Bins<Index, 4>), (Bins<std::uint8_t, 301>),
                   (Bins<Index, 2000>)) {
  for (TeamShape const shape : team_shapes()) {
    if (shape.size == 0) continue;
    CAPTURE(shape.size, shape.vector_length);
    Kokkos::View<int> const wrong("wrong");
    Kokkos::parallel_for(shape.policy(3),
                         OneItemEach<TestType>{2 * shape.size + (shape.size + 1) / 2, wrong});
    CHECK(to_host(wrong)() == 0);
  }
}

TEMPLATE_TEST_CASE("team_reduce takes each nested range", "", (Bins<std::uint8_t, 7>),
                   (Bins<Index, 100>)) {
  for (TeamShape const shape : team_shapes()) {
    CAPTURE(shape.size, shape.vector_length);
    Kokkos::View<int> const wrong("wrong");
    Kokkos::parallel_for(shape.policy(3), EachNestedRange<TestType>{wrong});
    CHECK(to_host(wrong)() == 0);
  }
}

TEST_CASE("A nested reduction of 2,000 doubles runs with two threads a team") {
  using Wide = Bins<double, 2000>;
  Kokkos::View<int> const wrong("wrong");
  Kokkos::parallel_for(
      Teams(2, std::min(Exec().concurrency(), 2)), KOKKOS_LAMBDA(Member const& team) {
        Wide found;
        sumac::parallel_reduce(
            Kokkos::TeamThreadRange(team, 5000),
            [](int i, Wide& a) { a.bins[i % 2000] += static_cast<double>(item(i)); }, found);
        check_bins(found, 0, 5000, wrong);
      });
  CHECK(to_host(wrong)() == 0);
}

TEST_CASE("team_reduce takes Kokkos reducers, numbers and several results") {
  for (TeamShape const shape : team_shapes()) {
    Kokkos::View<int> const wrong("wrong");
    Kokkos::parallel_for(
        shape.policy(2), KOKKOS_LAMBDA(Member const& team) {
          int threads = 1;
          int highest_even = team.team_rank();
          sumac::team_reduce(team, threads);
          sumac::team_reduce(team, Kokkos::Max<int>(highest_even), team.team_rank() % 2 == 0);

          Index modular = 0;
          sumac::MinLoc<int> least;
          sumac::parallel_reduce(
              Kokkos::TeamVectorRange(team, 100),
              [](int i, Index& m, sumac::MinLoc<int>& l) {
                m += i;
                l.add(Kokkos::abs(i - 41), i);
              },
              ModularSum{&modular, 97}, least);
          bool const right =
              threads == team.team_size() && highest_even == (team.team_size() - 1) / 2 * 2 &&
              modular == 4950 % 97 + ModularSum::final_mark && least.location() == 41;
          if (!right) Kokkos::atomic_inc(&wrong());
        });
    CHECK(to_host(wrong)() == 0);
  }
}

namespace {

struct TenTimesTheLargest {
  KOKKOS_FUNCTION void operator()(int i, int& most) const { most = Kokkos::max(most, i - 20); }
  KOKKOS_FUNCTION static void init(int& most) { most = -1000; }
  KOKKOS_FUNCTION static void join(int& into, int const& from) { into = Kokkos::max(into, from); }
  KOKKOS_FUNCTION static void final(int& most) { most *= 10; }
};

}  // namespace

TEST_CASE("A nested team_reduce uses the functor's init, join and final") {
  Kokkos::View<int> const found("found");
  Kokkos::parallel_for(
      team_shapes().back().policy(1), KOKKOS_LAMBDA(Member const& team) {
        int most = 0;
        sumac::parallel_reduce(Kokkos::TeamVectorRange(team, 10), TenTimesTheLargest{}, most);
        Kokkos::single(Kokkos::PerTeam(team), [&] { found() = most; });
      });
  CHECK(to_host(found)() == -110);
}

TEST_CASE("Teams of a parallel_for contribute to a Collector, which collecting empties") {
  using A = Bins<Index, 40>;
  sumac::Collector<A> const collector("bins");
  Kokkos::View<A> const on_device("result");
  for (TeamShape const shape : team_shapes()) {
    if (shape.size == 0) continue;
    Index const items = many_teams() * shape.size - shape.size / 2;
    auto const contribute = KOKKOS_LAMBDA(Member const& team) {
      Index const i = Index{team.league_rank()} * team.team_size() + team.team_rank();
      A mine;
      mine.bins[i % 40] = item(i);
      collector.contribute(team, mine, i < items);
    };
    auto const expected = binned_items<Index>(items, 40);
    Kokkos::parallel_for(shape.policy(many_teams()), contribute);
    CHECK(std::ranges::equal(collector.collect().bins, expected));
    Kokkos::parallel_for(shape.policy(many_teams()), contribute);
    collector.collect(on_device);
    CHECK(std::ranges::equal(to_host(on_device)().bins, expected));
  }
}
