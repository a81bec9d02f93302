// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <sumac/backend/cuda_hip/runtime.hpp>

#ifdef SUMAC_DETAIL_HAS_WARPS

#include <cstdint>
#include <sumac/backend/active_lanes.hpp>
#include <sumac/backend/concepts.hpp>
#include <sumac/backend/cuda_hip/warp_lanes.hpp>

namespace sumac::detail {

class ActiveWarpLanes {
  using Mask = LaneMask<WarpLanes::lanes>;

 public:
  [[nodiscard]] __device__ Mask mask() const { return mask_; }

#ifdef KOKKOS_ENABLE_CUDA
  __device__ ActiveWarpLanes() : mask_(__activemask()) {}

  __device__ static int lane() {
    int lane = 0;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
  }
  [[nodiscard]] __device__ Mask vote(bool mine) const { return __ballot_sync(mask_, mine); }
  [[nodiscard]] __device__ std::uint64_t shuffle(std::uint64_t word, int source) const {
    return __shfl_sync(mask_, word, source);
  }
#else
  __device__ ActiveWarpLanes() : mask_(vote(true)) {}

  __device__ static int lane() { return static_cast<int>(__lane_id()); }
  __device__ static Mask vote(bool mine) { return WarpLanes::vote(mine); }
  __device__ static std::uint64_t shuffle(std::uint64_t word, int source) {
    return __shfl(word, source);
  }
#endif

 private:
  Mask mask_;
};

template <>
struct AnyKernelOf<WarpSpace> {
  using Lanes = ActiveWarpLanes;
  __device__ static unsigned group() { return blockIdx.x + blockIdx.y + blockIdx.z; }
};

static_assert(ActiveLanes<ActiveWarpLanes>);

}  // namespace sumac::detail

#endif
