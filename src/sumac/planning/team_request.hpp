// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A TeamPolicy as plain numbers for the planners, and the limits that all of them check it against.

#include <cstddef>
#include <functional>
#include <sumac/base/team_policy.hpp>
#include <sumac/planning/limit_violation.hpp>
#include <sumac/planning/limits.hpp>

namespace sumac::detail {

/// All that a TeamPolicy and its functor ask for.
struct TeamRequest {
  int league_size = 1;
  /// 0 for `Kokkos::AUTO`.
  int team_size = 0;
  int vector_length = 1;
  /// The policy's launch bounds; 0 for none.
  unsigned max_block_threads = 0;
  unsigned min_blocks = 0;
  ScratchRequest level0 = {};
  ScratchRequest level1 = {};
  /// The functor's `team_shmem_size`, if it has one.
  std::function<std::size_t(int)> functor_scratch = {};

  [[nodiscard]] std::size_t functor_bytes(int size) const {
    return functor_scratch ? functor_scratch(size) : 0;
  }
  [[nodiscard]] std::size_t level0_bytes(int size) const {
    return level0.bytes(size) + functor_bytes(size);
  }
};

/// Kokkos's team members keep this much shared memory for broadcasts and scans.
constexpr std::size_t team_buffer_bytes(int team_size) {
  return sizeof(double) * static_cast<std::size_t>(team_size + 2);
}

/// Which limit on a block's size, if any, `threads` exceeds. A `launch_bound` of 0 sets none.
constexpr LimitViolation block_violation(DeviceLimits const& device, KernelResources const& kernel,
                                         unsigned launch_bound, int threads) {
  return first_of(
      launch_bound > 0 ? exceeds(Limit::launch_bound, threads, launch_bound) : LimitViolation{},
      exceeds(Limit::block_threads, threads, device.threads_per_block),
      exceeds(Limit::registers, threads, kernel.max_block_threads));
}

/// The largest team size up to `most` for which `violation_at` finds nothing, or 0.
template <class ViolationAt>
int largest_fitting(int most, ViolationAt const& violation_at) {
  while (most > 0 && violation_at(most)) --most;
  return most;
}

}  // namespace sumac::detail
