// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The limits of real devices, for testing the planner on the host.

#include <cstddef>
#include <sumac/planning/kokkos_model.hpp>
#include <sumac/planning/limits.hpp>

namespace test {

using sumac::detail::DeviceLimits;

inline constexpr std::size_t kib = 1 << 10;
inline constexpr std::size_t mib = 1 << 20;
inline constexpr std::size_t gib = 1 << 30;

inline constexpr DeviceLimits h100{132, 32, 1024, 2048, 32, 65536, 228 * kib, 227 * kib, 80 * gib};
inline constexpr DeviceLimits v100{80, 32, 1024, 2048, 32, 65536, 96 * kib, 96 * kib, 16 * gib};
inline constexpr DeviceLimits mi250x{110, 64, 1024, 2048, 32, 131072, 64 * kib, 64 * kib, 64 * gib};
/// The same device as the portable back end describes it.
inline constexpr DeviceLimits mi250x_without_shuffles{110, 1,        1024,     2048,    32,
                                                      0,   64 * kib, 64 * kib, 64 * gib};
/// A made-up one, whose warps do not fill a lane mask.
inline constexpr DeviceLimits narrow_warps{64, 16, 1024, 2048, 32, 65536, 64 * kib, 64 * kib, gib};

inline constexpr sumac::detail::KernelResources light_kernel{1024, 32};

/// As Kokkos 4.6 works on a device whose blocks have `shared_bytes` by default.
constexpr sumac::detail::KokkosLimits kokkos_on(DeviceLimits const& device,
                                                std::size_t shared_bytes) {
  return {device, true, shared_bytes, shared_bytes, shared_bytes - 8216, 20 * mib, false};
}

}  // namespace test
