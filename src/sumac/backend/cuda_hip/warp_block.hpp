// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What a kernel sees of its block on CUDA and HIP.

#include <sumac/backend/cuda_hip/runtime.hpp>

#ifdef SUMAC_DETAIL_HAS_WARPS

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstring>
#include <limits>
#include <sumac/backend/concepts.hpp>
#include <sumac/backend/cuda_hip/warp_lanes.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/base/kokkos_compat.hpp>

namespace sumac::detail {

struct WarpBlock : WarpLanes {
  __device__ static int thread() { return static_cast<int>(threadIdx.x); }
  __device__ static int threads() { return static_cast<int>(blockDim.x); }
  __device__ static int index() { return static_cast<int>(blockIdx.x); }
  __device__ static int count() { return static_cast<int>(gridDim.x); }

  template <class T>
  __device__ static std::byte* shared_memory() {
    std::byte* const first = dynamic_shared_memory();
    return alignof(T) <= 16 ? first : align_up(first, alignof(T));
  }

  __device__ static void barrier() { __syncthreads(); }

  /// A barrier that tells whether any thread passed true.
  __device__ static bool any(bool mine) { return __syncthreads_or(mine) != 0; }

  /// The or of all that the threads of the block pass.
  __device__ static unsigned collect_bits(unsigned mine) {
    unsigned all = 0;
    if (!any(mine != 0)) return all;
    for (unsigned bit = 1; bit != 0; bit *= 2) all |= any((mine & bit) != 0) ? bit : 0;
    return all;
  }

  /// Gives `received` the value of the lane whose number differs from this one's in the bits
  /// of `distance`. All lanes of the warp call it.
  template <class T>
  __device__ static void exchange(T& received, T const& value, int distance) {
    unsigned words[(sizeof(T) + 3) / 4] = {};
    memcpy(words, &value, sizeof(T));
#pragma unroll
    for (unsigned& word : words) word = from_partner(word, distance);
    memcpy(static_cast<void*>(&received), words, sizeof(T));
  }

  /// True in the one block that gets here last, which then sees all that the others wrote.
  __device__ __forceinline__ static bool arrives_last(unsigned* arrivals) {
#ifdef KOKKOS_ENABLE_HIP
    // An AMD wavefront passes a barrier while its stores are still under way.
    __threadfence();
#endif
    __syncthreads();
    unsigned const others = gridDim.x - 1;
    return __syncthreads_or(threadIdx.x + threadIdx.y == 0 &&
                            count_arrival(arrivals, others) == others) != 0;
  }

  /// Lets the host see all that this thread has written or seen, and then the flag.
  __device__ static void signal_host(unsigned* flag) {
    __threadfence_system();
    *static_cast<unsigned volatile*>(flag) = 1;
  }

 private:
  __device__ static std::byte* dynamic_shared_memory() {
    extern __shared__ __align__(16) std::byte sumac_shared_memory[];
    return sumac_shared_memory;
  }

  /// Returns the old count. The increment that passes `others` wraps it to zero.
  __device__ static unsigned count_arrival(unsigned* arrivals, unsigned others) {
    unsigned before = 0;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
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

/// A block laid out as a Kokkos team, with vector lanes along x. It shows one thread for each
/// member.
struct WarpTeamBlock : WarpBlock {
  __device__ static int lane() { return static_cast<int>(threadIdx.x); }
  __device__ static int vector_length() { return static_cast<int>(blockDim.x); }
  __device__ static int team_rank() { return static_cast<int>(threadIdx.y); }

  /// For any lane but a member's first, a number beyond all work.
  __device__ static int thread() { return lane() == 0 ? team_rank() : beyond; }
  __device__ static int threads() { return static_cast<int>(blockDim.y); }

  /// Calls `work`, through a copy compiled for plain teams of `Size` if this is one. Knowing the
  /// stride, the compiler unrolls nested ranges, and so overlaps their loads.
  template <unsigned Size, class Work>
  __device__ __forceinline__ static void favouring(Work const& work) {
    if (blockDim.x == 1 && blockDim.y == Size) {
#ifdef __CUDA_ARCH__
      __builtin_assume(blockDim.x == 1);
      __builtin_assume(blockDim.y == Size);
      __builtin_assume(threadIdx.y < Size);
#endif
      work();
    } else {
      work();
    }
  }

  template <class Teams>
  __device__ static Kokkos::TeamPolicy<WarpSpace>::member_type member(Teams const& teams,
                                                                      int league_rank) {
    return compat::team_member<WarpSpace>(shared_memory<double>(), teams.buffer_bytes,
                                          teams.level0_bytes,
                                          teams.level1 + teams.level1_bytes * blockIdx.x,
                                          teams.level1_bytes, league_rank, teams.league_size);
  }

 private:
  static constexpr int beyond = std::numeric_limits<int>::max() / 2;
};

static_assert(LaneBlock<WarpBlock>);

}  // namespace sumac::detail

#endif
