#pragma once

#include <Kokkos_Core.hpp>

#ifdef KOKKOS_ENABLE_CUDA

#include <atomic>
#include <cstddef>
#include <sumac/core/alignment.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/kokkos_compat.hpp>
#include <sumac/core/profiling.hpp>
#include <sumac/device/cuda_block.hpp>
#include <sumac/device/kokkos_limits.hpp>
#include <sumac/device/user_calls.hpp>
#include <sumac/device/workspace.hpp>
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

struct CudaBackend {
  using TeamBlock = CudaTeamBlock;

  static constexpr int lanes = CudaBlock::lanes;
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
      check(call, cudaSetDevice(exec.cuda_device()));
      check(call, cudaFuncGetAttributes(&found, entry_point<Kernel, Bounds, Args...>()));
      return resources_from(found);
    }();
    return resources;
  }

  /// Copies no argument on the host: copying an extended lambda allocates.
  template <class Kernel, class Bounds, class... Args>
  static void launch(Call const& call, Kokkos::Cuda const& exec,
                     [[maybe_unused]] Workspace<Kokkos::Cuda>& workspace, LaunchShape shape,
                     Args const&... args) {
    check(call, cudaSetDevice(exec.cuda_device()));
    compat::publish_atomic_locks();
    void const* const kernel = entry_point<Kernel, Bounds, Args...>();
    std::size_t const static_bytes =
        resources<Kernel, Bounds>(call, exec, args...).static_shared_bytes;
    if (shape.shared_bytes + static_bytes > exec.cuda_device_prop().sharedMemPerBlock) {
      // Always the most, so that host threads with different needs cannot undercut each other.
      auto const most =
          static_cast<int>(exec.cuda_device_prop().sharedMemPerBlockOptin - static_bytes);
      check(call, cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most));
    }

    void const* arguments[] = {&args...};
    [[maybe_unused]] std::byte* uploaded[sizeof...(Args)] = {};
    if constexpr (argument_bytes<Args...> > largest_arguments) {
      std::size_t const sizes[] = {sizeof(Args)...};
      std::byte* next = workspace.arguments.reserve(
          exec, sizeof...(Args) * upload_alignment + argument_bytes<Args...>, upload_alignment);
      for (std::size_t i = 0; i < sizeof...(Args); ++i) {
        copy(call, exec, next, arguments[i], sizes[i]);
        uploaded[i] = next;
        arguments[i] = &uploaded[i];
        next += round_up(sizes[i], upload_alignment);
      }
    }
    check(call,
          cudaLaunchKernel(kernel, dim3(shape.blocks), dim3(shape.width, shape.height),
                           const_cast<void**>(arguments), shape.shared_bytes, exec.cuda_stream()));
  }

  /// Queues a copy between memory that `exec` can access and the host.
  static void copy(Call const& call, Kokkos::Cuda const& exec, void* to, void const* from,
                   std::size_t bytes) {
    check(call, cudaSetDevice(exec.cuda_device()));
    check(call, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, exec.cuda_stream()));
  }

  /// Waits until the last kernel on `exec` has signalled through `flag`.
  static void wait(Call const& call, Kokkos::Cuda const& exec, unsigned const* flag) {
    FenceEvent const event(fence_name, exec);
    // On such a device the host may not touch managed memory until the kernel has really ended.
    if (exec.cuda_device_prop().concurrentManagedAccess == 0) {
      check(call, cudaStreamSynchronize(exec.cuda_stream()));
    }
    auto const signalled = [flag] { return *static_cast<unsigned const volatile*>(flag) != 0; };
    for (int polls = 1; !signalled(); ++polls) {
      if (polls < tuning::polls_per_stream_query) continue;
      polls = 0;
      // A kernel that faults never signals.
      cudaError_t const state = cudaStreamQuery(exec.cuda_stream());
      if (state == cudaErrorNotReady) continue;
      check(call, state);
      if (!signalled()) call.fail("the kernel ended without a result; the functor must return");
    }
    std::atomic_thread_fence(std::memory_order_acquire);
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

  static void check(Call const& call, cudaError_t code) {
    if (code == cudaSuccess) return;
    // Left in place, the error would be blamed on Kokkos's next launch.
    static_cast<void>(cudaGetLastError());
    call.fail("CUDA reports ", cudaGetErrorName(code), " (", cudaGetErrorString(code),
              "), from this call or earlier work on the device; compute-sanitizer finds a faulting "
              "kernel");
  }
};

}  // namespace sumac::detail

#undef SUMAC_DETAIL_GRID_CONSTANT
#endif
