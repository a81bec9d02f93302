#pragma once

#include <Kokkos_Core.hpp>

#ifdef KOKKOS_ENABLE_CUDA

#include <atomic>
#include <cstddef>
#include <cstring>
#include <sumac/core/alignment.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/kokkos_compat.hpp>
#include <sumac/core/profiling.hpp>
#include <sumac/device/user_calls.hpp>
#include <sumac/device/workspace.hpp>
#include <sumac/planning/grid_plan.hpp>
#include <sumac/planning/limits.hpp>
#include <sumac/planning/tuning.hpp>

// Keeps a kernel from copying an argument whose address it takes.
#if defined(__grid_constant__) && (!defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700)
#define SUMAC_DETAIL_GRID_CONSTANT __grid_constant__
#else
#define SUMAC_DETAIL_GRID_CONSTANT
#endif

namespace sumac::detail {

struct CudaBlock {
  static constexpr int lanes = 32;

  __device__ static int thread() { return static_cast<int>(threadIdx.x); }
  __device__ static int threads() { return static_cast<int>(blockDim.x); }
  __device__ static int index() { return static_cast<int>(blockIdx.x); }
  __device__ static int count() { return static_cast<int>(gridDim.x); }

  __device__ static std::byte* shared_memory() {
    extern __shared__ __align__(16) std::byte sumac_shared_memory[];
    return sumac_shared_memory;
  }

  __device__ static void barrier() { __syncthreads(); }

  /// Gives `received` the value of the lane whose number differs from this one's in the bit
  /// `distance`. All lanes of the warp call it.
  template <class T>
  __device__ static void exchange(T& received, T const& value, int distance) {
    unsigned words[(sizeof(T) + 3) / 4] = {};
    memcpy(words, &value, sizeof(T));
#pragma unroll
    for (unsigned& word : words) word = __shfl_xor_sync(~0U, word, distance);
    memcpy(&received, words, sizeof(T));
  }

  /// True in the one block that gets here last, which then sees all that the others wrote.
  __device__ static bool arrives_last(unsigned* arrivals) {
    __syncthreads();
    unsigned const others = gridDim.x - 1;
    return __syncthreads_or(threadIdx.x == 0 && count_arrival(arrivals, others) == others) != 0;
  }

  /// Lets the host see all that this thread has written or seen, and then the flag.
  __device__ static void signal_host(unsigned* flag) {
    __threadfence_system();
    *static_cast<unsigned volatile*>(flag) = 1;
  }

 private:
  /// Returns the old count. The increment that passes `others` wraps it to zero.
  __device__ static unsigned count_arrival(unsigned* arrivals, unsigned others) {
    unsigned before = 0;
#if __CUDA_ARCH__ >= 700
    // 0.3 us sooner than the two fences below, on an H100.
    asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;"
                 : "=r"(before)
                 : "l"(arrivals), "r"(others)
                 : "memory");
#else
    __threadfence();
    before = atomicInc(arrivals, others);
    __threadfence();
#endif
    return before;
  }
};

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
  static constexpr int lanes = CudaBlock::lanes;
#if defined(__CUDACC_RDC__) || defined(__CLANG_RDC__)
  // A bounded kernel fails to link with a function, in another file, that needs more registers.
  static constexpr bool takes_tuned_bounds = false;
#else
  static constexpr bool takes_tuned_bounds = true;
#endif

  SUMAC_DETAIL_USER_CALLS(__device__ __forceinline__)

  static DeviceLimits limits(Kokkos::Cuda const& exec) {
    cudaDeviceProp const& device = exec.cuda_device_prop();
    return {.multiprocessors = device.multiProcessorCount,
            .lanes = lanes,
            .threads_per_multiprocessor = device.maxThreadsPerMultiProcessor,
            .registers_per_multiprocessor = device.regsPerMultiprocessor,
            .shared_bytes_per_multiprocessor = device.sharedMemPerMultiprocessor,
            .shared_bytes_per_block = device.sharedMemPerBlockOptin};
  }

  template <class Kernel, class Bounds, class... Args>
  static KernelResources resources(Call const& call, Kokkos::Cuda const& exec, Args const&...) {
    static KernelResources const resources = [&] {
      cudaFuncAttributes found{};
      check(call, cudaSetDevice(exec.cuda_device()));
      check(call, cudaFuncGetAttributes(&found, entry_point<Kernel, Bounds, Args...>()));
      return KernelResources{found.maxThreadsPerBlock, found.numRegs, found.localSizeBytes};
    }();
    return resources;
  }

  /// Copies no argument on the host: copying an extended lambda allocates.
  template <class Kernel, class Bounds, class... Args>
  static void launch(Call const& call, Kokkos::Cuda const& exec,
                     [[maybe_unused]] Workspace<Kokkos::Cuda>& workspace, GridPlan const& plan,
                     Args const&... args) {
    check(call, cudaSetDevice(exec.cuda_device()));
    compat::publish_atomic_locks();
    void const* const kernel = entry_point<Kernel, Bounds, Args...>();
    if (plan.shared_bytes > exec.cuda_device_prop().sharedMemPerBlock) {
      allow_all_shared_memory(call, exec, kernel);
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
          cudaLaunchKernel(kernel, dim3(plan.blocks), dim3(plan.block_threads),
                           const_cast<void**>(arguments), plan.shared_bytes, exec.cuda_stream()));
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

  /// Always asks for the most, so that host threads with different needs cannot undercut each
  /// other.
  static void allow_all_shared_memory(Call const& call, Kokkos::Cuda const& exec,
                                      void const* kernel) {
    auto const most = static_cast<int>(exec.cuda_device_prop().sharedMemPerBlockOptin);
    check(call, cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most));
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
