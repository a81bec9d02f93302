// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>

#ifdef KOKKOS_ENABLE_CUDA

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <sumac/backend/concepts.hpp>
#include <sumac/backend/cuda/block.hpp>
#include <sumac/backend/cuda/error.hpp>
#include <sumac/backend/cuda/graphs.hpp>
#include <sumac/backend/cuda/marker.hpp>
#include <sumac/backend/kokkos_limits.hpp>
#include <sumac/backend/user_calls.hpp>
#include <sumac/backend/workspace_memory.hpp>
#include <sumac/core/alignment.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/kokkos_compat.hpp>
#include <sumac/core/profiling.hpp>
#include <sumac/planning/limits.hpp>
#include <sumac/planning/tuning.hpp>

// Keeps a kernel from copying an argument whose address it takes.
#if defined(__grid_constant__) && (!defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700)
#define SUMAC_DETAIL_GRID_CONSTANT __grid_constant__
#else
#define SUMAC_DETAIL_GRID_CONSTANT
#endif

namespace sumac::detail {

// Static, as Kokkos's kernels are: each translation unit has its own table of atomic locks.
template <class Kernel, class Bounds, class... Args>
__global__ static void __launch_bounds__(Bounds::maxTperB, Bounds::minBperSM)
    cuda_kernel(SUMAC_DETAIL_GRID_CONSTANT Args const... args) {
  Kernel::run(CudaBlock{}, args...);
}

template <class Kernel, class Bounds, class... Args>
__global__ static void __launch_bounds__(Bounds::maxTperB, Bounds::minBperSM)
    cuda_kernel_with_large_arguments(Args const* __restrict__... args) {
  Kernel::run(CudaBlock{}, *args...);
}

inline bool is_being_captured(Call const& call, Kokkos::Cuda const& exec) {
  auto status = cudaStreamCaptureStatusNone;
  check_cuda(call, cudaStreamIsCapturing(exec.cuda_stream(), &status));
  return status != cudaStreamCaptureStatusNone;
}

/// Gives this translation unit its table of atomic locks, by a copy that would spoil a capture.
[[maybe_unused]] static void prepare_translation_unit(Call const& call, Kokkos::Cuda const& exec) {
  static std::atomic<bool> prepared = false;
  if (prepared.load(std::memory_order_acquire)) return;
  if (is_being_captured(call, exec))
    call.fail("only a warm call can be captured in a graph; make it once before the capture");
  compat::publish_atomic_locks();
  prepared = true;
}

struct CudaBackend {
  using TeamBlock = CudaTeamBlock;
  using Marker = CudaMarker;

  static constexpr bool copies_bytes = true;
  static constexpr int lanes = CudaBlock::lanes;
  static constexpr bool blocks_may_wait = true;
#if defined(__CUDACC_RDC__) || defined(__CLANG_RDC__)
  // A bounded kernel fails to link with a function, in another file, that needs more registers.
  static constexpr bool takes_tuned_bounds = false;
#else
  static constexpr bool takes_tuned_bounds = true;
#endif

  SUMAC_DETAIL_USER_CALLS(__device__ __forceinline__)

  static DeviceLimits limits(Kokkos::Cuda const& exec) { return device_limits(exec); }

  template <class Kernel, class Bounds, class... Args>
  static KernelResources resources(Call const& call, Kokkos::Cuda const& exec, Args const&...) {
    static KernelResources const resources = [&] {
      cudaFuncAttributes found{};
      check_cuda(call, cudaSetDevice(exec.cuda_device()));
      prepare_translation_unit(call, exec);
      check_cuda(call, cudaFuncGetAttributes(&found, entry_point<Kernel, Bounds, Args...>()));
      return resources_from(found);
    }();
    return resources;
  }

  /// Copies no argument on the host: copying an extended lambda allocates.
  template <class Kernel, class Bounds, class... Args>
  static void launch(Call const& call, Kokkos::Cuda const& exec, [[maybe_unused]] auto& workspace,
                     LaunchShape shape, Args const&... args) {
    check_cuda(call, cudaSetDevice(exec.cuda_device()));
    prepare_translation_unit(call, exec);
    void const* const kernel = entry_point<Kernel, Bounds, Args...>();
    std::size_t const static_bytes =
        resources<Kernel, Bounds>(call, exec, args...).static_shared_bytes;
    if (shape.shared_bytes + static_bytes > exec.cuda_device_prop().sharedMemPerBlock) {
      // Always the most, so that host threads with different needs cannot undercut each other.
      auto const most =
          static_cast<int>(exec.cuda_device_prop().sharedMemPerBlockOptin - static_bytes);
      check_cuda(call,
                 cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most));
    }

    void const* arguments[] = {&args...};
    [[maybe_unused]] std::byte* uploaded[sizeof...(Args)] = {};
    if constexpr (argument_bytes<Args...> > largest_arguments) {
      std::size_t const sizes[] = {sizeof(Args)...};
      std::byte* next = workspace.reserve(
          Area::arguments, sizeof...(Args) * upload_alignment + argument_bytes<Args...>,
          upload_alignment);
      for (std::size_t i = 0; i < sizeof...(Args); ++i) {
        workspace.upload(next, arguments[i], sizes[i]);
        uploaded[i] = next;
        arguments[i] = &uploaded[i];
        next += round_up(sizes[i], upload_alignment);
      }
    }
    check_cuda(call, cudaLaunchKernel(kernel, dim3(shape.blocks), dim3(shape.width, shape.height),
                                      const_cast<void**>(arguments), shape.shared_bytes,
                                      exec.cuda_stream()));
  }

  /// Queues a copy between memory that `exec` can access and the host.
  static void copy(Call const& call, Kokkos::Cuda const& exec, void* to, void const* from,
                   std::size_t bytes) {
    check_cuda(call, cudaSetDevice(exec.cuda_device()));
    check_cuda(call, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, exec.cuda_stream()));
  }

  /// Waits until the last kernel on `exec` has signalled through `flag`.
  static void wait(Call const& call, Kokkos::Cuda const& exec, unsigned const* flag) {
    FenceEvent const event(fence_name, exec);
    // On such a device the host may not touch managed memory until the kernel has really ended.
    if (exec.cuda_device_prop().concurrentManagedAccess == 0) {
      check_cuda(call, cudaStreamSynchronize(exec.cuda_stream()));
    }
    auto const signalled = [flag] { return *static_cast<unsigned const volatile*>(flag) != 0; };
    for (int polls = 1; !signalled(); ++polls) {
      if (polls < tuning::polls_per_stream_query) continue;
      polls = 0;
      // A kernel that faults never signals.
      cudaError_t const state = cudaStreamQuery(exec.cuda_stream());
      if (state == cudaErrorNotReady) continue;
      check_cuda(call, state);
      if (!signalled()) call.fail("the kernel ended without a result; the functor must return");
    }
    std::atomic_thread_fence(std::memory_order_acquire);
  }

  static void drain(Call const& call, Kokkos::Cuda const& exec) {
    FenceEvent const event(fence_name, exec);
    check_cuda(call, cudaStreamSynchronize(exec.cuda_stream()));
  }

  /// Unlike the stream's handle, it is never reused, and tells threads' default streams apart.
  static std::uint64_t queue_id(Call const& call, Kokkos::Cuda const& exec) {
    unsigned long long id = 0;
    check_cuda(call, cudaStreamGetId(exec.cuda_stream(), &id));
    return id;
  }

  static bool is_capturing(Call const& call, Kokkos::Cuda const& exec) {
    return is_being_captured(call, exec);
  }

  static WorkspaceMemory<Kokkos::Cuda>* graph_memory(Call const& call, Kokkos::Cuda const& exec) {
    return GraphWorkspaces::lend(call, exec);
  }

  /// Whether the side that is to write to an address cannot reach it.
  static bool is_misplaced(Call const& call, Kokkos::Cuda const&, void const* address,
                           bool by_host) {
    cudaPointerAttributes found{};
    check_cuda(call, cudaPointerGetAttributes(&found, address));
    return found.type == (by_host ? cudaMemoryTypeDevice : cudaMemoryTypeUnregistered);
  }

 private:
  /// The limit that holds for every CUDA version and architecture.
  static constexpr std::size_t largest_arguments = 4096;
  static constexpr std::size_t upload_alignment = 256;

  template <class... Args>
  static constexpr std::size_t argument_bytes = ((sizeof(Args) + alignof(Args)) + ...);

  template <class Kernel, class Bounds, class... Args>
  static void const* entry_point() {
    if constexpr (argument_bytes<Args...> > largest_arguments) {
      return reinterpret_cast<void const*>(
          &cuda_kernel_with_large_arguments<Kernel, Bounds, Args...>);
    } else {
      return reinterpret_cast<void const*>(&cuda_kernel<Kernel, Bounds, Args...>);
    }
  }
};

static_assert(LaneBlock<CudaBlock>);
static_assert(GridBackendOf<CudaBackend, Kokkos::Cuda>);

}  // namespace sumac::detail

#undef SUMAC_DETAIL_GRID_CONSTANT
#endif
