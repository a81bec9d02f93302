// SPDX-License-Identifier: BSD-3-Clause

// Prints what a bug report needs: versions, the device's limits, and how device memory reaches MPI.
// Start it as you start your application, in the same environment. Rank 0 prints.

#include <Kokkos_Core.hpp>
#include <exception>
#include <iostream>
#include <sumac/backend/kokkos_limits.hpp>
#include <sumac/config.hpp>
#ifdef SUMAC_ENABLE_MPI
#include <sumac/mpi.hpp>
#endif

namespace {

void print_device() {
  Kokkos::DefaultExecutionSpace const exec;
  std::cout << "Sumac:       " << SUMAC_VERSION_MAJOR << '.' << SUMAC_VERSION_MINOR << '.'
            << SUMAC_VERSION_PATCH << '\n'
            << "Kokkos:      " << KOKKOS_VERSION_MAJOR << '.' << KOKKOS_VERSION_MINOR << '.'
            << KOKKOS_VERSION_PATCH << " on " << Kokkos::DefaultExecutionSpace::name() << '\n';
  auto const limits = sumac::detail::device_limits(exec);
  std::cout << "  multiprocessors:         " << limits.multiprocessors << '\n'
            << "  threads in a block:      " << limits.threads_per_block << '\n'
            << "  lanes in a warp:         " << limits.lanes << '\n'
            << "  shared bytes in a block: " << limits.shared_bytes_per_block << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  int status = 0;
#ifdef SUMAC_ENABLE_MPI
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) {
    print_device();
    try {
      std::cout << sumac::mpi::gpu_support();
    } catch (std::exception const& error) {
      std::cerr << error.what() << '\n';
      status = 1;
    }
  }
  MPI_Finalize();
#else
  print_device();
  std::cout << "MPI library: none\n";
#endif
  return status;
}
