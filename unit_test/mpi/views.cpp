// SPDX-License-Identifier: BSD-3-Clause

// Views of every layout and memory space.

#include <algorithm>

#include "../support/thrown.hpp"
#include "../support/tools.hpp"
#include "common.hpp"
#include "device_space.hpp"

using namespace test;
using sumac::mpi::GpuAware;

namespace {

constexpr Index chunk = sumac::detail::tuning::Mpi::chunk_bytes / sizeof(double);

using Cube = Kokkos::View<Index***, Kokkos::LayoutStride, Kokkos::MemoryUnmanaged>;

/// A random choice of three axes within 1,000 elements, in any order, with gaps or without.
Kokkos::LayoutStride random_layout(std::mt19937_64& random, Index const (&extents)[3]) {
  int order[] = {0, 1, 2};
  std::shuffle(order, order + 3, random);
  Index strides[3];
  Index stride = pick(random, 1, 2);
  for (int const dimension : order) {
    strides[dimension] = stride;
    stride = stride * std::max<Index>(extents[dimension], 1) + pick(random, 0, 1);
  }
  return Kokkos::LayoutStride(extents[0], strides[0], extents[1], strides[1], extents[2],
                              strides[2]);
}

std::vector<Index> offsets_in(Kokkos::LayoutStride const& layout, Index start = 0) {
  std::vector<Index> offsets;
  for (std::size_t i = 0; i < layout.dimension[0]; ++i)
    for (std::size_t j = 0; j < layout.dimension[1]; ++j)
      for (std::size_t k = 0; k < layout.dimension[2]; ++k)
        offsets.push_back(start + i * layout.stride[0] + j * layout.stride[1] +
                          k * layout.stride[2]);
  return offsets;
}

template <class View>
void fill_slowly(Exec const& exec, View const& view) {
  Kokkos::parallel_for(
      Range(exec, 0, view.size()), KOKKOS_LAMBDA(Index i) {
        Index volatile delay = 0;
        while (delay < 200000) delay = delay + 1;
        view(i) = 1;
      });
}

}  // namespace

TEST_CASE("A device View of 151 doubles is reduced, whatever MPI can take") {
  Communicator const world;
  CHECK(allreduced(std::vector(151, world.rank + 1.0), MPI_SUM) ==
        std::vector(151, 1.0 * triangle(world.size)));
}

TEST_CASE("MPI gets the data of a slow kernel on the caller's instance") {
  Communicator const world;
  Exec const exec = Kokkos::Experimental::partition_space(Exec(), std::vector{1})[0];
  Kokkos::View<double*> const device("device", 100);
  Kokkos::View<double*, Kokkos::SharedHostPinnedSpace> const pinned("pinned", 100);
  Kokkos::fence();

  fill_slowly(exec, pinned);
  auto const seen =
      collectives_of([&] { sumac::mpi::allreduce(exec, world.comm, pinned, MPI_SUM); });
  CHECK(touches(seen, pinned));
  CHECK(pinned(99) == world.size);

  fill_slowly(exec, device);
  sumac::mpi::allreduce(exec, world.comm, as_device(device), MPI_SUM);
  CHECK(to_vector(device) == std::vector<double>(100, world.size));

  fill_slowly(exec, pinned);
  sumac::mpi::iallreduce(exec, world.comm, pinned, MPI_SUM).wait();
  CHECK(pinned(99) == world.size);
}

TEST_CASE("A warm staged call allocates nothing, and fences only its instance") {
  Setting const off(GpuAware::off);
  Exec const exec = Kokkos::Experimental::partition_space(Exec(), std::vector{1})[0];
  Kokkos::View<double*> const view("view", chunk + 1);
  auto const call = [&] {
    sumac::mpi::allreduce("profile", exec, MPI_COMM_WORLD, as_device(view), MPI_SUM);
  };
  call();
  Events const seen = events_of(call);
  CHECK(seen.allocations == 0);
  CHECK(seen.regions == std::vector<std::string>{"profile"});
  auto const own_fence = events_of([&] { exec.fence(); }).fenced_instances.at(0);
  CHECK(seen.fenced_instances == std::vector(seen.fenced_instances.size(), own_fence));
}

TEST_CASE("Views that cannot be reduced are refused, and only that is sent") {
  Kokkos::View<double**, Kokkos::LayoutRight> const rows("rows", 4, 3);
  Kokkos::View<double**, Kokkos::LayoutLeft> const transposed(rows.data(), 4, 3);
  Kokkos::View<double*> const line("line", 10);
  auto const part = [&](int begin, int end) {
    return Kokkos::subview(line, std::pair(begin, end));
  };
  auto const refusal = [](auto const&... arguments) {
    return error_of([&] { sumac::mpi::allreduce(Exec(), MPI_COMM_WORLD, arguments...); });
  };
  auto const seen = collectives_of([&] {
    CHECK_THAT(refusal(rows, transposed, MPI_SUM), ContainsSubstring("overlap"));
    CHECK_THAT(refusal(Kokkos::View<double>(), MPI_SUM), ContainsSubstring("no memory"));
    CHECK_THAT(error_of([&] { sumac::mpi::broadcast(Exec(), MPI_COMM_WORLD, 99, line); }),
               ContainsSubstring("the root is 99"));
    CHECK_THAT(refusal(part(0, 4), part(5, 10), MPI_SUM),
               ContainsSubstring("4 in send and 5 in recv"));
    CHECK_THAT(refusal(part(0, 6), part(4, 10), MPI_SUM), ContainsSubstring("overlap"));
    CHECK_THAT(refusal(line, MPI_BOR),
               ContainsSubstring("floating-point elements do not have this op"));
  });
  CHECK(seen.size() == 6);
  for (Collective const& made : seen) CHECK(made.bytes == first_message_bytes);
}

TEST_CASE("Send and recv may have any strides, and nothing between the elements changes") {
  Communicator const world;
  auto random = seeded(4);
  for (int trial = 0; trial < 20; ++trial) {
    Index const extents[] = {pick(random, trial == 0 ? 0 : 1, 5), pick(random, 1, 5),
                             pick(random, 1, 5)};
    auto const from = random_layout(random, extents);
    auto const into = random_layout(random, extents);
    std::vector<Index> mine(1000);
    for (Index i = 0; i < 1000; ++i) mine[i] = item(i) * (world.rank + 1);
    auto const send = to_device(mine);
    auto const recv = to_device(std::vector<Index>(1000, -1));
    sumac::mpi::allreduce(Exec(), world.comm, Cube(send.data(), from), Cube(recv.data(), into),
                          MPI_SUM);

    std::vector<Index> expected(1000, -1);
    auto const sources = offsets_in(from);
    for (std::size_t n = 0; Index const offset : offsets_in(into))
      expected[offset] = item(sources[n++]) * triangle(world.size);
    CAPTURE(trial);
    CHECK((to_vector(recv) == expected));
    CHECK((to_vector(send) == mine));
  }
}

TEST_CASE("Views overlap exactly when they share an element") {
  auto random = seeded(5);
  std::vector<Index> memory(2000);
  using HostCube = Kokkos::View<Index***, Kokkos::LayoutStride, Kokkos::HostSpace>;
  int overlaps = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    Index const extents[] = {pick(random, 1, 3), pick(random, 1, 3), pick(random, 1, 2)};
    Kokkos::LayoutStride const layouts[] = {random_layout(random, extents),
                                            random_layout(random, extents)};
    Index const starts[] = {pick(random, 0, 20), pick(random, 0, 20)};
    auto const sent = offsets_in(layouts[0], starts[0]);
    auto const received = offsets_in(layouts[1], starts[1]);
    bool const overlap =
        sent != received && std::ranges::find_first_of(sent, received) != sent.end();
    auto const message = error_of([&] {
      sumac::mpi::allreduce(Exec(), MPI_COMM_SELF, HostCube(&memory[starts[0]], layouts[0]),
                            HostCube(&memory[starts[1]], layouts[1]), MPI_SUM);
    });
    CAPTURE(trial);
    REQUIRE((message.find("overlap") != std::string::npos) == overlap);
    overlaps += overlap ? 1 : 0;
  }
  CHECK((overlaps > 200 && overlaps < 1800));
}

TEMPLATE_TEST_CASE("Each memory space sends to and receives from the device", "", Kokkos::HostSpace,
                   Kokkos::SharedHostPinnedSpace, Kokkos::SharedSpace) {
  Communicator const world;
  constexpr Index rows = chunk + 3;
  Kokkos::View<double* [2], Kokkos::LayoutRight, TestType> const pairs("pairs", rows);
  Kokkos::View<double*> const device("device", rows);
  Kokkos::fence();
  for (Index i = 0; i < rows; ++i) pairs(i, 0) = static_cast<double>(item(i));
  sumac::mpi::allreduce(Exec(), world.comm, Kokkos::subview(pairs, Kokkos::ALL, 0),
                        as_device(device), MPI_SUM);
  sumac::mpi::allreduce(Exec(), world.comm, as_device(device),
                        Kokkos::subview(pairs, Kokkos::ALL, 1), MPI_SUM);
  Index wrong = 0;
  for (Index i = 0; i < rows; ++i)
    wrong += pairs(i, 1) != pairs(i, 0) * world.size * world.size ? 1 : 0;
  CHECK(wrong == 0);

  Kokkos::View<int, TestType> const one("one");
  Kokkos::fence();
  one() = 1;
  sumac::mpi::scan(Exec(), world.comm, one, MPI_SUM);
  CHECK(one() == world.rank + 1);
}

TEST_CASE("A View of more than 2^31 elements is reduced whole", "[long]") {
  Communicator const world;
  constexpr Index size = (Index{1} << 31) + 5;
  Kokkos::View<std::uint8_t*> const view("view", size);
  Kokkos::deep_copy(view, static_cast<std::uint8_t>(1 << world.rank));
  auto const all_are = [&](int expected) {
    auto const least = sumac::reduce<sumac::Min<std::uint8_t>>(Exec(), view).value();
    return least == expected &&
           sumac::reduce<sumac::Max<std::uint8_t>>(Exec(), view).value() == least;
  };
  int const every_rank = (1 << world.size) - 1;
  sumac::mpi::allreduce(Exec(), world.comm, as_device(view), MPI_BOR);
  CHECK(all_are(every_rank));
  sumac::mpi::iallreduce(Exec(), world.comm, view, MPI_BXOR).wait();
  CHECK(all_are(world.size % 2 * every_rank));
}
