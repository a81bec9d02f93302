// SPDX-License-Identifier: BSD-3-Clause

// Non-blocking calls.

#include <malloc.h>

#include "../support/reducers.hpp"
#include "../support/thrown.hpp"
#include "../support/tools.hpp"
#include "common.hpp"
#include "device_space.hpp"

using namespace test;
namespace mpi = sumac::mpi;

namespace {

struct AddItems {
  KOKKOS_FUNCTION void operator()(Index i, Index& sum, Index& modular) const {
    sum += item(i);
    modular += i;
  }
};

}  // namespace

static_assert(!std::is_copy_constructible_v<mpi::Request> &&
              std::is_nothrow_move_constructible_v<mpi::Request>);

TEST_CASE("A non-blocking parallel_reduce posts at once, and writes its results at the end") {
  Communicator const world;
  Kokkos::View<Index> const sum("sum");
  Index modular = -1;
  mpi::Request request;
  auto const seen = collectives_of([&] {
    request =
        mpi::iparallel_reduce(world.comm, std::string("a label that is a temporary"),
                              world.share_of(1000), AddItems{}, sum, ModularSum{&modular, 97});
  });
  CHECK(seen.size() == 1);
  CHECK(modular == -1);
  CHECK(collectives_of([&] {
          while (!request.test()) {
          }
        }).empty());
  CHECK(to_host(sum)() == item_sum(0, 1000));
  CHECK(modular == 999 * 500 % 97 + ModularSum::final_mark);

  modular = -1;
  request.wait();
  CHECK((request.test() && modular == -1));
}

TEST_CASE("A call returns before the other ranks have made theirs") {
  Communicator const world;
  if (world.size == 1) return;
  auto const view = to_device<int>({1, 2});
  auto const start = [&] { return mpi::iallreduce(Exec(), world.comm, as_device(view), MPI_SUM); };
  mpi::Request request;
  if (world.rank == 0) {
    request = start();
    CHECK(!request.test());
    MPI_Send(nullptr, 0, MPI_INT, 1, 0, world.comm);
  } else {
    if (world.rank == 1) MPI_Recv(nullptr, 0, MPI_INT, 0, 0, world.comm, MPI_STATUS_IGNORE);
    request = start();
  }
  request.wait();
  CHECK(to_vector(view) == std::vector{world.size, 2 * world.size});
}

TEST_CASE("Requests keep their own state, and finish in any order or when they end") {
  Communicator const world;
  constexpr Index count = 6;
  std::vector<Index> values(count, 100);
  std::vector<Kokkos::View<Index*>> views;
  {
    std::vector<mpi::Request> requests;
    for (Index i = 0; i < count; ++i) {
      views.push_back(to_device<Index>({i}));
      requests.push_back(mpi::iallreduce(world.comm, ModularSum{&values[i], 7 + i}));
      requests.push_back(mpi::iallreduce(Exec(), world.comm, as_device(views[i]), MPI_SUM));
    }
    requests[(2 * count - 1 + world.rank) % (2 * count)].wait();
    requests[2] = std::move(requests[5]);
  }
  for (Index i = 0; i < count; ++i) {
    CHECK(values[i] == 100 * world.size % (7 + i) + ModularSum::final_mark);
    CHECK(to_vector(views[i])[0] == i * world.size);
  }
}

TEST_CASE("A request holds its Views until it finishes") {
  Kokkos::View<int*> const send("send", 5);
  Kokkos::View<int*> const recv("recv", 5);
  auto request = mpi::iallreduce(Exec(), MPI_COMM_WORLD, send, recv, MPI_SUM);
  CHECK((send.use_count() == 2 && recv.use_count() == 2));
  request.wait();
  CHECK((send.use_count() == 1 && recv.use_count() == 1));
}

TEST_CASE("A failure to post or to finish is an error that leaves the values alone") {
  Index value = 5;
  auto const start = [&] {
    return mpi::iallreduce(MPI_COMM_WORLD, std::string("the residual's norm"),
                           ModularSum{&value, 7});
  };
  collectives_fail = true;
  CHECK_THAT(error_of(start), ContainsSubstring("MPI reports"));
  collectives_fail = false;

  auto request = start();
  waits_fail = true;
  CHECK_THAT(error_of([&] { request.wait(); }),
             ContainsSubstring("the residual's norm\": MPI reports"));
  waits_fail = false;
  CHECK((request.test() && value == 5));
}

TEST_CASE("100,000 mixed calls allocate nothing, and leak no memory and no handle", "[many]") {
  Communicator const world;
  Exec const exec;
  Kokkos::View<Index*> const view("view", 20);
  Kokkos::View<Index*, Kokkos::LayoutStride, DeviceSpace> const strided(
      view.data(), Kokkos::LayoutStride(10, 2));
  Index sum = 0;
  Index modular = 0;
  sumac::MinLoc<double> least;
  Range const items = world.share_of(100);
  auto const ten_calls = [&] {
    auto values = mpi::iallreduce(world.comm, "a label too long for a small string", least);
    auto elements = mpi::ireduce(exec, world.comm, 0, as_device(view), MPI_SUM);
    mpi::parallel_reduce(world.comm, items, AddItems{}, sum, ModularSum{&modular, 97});
    values.wait();
    elements.wait();
    mpi::iparallel_reduce(world.comm, items, AddItems{}, sum, modular).wait();
    mpi::scan(world.comm, least);
    mpi::exscan(world.comm, least, ModularSum{&modular, 7});
    mpi::broadcast(world.comm, 0, least);
    mpi::allreduce(exec, world.comm, strided, MPI_SUM);
    mpi::allreduce(exec, world.comm, as_device(view), Kokkos::Max<Index>(modular));
    mpi::broadcast(exec, world.comm, 0, strided);
  };
  for (int round = 0; round < 500; ++round) ten_calls();
  CHECK(events_of(ten_calls).allocations == 0);

  int const handles = live_handles();
  auto const allocations = heap_allocations();
  // MPI's own pools grow now and then, but a leak grows in every tenth of the calls.
  auto least_growth = std::numeric_limits<Index>::max();
  for (int tenth = 0; tenth < 10; ++tenth) {
    auto const heap = static_cast<Index>(mallinfo2().uordblks);
    // Ranks that share a GPU take a third of a millisecond for each call.
    for (int round = 0; round < (on_gpu ? 50 : 1000); ++round) ten_calls();
    least_growth = std::min(least_growth, static_cast<Index>(mallinfo2().uordblks) - heap);
  }
  auto const allocated = heap_allocations() - allocations;
  CHECK(least_growth <= 0);
  CHECK(allocated == 0);
  CHECK(live_handles() == handles);
  CHECK(sum == item_sum(0, 100));
}
