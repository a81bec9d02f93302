// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The back end for HIP, SYCL and anything else. It waits and copies through Kokkos, and launches in
// the way that gives an execution space its lanes.

#include <Kokkos_Core.hpp>
#include <sumac/backend/concepts.hpp>
#include <sumac/backend/cuda_hip/warp_launcher.hpp>
#include <sumac/backend/generic/kokkos_queue.hpp>
#include <sumac/backend/generic/kokkos_teams.hpp>
#include <sumac/backend/sycl/sub_group_launcher.hpp>

namespace sumac::detail {

template <class Exec>
struct PortableBackend : KokkosQueue, TeamLauncher {};

#ifdef SUMAC_DETAIL_HAS_WARPS
template <>
struct PortableBackend<WarpSpace> : KokkosQueue, WarpLauncher {};
#endif

#ifdef KOKKOS_ENABLE_SYCL
template <>
struct PortableBackend<Kokkos::SYCL> : KokkosQueue, SubGroupLauncher {};
#endif

static_assert(
    GridBackendOf<PortableBackend<Kokkos::DefaultExecutionSpace>, Kokkos::DefaultExecutionSpace>);

}  // namespace sumac::detail
