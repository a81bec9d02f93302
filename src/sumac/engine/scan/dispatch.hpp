// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The engine's entry point for a scan.

#include <Kokkos_Core.hpp>
#include <sumac/arguments/detail/destinations.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/backend/selection.hpp>
#include <sumac/base/error.hpp>
#include <sumac/engine/scan/grid.hpp>
#include <sumac/engine/scan/host.hpp>
#include <sumac/engine/scan/steps.hpp>

namespace sumac::detail {

/// Whether a scan without a seed adds each item exactly once, and never calls `advance`.
template <class Exec, class Combiner>
constexpr bool scans_in_one_pass() {
  if constexpr (runs_on_host<Exec>) {
    return false;
  } else {
    return ScanShape<backend_for<Exec>, Kokkos::LaunchBounds<>, Combiner>::one_pass;
  }
}

/// Takes the steps of a line in order. `total` is a list of one destination, or of none. A scan
/// with a `seed` has finished when this returns.
template <class Bounds = Kokkos::LaunchBounds<>, class Exec, class Index, class Steps,
          class Combiner, class Destinations, class Seed = Unseeded>
void scan_line(Call const& call, Exec const& exec, Line<Index> const& line, Steps const& steps,
               Combiner const& combiner, Destinations const& total, Seed const& seed = {}) {
  if constexpr (runs_on_host<Exec>) {
    scan_on_host(call, exec, line, steps, combiner, total, seed);
  } else {
    scan_on_grid<Bounds>(call, exec, line, steps, combiner_for<Exec>(combiner, total), total, seed);
  }
}

}  // namespace sumac::detail
