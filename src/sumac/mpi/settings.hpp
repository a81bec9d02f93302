// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The switches of the MPI layer. Each overrides an environment variable.

#include <atomic>
#include <cstdint>
#include <optional>
#include <sumac/base/linkage.hpp>

namespace sumac {
namespace mpi {

/// Whether blocking collectives give MPI device memory: where it is detected to take it, wherever
/// Sumac could, or never. A wrong `on` can crash in MPI.
enum class GpuAware : std::uint8_t { automatic, on, off };

}  // namespace mpi

namespace detail {

/// Empty until the setter is called.
SUMAC_DETAIL_ONE_COPY inline std::atomic<std::optional<mpi::GpuAware>> gpu_aware_override;
SUMAC_DETAIL_ONE_COPY inline std::atomic<std::optional<bool>> check_collectives_override;

}  // namespace detail

namespace mpi {

/// Chooses whether this rank's later calls give MPI device memory. Overrides SUMAC_GPU_AWARE_MPI.
inline void set_gpu_aware(GpuAware setting) { detail::gpu_aware_override = setting; }

/// Whether the ranks compare a call whose values are too large to travel with that comparison, as
/// they do by default. Switching that off saves such a call one small collective, and leaves a
/// disagreement to hang. All ranks must choose alike. Overrides SUMAC_CHECK_COLLECTIVES.
inline void set_check_collectives(bool on) { detail::check_collectives_override = on; }

}  // namespace mpi
}  // namespace sumac
