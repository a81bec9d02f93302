// SPDX-License-Identifier: BSD-3-Clause

#include "../mpi/common.hpp"
#include "../support/tools.hpp"
#include "part.hpp"

using namespace test;

TEST_CASE("The parts of a program share workspaces, MPI handles and settings") {
  double const expected = 4950.0 * Communicator().size;
  CHECK(events_of([&] { CHECK(first().sum() == expected); }).allocations > 0);
  int const handles = live_handles();
  CHECK(handles > 0);
  CHECK(events_of([&] { CHECK(second().sum() == expected); }).allocations == 0);
  CHECK(live_handles() == handles);

  double sums[2] = {};
  auto earlier = first().start_sum(sums[0]);
  second().start_sum(sums[1]).wait();
  earlier.wait();
  CHECK((sums[0] == expected && sums[1] == expected));

  Setting const staged(sumac::mpi::GpuAware::off);
  CHECK(first().setting() == sumac::mpi::GpuAware::off);
  CHECK(second().setting() == sumac::mpi::GpuAware::off);
}
