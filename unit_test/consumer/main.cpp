// SPDX-License-Identifier: BSD-3-Clause

#include <Kokkos_Core.hpp>
#include <iostream>
#include <sumac/config.hpp>
#include <sumac/sumac.hpp>
#ifdef SUMAC_ENABLE_MPI
#include <sumac/mpi.hpp>
#endif
#ifdef SUMAC_ENABLE_KOKKOSKERNELS
#include <sumac/kokkos_kernels.hpp>
#endif

int main() {
  Kokkos::ScopeGuard const kokkos;
  auto sum = sumac::transform_reduce<sumac::Sum<int>>(101, KOKKOS_LAMBDA(int i) { return i; });
#ifdef SUMAC_ENABLE_MPI
  MPI_Init(nullptr, nullptr);
  sumac::mpi::allreduce(MPI_COMM_WORLD, sum);
  MPI_Finalize();
#endif
#ifdef SUMAC_ENABLE_KOKKOSKERNELS
  Kokkos::View<double*> const threes("threes", 16);
  Kokkos::deep_copy(threes, 3);
  if (sumac::blas::nrm2(threes) != 12) return 1;
#endif
  std::cout << "The sum is " << sum.value() << " on " << Kokkos::DefaultExecutionSpace::name()
            << '\n';
  return sum.value() == 5050 ? 0 : 1;
}
