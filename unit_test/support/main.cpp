// SPDX-License-Identifier: BSD-3-Clause

#include <Kokkos_Core.hpp>
#include <catch2/catch_session.hpp>

#ifdef SUMAC_TEST_WITH_MPI
#include <mpi.h>
#endif

int main(int argc, char** argv) {
  // First, because Open MPI's CUDA transport starts only if a CUDA context exists.
  Kokkos::initialize(argc, argv);

#ifdef SUMAC_TEST_WITH_MPI
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
#endif

  Catch::Session session;
  // Ranks must run the tests in the same order.
  session.configData().runOrder = Catch::TestRunOrder::Declared;
  int const status = session.run(argc, argv);
  Kokkos::finalize();
#ifdef SUMAC_TEST_WITH_MPI
  MPI_Finalize();
#endif
  return status;
}
