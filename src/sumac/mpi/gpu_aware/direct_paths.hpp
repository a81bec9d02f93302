// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Decides which collectives give MPI device memory: by the user's setting, or else by detection.

#include <sumac/base/error.hpp>
#include <sumac/mpi/gpu_aware/detection.hpp>
#include <sumac/mpi/gpu_aware/vendors.hpp>
#include <sumac/mpi/runtime/collective.hpp>
#include <sumac/mpi/runtime/environment.hpp>
#include <sumac/mpi/settings.hpp>

namespace sumac::detail {

inline DirectPaths direct_paths(Call const& call) {
  mpi::GpuAware const setting = gpu_aware_setting(call);
  if (setting == mpi::GpuAware::automatic) return detection().direct;
  return setting == mpi::GpuAware::on ? DirectPaths::all() : DirectPaths{};
}

/// Whether a blocking call hands MPI the device memory of `exec`.
inline bool goes_direct(Collective const& collective, auto const& exec) {
  return direct_paths(collective.call).include(collective.pattern) &&
         (is_of_detected_kind(exec) || gpu_aware_setting(collective.call) == mpi::GpuAware::on);
}

}  // namespace sumac::detail
