// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <algorithm>
#include <ostream>
#include <string>
#include <sumac/base/error.hpp>
#include <sumac/mpi/gpu_aware/detection.hpp>
#include <sumac/mpi/gpu_aware/direct_paths.hpp>
#include <sumac/mpi/runtime/environment.hpp>
#include <sumac/mpi/runtime/lifetime.hpp>
#include <sumac/mpi/settings.hpp>

namespace sumac::mpi {

/// How this rank hands device memory to MPI, and why. Print it for a report.
struct GpuSupport {
  /// The MPI library's name and version.
  std::string library;
  /// Whether the library is known to take device memory in an allreduce, whatever the setting.
  bool detected;
  /// What `set_gpu_aware` or SUMAC_GPU_AWARE_MPI has chosen.
  GpuAware setting;
  /// Whether a blocking allreduce with a built-in op gives MPI device memory.
  bool direct;
  /// The evidence for `direct`, in words.
  std::string reason;
  /// As `direct`, for the other blocking calls.
  bool direct_reduce;
  bool direct_scan;
  bool direct_broadcast;
};

/// Describes this rank, without communicating. Throws `sumac::Error` if MPI is not running, or
/// SUMAC_GPU_AWARE_MPI has an unknown value.
[[nodiscard]] inline GpuSupport gpu_support() {
  detail::Call const call{"sumac::mpi::gpu_support", {}};
  detail::MpiLifetime::get().require_running(call);

  std::string library = detail::mpi_version();
  library = library.substr(0, library.find_first_of(",\n"));
  std::replace(library.begin(), library.end(), '\t', ' ');

  GpuAware const setting = detail::gpu_aware_setting(call);
  std::string reason = detail::detection().evidence;
  if (setting != GpuAware::automatic) {
    std::string const source =
        detail::gpu_aware_override.load() ? "set_gpu_aware" : detail::gpu_aware_variable;
    reason = source + (setting == GpuAware::on ? " is on; " : " is off; ") + reason;
  }
  detail::DirectPaths const direct = detail::direct_paths(call);
  return {library,      detail::detection().direct.allreduce,
          setting,      direct.allreduce,
          reason,       direct.reduce,
          direct.scans, direct.broadcast};
}

inline std::ostream& operator<<(std::ostream& out, GpuSupport const& support) {
  auto const path = [](bool direct) { return direct ? "direct" : "staged"; };
  return out << "MPI library: " << support.library << '\n'
             << "GPU-aware:   " << (support.direct ? "yes" : "no") << " (" << support.reason
             << ")\n"
             << "  device Views: allreduce " << path(support.direct) << ", reduce "
             << path(support.direct_reduce) << ", scans " << path(support.direct_scan)
             << ", broadcast " << path(support.direct_broadcast) << '\n'
             << "  always staged through pinned memory: non-blocking calls, managed memory, ops "
                "that are not MPI's own\n";
}

}  // namespace sumac::mpi
