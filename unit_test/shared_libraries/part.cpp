// SPDX-License-Identifier: BSD-3-Clause

#include "part.hpp"

namespace {

struct AddIndex {
  KOKKOS_FUNCTION void operator()(int i, double& sum) const { sum += i; }
};

double sum() {
  double result = 0;
  sumac::mpi::parallel_reduce(MPI_COMM_WORLD, 100, AddIndex{}, result);
  return result;
}

sumac::mpi::Request start_sum(double& result) {
  return sumac::mpi::iparallel_reduce(MPI_COMM_WORLD, 100, AddIndex{}, result);
}

sumac::mpi::GpuAware setting() { return sumac::mpi::gpu_support().setting; }

}  // namespace

Part PART() { return {sum, start_sum, setting}; }
