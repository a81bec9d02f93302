// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Gathers what this process can learn of its MPI and its GPU.

#include <mpi.h>

#include <sumac/base/linkage.hpp>
#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <optional>
#include <sumac/mpi/gpu_aware/vendors.hpp>
#include <sumac/mpi/runtime/environment.hpp>
#include <sumac/mpi/runtime/library_version.hpp>
#include <type_traits>

namespace sumac::detail {

#ifdef KOKKOS_ENABLE_SYCL
/// An MPI takes a pointer of SYCL's other back ends for the host's.
inline bool is_level_zero(sycl::device const& device) {
  return device.get_backend() == sycl::backend::ext_oneapi_level_zero;
}
#endif

/// Kokkos need not be running.
inline Gpu gpu_of_kokkos() {
#if defined(KOKKOS_ENABLE_CUDA)
  return Gpu::cuda;
#elif defined(KOKKOS_ENABLE_HIP)
  return Gpu::hip;
#elif defined(KOKKOS_ENABLE_SYCL)
  auto const gpus = sycl::device::get_devices(sycl::info::device_type::gpu);
  return std::ranges::any_of(gpus, is_level_zero) ? Gpu::level_zero : Gpu::other;
#else
  return Gpu::none;
#endif
}

/// Whether what was detected holds for the device of an instance. SYCL's may be of several kinds.
template <class Exec>
bool is_of_detected_kind([[maybe_unused]] Exec const& exec) {
#ifdef KOKKOS_ENABLE_SYCL
  if constexpr (std::is_same_v<Exec, Kokkos::SYCL>) {
    return is_level_zero(exec.sycl_queue().get_device());
  } else {
    return Kokkos::is_initialized() && is_of_detected_kind(Kokkos::SYCL());
  }
#else
  return true;
#endif
}

/// MPICH's number for a kind of GPU. The kinds came one by one: MPICH 3.4, and the MPIs built on
/// it, have none for HIP.
inline std::optional<int> mpich_gpu_kind([[maybe_unused]] Gpu gpu) {
#if defined(MPIX_GPU_SUPPORT_CUDA)
  if (gpu == Gpu::cuda) return MPIX_GPU_SUPPORT_CUDA;
#endif
#if defined(MPIX_GPU_SUPPORT_HIP)
  if (gpu == Gpu::hip) return MPIX_GPU_SUPPORT_HIP;
#endif
#if defined(MPIX_GPU_SUPPORT_ZE)
  if (gpu == Gpu::level_zero) return MPIX_GPU_SUPPORT_ZE;
#endif
  return std::nullopt;
}

/// Whether the library says that it takes the memory of Kokkos's GPU; nothing if it has no query.
inline std::optional<bool> ask_mpi() {
#if defined(MPIX_GPU_SUPPORT_CUDA)
  std::optional<int> const kind = mpich_gpu_kind(gpu_of_kokkos());
  if (!kind) return std::nullopt;
  int supported = 0;
  return MPIX_GPU_query_support(*kind, &supported) == MPI_SUCCESS && supported != 0;
#elif defined(OMPI_HAVE_MPI_EXT_CUDA) && defined(KOKKOS_ENABLE_CUDA)
  return MPIX_Query_cuda_support() != 0;
#elif defined(OMPI_HAVE_MPI_EXT_ROCM) && defined(KOKKOS_ENABLE_HIP)
  return MPIX_Query_rocm_support() != 0;
#else
  return std::nullopt;
#endif
}

/// What was detected, on the first call. MPI must be running: before MPI_Init, the queries exit or
/// say no. Sumac's tests assign to this, to imitate other MPIs.
SUMAC_DETAIL_ONE_COPY inline Detection& detection() {
  // Never destroyed, for collectives in static destructors.
  static auto* const found = [] {
    MpiFacts const facts{mpi_version(), gpu_of_kokkos(), ask_mpi, environment};
    return new Detection(detect(facts));
  }();
  return *found;
}

}  // namespace sumac::detail
