// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>

#ifdef KOKKOS_ENABLE_CUDA

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <sumac/backend/concepts.hpp>
#include <sumac/backend/cuda_hip/graphs.hpp>
#include <sumac/backend/cuda_hip/marker.hpp>
#include <sumac/backend/cuda_hip/runtime.hpp>
#include <sumac/backend/cuda_hip/warp_launcher.hpp>
#include <sumac/backend/workspace_memory.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/profiling.hpp>
#include <sumac/planning/tuning/grid.hpp>

namespace sumac::detail {

/// Launches as on HIP. It adds graphs, a wait without a fence, and checks of addresses.
struct CudaBackend : WarpLauncher {
  using Marker = CudaMarker;

  /// Queues a copy between memory that `exec` can access and the host.
  static void copy(Call const& call, Kokkos::Cuda const& exec, void* to, void const* from,
                   std::size_t bytes) {
    select_device(call, exec);
    check_runtime(call, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, exec.cuda_stream()));
  }

  /// Waits until the last kernel on `exec` has signalled through `flag`.
  static void wait(Call const& call, Kokkos::Cuda const& exec, unsigned const* flag) {
    FenceEvent const event(fence_name, exec);
    // On such a device the host may not touch managed memory until the kernel has really ended.
    if (exec.cuda_device_prop().concurrentManagedAccess == 0) {
      check_runtime(call, cudaStreamSynchronize(exec.cuda_stream()));
    }
    auto const signalled = [flag] { return *static_cast<unsigned const volatile*>(flag) != 0; };
    for (int polls = 1; !signalled(); ++polls) {
      if (polls < tuning::Grid::polls_per_stream_query) continue;
      polls = 0;
      // A kernel that faults never signals.
      cudaError_t const state = cudaStreamQuery(exec.cuda_stream());
      if (state == cudaErrorNotReady) continue;
      check_runtime(call, state);
      if (!signalled()) call.fail("the kernel ended without a result; the functor must return");
    }
    std::atomic_thread_fence(std::memory_order_acquire);
  }

  static void drain(Call const& call, Kokkos::Cuda const& exec) {
    FenceEvent const event(fence_name, exec);
    check_runtime(call, cudaStreamSynchronize(exec.cuda_stream()));
  }

  /// Unlike the stream's handle, it is never reused, and tells threads' default streams apart.
  static std::uint64_t queue_id(Call const& call, Kokkos::Cuda const& exec) {
    unsigned long long id = 0;
    check_runtime(call, cudaStreamGetId(exec.cuda_stream(), &id));
    return id;
  }

  static bool is_capturing(Call const& call, Kokkos::Cuda const& exec) {
    return is_being_captured(call, exec);
  }

  static WorkspaceMemory<Kokkos::Cuda>* graph_memory(Call const& call, Kokkos::Cuda const& exec) {
    return GraphWorkspaces::lend(call, exec);
  }

  /// Whether the side that is to write to an address cannot reach it.
  static bool is_misplaced(Call const& call, Kokkos::Cuda const& exec, void const* address,
                           bool by_host) {
    // Such a device, as in Grace Hopper, reaches all of the host's memory.
    if (!by_host && exec.cuda_device_prop().pageableMemoryAccess != 0) return false;
    cudaPointerAttributes found{};
    check_runtime(call, cudaPointerGetAttributes(&found, address));
    return found.type == (by_host ? cudaMemoryTypeDevice : cudaMemoryTypeUnregistered);
  }
};

static_assert(GridBackendOf<CudaBackend, Kokkos::Cuda>);

}  // namespace sumac::detail

#endif
