#include <Kokkos_Core.hpp>
#include <sumac/config.hpp>
#include <sumac/sumac.hpp>
#ifdef SUMAC_ENABLE_MPI
#include <sumac/mpi.hpp>
#endif

int main() {
  Kokkos::ScopeGuard const kokkos;
  auto sum = sumac::transform_reduce<sumac::Sum<int>>(101, KOKKOS_LAMBDA(int i) { return i; });
#ifdef SUMAC_ENABLE_MPI
  MPI_Init(nullptr, nullptr);
  sumac::mpi::allreduce(MPI_COMM_WORLD, sum);
  MPI_Finalize();
#endif
  return sum.value() == 5050 ? 0 : 1;
}
