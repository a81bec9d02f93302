// SPDX-License-Identifier: BSD-3-Clause

// Fails a check on the last rank, and stops. With an argument, the failures are first combined.

#include <mpi.h>

#include <cstdio>
#include <sumac/mpi.hpp>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  sumac::Failures failures;
  SUMAC_CHECK(failures, rank != ranks - 1, 58, "negative density");
  if (argc > 1) sumac::mpi::allreduce(MPI_COMM_WORLD, failures);
  sumac::mpi::abort_if_any(MPI_COMM_WORLD, failures);
  std::puts("still running");
  MPI_Finalize();
}
