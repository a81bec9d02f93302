#include "part.hpp"

namespace {

struct AddIndex {
  KOKKOS_FUNCTION void operator()(int i, double& sum) const { sum += i; }
};

}  // namespace

Part PART() {
  return {[] {
            double sum = 0;
            sumac::mpi::parallel_reduce(MPI_COMM_WORLD, 100, AddIndex{}, sum);
            return sum;
          },
          [](double& sum) {
            return sumac::mpi::iparallel_reduce(MPI_COMM_WORLD, 100, AddIndex{}, sum);
          },
          [] { return sumac::mpi::gpu_support().setting; }};
}
