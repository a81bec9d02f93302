// SPDX-License-Identifier: BSD-3-Clause

// team_size_max, team_size_recommended, fit and plan.

#include <sstream>
#include <stdexcept>
#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/reducers.hpp"
#include "../support/team_work.hpp"
#include "../support/thrown.hpp"
#include "../support/tools.hpp"

using namespace test;

namespace {

struct CountThreads {
  using value_type = Index;
  KOKKOS_FUNCTION void operator()(Member const&, Index& threads) const { ++threads; }
};

struct ScratchForEachThread : CountThreads {
  [[nodiscard]] static std::size_t team_shmem_size(int team_size) {
    return std::size_t{300} * team_size;
  }
};

struct ThreeResults {
  KOKKOS_FUNCTION void operator()(Member const&, Index& threads, Index& modular,
                                  Interval& ranks) const {
    ++threads;
    ++modular;
    ranks.add(1);
  }
};

template <class Policy, class Functor>
void check_launches_in_both(Policy const& policy, Functor const& functor) {
  Index ours = 0;
  Index theirs = 0;
  sumac::parallel_reduce(policy, functor, ours);
  Kokkos::parallel_reduce(policy, functor, theirs);
  CHECK(ours == Index{policy.league_size()} * policy.team_size());
  CHECK(theirs == ours);
}

}  // namespace

TEST_CASE("The largest team allows for the functor's own scratch") {
  Index threads = 7;
  int const most = sumac::team_size_max(Teams(10, Kokkos::AUTO), ScratchForEachThread{}, threads);
  CHECK(threads == 7);
  CHECK(sumac::team_size_recommended("label", Teams(10, Kokkos::AUTO), ScratchForEachThread{},
                                     threads) <= most);
  check_launches_in_both(Teams(10, most), ScratchForEachThread{});
  if (on_gpu) CHECK(!sumac::plan(Teams(10, most + 1), ScratchForEachThread{}, threads).fits_kokkos);
}

TEST_CASE("Sizes hold for several results, one with state and one an accumulator") {
  Index threads = 0;
  Index modular = 0;
  Interval ranks;
  Teams const policy(7, sumac::team_size_max(Teams(7, Kokkos::AUTO), ThreeResults{}, threads,
                                             Kokkos::Sum<Index>(modular), ranks));
  Kokkos::parallel_reduce(policy, ThreeResults{}, threads, Kokkos::Sum<Index>(modular),
                          sumac::reducer(ranks));
  CHECK(threads == 7 * policy.team_size());

  ModularSum const reducer{&modular, 5};
  Teams const fitted = sumac::fit(Teams(7, Kokkos::AUTO), CountThreads{}, reducer);
  Kokkos::parallel_reduce(fitted, CountThreads{}, reducer);
  CHECK(modular == 7 * fitted.team_size() % 5 + ModularSum::final_mark);
}

TEST_CASE("A value with no += launches at the queried size, under a dynamic schedule") {
  using Dynamic = Kokkos::TeamPolicy<Kokkos::Schedule<Kokkos::Dynamic>>;
  using Extremes = Kokkos::MinMax<double>;
  auto const functor = KOKKOS_LAMBDA(Member const& team, Extremes::value_type& e) {
    e.min_val = Kokkos::min<double>(e.min_val, team.league_rank() + 2);
    e.max_val = Kokkos::max<double>(e.max_val, team.team_size());
  };
  Extremes::value_type found{};
  int const most = sumac::team_size_max(Dynamic(1000, Kokkos::AUTO), functor, Extremes(found));
  Kokkos::parallel_reduce(Dynamic(1000, most), functor, Extremes(found));
  CHECK((found.min_val == 2 && found.max_val == most));
}

TEST_CASE("Level-1 scratch for each thread limits the team") {
  int const fitting = on_gpu ? 32 : 1;
  std::size_t const per_thread = Teams::scratch_size_max(1) / fitting;
  Index threads = 0;
  Teams const asked =
      Teams(2, Kokkos::AUTO).set_scratch_size(1, Kokkos::PerThread(per_thread)).set_chunk_size(3);
  CHECK(sumac::team_size_max(asked, CountThreads{}, threads) == fitting);
  Teams const fitted = sumac::fit(asked, CountThreads{}, threads);
  CHECK((fitted.scratch_size(1) == per_thread * fitted.team_size() && fitted.chunk_size() == 3));
  check_launches_in_both(fitted, CountThreads{});
}

TEST_CASE("A plan knows whether this Kokkos refuses more scratch than it offers") {
  Index threads = 0;
  std::size_t const offered = Teams::scratch_size_max(1);
  Teams const greedy = Teams(1, 1).set_scratch_size(1, Kokkos::PerTeam(offered + 1024));
  bool launches = true;
  try {
    Kokkos::parallel_reduce(greedy, CountThreads{}, threads);
  } catch (std::runtime_error const&) {
    launches = false;
  }
  CHECK(sumac::plan(greedy, CountThreads{}, threads).fits_kokkos == launches);
}

TEST_CASE("Where no team size launches, sizing throws and plan answers") {
  Index threads = 0;
  Teams const greedy = Teams(2, Kokkos::AUTO).set_scratch_size(0, Kokkos::PerTeam(1 << 20));
  bool const launches = !on_gpu && KOKKOS_VERSION < 50100;
  std::string const message =
      error_of([&] { return sumac::fit("greedy", greedy, CountThreads{}, threads); });
  if (launches) {
    CHECK(message == "nothing was thrown");
  } else {
    CHECK_THAT(message, ContainsSubstring("\"greedy\"") && ContainsSubstring("no team size") &&
                            ContainsSubstring("bytes"));
  }
  sumac::Plan const plan = sumac::plan(greedy, CountThreads{}, threads);
  CHECK(plan.shared_bytes_needed >= 1 << 20);
  CHECK(plan.shared_bytes_available < 1 << 20);
  CHECK(plan.fits_kokkos == launches);
  CHECK(plan.runs == plan.fits_kokkos);
}

TEST_CASE("A plan launches nothing, under any policy") {
  std::vector<double> bins(200, 7);
  std::vector<sumac::Plan> plans;
  Events const seen = events_of([&] {
    plans = {sumac::plan("bins", 1000, Histogram{181}, bins.data()),
             sumac::plan(MDRange<2>({0, 0}, {9, 100}), Histogram{181}, bins.data()),
             sumac::plan(Teams(9, Kokkos::AUTO), TeamsIntoArray{200}, bins.data())};
  });
  CHECK((seen.kernels.empty() && seen.fenced_instances.empty() &&
         bins == std::vector<double>(200, 7)));
  for (sumac::Plan const& plan : plans) {
    CHECK((plan.runs && plan.team_size >= 1));
    if (!kokkos_is_modelled) continue;
    CHECK(plan.fits_kokkos == !on_gpu);
    CHECK((plan.shared_bytes_needed > plan.shared_bytes_available) == on_gpu);
  }
  CHECK_THAT((std::ostringstream() << plans[0]).str(), ContainsSubstring("\"bins\"") &&
                                                           ContainsSubstring("1448 bytes") &&
                                                           ContainsSubstring("Sumac runs it"));
}

#ifdef KOKKOS_ENABLE_CUDA
TEST_CASE("A launch bound is named, and fitted") {
  Kokkos::TeamPolicy<Kokkos::LaunchBounds<512, 1>> const bounded(10, 32, 32);
  Index threads = 0;
  sumac::Plan const plan = sumac::plan(bounded, CountThreads{}, threads);
  CHECK((!plan.fits_kokkos && !plan.runs));
  CHECK_THAT(plan.limit, ContainsSubstring("launch bound allows 512"));
  CHECK_THAT(error_of([&] { sumac::parallel_reduce(bounded, CountThreads{}, threads); }),
             ContainsSubstring("use team size 16"));
  CHECK(sumac::fit(bounded, CountThreads{}, threads).team_size() == 16);
  check_launches_in_both(sumac::fit(bounded, CountThreads{}, threads), CountThreads{});
}

namespace {

struct ManyRegisters {
  KOKKOS_FUNCTION void operator()(Member const& team, Bins<double, 60>& sums) const {
    for (int b = 0; b < 60; ++b) sums.bins[b] += b * team.league_rank();
  }
};

}  // namespace

TEST_CASE("Sumac runs the largest team of a functor that takes many registers") {
  Bins<double, 60> sums;
  CHECK(!sumac::plan(Teams(500, 1024), ManyRegisters{}, sums).fits_kokkos);
  sumac::parallel_reduce(Teams(500, 1024), ManyRegisters{}, sums);
  for (int b = 0; b < 60; ++b) CHECK(sums.bins[b] == 1024.0 * b * (499 * 500 / 2));
}

TEST_CASE("fit shrinks tiles, and refuses an array that no range of Kokkos's takes") {
  std::vector<double> bins(181);
  Kokkos::View<double*, Kokkos::HostSpace> const result(bins.data(), 181);
  MDRange<2> const tiled({0, 0}, {50, 100}, {16, 16});
  CHECK(!sumac::plan(tiled, Histogram{100}, result).fits_kokkos);
  Kokkos::parallel_reduce(sumac::fit(tiled, Histogram{100}, result), Histogram{100}, result);
  CHECK(std::vector(bins.begin(), bins.begin() + 100) == Histogram{100}.expected(5000));
  CHECK_THAT(error_of([&] { return sumac::fit(Range(0, 9), Histogram{181}, result); }),
             ContainsSubstring("49232"));
}
#endif
