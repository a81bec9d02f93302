// SPDX-License-Identifier: BSD-3-Clause

// A NaN wins a minimum or a maximum across ranks, and -0 is less than +0, whatever names the op.

#include <catch2/generators/catch_generators.hpp>

#include "common.hpp"

using namespace test;
namespace mpi = sumac::mpi;

TEMPLATE_TEST_CASE("MPI_MIN and MPI_MAX of reals follow Sumac's order", "", float, double,
                   long double) {
  Communicator const world;
  Checks const checks(GENERATE(true, false));
  int const size = GENERATE(4, 500);
  bool const least = GENERATE(true, false);
  MPI_Op op = least ? MPI_MIN : MPI_MAX;
  TestType const winning_zero = least ? -0.0 : 0.0;

  for (int const special : {0, world.size / 2, world.size - 1}) {
    std::vector<TestType> mine(size, world.rank - 1);
    mine[0] = world.rank == special ? quiet_nan : 1;
    mine[1] = world.rank == special ? winning_zero : -winning_zero;
    auto const check = [&](std::vector<TestType> const& all) {
      CHECK(std::isnan(all[0]));
      CHECK((all[1] == 0 && std::signbit(all[1]) == least));
      CHECK(all.back() == (least ? -1 : world.size - 2));
    };

    std::vector<TestType> all(size);
    mpi::allreduce(world.comm, mine, all, op);
    check(all);
    mpi::iallreduce(world.comm, all = mine, op).wait();
    check(all);
    mpi::scan(world.comm, all = mine, op);
    CHECK(std::isnan(all[0]) == (world.rank >= special));
    mpi::exscan(world.comm, all = mine, op);
    if (world.rank == 0) CHECK(all[0] == (least ? inf : -inf));
  }
}

TEST_CASE("A NaN on any rank wins in a device's View, and under Kokkos's reducers") {
  Communicator const world;
  for (int special = 0; special < world.size; ++special) {
    double const mine = world.rank == special ? quiet_nan : world.rank;
    auto const view = to_device(std::vector(100, mine));
    mpi::allreduce(Exec(), world.comm, view, MPI_MAX);
    CHECK(std::isnan(to_vector(view)[99]));

    double low = mine;
    double high = mine;
    Kokkos::MinMaxScalar<double> both{mine, mine};
    mpi::allreduce(world.comm, Kokkos::Min<double>(low), Kokkos::Max<double>(high),
                   Kokkos::MinMax<double>(both));
    CHECK((std::isnan(low) && std::isnan(high)));
    CHECK((std::isnan(both.min_val) && std::isnan(both.max_val)));
  }
}

TEST_CASE("A NaN on any rank wins with its location") {
  Communicator const world;
  for (int holder = 0; holder < world.size; ++holder) {
    double const mine = world.rank == holder ? std::nan("") : world.rank;
    Kokkos::MaxLoc<double, int>::value_type most{mine, world.rank};
    Kokkos::MinMaxLoc<double, int>::value_type both{mine, mine, world.rank, world.rank};
    mpi::allreduce(world.comm, Kokkos::MaxLoc<double, int>(most),
                   Kokkos::MinMaxLoc<double, int>(both));
    CHECK((std::isnan(most.val) && most.loc == holder));
    CHECK((std::isnan(both.min_val) && both.min_loc == holder && std::isnan(both.max_val) &&
           both.max_loc == holder));
  }
}
