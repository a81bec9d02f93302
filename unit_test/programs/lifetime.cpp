// SPDX-License-Identifier: BSD-3-Clause

// Calls before, between and after the start and end of Kokkos and MPI, which may end in either
// order. Exits with the number of broken promises.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <csignal>
#include <cstdint>
#include <string_view>
#include <sumac/mpi.hpp>

#include "../mpi/device_space.hpp"
#include "../mpi/double.hpp"
#include "promises.hpp"

using test::expect;
using test::expect_refusal;

namespace {

int live_workspaces = 0;

struct Count {
  KOKKOS_FUNCTION void operator()(int, int& count) const { ++count; }
};

void expect_no_kokkos() {
  int count = 0;
  expect_refusal("Kokkos is not running", [&] { sumac::parallel_reduce(5, Count{}, count); });
}

void expect_no_mpi() {
  sumac::Sum<int> sum;
  expect_refusal("MPI is not running", [&] { sumac::mpi::allreduce(MPI_COMM_WORLD, sum); });
  expect_refusal("MPI is not running", sumac::mpi::gpu_support);
}

void count_workspaces() {
  namespace tools = Kokkos::Tools::Experimental;
  tools::set_allocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, char const* label, void const*, std::uint64_t) {
        if (std::string_view(label).starts_with("sumac")) ++live_workspaces;
      });
  tools::set_deallocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, char const* label, void const*, std::uint64_t) {
        if (std::string_view(label).starts_with("sumac")) --live_workspaces;
      });
}

auto segfault_handler() {
  struct sigaction action{};
  sigaction(SIGSEGV, nullptr, &action);
  return action.sa_handler;
}

void reduce_once() {
  auto const handler = segfault_handler();
  int ranks = 0;
  int count = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  sumac::mpi::parallel_reduce(MPI_COMM_WORLD, 5, Count{}, count);
  Kokkos::View<double*> const view("view", 10);
  sumac::mpi::allreduce(test::Exec(), MPI_COMM_WORLD, test::as_device(view), MPI_SUM);
  sumac::mpi::iallreduce(test::Exec(), MPI_COMM_WORLD, test::as_device(view), MPI_SUM).wait();
  expect(count == 5 * ranks, "the count is right");
  expect(live_workspaces > 0 && test::live_handles() > 0,
         "workspaces and handles are kept for reuse");

  MPI_Errhandler on_error = MPI_ERRHANDLER_NULL;
  MPI_Comm_get_errhandler(MPI_COMM_WORLD, &on_error);
  expect(on_error == MPI_ERRORS_ARE_FATAL && segfault_handler() == handler,
         "handlers are left alone");
}

void reduce_a_range() {
  double numbers[] = {1, 2};
  sumac::mpi::allreduce(MPI_COMM_WORLD, numbers, sumac::Max<double>());
  sumac::mpi::iallreduce(MPI_COMM_WORLD, numbers, sumac::Max<double>()).wait();
  expect(numbers[1] == 2, "host ranges need no Kokkos");
}

void end_kokkos() {
  Kokkos::finalize();
  expect(live_workspaces == 0, "Kokkos::finalize releases the workspaces");
  expect_no_kokkos();
}

void end_mpi() {
  MPI_Finalize();
  expect(test::live_handles() == 0, "MPI_Finalize releases the ops and datatypes");
  expect_no_mpi();
}

}  // namespace

int main(int argc, char** argv) {
  bool const kokkos_ends_first = argc > 1 && std::string_view(argv[1]) == "kokkos_first";
  expect_no_kokkos();
  expect_no_mpi();
  MPI_Init(&argc, &argv);
  reduce_a_range();
  Kokkos::initialize();
  count_workspaces();
  reduce_once();
  if (kokkos_ends_first) {
    end_kokkos();
    sumac::Max<int> most;
    most.add(3);
    sumac::mpi::allreduce(MPI_COMM_WORLD, most);
    expect(most.value() == 3, "host values need no Kokkos");
    reduce_a_range();
    end_mpi();
  } else {
    end_mpi();
    end_kokkos();
  }
  return test::broken_promises;
}
