// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The entry point for a reduction over segments.

#include <Kokkos_Core.hpp>
#include <sumac/arguments/detail/index_limits.hpp>
#include <sumac/arguments/detail/slots.hpp>
#include <sumac/backend/late_errors.hpp>
#include <sumac/backend/selection.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/strided.hpp>
#include <sumac/engine/segments/grid.hpp>
#include <sumac/engine/segments/host.hpp>
#include <sumac/engine/segments/merge_path.hpp>

namespace sumac::detail {

/// Sets `out(s)` from `items(i)` for `offsets(s) <= i < offsets(s + 1)`. Offsets that are not
/// `checked`, as they must be on the host, are held against `limits` by the kernels.
template <class A, class Exec, class Offset, class Items, class Out>
void reduce_over_segments(Call const& call, Exec const& exec, Strided<Offset const> const& offsets,
                          Items const& items, Strided<Out> const& out,
                          [[maybe_unused]] IndexLimits limits, [[maybe_unused]] bool checked) {
  if (out.size() == 0) return;
  with_alarm<!runs_on_host<Exec> || may_overflow<A, Out>>(call, exec, [&](Alarm const& alarm) {
    if constexpr (runs_on_host<Exec>) {
      segments_on_host<A>(call, exec, offsets, items, out, alarm);
    } else {
      segments_on_grid<A>(call, exec, offsets, limits, checked, items, out, alarm);
    }
  });
}

}  // namespace sumac::detail
