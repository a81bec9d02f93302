// SPDX-License-Identifier: BSD-3-Clause

#include <cmath>
#include <thread>

#include "../support/reducers.hpp"
#include "../support/thrown.hpp"
#include "../support/tools.hpp"
#include "common.hpp"

using namespace test;

namespace {

/// Lists the ranks in the order of their merging, and poisons itself if it is misaligned.
struct alignas(64) RankOrder {
  Index digits = 0;
  Index scale = 1;

  KOKKOS_FUNCTION void merge(RankOrder const& later) {
    bool const aligned =
        (reinterpret_cast<std::uintptr_t>(this) | reinterpret_cast<std::uintptr_t>(&later)) % 64 ==
        0;
    digits = aligned ? digits * later.scale + later.digits : -1;
    scale *= later.scale;
  }
};

}  // namespace

TEST_CASE("Any mix of host values is one collective, after their comparison") {
  Communicator const world;
  sumac::Sum<Index> sum;
  sumac::MinLoc<double> least;
  sumac::Moments<double> moments;
  sum.add(world.rank + 1);
  least.add(-world.rank, (Index{1} << 40) + world.rank);
  moments.add(world.rank);
  unsigned most = world.rank == 0 ? 4000000000U : 1;
  Index modular = 5;

  auto const seen = collectives_of([&] {
    sumac::mpi::allreduce(world.comm, sum, least, Kokkos::Max<unsigned>(most), moments,
                          ModularSum{&modular, 7});
  });
  CHECK(seen.size() == 2);
  CHECK(sum.value() == world.size * (world.size + 1) / 2);
  CHECK(least.location() == (Index{1} << 40) + world.size - 1);
  CHECK(most == 4000000000U);
  CHECK_THAT(moments.variance(), WithinRel((world.size * world.size - 1) / 12.0, 1e-15));
  CHECK(modular == 5 * world.size % 7 + ModularSum::final_mark);
}

TEST_CASE("Every collective merges values in rank order, and aligned") {
  Communicator const world;
  Imitation const awkward(Awareness::none);
  auto const first_ranks = [](int ranks) {
    Index digits = 0;
    for (int rank = 0; rank < ranks; ++rank) digits = 10 * digits + rank + 1;
    return digits;
  };
  auto const after = [&](auto const& call) {
    RankOrder order{world.rank + 1, 10};
    call(order);
    return order.digits;
  };
  namespace mpi = sumac::mpi;
  Index const all = first_ranks(world.size);
  CHECK(after([&](auto& x) { mpi::allreduce(world.comm, x); }) == all);
  CHECK(after([&](auto& x) { mpi::iallreduce(world.comm, x).wait(); }) == all);
  CHECK(after([&](auto& x) { mpi::scan(world.comm, x); }) == first_ranks(world.rank + 1));
  CHECK(after([&](auto& x) { mpi::exscan(world.comm, "offsets", x); }) == first_ranks(world.rank));
  for (int root = 0; root < world.size; ++root) {
    Index const reduced = world.rank == root ? all : world.rank + 1;
    CHECK(after([&](auto& x) { mpi::reduce(world.comm, root, x); }) == reduced);
    CHECK(after([&](auto& x) { mpi::ireduce(world.comm, "a", root, x).wait(); }) == reduced);
    CHECK(after([&](auto& x) { mpi::broadcast(world.comm, root, x); }) == root + 1);
  }
}

TEST_CASE("final runs on what a rank receives from a reduction, and on nothing else") {
  Communicator const world;
  Index reduced = 5;
  Index before = 5;
  Index copied = world.rank;
  double least = world.rank;
  sumac::mpi::reduce(world.comm, 0, ModularSum{&reduced, 7});
  sumac::mpi::exscan(world.comm, ModularSum{&before, 7}, Kokkos::Min<double>(least));
  sumac::mpi::broadcast(world.comm, world.size - 1, ModularSum{&copied, 7});
  CHECK(reduced == (world.rank == 0 ? 5 * world.size % 7 + ModularSum::final_mark : 5));
  CHECK(before == 5 * world.rank % 7 + ModularSum::final_mark);
  CHECK(least == (world.rank == 0 ? Kokkos::reduction_identity<double>::min() : 0));
  CHECK(copied == world.size - 1);
}

TEST_CASE("A NaN on any rank wins on every rank, and ties go to the lowest location") {
  Communicator const world;
  for (int holder = 0; holder < world.size; ++holder) {
    sumac::Max<double> max;
    sumac::Min<double> zero;
    sumac::MaxLoc<double> tie;
    max.add(world.rank == holder ? quiet_nan : world.rank + 1);
    zero.add(world.rank == holder ? -0.0 : 0.0);
    tie.add(1, (world.rank + holder) % world.size);
    sumac::mpi::allreduce(world.comm, max, zero, tie);
    CHECK(std::isnan(max.value()));
    CHECK(bits(zero.value()) == bits(-0.0));
    CHECK(tie.location() == 0);
  }
}

TEST_CASE("Every rank gets the same bits, every time") {
  Communicator const world;
  for (double const x : random_reals(world.rank, 10)) {
    double first = x;
    double second = x;
    sumac::mpi::allreduce(world.comm, Kokkos::Sum<double>(first));
    sumac::mpi::allreduce(world.comm, Kokkos::Sum<double>(second));
    CHECK(world.all_have(first));
    CHECK(bits(first) == bits(second));
  }
}

TEST_CASE("A warm collective allocates nothing, and shows under its label") {
  sumac::Moments<double> moments;
  auto const call = [&] {
    sumac::mpi::allreduce(MPI_COMM_WORLD, "statistics of the field", moments);
  };
  Events const seen = events_of(call);
  CHECK(seen.regions == std::vector<std::string>{"statistics of the field"});
  CHECK(seen.unclosed == 0);
  auto const before = heap_allocations();
  call();
  auto const after = heap_allocations();
  CHECK(after == before);
}

TEST_CASE("Host threads may reduce at once, each with its own reducer state") {
  Communicator const world;
  int provided = 0;
  MPI_Query_thread(&provided);
  if (provided != MPI_THREAD_MULTIPLE) SKIP("this MPI has no MPI_THREAD_MULTIPLE");
  MPI_Comm comms[2];
  Index results[2] = {100, 100};
  for (MPI_Comm& comm : comms) MPI_Comm_dup(world.comm, &comm);
  {
    std::jthread const a([&] { sumac::mpi::allreduce(comms[0], ModularSum{&results[0], 7}); });
    std::jthread const b([&] { sumac::mpi::allreduce(comms[1], ModularSum{&results[1], 11}); });
  }
  for (MPI_Comm& comm : comms) MPI_Comm_free(&comm);
  CHECK(results[0] == 100 * world.size % 7 + ModularSum::final_mark);
  CHECK(results[1] == 100 * world.size % 11 + ModularSum::final_mark);
}

TEST_CASE("A bad communicator and an MPI failure are errors that leave the values alone") {
  Communicator const world;
  Index value = 5;
  auto const reduce_on = [&](MPI_Comm comm) {
    return error_of([&] { sumac::mpi::allreduce(comm, "dt", ModularSum{&value, 7}); });
  };
  CHECK_THAT(reduce_on(MPI_COMM_NULL),
             ContainsSubstring("\"dt\"") && ContainsSubstring("MPI_COMM_NULL"));
  for (int const root : {-1, world.size}) {
    CHECK_THAT(error_of([&] { sumac::mpi::reduce(world.comm, root, ModularSum{&value, 7}); }),
               ContainsSubstring("the root is " + std::to_string(root)));
  }
  collectives_fail = true;
  CHECK_THAT(reduce_on(world.comm), ContainsSubstring("MPI reports"));
  collectives_fail = false;

  if (world.size > 1) {
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm inter = MPI_COMM_NULL;
    MPI_Comm_split(world.comm, world.rank % 2, 0, &half);
    MPI_Intercomm_create(half, 0, world.comm, 1 - world.rank % 2, 0, &inter);
    CHECK_THAT(reduce_on(inter), ContainsSubstring("inter-communicator"));
    MPI_Comm_free(&inter);
    MPI_Comm_free(&half);
  }
  CHECK(value == 5);
}
