// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What users switch, through the environment or a call. A call overrides the environment.

#include <atomic>
#include <cstdint>
#include <optional>
#include <sumac/core/linkage.hpp>

namespace sumac {
namespace mpi {

enum class GpuAware : std::uint8_t { automatic, on, off };

}  // namespace mpi

namespace detail {

SUMAC_DETAIL_ONE_COPY inline std::atomic<std::optional<mpi::GpuAware>> gpu_aware_override;
SUMAC_DETAIL_ONE_COPY inline std::atomic<std::optional<bool>> check_collectives_override;

}  // namespace detail

namespace mpi {

/// Overrides detection and SUMAC_GPU_AWARE_MPI, on this rank, for later calls.
inline void set_gpu_aware(GpuAware setting) { detail::gpu_aware_override = setting; }

/// Has each later call first compare its arguments across the ranks, at the cost of one small
/// blocking collective. All ranks must choose alike. Overrides SUMAC_CHECK_COLLECTIVES.
inline void set_check_collectives(bool on) { detail::check_collectives_override = on; }

}  // namespace mpi
}  // namespace sumac
