// SPDX-License-Identifier: BSD-3-Clause

// A call for each family of collectives, for compilers whose GPUs are not at hand.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/mpi.hpp>
#include <sumac/mpi/blas.hpp>
#include <vector>

namespace test {

using Exec = Kokkos::DefaultExecutionSpace;
using Values = Kokkos::View<double*>;
using Sum = sumac::Sum<double>;

void on_views(MPI_Comm comm, Values const& x, Kokkos::View<double**> const& rows) {
  sumac::mpi::allreduce(Exec(), comm, Kokkos::subview(rows, 0, Kokkos::ALL), MPI_MAX);
  sumac::mpi::iallreduce(Exec(), comm, x, MPI_SUM).wait();
  sumac::mpi::broadcast(Exec(), comm, 0, x);
}

void on_host_values(MPI_Comm comm, sumac::ExactSum<double>& sum, std::vector<int>& counts) {
  sumac::mpi::allreduce(comm, sum);
  sumac::mpi::exscan(comm, counts, MPI_SUM);
}

void with_kernels(MPI_Comm comm, Values const& x, Values const& out, double& sum) {
  auto const add = KOKKOS_LAMBDA(std::int64_t i, double& s) { s += x(i); };
  sumac::mpi::parallel_reduce(comm, x.size(), add, sum);
  sumac::mpi::iparallel_reduce(comm, x.size(), add, sum).wait();
  sumac::mpi::inclusive_scan<Sum>(Exec(), comm, x, x);
  sumac::mpi::reduce_bins<Sum>(
      comm, x.size(), KOKKOS_LAMBDA(std::int64_t i) { return Kokkos::pair{i % 8, x(i)}; }, out);
  sum = sumac::mpi::blas::dot(comm, x, x);
}

}  // namespace test
