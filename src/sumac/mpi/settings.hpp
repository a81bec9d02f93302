// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What users switch, through the environment or a call. A call overrides the environment.

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string_view>
#include <sumac/core/error.hpp>
#include <sumac/core/linkage.hpp>

namespace sumac {
namespace mpi {

enum class GpuAware : std::uint8_t { automatic, on, off };

}  // namespace mpi

namespace detail {

/// Empty if the variable is not set.
inline std::string_view environment(char const* variable) {
  char const* const value = std::getenv(variable);
  return value == nullptr ? "" : value;
}

inline constexpr char const* gpu_aware_variable = "SUMAC_GPU_AWARE_MPI";
inline constexpr char const* check_collectives_variable = "SUMAC_CHECK_COLLECTIVES";

SUMAC_DETAIL_ONE_COPY inline std::atomic<std::optional<mpi::GpuAware>> gpu_aware_override;
SUMAC_DETAIL_ONE_COPY inline std::atomic<std::optional<bool>> check_collectives_override;

inline mpi::GpuAware gpu_aware_setting(Call const& call) {
  if (auto const chosen = gpu_aware_override.load()) return *chosen;
  static mpi::GpuAware const from_environment = [&] {
    std::string_view const word = environment(gpu_aware_variable);
    if (word.empty() || word == "auto") return mpi::GpuAware::automatic;
    if (word == "on") return mpi::GpuAware::on;
    if (word == "off") return mpi::GpuAware::off;
    call.fail(gpu_aware_variable, " is \"", word, "\"; set it to auto, on or off");
  }();
  return from_environment;
}

inline bool checks_collectives(Call const& call) {
  if (auto const chosen = check_collectives_override.load()) return *chosen;
  static bool const from_environment = [&] {
    std::string_view const word = environment(check_collectives_variable);
    if (!word.empty() && word != "on" && word != "off")
      call.fail(check_collectives_variable, " is \"", word, "\"; set it to on or off");
    return word == "on";
  }();
  return from_environment;
}

}  // namespace detail

namespace mpi {

/// Overrides detection and SUMAC_GPU_AWARE_MPI, on this rank, for later calls.
inline void set_gpu_aware(GpuAware setting) { detail::gpu_aware_override = setting; }

/// Has each later call first compare its arguments across the ranks, at the cost of one small
/// blocking collective. All ranks must choose alike. Overrides SUMAC_CHECK_COLLECTIVES.
inline void set_check_collectives(bool on) { detail::check_collectives_override = on; }

}  // namespace mpi
}  // namespace sumac
