// SPDX-License-Identifier: BSD-3-Clause

// Public members and call shapes that the tests of their topics have no use for.

#include <sstream>
#include <stdexcept>
#include <string>
#include <sumac/sumac.hpp>
#include <type_traits>

#include "../support/common.hpp"

using namespace test;

namespace {

using Sum = sumac::Sum<double>;

static_assert(std::is_convertible_v<sumac::Error*, std::runtime_error*>);
static_assert(!std::is_convertible_v<sumac::Failures, bool>);
static_assert(sumac::FailureSites::capacity == 32);
static_assert(std::is_trivially_copyable_v<sumac::UniformEdges>);
static_assert(std::is_same_v<sumac::Reducer<Sum>, sumac::Reducer<Sum, Kokkos::HostSpace>>);

struct CountThreads {
  KOKKOS_FUNCTION void operator()(Member const&, double& threads) const { threads += 1; }
};

struct ContributeOne {
  sumac::Collector<Sum, Exec> collector;

  KOKKOS_FUNCTION void operator()(Member const& team) const {
    Sum one;
    one.add(1.0);
    collector.contribute(team, one);
  }
};

}  // namespace

TEST_CASE("A FailureSite names its check") {
  sumac::FailureLog const log("log");
  int const line = __LINE__ + 1;
  SUMAC_CHECK(log, false, 9, "on the host");
  sumac::FailureSites sites;
  CHECK(log.collect(sites).count() == 1);
  sumac::FailureSite const site = sites[0];
  CHECK((site.message == "on the host" && site.line == line && site.count == 1));
  CHECK(site.file.ends_with("small_members.cpp"));
}

TEST_CASE("A program may stamp a failure with a rank itself") {
  sumac::Failures failures;
  SUMAC_CHECK(failures, false, 9, "stamped");
  failures.stamp_rank(5);
  CHECK(failures.first().rank == 5);
}

TEST_CASE("A Plan prints its report, and a label does not change a team's size") {
  Teams const teams(4, Kokkos::AUTO);
  double threads = 0;
  sumac::Plan const plan = sumac::plan("my label", teams, CountThreads{}, threads);
  CHECK_THAT(plan.report, ContainsSubstring("my label"));
  CHECK((std::ostringstream() << plan).str() == plan.report);
  CHECK(!sumac::Plan().runs);
  CHECK(sumac::team_size_max("my label", teams, CountThreads{}, threads) ==
        sumac::team_size_max(teams, CountThreads{}, threads));
}

TEST_CASE("A Collector takes an instance, and collects into a variable") {
  sumac::Collector<Sum, Exec> const collector(std::string("label"), Exec());
  Kokkos::parallel_for(Teams(3, 1), ContributeOne{collector});
  Sum sum;
  collector.collect(sum);
  CHECK(sum.value() == 3);
}
