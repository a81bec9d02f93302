// SPDX-License-Identifier: BSD-3-Clause

// Collectives on host values and on Views.

#include <string_view>
#include <sumac/mpi.hpp>

#include "common.hpp"
#include "ranks.hpp"

using namespace released;
namespace mpi = sumac::mpi;

// Each makes a call on fresh data, and checks what this rank then holds.

#define CHECK_VALUES(expected, ...) \
  do {                              \
    Sum a = sum_of(world.mine());   \
    double b = 2 * world.mine();    \
    RETURNS_VOID(__VA_ARGS__);      \
    CHECK(a.value() == (expected)); \
    CHECK(b == 2 * (expected));     \
  } while (false)

#define CHECK_VIEW(expected, ...)                 \
  do {                                            \
    auto const view = filled<View>(world.mine()); \
    RETURNS_VOID(__VA_ARGS__);                    \
    CHECK(number_in(view) == (expected));         \
  } while (false)

#define CHECK_RECV(expected, ...)                 \
  do {                                            \
    auto const send = filled<View>(world.mine()); \
    auto const recv = filled<View>(stale);        \
    RETURNS_VOID(__VA_ARGS__);                    \
    CHECK(number_in(send) == world.mine());       \
    CHECK(number_in(recv) == (expected));         \
  } while (false)

namespace {

using Sum = sumac::Sum<double>;
using Sums = Kokkos::View<Sum*>;
using Add = Kokkos::Sum<double>;

static_assert(std::is_nothrow_move_constructible_v<mpi::Request> &&
              std::is_nothrow_move_assignable_v<mpi::Request> &&
              !std::is_copy_constructible_v<mpi::Request>);

struct HighestRank {
  int rank = -1;

  KOKKOS_FUNCTION void stamp_rank(int mine) { rank = mine; }
  KOKKOS_FUNCTION void merge(HighestRank const& other) { rank = Kokkos::max(rank, other.rank); }
};

Sum sum_of(double x) {
  Sum sum;
  sum.add(x);
  return sum;
}

template <class View>
View filled(double x) {
  View const view("view", 2);
  if constexpr (std::is_same_v<View, Sums>) {
    Kokkos::deep_copy(view, sum_of(x));
  } else {
    Kokkos::deep_copy(view, x);
  }
  return view;
}

double number_in(Vector const& view) { return contents(view)[1]; }
double number_in(Sums const& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view)(1).value();
}

void finish(mpi::Request request) { request.wait(); }

/// Every shape of the calls on Views, with an op that adds or with none.
template <class View, class... Op>
void check_views(Op const&... op) {
  World const world;
  MPI_Comm const comm = world.comm;
  Exec const exec;
  int const root = world.last();
  double const all = world.total();
  double const inclusive = world.up_to_mine();
  double const exclusive = inclusive - world.mine();
  double const in_place = world.rank == root ? all : world.mine();
  double const received = world.rank == root ? all : stale;

  CHECK_VIEW(all, mpi::allreduce(exec, comm, view, op...));
  CHECK_VIEW(all, mpi::allreduce("label", exec, comm, view, op...));
  CHECK_RECV(all, mpi::allreduce(exec, comm, send, recv, op...));
  CHECK_RECV(all, mpi::allreduce("label", exec, comm, send, recv, op...));
  CHECK_VIEW(inclusive, mpi::scan(exec, comm, view, op...));
  CHECK_VIEW(inclusive, mpi::scan("label", exec, comm, view, op...));
  CHECK_RECV(inclusive, mpi::scan(exec, comm, send, recv, op...));
  CHECK_RECV(inclusive, mpi::scan("label", exec, comm, send, recv, op...));
  CHECK_VIEW(exclusive, mpi::exscan(exec, comm, view, op...));
  CHECK_VIEW(exclusive, mpi::exscan("label", exec, comm, view, op...));
  CHECK_RECV(exclusive, mpi::exscan(exec, comm, send, recv, op...));
  CHECK_RECV(exclusive, mpi::exscan("label", exec, comm, send, recv, op...));
  CHECK_VIEW(all, finish(mpi::iallreduce(exec, comm, view, op...)));
  CHECK_VIEW(all, finish(mpi::iallreduce("label", exec, comm, view, op...)));
  CHECK_RECV(all, finish(mpi::iallreduce(exec, comm, send, recv, op...)));
  CHECK_RECV(all, finish(mpi::iallreduce("label", exec, comm, send, recv, op...)));
  CHECK_VIEW(in_place, mpi::reduce(exec, comm, root, view, op...));
  CHECK_VIEW(in_place, mpi::reduce("label", exec, comm, root, view, op...));
  CHECK_RECV(received, mpi::reduce(exec, comm, root, send, recv, op...));
  CHECK_RECV(received, mpi::reduce("label", exec, comm, root, send, recv, op...));
  CHECK_VIEW(in_place, finish(mpi::ireduce(exec, comm, root, view, op...)));
  CHECK_VIEW(in_place, finish(mpi::ireduce("label", exec, comm, root, view, op...)));
  CHECK_RECV(received, finish(mpi::ireduce(exec, comm, root, send, recv, op...)));
  CHECK_RECV(received, finish(mpi::ireduce("label", exec, comm, root, send, recv, op...)));
  CHECK_VIEW(world.size, mpi::broadcast(exec, comm, root, view));
  CHECK_VIEW(world.size, mpi::broadcast("label", exec, comm, root, view));
}

}  // namespace

TEST_CASE("Collectives on host values") {
  World const world;
  MPI_Comm const comm = world.comm;
  int const root = world.last();
  double const all = world.total();
  double const inclusive = world.up_to_mine();
  double const exclusive = inclusive - world.mine();
  double const in_place = world.rank == root ? all : world.mine();

  CHECK_VALUES(all, mpi::allreduce(comm, a, Add(b)));
  CHECK_VALUES(all, mpi::allreduce(comm, "label", a, Add(b)));
  CHECK_VALUES(inclusive, mpi::scan(comm, a, Add(b)));
  CHECK_VALUES(inclusive, mpi::scan(comm, "label", a, Add(b)));
  CHECK_VALUES(exclusive, mpi::exscan(comm, a, Add(b)));
  CHECK_VALUES(exclusive, mpi::exscan(comm, "label", a, Add(b)));
  CHECK_VALUES(all, finish(mpi::iallreduce(comm, a, Add(b))));
  CHECK_VALUES(all, finish(mpi::iallreduce(comm, "label", a, Add(b))));
  CHECK_VALUES(in_place, mpi::reduce(comm, root, a, Add(b)));
  CHECK_VALUES(in_place, mpi::reduce(comm, "label", root, a, Add(b)));
  CHECK_VALUES(in_place, finish(mpi::ireduce(comm, root, a, Add(b))));
  CHECK_VALUES(in_place, finish(mpi::ireduce(comm, "label", root, a, Add(b))));
  CHECK_VALUES(world.size, mpi::broadcast(comm, root, a, Add(b)));
  CHECK_VALUES(world.size, mpi::broadcast(comm, "label", root, a, Add(b)));

  // A string is a range too, and must still be taken as the label.
  std::string const label = "label";
  CHECK_VALUES(all, mpi::allreduce(comm, label, a, Add(b)));
  CHECK_VALUES(all, mpi::allreduce(comm, std::string_view(label), sumac::reducer(a), Add(b)));

  HighestRank highest;
  mpi::allreduce(comm, highest);
  CHECK(highest.rank == world.last());
}

TEST_CASE("Collectives on Views of numbers") { check_views<Vector>(MPI_SUM); }

TEST_CASE("Collectives on Views of accumulators") { check_views<Sums>(); }

TEST_CASE("Other ops") {
  using View = Vector;
  World const world;
  double untouched = stale;
  CHECK_VIEW(world.size, mpi::allreduce(Exec(), world.comm, view, MPI_MAX));
  CHECK_VIEW(1, mpi::allreduce(Exec(), world.comm, view, sumac::Min<double>()));
  CHECK_VIEW(world.total(), mpi::allreduce(Exec(), world.comm, view, Add(untouched)));
  CHECK(untouched == stale);
}

TEST_CASE("Request") {
  World const world;
  mpi::Request request;
  CHECK(typed<bool>(request.test()));
  Sum sum = sum_of(world.mine());
  request = mpi::iallreduce(world.comm, sum);
  while (!request.test()) {
  }
  CHECK(sum.value() == world.total());
  RETURNS_VOID(request.wait());

  sum = sum_of(1);
  {
    auto const dropped = typed<mpi::Request>(mpi::iallreduce(world.comm, sum));
  }
  CHECK(sum.value() == world.size);
}
