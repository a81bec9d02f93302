// SPDX-License-Identifier: BSD-3-Clause

// The opt-in check that all ranks make the same call.

#include "../support/thrown.hpp"
#include "common.hpp"

using namespace test;
namespace mpi = sumac::mpi;

namespace {

struct Checked {
  Checked() { mpi::set_check_collectives(true); }
  Checked(Checked const&) = delete;
  Checked& operator=(Checked const&) = delete;
  ~Checked() { mpi::set_check_collectives(false); }
};

struct CountInInt {
  KOKKOS_FUNCTION void operator()(int, Index& count) const { ++count; }
};

}  // namespace

TEST_CASE("With the check on, a disagreement is the same error on every rank") {
  Communicator const world;
  if (world.size == 1) return;
  Checked const checked;
  MPI_Comm comm = world.comm;
  Exec const exec;
  bool const odd_one = world.rank == 1;
  auto const view = to_device(std::vector(odd_one ? 7 : 5, 1.0));
  auto const five = Kokkos::subview(view, std::pair(0, 5));
  Kokkos::View<double**> const matrix("matrix", odd_one ? 2 : 3, odd_one ? 3 : 2);
  sumac::Sum<double> real;
  sumac::Sum<Index> whole;
  auto const disagrees = [](char const* what, auto const& call) {
    CHECK_THAT(error_of(call), ContainsSubstring(std::string("the ranks disagree on ") + what));
  };

  disagrees("the number of values, from 5 to 7",
            [&] { mpi::allreduce(exec, comm, view, MPI_SUM); });
  disagrees("the number of values", [&] { return mpi::iallreduce(exec, comm, view, MPI_SUM); });
  disagrees("the View's extents", [&] { mpi::allreduce(exec, comm, matrix, MPI_SUM); });
  disagrees("the op", [&] { mpi::scan(exec, comm, five, odd_one ? MPI_MAX : MPI_SUM); });
  disagrees("the root, from 0 to 1", [&] { mpi::reduce(comm, odd_one ? 1 : 0, real); });
  disagrees("the type",
            [&] { odd_one ? mpi::allreduce(comm, real) : mpi::allreduce(comm, whole); });
  disagrees("the type of the values or reducers", [&] {
    double x = 1;
    odd_one ? mpi::allreduce(comm, Kokkos::Max<double>(x))
            : mpi::allreduce(comm, Kokkos::Sum<double>(x));
  });
  disagrees("which collective",
            [&] { odd_one ? mpi::scan(comm, real) : mpi::allreduce(comm, real); });
  CHECK(to_vector(five) == std::vector(5, 1.0));

  mpi::allreduce(exec, comm, five, MPI_SUM);
  CHECK(to_vector(five) == std::vector<double>(5, world.size));
}

TEST_CASE("With the check on, all ranks throw when one refuses the call") {
  Communicator const world;
  Checked const checked;
  bool const last = world.rank == world.size - 1;
  Index const first = last ? Index{1} << 40 : 0;
  Index count = -1;
  CHECK_THAT(error_of([&] {
               mpi::parallel_reduce(world.comm, Range(first, first + 5), CountInInt{}, count);
             }),
             ContainsSubstring(last ? "the functor's index type"
                                    : "rank " + std::to_string(world.size - 1) + " refused"));
  CHECK(count == -1);
  mpi::parallel_reduce(world.comm, 5, CountInInt{}, count);
  CHECK(count == 5 * world.size);
}
