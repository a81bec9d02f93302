// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Which calls each MPI can take device memory in. Only an answer that can be trusted counts as
// yes: staging is always safe, and a wrong yes is a crash. docs/mpi.md gives the sources.

#include <charconv>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <sumac/base/error.hpp>
#include <sumac/mpi/runtime/collective.hpp>

namespace sumac::detail {

enum class Gpu : std::uint8_t { none, cuda, hip, level_zero, other };

/// What detection knows of this process. Tests make their own, to imitate other MPIs.
struct MpiFacts {
  /// From MPI_Get_library_version. Macros would mislead, as vendors' libraries stand in for MPICH.
  std::string version;
  Gpu gpu;
  /// Asks the library about this kind of GPU, if it has a query. Some abort when asked.
  std::function<std::optional<bool>()> query;
  std::function<std::string_view(char const*)> environment;
};

/// The blocking calls that take device memory.
struct DirectPaths {
  bool allreduce = false;
  bool reduce = false;
  bool scans = false;
  bool broadcast = false;

  static constexpr DirectPaths all() { return {true, true, true, true}; }

  [[nodiscard]] bool include(Pattern pattern) const {
    bool const included[] = {allreduce, reduce, scans, scans, broadcast};
    return included[static_cast<int>(pattern)];
  }
};

/// The verdict, and the reason that `gpu_support` reports for it.
struct Detection {
  DirectPaths direct;
  std::string evidence;
};

/// For an MPI whose GPU support one variable switches on.
inline Detection switched_by(MpiFacts const& facts, char const* variable, DirectPaths direct) {
  std::string_view const value = facts.environment(variable);
  if (value.empty()) return {{}, text(variable, " is not set")};
  bool const on = value.size() == 1 && value[0] >= '1' && value[0] <= '9';
  return {on ? direct : DirectPaths{}, text(variable, " is ", value)};
}

inline Detection detect_open_mpi(MpiFacts const& facts) {
  if (facts.gpu != Gpu::cuda && facts.gpu != Gpu::hip)
    return {{}, "Open MPI has no query for this kind of GPU"};
  char const* const query =
      facts.gpu == Gpu::cuda ? "MPIX_Query_cuda_support" : "MPIX_Query_rocm_support";
  std::optional<bool> const answer = facts.query();
  if (!answer) return {{}, text("this Open MPI has no ", query)};
  if (!*answer) return {{}, text(query, " says no")};
  if (facts.gpu == Gpu::hip)
    return {{}, text(query, " says yes, but reductions also need UCC, which no query reports")};
  if (facts.version.compare(0, 11, "Open MPI v5") < 0)
    return {{},
            text(query, " says yes, but before Open MPI 5 it does so with CUDA switched off too")};
  // Its reductions copy to the host themselves. A broadcast needs a transport that can.
  return {{true, true, true, false}, text(query, " says yes, which does not cover the transport")};
}

inline Detection detect_intel_mpi(MpiFacts const& facts) {
  bool const for_cuda = facts.environment("I_MPI_OFFLOAD_MODE") == "cuda";
  if (facts.gpu != (for_cuda ? Gpu::cuda : Gpu::level_zero))
    return {{}, "Intel MPI takes Level Zero memory, or CUDA's with I_MPI_OFFLOAD_MODE=cuda"};
  return switched_by(facts, "I_MPI_OFFLOAD", {true, false, false, true});
}

/// For an MPI that has MPICH's query.
inline Detection asked(MpiFacts const& facts, DirectPaths direct) {
  std::optional<bool> const answer = facts.query();
  if (!answer) return {{}, "this MPI has no query for this kind of GPU"};
  return {*answer ? direct : DirectPaths{},
          text("MPIX_GPU_query_support says ", *answer ? "yes" : "no")};
}

inline Detection detect_mvapich(MpiFacts const& facts) {
  if (facts.gpu != Gpu::cuda) return {{}, "MVAPICH is known to take CUDA's device memory only"};
  if (!facts.version.starts_with("MVAPICH2")) {
    auto const number = facts.version.find_first_of("0123456789");
    int major = 0;
    if (number != std::string::npos)
      std::from_chars(&facts.version[number], std::to_address(facts.version.end()), major);
    if (major < 4) return {{}, "MVAPICH 3 is not known to take device memory"};
    return asked(facts, {.allreduce = true});
  }
  // Other builds ignore the variable.
  if (facts.version.find("--enable-cuda") == std::string::npos)
    return {{}, "this MVAPICH2 was not configured with --enable-cuda"};
  return switched_by(facts, "MV2_USE_CUDA", {.allreduce = true});
}

inline Detection detect(MpiFacts const& facts) {
  auto const names = [&](char const* name) {
    return facts.version.substr(0, facts.version.find('\n')).find(name) != std::string::npos;
  };
  if (facts.gpu == Gpu::none) return {{}, "Kokkos has no GPU back end"};
  if (facts.version.starts_with("Open MPI v") && !names("Spectrum")) return detect_open_mpi(facts);
  if (names("Intel(R) MPI")) return detect_intel_mpi(facts);
  if (names("MVAPICH")) return detect_mvapich(facts);
  if (names("CRAY MPICH") && facts.gpu != Gpu::other) {
    // With the variable set and no GPU transport layer linked, MPI_Init has already failed.
    return switched_by(facts, "MPICH_GPU_SUPPORT_ENABLED", {true, true, false, true});
  }
  if (facts.version.starts_with("MPICH Version")) return asked(facts, DirectPaths::all());
  return {{}, "this MPI has no query for this kind of GPU"};
}

}  // namespace sumac::detail
