// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <mpi.h>

#include <cstdio>
#include <cstdlib>
#include <sumac/base/error.hpp>
#include <sumac/checks/failures.hpp>
#include <sumac/mpi/detail/failures_to_report.hpp>
#include <sumac/mpi/detail/host_data.hpp>
#include <sumac/mpi/runtime/collective.hpp>

namespace sumac::mpi {

/// A blocking collective that returns only if no rank has a failure. Otherwise rank 0 prints the
/// report on standard error, and all call `MPI_Abort` on `comm`. The failures may be this rank's
/// own, or the result of a collective.
inline void abort_if_any(MPI_Comm comm, Failures const& failures, int exit_code = EXIT_FAILURE) {
  detail::FailuresToReport all;
  (failures && failures.first().rank >= 0 ? all.combined : all.local) = failures;
  detail::on_host_data<true>({{"sumac::mpi::abort_if_any", {}}, detail::Pattern::allreduce, comm},
                             all);
  if (!all.combined && !all.local) return;

  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  if (rank == 0) {
    for (Failures const& part : {all.combined, all.local}) {
      if (part) std::fputs(detail::text("Sumac: ", part, '\n').c_str(), stderr);
    }
  }
  std::fflush(nullptr);
  // Otherwise another rank could end the job before the report is out.
  MPI_Barrier(comm);
  MPI_Abort(comm, exit_code);
}

}  // namespace sumac::mpi
