// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <sumac/backend/cuda_hip/runtime.hpp>

#ifdef SUMAC_DETAIL_HAS_WARPS

#include <cstdint>
#include <sumac/backend/active_lanes.hpp>
#include <sumac/backend/concepts.hpp>
#include <sumac/backend/cuda_hip/warp_lanes.hpp>

namespace sumac::detail {

/// With `Whole`, they are known to be the whole warp, and CUDA need not check that at each call.
template <bool Whole = false>
class ActiveWarpLanes {
  using Mask = LaneMask<WarpLanes::lanes>;

 public:
  using WholeWarp = ActiveWarpLanes<true>;

  [[nodiscard]] __device__ Mask mask() const { return Whole ? ~Mask{0} : mask_; }
  [[nodiscard]] __device__ bool is_whole() const { return mask() == static_cast<Mask>(~Mask{0}); }

#ifdef KOKKOS_ENABLE_CUDA
  __device__ ActiveWarpLanes() : mask_(Whole ? 0 : __activemask()) {}

  __device__ static int lane() {
    int lane = 0;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
  }
  [[nodiscard]] __device__ Mask vote(bool mine) const { return __ballot_sync(mask(), mine); }
  [[nodiscard]] __device__ std::uint64_t shuffle(std::uint64_t word, int source) const {
    return __shfl_sync(mask(), word, source);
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
  using Lanes = ActiveWarpLanes<>;
  __device__ static unsigned group() { return blockIdx.x + blockIdx.y + blockIdx.z; }
};

static_assert(ActiveLanes<ActiveWarpLanes<>>);

}  // namespace sumac::detail

#endif
