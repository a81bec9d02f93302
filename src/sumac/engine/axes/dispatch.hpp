// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The engine's entry points for a reduction along axes.

#include <cstddef>
#include <cstdint>
#include <sumac/backend/selection.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/core/error.hpp>
#include <sumac/engine/axes/domain.hpp>
#include <sumac/engine/axes/grid.hpp>
#include <sumac/engine/axes/host.hpp>
#include <type_traits>

namespace sumac::detail {

template <class Exec, class... Args>
unsigned axes_pass([[maybe_unused]] Call const& call, Exec const& exec, Args&&... args) {
  if constexpr (std::is_same_v<backend_for<Exec>, HostBackend>) {
    return axes_on_host(exec, args...);
  } else {
    return axes_on_grid(call, exec, args...);
  }
}

/// Merges the copies of each output in a fixed order. They may lie in `workspace.values`.
template <class Exec, class A, class Out, std::size_t Kept>
void merge_partials(Call const& call, Exec const& exec, Workspace<Exec>& workspace,
                    Axes<Kept> const& kept, Partials<A> const& partials, std::uint64_t copies,
                    Outputs<Out, Kept> const& outputs) {
  if (kept.count == 0) return;
  AxesSink<A, Out, Kept> sink{outputs, {}};
  axes_pass(call, exec, workspace, AxesDomain<Kept, 1>{kept, {{}, {copies}, copies}, kept.count},
            partials, NoMembers{}, sink, false);
}

template <class A, class Exec, std::size_t Kept, std::size_t Reduced, class Items, class Function,
          class Out>
void reduce_along_axes(Call const& call, Exec const& exec, AxesDomain<Kept, Reduced> domain,
                       Items const& items, Function const& f, Outputs<Out, Kept> const& outputs) {
  if (domain.kept.count == 0) return;
  // Cursors divide by the extents, even of a box that they never walk.
  for (std::size_t axis = 0; axis < Reduced && domain.reduced.count == 0; ++axis)
    domain.reduced.extent[axis] = 1;
  Workspace workspace(call, exec);
  AxesSink<A, Out, Kept> sink{outputs, {}};
  unsigned const splits = axes_pass(call, exec, workspace, domain, items, f, sink, true);
  if (splits > 1)
    merge_partials(call, exec, workspace, domain.kept, sink.partials, splits, outputs);
}

}  // namespace sumac::detail
