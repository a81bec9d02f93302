// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The value that `abort_if_any` reduces over the ranks.

#include <Kokkos_Core.hpp>
#include <sumac/accumulators/failures.hpp>

namespace sumac::detail {

/// Failures that have been through a collective already must not be counted once for each rank, so
/// the lowest rank that has any speaks for all.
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
