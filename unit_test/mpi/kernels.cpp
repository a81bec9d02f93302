// SPDX-License-Identifier: BSD-3-Clause

// mpi::parallel_reduce.

#include <cfenv>

#include "../support/nist.hpp"
#include "../support/reducers.hpp"
#include "../support/tools.hpp"
#include "common.hpp"

using namespace test;
using Moments = sumac::Moments<double>;

namespace {

struct AddItems {
  KOKKOS_FUNCTION void operator()(Index i, Index& sum) const { sum += item(i); }
  KOKKOS_FUNCTION void operator()(Member const& team, Index& sum) const {
    if (team.team_rank() == 0) sum += item(team.league_rank());
  }
  KOKKOS_FUNCTION void final(Index& sum) const { sum = 2 * sum + 1; }
};

struct AddSamples {
  Kokkos::View<double*> values;
  KOKKOS_FUNCTION void operator()(Index i, Moments& moments) const { moments.add(values(i)); }
};

}  // namespace

TEST_CASE("A mix of reductions is one kernel and one collective") {
  Communicator const world;
  for (Index const size : {1, 20, 100003}) {
    Index sum = 99;
    Index modular = 99;
    sumac::MaxLoc<double> tie;
    Kokkos::View<sumac::Max<Index>> const last("last");
    auto const functor = KOKKOS_LAMBDA(Index i, Index & s, Index & m, sumac::MaxLoc<double> & t,
                                       sumac::Max<Index> & l) {
      s += item(i);
      m += i;
      t.add(7, i);
      l.add(i);
    };
    auto const call = [&] {
      sumac::mpi::parallel_reduce(world.comm, "step", world.share_of(size), functor, sum,
                                  ModularSum{&modular, 97}, tie, last);
    };
    CHECK(collectives_of(call).size() == 1);
    Events const warm = events_of(call);
    CHECK(warm.kernels == std::vector<std::string>{"step"});
    CHECK(warm.allocations == 0);

    CHECK(sum == item_sum(0, size));
    CHECK(modular == size * (size - 1) / 2 % 97 + ModularSum::final_mark);
    CHECK(tie.location() == 0);
    CHECK(to_host(last)().value() == size - 1);
  }
}

TEST_CASE("A functor's final runs once, on the global value, under any policy") {
  Communicator const world;
  Index sum = 0;
  sumac::mpi::parallel_reduce(world.comm, 100, AddItems{}, sum);
  CHECK(sum == 2 * world.size * item_sum(0, 100) + 1);
  sumac::mpi::parallel_reduce(world.comm, Teams(world.rank == 0 ? 100 : 0, Kokkos::AUTO),
                              AddItems{}, sum);
  CHECK(sum == 2 * item_sum(0, 100) + 1);
}

TEST_CASE("An array reduction reaches a device View on every rank") {
  Communicator const world;
  Histogram const histogram{3001};
  Kokkos::View<double*> const bins("bins", 3001);
  sumac::mpi::parallel_reduce(world.comm, world.share_of(20000), histogram, bins);
  CHECK((to_vector(bins) == histogram.expected(20000)));
}

TEST_CASE("A sub-communicator reduces among its own ranks") {
  Communicator const world;
  MPI_Comm split = MPI_COMM_NULL;
  MPI_Comm_split(world.comm, world.rank % 2, -world.rank, &split);
  Communicator const half(split);
  Index const size = world.rank % 2 == 0 ? 1000 : 50;
  Index sum = 0;
  auto const seen = collectives_of(
      [&] { sumac::mpi::parallel_reduce(half.comm, half.share_of(size), AddItems{}, sum); });
  CHECK(sum == 2 * item_sum(0, size) + 1);
  CHECK(seen.at(0).comm == split);
  MPI_Comm_free(&split);
}

TEST_CASE("Empty ranks add nothing, and raise no floating-point exception") {
  Communicator const world;
  AddSamples const add{to_device<double>({10000, 10001, 10002})};
  Range const mine(0, world.rank == world.size - 1 ? 3 : 0);
  Moments some;
  Moments none;
  std::feclearexcept(FE_ALL_EXCEPT);
  sumac::mpi::parallel_reduce(world.comm, mine, add, some);
  sumac::mpi::parallel_reduce(world.comm, Range(0, 0), add, none);
  CHECK(std::fetestexcept(FE_INVALID | FE_DIVBYZERO) == 0);
  CHECK(some.variance() == 2.0 / 3);
  CHECK(none.count() == 0);
}

TEST_CASE("Moments give NIST's certified values across ranks", "[reference]") {
  Communicator const world;
  for (Dataset const& dataset : nist_datasets()) {
    Moments moments;
    sumac::mpi::parallel_reduce(world.comm, world.share_of(std::ssize(dataset.values)),
                                AddSamples{to_device(dataset.values)}, moments);
    check_certified(dataset, moments);
    CHECK(world.all_have(moments.variance()));
  }
}
