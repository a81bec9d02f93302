// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The lanes of an NVIDIA warp or an AMD wavefront.

#include <sumac/backend/cuda_hip/runtime.hpp>

#ifdef SUMAC_DETAIL_HAS_WARPS

#include <cstddef>
#include <cstdint>
#include <sumac/backend/concepts.hpp>
#include <sumac/base/kokkos_compat.hpp>

namespace sumac::detail {

/// All lanes of a warp make each call.
struct WarpLanes {
#ifdef KOKKOS_ENABLE_CUDA
  static constexpr int lanes = 32;
  /// What the block's own calls take of its shared memory.
  static constexpr std::size_t own_shared_bytes = 0;

  __device__ static void warp_barrier() { __syncwarp(); }
  __device__ static unsigned vote(bool mine) { return __ballot_sync(~0U, mine); }
  __device__ static int from_lane(int value, int lane) { return __shfl_sync(~0U, value, lane); }

 protected:
  __device__ static unsigned from_partner(unsigned word, int distance) {
    return __shfl_xor_sync(~0U, word, distance);
  }
#else
  static constexpr int lanes = compat::hip_wavefront;
  /// `__syncthreads_or` has a buffer.
  static constexpr std::size_t own_shared_bytes = 256;

  /// The lanes run in lockstep, so this only binds the compiler.
  __device__ static void warp_barrier() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
  }
  __device__ static LaneMask<lanes> vote(bool mine) {
    return static_cast<LaneMask<lanes> >(__ballot(mine));
  }
  __device__ static int from_lane(int value, int lane) { return __shfl(value, lane); }

 protected:
  __device__ static unsigned from_partner(unsigned word, int distance) {
    return __shfl_xor(word, distance);
  }
#endif
};

}  // namespace sumac::detail

#endif
