// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// This folder has the tuned numbers of the engine and the planners, in a struct for each shape of
// work, with what they were tuned on. Those of an accumulator are in its own files.
//
// The defaults come from NVIDIA's H100 and H200. Another GPU gets numbers of its own by a
// specialisation beside them, which names those that differ:
//
//     template <>
//     struct ScanFor<Gpu::amd> : DefaultScan {
//       static constexpr int block = 512;
//     };

#include <Kokkos_Core.hpp>
#include <cstdint>

namespace sumac::detail::tuning {

enum class Gpu : std::uint8_t { nvidia, amd, intel };

/// The one that the program is compiled for. Without any, the tests emulate NVIDIA's.
inline constexpr Gpu gpu =
#if defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ARCH_AMD_GPU)
    Gpu::amd;
#elif defined(KOKKOS_ARCH_INTEL_GPU)
    Gpu::intel;
#else
    Gpu::nvidia;
#endif

/// Launch bounds.
struct Bounds {
  unsigned max_block_threads;
  unsigned min_blocks;
};

}  // namespace sumac::detail::tuning
