// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Chooses the back end for each execution space. The portable one serves all that have none of
// their own.

#include <Kokkos_Core.hpp>
#include <sumac/backend/cuda_hip/cuda_backend.hpp>
#include <sumac/backend/host/backend.hpp>
#include <sumac/backend/portable.hpp>
#include <sumac/base/concepts.hpp>
#include <type_traits>

namespace sumac::detail {

template <class Exec>
struct BackendFor {
  using type = PortableBackend<Exec>;
};

// Sumac's tests define this as a back end's header, to run that in place of the usual ones.
#ifndef SUMAC_DETAIL_BACKEND

#if defined(KOKKOS_ENABLE_CUDA) && !defined(SUMAC_USE_PORTABLE_BACKEND)
template <>
struct BackendFor<Kokkos::Cuda> {
  using type = CudaBackend;
};
#endif

#ifdef KOKKOS_ENABLE_SERIAL
template <>
struct BackendFor<Kokkos::Serial> {
  using type = HostBackend;
};
#endif

#ifdef KOKKOS_ENABLE_OPENMP
template <>
struct BackendFor<Kokkos::OpenMP> {
  using type = HostBackend;
};
#endif

#ifdef KOKKOS_ENABLE_THREADS
template <>
struct BackendFor<Kokkos::Threads> {
  using type = HostBackend;
};
#endif

#endif

template <class Exec>
using backend_for = typename BackendFor<Exec>::type;

/// Whether a few host threads do the work, where other back ends launch a grid of blocks.
template <class Exec>
inline constexpr bool runs_on_host = std::is_same_v<backend_for<Exec>, HostBackend>;

}  // namespace sumac::detail

#ifdef SUMAC_DETAIL_BACKEND
#include SUMAC_DETAIL_BACKEND
#endif
