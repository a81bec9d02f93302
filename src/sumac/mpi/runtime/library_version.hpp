// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Which MPI library the program runs on.

#include <mpi.h>

#include <string>

namespace sumac::detail {

inline std::string mpi_version() {
  char version[MPI_MAX_LIBRARY_VERSION_STRING] = {};
  int length = 0;
  MPI_Get_library_version(version, &length);
  return version;
}

/// MPICH's own header tells for all of its derivatives, whatever they call themselves. The header
/// of the standard ABI is the same for every MPI, so there only the library's name can tell.
inline bool is_built_on_mpich() {
#if defined(MPICH_VERSION)
  return true;
#else
  std::string const version = mpi_version();
  auto const names = [&](char const* name) { return version.find(name) < version.find('\n'); };
  return names("MPICH") || names("MVAPICH") || names("Intel(R) MPI");
#endif
}

}  // namespace sumac::detail
