// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <algorithm>
#include <cstddef>
#include <sumac/planning/tuning/gpu.hpp>

namespace sumac::detail::tuning {

/// Reductions under a TeamPolicy.
struct DefaultTeams {
  /// Under `Kokkos::AUTO`, as Kokkos prefers it. Smaller teams share less, and larger ones wait
  /// longer at barriers.
  static constexpr int preferred_team_threads = 128;

  /// Fewer teams run at once if their level-1 scratch would take more than this part of the memory.
  static constexpr std::size_t memory_per_level1_byte = 16;

  /// Up to this size Kokkos's own merge of a team is used: it is fastest, and safe on every back
  /// end.
  static constexpr std::size_t largest_kokkos_team_value = 256;

  /// Up to this size a value with a team form is a variable of each thread, which touches little of
  /// it. The driver reserves that much local memory for every thread that the device can hold.
  static constexpr std::size_t largest_per_result_value = 6 << 10;

  /// The static shared memory of a kernel with a nested call. It holds a double for each of 32
  /// warps; wider values take turns.
  static constexpr std::size_t board_bytes = 256;

  /// Some milliseconds on the host, and most of a second on a GPU.
  static constexpr int polls_for_an_earlier_team = 1 << 20;

  /// Separately locked values of a Collector: enough that teams seldom wait, within 8 MiB.
  static constexpr std::size_t collector_slots(std::size_t value_bytes) {
    return std::clamp<std::size_t>((std::size_t{8} << 20) / value_bytes, 1, 1024);
  }
};

template <Gpu>
struct TeamsFor : DefaultTeams {};

using Teams = TeamsFor<gpu>;

}  // namespace sumac::detail::tuning
