// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The entry point for a reduction into bins. Threads add to copies of the bins in the workspace,
// and a reduction along axes then merges those into the output.

#include <cstddef>
#include <cstdint>
#include <sumac/backend/selection.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/strided.hpp>
#include <sumac/engine/axes/dispatch.hpp>
#include <sumac/engine/bins/grid.hpp>
#include <sumac/engine/bins/host.hpp>
#include <sumac/engine/bins/storage.hpp>

namespace sumac::detail {

/// `f` returns a bin and an item for each index of `domain`. The result is where in the workspace
/// `exec` leaves the number of items that were skipped.
template <class A, class Tag, class Bounds, class Exec, class Domain, class Function, class Out,
          std::size_t Rank>
std::int64_t const* reduce_into_bins(Call const& call, Exec const& exec, Workspace<Exec>& workspace,
                                     Domain const& domain, Function const& f,
                                     Strided<Out, Rank> const& out) {
  BinNumbers<Rank> const numbers{box_of(out.reversed())};
  GlobalBins<A> const bins = [&] {
    if constexpr (runs_on_host<Exec>) {
      return bins_on_host<A, Tag>(exec, workspace, domain, f, numbers);
    } else {
      return bins_on_grid<A, Tag, Bounds>(call, exec, workspace, domain, f, numbers);
    }
  }();
  merge_copies(call, exec, workspace,
               copies_of(out.reversed(), bins.values, bins.copies, bins.count), out.reversed());
  return bins.skipped;
}

}  // namespace sumac::detail
