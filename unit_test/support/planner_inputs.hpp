// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Random inputs for the planners, in which every order of magnitude is about as likely.

#include <cstddef>
#include <cstdint>
#include <random>

#include "common.hpp"
#include "devices.hpp"

namespace test {

inline constexpr DeviceLimits every_device[] = {h100, v100, mi250x, mi250x_without_shuffles};

/// The bound of docs/memory.md, stated here so that retuning cannot move it.
inline constexpr std::uint64_t promised_workspace = 32 * mib;

inline std::uint64_t pick_count(std::mt19937_64& random, Index lowest, int most_bits) {
  return pick(random, lowest, Index{1} << pick(random, 0, most_bits));
}

inline sumac::detail::ValueShape pick_value(std::mt19937_64& random, int most_bits) {
  std::size_t const alignment = std::size_t{1} << pick(random, 0, 6);
  return {alignment * pick_count(random, 1, most_bits), alignment};
}

/// Half of them have a launch bound, which may be any number.
inline sumac::detail::KernelResources pick_kernel(std::mt19937_64& random,
                                                  DeviceLimits const& device) {
  Index const threads = pick(random, 0, 1) == 0 ? device.threads_per_block
                                                : pick(random, 1, device.threads_per_block);
  return {static_cast<int>(threads),
          device.lanes > 1 ? static_cast<int>(pick(random, 16, 255)) : 0};
}

}  // namespace test
