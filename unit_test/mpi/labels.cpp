// SPDX-License-Identifier: BSD-3-Clause

// The labelled forms that the other tests call only without a label, and a user's stamp_rank.

#include <string>
#include <string_view>

#include "../support/thrown.hpp"
#include "common.hpp"

using namespace test;
namespace mpi = sumac::mpi;

namespace {

using Sum = sumac::Sum<double>;

struct One {
  KOKKOS_FUNCTION double operator()(Index) const { return 1; }
  KOKKOS_FUNCTION double operator()(Index, Index) const { return 1; }
};

struct HighestRank {
  int rank = -1;

  KOKKOS_FUNCTION void stamp_rank(int mine) { rank = mine; }
  KOKKOS_FUNCTION void merge(HighestRank const& other) { rank = Kokkos::max(rank, other.rank); }
};

/// Gives `call` no communicator, so that it must throw.
template <class Call>
void check_label(std::string const& name, Call const& call) {
  CHECK_THAT(error_of([&] { return call(MPI_COMM_NULL); }),
             ContainsSubstring("sumac::mpi::" + name + " \"label\""));
}

}  // namespace

TEST_CASE("A collective on Views names its label in an error") {
  Exec const exec;
  Kokkos::View<double*> const view("view", 2);
  check_label("scan", [&](MPI_Comm comm) { mpi::scan("label", exec, comm, view, MPI_SUM); });
  check_label("exscan", [&](MPI_Comm comm) { mpi::exscan("label", exec, comm, view, MPI_SUM); });
  check_label("reduce", [&](MPI_Comm comm) { mpi::reduce("label", exec, comm, 0, view, MPI_SUM); });
  check_label("ireduce",
              [&](MPI_Comm comm) { return mpi::ireduce("label", exec, comm, 0, view, MPI_SUM); });
  check_label("broadcast", [&](MPI_Comm comm) { mpi::broadcast("label", exec, comm, 0, view); });
}

TEST_CASE("A collective with many outputs names its label in an error") {
  Exec const exec;
  Kokkos::View<double**> const in("in", 2, 3);
  Kokkos::View<double*> const out("out", 2);
  auto const offsets = to_device<int>({0, 1, 3});
  check_label("reduce_axes",
              [&](MPI_Comm comm) { mpi::reduce_axes<Sum, 1>("label", exec, comm, in, out); });
  check_label("reduce_axes", [&](MPI_Comm comm) {
    mpi::reduce_axes<Sum, 1>(comm, "label", MDRange<2>({0, 0}, {2, 3}), One{}, out);
  });
  check_label("reduce_segments", [&](MPI_Comm comm) {
    mpi::reduce_segments<Sum>("label", exec, comm, offsets, One{}, out);
  });
}

TEST_CASE("A string before the values is their label, though it is a range too") {
  Sum sum;
  std::string const label = "label";
  check_label("allreduce", [&](MPI_Comm comm) { mpi::allreduce(comm, label, sum); });
  check_label("broadcast", [&](MPI_Comm comm) { mpi::broadcast(comm, label, 0, sum); });
  check_label("allreduce",
              [&](MPI_Comm comm) { mpi::allreduce(comm, std::string_view(label), sum); });
}

TEST_CASE("A user's accumulator is stamped with its rank") {
  Communicator const world;
  HighestRank highest;
  mpi::allreduce(world.comm, highest);
  CHECK(highest.rank == world.size - 1);
}
