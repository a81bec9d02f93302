// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Reads each setting: what a call has chosen, or else the environment variable.

#include <cstdlib>
#include <string_view>
#include <sumac/base/error.hpp>
#include <sumac/mpi/settings.hpp>

namespace sumac::detail {

/// The value of an environment variable, which is empty if it is not set.
inline std::string_view environment(char const* variable) {
  char const* const value = std::getenv(variable);
  return value == nullptr ? "" : value;
}

inline constexpr char const* gpu_aware_variable = "SUMAC_GPU_AWARE_MPI";
inline constexpr char const* check_collectives_variable = "SUMAC_CHECK_COLLECTIVES";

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
    return word != "off";
  }();
  return from_environment;
}

}  // namespace sumac::detail
