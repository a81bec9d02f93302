// SPDX-License-Identifier: BSD-3-Clause

// Sumac under an mpi.h whose GPU query knows CUDA alone. Compiling is most of the test.

#include <mpi.h>

#undef MPIX_GPU_SUPPORT_HIP
#undef MPIX_GPU_SUPPORT_ZE

#include <sumac/mpi.hpp>

int main() {
  using sumac::detail::Gpu;
  using sumac::detail::mpich_gpu_kind;
  return mpich_gpu_kind(Gpu::hip) || mpich_gpu_kind(Gpu::level_zero) ? 1 : 0;
}
