#pragma once

#include <mpi.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <sumac/core/error.hpp>
#include <sumac/mpi/checks.hpp>
#include <sumac/mpi/detection.hpp>

namespace sumac {
namespace mpi {

enum class GpuAware : std::uint8_t { automatic, on, off };

/// How this rank hands device memory to MPI, and why. Print it for a report.
struct GpuSupport {
  std::string library;
  /// What the library answered, whatever the setting.
  bool detected;
  GpuAware setting;
  /// Whether a device View reduced with a built-in op goes to MPI as it is.
  bool direct;
  std::string reason;
};

}  // namespace mpi

namespace detail {

inline constexpr char const* gpu_aware_variable = "SUMAC_GPU_AWARE_MPI";

inline std::atomic<std::optional<mpi::GpuAware>> gpu_aware_override;

inline mpi::GpuAware parse_gpu_aware(Call const& call, char const* text) {
  std::string_view const word = text == nullptr ? "" : text;
  if (word.empty() || word == "auto") return mpi::GpuAware::automatic;
  if (word == "on") return mpi::GpuAware::on;
  if (word == "off") return mpi::GpuAware::off;
  call.fail(gpu_aware_variable, " is \"", word, "\"; set it to auto, on or off");
}

inline mpi::GpuAware gpu_aware_setting(Call const& call) {
  if (auto const chosen = gpu_aware_override.load()) return *chosen;
  static mpi::GpuAware const from_environment =
      parse_gpu_aware(call, std::getenv(gpu_aware_variable));
  return from_environment;
}

/// MPI must be running: before MPI_Init, the queries exit or say no.
inline Detection const& detection() {
  static Detection const found = detect_gpu_awareness();
  return found;
}

inline bool mpi_takes_device_pointers(Call const& call) {
  mpi::GpuAware const setting = gpu_aware_setting(call);
  return setting == mpi::GpuAware::automatic ? detection().gpu_aware : setting == mpi::GpuAware::on;
}

}  // namespace detail

namespace mpi {

/// Overrides detection and SUMAC_GPU_AWARE_MPI, on this rank, for later calls.
inline void set_gpu_aware(GpuAware setting) { detail::gpu_aware_override = setting; }

[[nodiscard]] inline GpuSupport gpu_support() {
  detail::Call const call{"sumac::mpi::gpu_support", {}};
  detail::require_mpi_running(call);

  char version[MPI_MAX_LIBRARY_VERSION_STRING] = {};
  int length = 0;
  detail::check_mpi(call, MPI_Get_library_version(version, &length));
  std::string library(version);
  library = library.substr(0, library.find_first_of(",\n"));
  std::replace(library.begin(), library.end(), '\t', ' ');

  GpuAware const setting = detail::gpu_aware_setting(call);
  std::string reason = detail::detection().evidence;
  if (setting != GpuAware::automatic) {
    std::string const source =
        detail::gpu_aware_override.load() ? "set_gpu_aware" : detail::gpu_aware_variable;
    reason = source + (setting == GpuAware::on ? " is on; " : " is off; ") + reason;
  }
  return {library, detail::detection().gpu_aware, setting, detail::mpi_takes_device_pointers(call),
          reason};
}

inline std::ostream& operator<<(std::ostream& out, GpuSupport const& support) {
  char const* const staged = "staged through pinned host memory";
  return out << "MPI library: " << support.library << '\n'
             << "GPU-aware:   " << (support.direct ? "yes" : "no") << " (" << support.reason
             << ")\n"
             << "  host values and host Views:           direct\n"
             << "  device Views, built-in op:            " << (support.direct ? "direct" : staged)
             << '\n'
             << "  device Views, reducer or accumulator: " << staged << '\n';
}

}  // namespace mpi
}  // namespace sumac
