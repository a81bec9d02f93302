// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The engine's entry points for a reduction along axes.

#include <cstddef>
#include <cstdint>
#include <sumac/arguments/detail/slots.hpp>
#include <sumac/backend/late_errors.hpp>
#include <sumac/backend/selection.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/error.hpp>
#include <sumac/engine/axes/domain.hpp>
#include <sumac/engine/axes/grid.hpp>
#include <sumac/engine/axes/host.hpp>
#include <type_traits>

namespace sumac::detail {

/// One pass over a domain. Returns the number of splits: the pieces into which each output's items
/// were cut.
template <class Exec, class... Args>
unsigned axes_pass([[maybe_unused]] Call const& call, Exec const& exec, Args&&... args) {
  if constexpr (runs_on_host<Exec>) {
    return axes_on_host(exec, args...);
  } else {
    return axes_on_grid(call, exec, args...);
  }
}

/// Merges partial values into `outputs`, in a fixed order. The last axis of `copies` counts those
/// of each output. They may lie in the workspace's `Area::values`.
template <class Exec, class A, class Out, std::size_t Kept>
void merge_copies(Call const& call, Exec const& exec, Workspace<Exec>& workspace,
                  Strided<A, Kept + 1, true> const& copies, Strided<Out, Kept> const& outputs,
                  OutputGuard const& guard) {
  if (outputs.size() == 0) return;
  std::uint64_t const count = copies.extent[Kept];
  AxesSink<A, Out, Kept> sink{outputs, guard};
  axes_pass(call, exec, workspace,
            AxesDomain<Kept, 1>{box_of(outputs), {{}, {count}, count}, outputs.size()}, copies,
            sink, false);
}

/// Sets each output to the reduction of its box of items. If there are too few outputs to keep all
/// threads busy, their items are split, and a second pass merges the splits.
template <class A, class Exec, std::size_t Kept, std::size_t Reduced, class Items, class Out>
void reduce_along_axes(Call const& call, Exec const& exec, AxesDomain<Kept, Reduced> domain,
                       Items const& items, Strided<Out, Kept> const& outputs) {
  if (domain.kept.count == 0) return;
  // Cursors divide by the extents, even of a box that they never walk.
  for (std::size_t axis = 0; axis < Reduced && domain.reduced.count == 0; ++axis)
    domain.reduced.extent[axis] = 1;
  Workspace workspace(call, exec);
  with_alarm<may_overflow<A, Out>>(call, exec, [&](Alarm const& alarm) {
    AxesSink<A, Out, Kept> sink{outputs, {alarm}};
    unsigned const splits = axes_pass(call, exec, workspace, domain, items, sink, true);
    if (splits > 1)
      merge_copies(call, exec, workspace, copies_of(outputs, sink.partials, splits, outputs.size()),
                   outputs, sink.guard);
  });
}

}  // namespace sumac::detail
