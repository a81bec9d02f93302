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
  __device__ static void barrier(LaneSpan span) { __syncwarp(mask_of(span)); }
  __device__ static unsigned shuffle(LaneSpan span, unsigned word, int source) {
    return __shfl_sync(mask_of(span), word, source);
  }

 private:
  __device__ static unsigned mask_of(LaneSpan span) {
    return ~0U >> (warp_size() - span.count) << span.first;
  }
#else
  __device__ static void barrier(LaneSpan) { WarpLanes::warp_barrier(); }
  __device__ static unsigned shuffle(LaneSpan, unsigned word, int source) {
    return __shfl(word, source);
  }
#endif
};

static_assert(TeamLanes<TeamLanesOf<WarpSpace>>);

}  // namespace sumac::detail

#endif
