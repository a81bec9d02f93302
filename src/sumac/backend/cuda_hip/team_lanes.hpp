// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The lanes of a Kokkos team on CUDA and HIP, where the team is a block with its vectors along x.

#include <sumac/backend/cuda_hip/runtime.hpp>

#ifdef SUMAC_DETAIL_HAS_WARPS

#include <cstddef>
#include <sumac/backend/cuda_hip/warp_lanes.hpp>
#include <sumac/backend/team_lanes.hpp>

namespace sumac::detail {

template <>
struct TeamLanesOf<WarpSpace> {
  template <class Range>
  __device__ explicit TeamLanesOf(Range const&) {}

  __device__ static int lane() { return static_cast<int>(threadIdx.x); }
  __device__ static int vector_length() { return static_cast<int>(blockDim.x); }
  __device__ static int team_rank() { return static_cast<int>(threadIdx.y); }
  __device__ static int team_size() { return static_cast<int>(blockDim.y); }
  __device__ static int warp_size() { return WarpLanes::lanes; }

  __device__ static void team_barrier() { __syncthreads(); }

  __device__ static std::byte* board() {
    __shared__ TeamBoard board;
    return board.bytes;
  }

#ifdef KOKKOS_ENABLE_CUDA
  __device__ static bool is_converged() { return __activemask() == ~0U; }
  __device__ static void barrier(LaneGroup group) { __syncwarp(mask_of(group)); }
  __device__ static unsigned shuffle(LaneGroup group, unsigned word, int source) {
    return __shfl_sync(mask_of(group), word, source);
  }

 private:
  __device__ static unsigned mask_of(LaneGroup group) {
    return ~0U >> (warp_size() - group.count) << group.first;
  }
#else
  __device__ static bool is_converged() { return true; }
  __device__ static void barrier(LaneGroup) { WarpLanes::warp_barrier(); }
  __device__ static unsigned shuffle(LaneGroup, unsigned word, int source) {
    return __shfl(word, source);
  }
#endif
};

static_assert(TeamLanes<TeamLanesOf<WarpSpace>>);

}  // namespace sumac::detail

#endif
