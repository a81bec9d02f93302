// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Turns MPI's error codes and unusable communicators into `sumac::Error`.

#include <mpi.h>

#include <string_view>
#include <sumac/base/error.hpp>

namespace sumac::detail {

/// Throws unless `code` is success. That matters under MPI_ERRORS_RETURN; by default MPI aborts
/// first.
inline void check_mpi(Call const& call, int code) {
  if (code == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING];
  int length = 0;
  MPI_Error_string(code, text, &length);
  call.fail("MPI reports: ", std::string_view(text, length));
}

inline void require_communicator(Call const& call, MPI_Comm comm) {
  if (comm == MPI_COMM_NULL) {
    call.fail(
        "the communicator is MPI_COMM_NULL; a rank outside a communicator must skip the call");
  }
  int inter = 0;
  check_mpi(call, MPI_Comm_test_inter(comm, &inter));
  if (inter != 0) {
    call.fail(
        "on an inter-communicator each group would get the other's result; join the groups with "
        "MPI_Intercomm_merge");
  }
}

}  // namespace sumac::detail
