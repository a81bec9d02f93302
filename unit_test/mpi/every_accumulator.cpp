// SPDX-License-Identifier: BSD-3-Clause

#include "../support/expected_items.hpp"
#include "common.hpp"
#include "device_space.hpp"

using namespace test;
namespace mpi = sumac::mpi;

namespace {

/// About two of each possible item, so that extrema tie between ranks.
constexpr Index items = 4000;

/// The first item of a rank. Rank 1 has none, unless it is the last.
Index first_item(Communicator const& world, int rank) {
  return items * (rank == 1 && world.size > 2 ? 2 : rank) / world.size;
}

/// Calls `check(name, expected, on_value, on_view)` for each collective. `expected` is what this
/// rank must hold after either.
template <class Check>
void for_each_collective(Communicator const& world, Check const& check) {
  MPI_Comm const comm = world.comm;
  int const root = world.size - 1;
  Index const begin = first_item(world, world.rank);
  Index const end = first_item(world, world.rank + 1);
  Expected const all(items);
  Expected const all_on_root = world.rank == root ? all : Expected(indices_between(begin, end));

  check(
      "allreduce", all, [&](auto& a) { mpi::allreduce(comm, a); },
      [&](auto const& view) { mpi::allreduce(Exec(), comm, view); });
  check(
      "iallreduce", all, [&](auto& a) { mpi::iallreduce(comm, a).wait(); },
      [&](auto const& view) { mpi::iallreduce(Exec(), comm, view).wait(); });
  check(
      "reduce", all_on_root, [&](auto& a) { mpi::reduce(comm, root, a); },
      [&](auto const& view) { mpi::reduce(Exec(), comm, root, view); });
  check(
      "ireduce", all_on_root, [&](auto& a) { mpi::ireduce(comm, root, a).wait(); },
      [&](auto const& view) { mpi::ireduce(Exec(), comm, root, view).wait(); });
  check(
      "scan", Expected(end), [&](auto& a) { mpi::scan(comm, a); },
      [&](auto const& view) { mpi::scan(Exec(), comm, view); });
  check(
      "exscan", Expected(begin), [&](auto& a) { mpi::exscan(comm, a); },
      [&](auto const& view) { mpi::exscan(Exec(), comm, view); });
  check(
      "broadcast", Expected(indices_between(first_item(world, root), items)),
      [&](auto& a) { mpi::broadcast(comm, root, a); },
      [&](auto const& view) { mpi::broadcast(Exec(), comm, root, view); });
}

struct FeedAll {
  template <class... As>
  KOKKOS_FUNCTION void operator()(Index i, As&... accumulators) const {
    (feed(accumulators, i), ...);
  }
};

/// Fused, because a kernel for each accumulator is slow to compile.
template <class... As>
void check_kernel_across_ranks(As... found) {
  Communicator const world;
  Range const mine(first_item(world, world.rank), first_item(world, world.rank + 1));
  Expected const expected(items);
  mpi::parallel_reduce(world.comm, mine, FeedAll{}, found...);
  (expected.check(found), ...);
  ((found = As()), ...);
  mpi::iparallel_reduce(world.comm, mine, FeedAll{}, found...).wait();
  (expected.check(found), ...);
}

}  // namespace

TEMPLATE_TEST_CASE("An accumulator works in every collective", "[every_accumulator]",
                   sumac::Sum<double>, sumac::CompensatedSum<double>, sumac::ExactSum<double>,
                   sumac::Norm2<double>, sumac::Min<double>, sumac::Max<double>,
                   sumac::MinLoc<double>, sumac::MaxLoc<double>, TopFive, sumac::Moments<double>,
                   Covariance2, sumac::Failures, sumac::FailureSites, Interval) {
  using A = TestType;
  Communicator const world;
  A const mine = fed_with<A>(first_item(world, world.rank), first_item(world, world.rank + 1));
  for_each_collective(world, [&](std::string const& collective, Expected const& expected,
                                 auto const& on_value, auto const& on_view) {
    A value = mine;
    on_value(value);
    auto const view = to_device(std::vector<A>{mine, A(), mine});
    on_view(as_device(view));
    auto const elements = to_vector(view);
    check_result(collective, value, expected);
    check_result(collective + " of a View, first element", elements[0], expected);
    check_result(collective + " of a View, empty element", elements[1], Expected(0));
    check_result(collective + " of a View, last element", elements[2], expected);
  });
}

TEST_CASE("Every accumulator that a kernel can feed is reduced across ranks",
          "[every_accumulator]") {
  check_kernel_across_ranks(sumac::Sum<double>(), sumac::CompensatedSum<double>(),
                            sumac::Norm2<double>(), sumac::Min<double>(), sumac::Max<double>(),
                            sumac::MinLoc<double>(), sumac::MaxLoc<double>(), Interval());
  check_kernel_across_ranks(sumac::ExactSum<double>(), TopFive(), sumac::Moments<double>(),
                            Covariance2(), sumac::Failures());
}
