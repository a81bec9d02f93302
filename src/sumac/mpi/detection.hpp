#pragma once

// Asks the MPI library whether it can reduce device buffers. Only an answer that can be trusted
// counts as yes: staging is always safe, and a wrong yes is a crash.

#include <mpi.h>
#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <Kokkos_Core.hpp>

namespace sumac::detail {

struct Detection {
  bool gpu_aware;
  char const* evidence;
};

inline Detection detect_gpu_awareness() {
#if !defined(KOKKOS_ENABLE_CUDA) && !defined(KOKKOS_ENABLE_HIP) && !defined(KOKKOS_ENABLE_SYCL)
  return {false, "Kokkos has no GPU back end"};
#elif defined(CRAY_MPICH_VERSION) || defined(I_MPI_VERSION) || defined(MVAPICH2_VERSION) || \
    defined(MVAPICH_VERSION)
  return {false, "this vendor's MPI has no query that is known to cover reductions"};
#elif defined(MPIX_GPU_SUPPORT_CUDA) && !defined(KOKKOS_ENABLE_SYCL)
#ifdef KOKKOS_ENABLE_CUDA
  int const kind = MPIX_GPU_SUPPORT_CUDA;
#else
  int const kind = MPIX_GPU_SUPPORT_HIP;
#endif
  int supported = 0;
  if (MPIX_GPU_query_support(kind, &supported) == MPI_SUCCESS && supported != 0) {
    return {true, "MPIX_GPU_query_support says yes"};
  }
  return {false, "MPIX_GPU_query_support says no"};
#elif defined(OMPI_HAVE_MPI_EXT_CUDA) && defined(KOKKOS_ENABLE_CUDA)
  if (MPIX_Query_cuda_support() == 0) return {false, "MPIX_Query_cuda_support says no"};
  if (OMPI_MAJOR_VERSION < 5) {
    return {false,
            "MPIX_Query_cuda_support says yes, but before Open MPI 5 it does so with CUDA switched "
            "off too"};
  }
  return {true, "MPIX_Query_cuda_support says yes"};
#else
  return {false, "this MPI has no query for reductions on this kind of GPU"};
#endif
}

}  // namespace sumac::detail
