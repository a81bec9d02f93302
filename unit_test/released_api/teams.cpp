// SPDX-License-Identifier: BSD-3-Clause

// Team sizes, plans, team_reduce and Collector.

#include <sumac/sumac.hpp>

#include "common.hpp"

using namespace released;

namespace {

using Sum = sumac::Sum<double>;

struct ReduceInTeam {
  Vector out;

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    Sum threads;
    threads.add(1.0);
    Sum first = threads;
    double number = 2;
    double highest = team.team_rank();
    RETURNS_VOID(sumac::team_reduce(team, threads));
    RETURNS_VOID(sumac::team_reduce(team, first, team.team_rank() == 0));
    sumac::team_reduce(team, number);
    sumac::team_reduce(team, Kokkos::Max<double>(highest));

    double of_threads = stale;
    double of_lanes = stale;
    double least = stale;
    Sum of_both;
    Sum in_kokkos;
    RETURNS_VOID(sumac::team_reduce(Kokkos::TeamThreadRange(team, 5), AddIndex(), of_threads));
    sumac::team_reduce(Kokkos::ThreadVectorRange(team, 4), AddIndex(), of_lanes);
    sumac::team_reduce(
        Kokkos::TeamVectorRange(team, 2, 5),
        [](int i, Sum& sum, double& low) {
          sum.add(i);
          low = Kokkos::min<double>(low, i);
        },
        of_both, Kokkos::Min<double>(least));
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, 3), [](int i, Sum& sum) { sum.add(i); },
        sumac::reducer(in_kokkos));

    Kokkos::single(Kokkos::PerTeam(team), [&] {
      double const found[] = {threads.value(), first.value(), number,
                              highest,         of_threads,    of_lanes,
                              of_both.value(), least,         in_kokkos.value()};
      for (int k = 0; k < 9; ++k) out(k) = found[k];
    });
  }
};

struct Contribute {
  sumac::Collector<Sum> collector;

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    Sum mine;
    mine.add(1.0);
    RETURNS_VOID(collector.contribute(team, mine));
    RETURNS_VOID(collector.contribute(team, mine, team.team_rank() == 0));
  }
};

struct AddTwo {
  KOKKOS_FUNCTION void operator()(Team const&, double& sum, Sum& other) const {
    sum += 1;
    other.add(2.0);
  }
};

int small_team() { return Kokkos::min(2, Exec().concurrency()); }

}  // namespace

TEST_CASE("Team sizes launch in Kokkos and in Sumac") {
  Teams const teams(4, Kokkos::AUTO);
  double sum = stale;
  int const most = typed<int>(sumac::team_size_max(teams, AddIndex(), sum));
  int const best = typed<int>(sumac::team_size_recommended(teams, AddIndex(), sum));
  CHECK(sumac::team_size_max("label", teams, AddIndex(), sum) == most);
  CHECK(sumac::team_size_recommended("label", teams, AddIndex(), sum) == best);
  CHECK((1 <= best && best <= most && sum == stale));
  for (int const size : {best, most}) {
    CHECK_LEAVES(sum, 6, Kokkos::parallel_reduce(Teams(4, size), AddIndex(), sum));
    CHECK_LEAVES(sum, 6, sumac::parallel_reduce(Teams(4, size), AddIndex(), sum));
  }

  Sum other;
  CHECK(sumac::team_size_max(teams, AddTwo(), sum, other) >=
        sumac::team_size_recommended(teams, AddTwo(), sum, other));
  CHECK(sumac::fit(Teams(4, 1), AddTwo(), sum, other).team_size() == 1);
  CHECK(sumac::plan(teams, AddTwo(), sum, other).runs);
}

TEST_CASE("fit") {
  double sum = stale;
  Teams const wanted(4, 1);
  CHECK(typed<Teams>(sumac::fit(wanted, AddIndex(), sum)).team_size() == 1);
  CHECK_LEAVES(
      sum, 6,
      Kokkos::parallel_reduce(sumac::fit("label", wanted, AddIndex(), sum), AddIndex(), sum));
  Cells const cells = typed<Cells>(sumac::fit(Cells({0, 0}, {3, 4}), AddIndex(), sum));
  CHECK_LEAVES(sum, 18, Kokkos::parallel_reduce(cells, AddIndex(), sum));
}

TEST_CASE("plan") {
  double sum = stale;
  Teams teams(4, 1);
  teams.set_scratch_size(0, Kokkos::PerTeam(1024));
  auto const plan = typed<sumac::Plan>(sumac::plan("my label", teams, AddIndex(), sum));
  CHECK((typed<bool>(plan.fits_kokkos) && typed<bool>(plan.runs)));
  CHECK(typed<int>(plan.team_size) == 1);
  CHECK(typed<std::size_t>(plan.shared_bytes_needed) >= 1024);
  CHECK(typed<std::size_t>(plan.shared_bytes_available) >= plan.shared_bytes_needed);
  CHECK(!typed<std::string>(plan.limit).empty());
  CHECK(mentions(typed<std::string>(plan.report), "my label"));
  CHECK(printed(plan) == plan.report);

  CHECK(sumac::plan(5, AddIndex(), sum).runs);
  CHECK(sumac::plan(Range(0, 5), AddIndex(), sum).runs);
  CHECK(sumac::plan(Cells({0, 0}, {3, 4}), AddIndex(), sum).runs);
  CHECK((sum == stale && !sumac::Plan().runs));
}

TEST_CASE("team_reduce") {
  Vector const out("out", 9);
  Kokkos::parallel_for(Teams(1, small_team()), ReduceInTeam{out});
  double const size = small_team();
  CHECK(contents(out) == Numbers{size, 1, 2 * size, size - 1, 10, 6, 9, 2, 3});
}

TEST_CASE("Collector") {
  using Collector = sumac::Collector<Sum, Exec>;
  Teams const teams(3, small_team());
  double const expected = 3 * (small_team() + 1);
  for (Collector const& collector :
       {Collector(), Collector("label"), Collector(std::string("label"), Exec())}) {
    Kokkos::parallel_for(teams, Contribute{collector});
    CHECK(typed<Sum>(collector.collect()).value() == expected);
    CHECK(collector.collect().value() == 0);

    Sum sum;
    Kokkos::parallel_for(teams, Contribute{collector});
    RETURNS_VOID(collector.collect(sum));
    CHECK(sum.value() == expected);

    Kokkos::View<Sum> const view("sum");
    Kokkos::parallel_for(teams, Contribute{collector});
    RETURNS_VOID(collector.collect(view));
    CHECK(contents(view).value() == expected);
  }
}
