// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The value that `abort_if_any` reduces over the ranks.

#include <Kokkos_Core.hpp>
#include <sumac/checks/failures.hpp>

namespace sumac::detail {

/// Keeps two kinds of failures apart. The `local` ones of all ranks are merged. The `combined` ones
/// have been through a collective already, and would be counted once for each rank, so those of the
/// lowest rank that has any stand for all.
struct FailuresToReport {
  Failures local;
  Failures combined;

  KOKKOS_FUNCTION void stamp_rank(int rank) { local.stamp_rank(rank); }

  KOKKOS_FUNCTION void merge(FailuresToReport const& other) {
    local.merge(other.local);
    if (!combined) combined = other.combined;
  }
};

}  // namespace sumac::detail
