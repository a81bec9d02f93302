// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Launches Sumac's kernels through CUDA's or HIP's runtime. Kokkos's teams would hide a kernel's
// registers from the planners, and on CUDA most of the shared memory.

#include <algorithm>
#include <cstring>
#include <sumac/backend/cuda_hip/runtime.hpp>

#ifdef SUMAC_DETAIL_HAS_WARPS

#include <Kokkos_Core.hpp>
#include <atomic>
#include <cstddef>
#include <sumac/backend/cuda_hip/warp_block.hpp>
#include <sumac/backend/kokkos_limits.hpp>
#include <sumac/backend/user_calls.hpp>
#include <sumac/backend/workspace_memory.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/kokkos_compat.hpp>
#include <sumac/planning/limits.hpp>
#include <sumac/planning/tuning/grid.hpp>
#include <type_traits>

// Keeps a kernel from copying an argument whose address it takes.
#if defined(__grid_constant__) && (!defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700)
#define SUMAC_DETAIL_GRID_CONSTANT __grid_constant__
#else
#define SUMAC_DETAIL_GRID_CONSTANT
#endif

namespace sumac::detail {

#if defined(__CUDACC_RDC__) || defined(__CLANG_RDC__)
// A bounded kernel fails to link with a function, in another file, that needs more registers.
inline constexpr bool may_add_bounds = false;
#else
inline constexpr bool may_add_bounds = true;
#endif

#ifdef KOKKOS_ENABLE_CUDA
template <class Bounds>
using CompiledBounds = Bounds;
#else
/// HIP compiles an unbounded kernel for blocks of 1,024, which leaves each thread 128 registers.
/// Exact sums spill those.
template <class Bounds>
using CompiledBounds =
    std::conditional_t<Bounds::maxTperB == 0,
                       Kokkos::LaunchBounds<may_add_bounds ? tuning::Grid::largest_block : 1024>,
                       Bounds>;
#endif

// Static, as Kokkos's kernels are: each translation unit has its own table of atomic locks.
template <class Kernel, class Bounds, class... Args>
__global__ static void __launch_bounds__(Bounds::maxTperB, Bounds::minBperSM)
    gpu_kernel(SUMAC_DETAIL_GRID_CONSTANT Args const... args) {
  Kernel::run(WarpBlock{}, args...);
}

template <class Kernel, class Bounds, class... Args>
__global__ static void __launch_bounds__(Bounds::maxTperB, Bounds::minBperSM)
    gpu_kernel_with_large_arguments(Args const* __restrict__... args) {
  Kernel::run(WarpBlock{}, *args...);
}

/// Gives this translation unit its table of atomic locks, by a copy that would spoil a capture.
[[maybe_unused]] static void prepare_translation_unit(Call const& call, WarpSpace const& exec) {
  static std::atomic<bool> prepared = false;
  if (prepared.load(std::memory_order_acquire)) return;
  if (is_being_captured(call, exec))
    call.fail("only a warm call can be captured in a graph; make it once before the capture");
  compat::publish_atomic_locks();
  prepared = true;
}

/// A kernel, and its argument: a piece of a larger argument of another kernel.
template <std::size_t Bytes>
struct StorePiece {
  std::byte* to;
  std::size_t size;
  std::byte bytes[Bytes];

  __device__ static void run(WarpBlock, StorePiece const& piece) {
    for (std::size_t k = threadIdx.x; k < piece.size; k += blockDim.x) piece.to[k] = piece.bytes[k];
  }
};

struct WarpLauncher {
  using TeamBlock = WarpTeamBlock;

  static constexpr bool copies_bytes = true;
  static constexpr int lanes = WarpBlock::lanes;
  static constexpr bool blocks_may_wait = true;
  static constexpr bool takes_tuned_bounds = may_add_bounds;
  static constexpr bool compiles_at_launch = false;

  SUMAC_DETAIL_USER_CALLS(__device__ __forceinline__)

  static DeviceLimits limits(WarpSpace const& exec) {
    DeviceLimits limits = device_limits(exec);
    limits.shared_bytes_per_block -= WarpBlock::own_shared_bytes;
    return limits;
  }

  template <class Kernel, class Bounds, class... Args>
  static KernelResources resources(Call const& call, WarpSpace const& exec, Args const&...) {
    static KernelResources const resources = [&] {
      SUMAC_DETAIL_RUNTIME(FuncAttributes) found{};
      select_device(call, exec);
      prepare_translation_unit(call, exec);
      check_runtime(call, SUMAC_DETAIL_RUNTIME(FuncGetAttributes)(
                              &found, entry_point<Kernel, Bounds, Args...>()));
      return resources_from(found);
    }();
    return resources;
  }

  /// Copies no argument on the host: copying an extended lambda allocates.
  template <class Kernel, class Bounds, class... Args>
  static void launch(Call const& call, WarpSpace const& exec, [[maybe_unused]] auto& workspace,
                     LaunchShape shape, Args const&... args) {
    select_device(call, exec);
    prepare_translation_unit(call, exec);
    void const* const kernel = entry_point<Kernel, Bounds, Args...>();
#ifdef KOKKOS_ENABLE_CUDA
    std::size_t const static_bytes =
        resources<Kernel, Bounds>(call, exec, args...).static_shared_bytes;
    if (shape.shared_bytes + static_bytes > exec.cuda_device_prop().sharedMemPerBlock) {
      // Always the most, so that host threads with different needs cannot undercut each other.
      auto const most =
          static_cast<int>(exec.cuda_device_prop().sharedMemPerBlockOptin - static_bytes);
      check_runtime(
          call, cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most));
    }
#endif

    void const* arguments[] = {&args...};
    [[maybe_unused]] std::byte* uploaded[sizeof...(Args)] = {};
    if constexpr (argument_bytes<Args...> > largest_arguments) {
      std::size_t const sizes[] = {sizeof(Args)...};
      std::byte* next = workspace.reserve(
          Area::arguments, sizeof...(Args) * upload_alignment + argument_bytes<Args...>,
          upload_alignment);
      for (std::size_t i = 0; i < sizeof...(Args); ++i) {
        upload(call, exec, workspace, next, arguments[i], sizes[i]);
        uploaded[i] = next;
        arguments[i] = &uploaded[i];
        next += round_up(sizes[i], upload_alignment);
      }
    }
    check_runtime(call, SUMAC_DETAIL_RUNTIME(LaunchKernel)(
                            kernel, dim3(shape.blocks), dim3(shape.width, shape.height),
                            const_cast<void**>(arguments), shape.shared_bytes, stream_of(exec)));
  }

 private:
  /// The limit that holds for every version and architecture.
  static constexpr std::size_t largest_arguments = 4096;
  static constexpr std::size_t upload_alignment = 256;

  template <class... Args>
  static constexpr std::size_t argument_bytes = ((sizeof(Args) + alignof(Args)) + ...);

  /// Sends an argument in pieces, each as the argument of a small kernel. An asynchronous copy
  /// might read the caller's stack after the call has returned.
  template <std::size_t Bytes = largest_arguments - 64>
  static void upload(Call const& call, WarpSpace const& exec, auto& workspace, std::byte* to,
                     void const* from, std::size_t bytes) {
    for (std::size_t done = 0; done < bytes; done += Bytes) {
      StorePiece<Bytes> piece{to + done, std::min(bytes - done, Bytes), {}};
      std::memcpy(piece.bytes, static_cast<std::byte const*>(from) + done, piece.size);
      launch<StorePiece<Bytes>, Kokkos::LaunchBounds<>>(
          call, exec, workspace, {1, tuning::Grid::spread_block, 1, 0}, piece);
    }
  }

  template <class Kernel, class Bounds, class... Args>
  static void const* entry_point() {
    if constexpr (argument_bytes<Args...> > largest_arguments) {
      return reinterpret_cast<void const*>(
          &gpu_kernel_with_large_arguments<Kernel, CompiledBounds<Bounds>, Args...>);
    } else {
      return reinterpret_cast<void const*>(&gpu_kernel<Kernel, CompiledBounds<Bounds>, Args...>);
    }
  }
};

}  // namespace sumac::detail

#undef SUMAC_DETAIL_GRID_CONSTANT
#endif
