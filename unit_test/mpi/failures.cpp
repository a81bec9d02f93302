// SPDX-License-Identifier: BSD-3-Clause

#include "../support/thrown.hpp"
#include "common.hpp"
#include "device_space.hpp"

using namespace test;

namespace {

struct Step {
  bool too_long;

  KOKKOS_FUNCTION void operator()(Index i, Index& done, sumac::Failures& failures) const {
    if (SUMAC_CHECK(failures, !(too_long && i == 58), i, "negative density", -0.25)) ++done;
  }
};

}  // namespace

TEST_CASE("A failure on one rank reaches all in the same collective, and a retry works") {
  Communicator const world;
  int const culprit = 1 % world.size;
  Checks const only_the_values(false);
  Index done = 0;
  sumac::Failures failures;
  CHECK(collectives_of([&] {
          sumac::mpi::parallel_reduce(world.comm, 100, Step{world.rank == culprit}, done, failures);
        }).size() == 1);
  CHECK(done == 100 * world.size - 1);
  REQUIRE(failures.count() == 1);
  CHECK((failures.first().rank == culprit && failures.first().index == 58));
  CHECK_THAT(error_of([&] { failures.throw_if_any(); }),
             ContainsSubstring("negative density at index 58 on rank " + std::to_string(culprit) +
                               ", with -0.25"));

  sumac::mpi::parallel_reduce(world.comm, 100, Step{false}, done, failures);
  CHECK((!failures && done == 100 * world.size));
  sumac::mpi::abort_if_any(world.comm, failures);
}

TEST_CASE("The lowest index comes first, then the lowest rank, and sites add up") {
  Communicator const world;
  int const rank = world.rank;
  sumac::FailureLog const log("solver");
  Kokkos::parallel_for(
      1, KOKKOS_LAMBDA(int) {
        SUMAC_CHECK(log, rank < 2, 4, "singular matrix");
        SUMAC_CHECK(log, false, rank == 0 ? 5 : 4, "unconverged solve");
      });
  sumac::FailureSites sites;
  sumac::Failures failures = log.collect(sites);
  auto const each = allreduced(std::vector{sumac::Failures(), failures});
  sumac::Failures copied = failures;
  sumac::mpi::broadcast(world.comm, 0, copied);
  sumac::mpi::allreduce(world.comm, failures, sites);

  for (sumac::Failures const& found : {failures, each[1]}) {
    CHECK(found.count() == world.size + std::max(world.size - 2, 0));
    CHECK((found.first().rank == 1 % world.size && found.first().message == "unconverged solve"));
  }
  CHECK(!each[0]);
  CHECK((copied.first().index == 5 && copied.first().rank == -1));
  CHECK(sites[sites.size() - 1].count == world.size);
}
