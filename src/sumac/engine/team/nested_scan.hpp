// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Scans a nested range inside a user's kernel, with no scratch memory of its own.

#include <Kokkos_Core.hpp>
#include <sumac/backend/cuda_hip/team_lanes.hpp>
#include <sumac/backend/sycl/team_lanes.hpp>
#include <sumac/backend/team_lanes.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/kokkos_compat.hpp>
#include <sumac/engine/team/host_members.hpp>
#include <sumac/engine/team/lane_scan.hpp>
#include <sumac/reduction/combiner.hpp>
namespace sumac::detail {

/// On the host, a thread's range holds its own share, and the shares follow the order of the ranks.
template <class Range, class Value, class Step>
KOKKOS_FORCEINLINE_FUNCTION void walk_own_share(Range const& range, Value& value, Step const& step,
                                                bool final) {
  for (auto i = range.start; i < range.end; ++i) step(i, value, final);
}

/// Each thread totals its share, and walks it again from the total of the shares before it.
template <class Range, class Combiner, class Step>
KOKKOS_FUNCTION void scan_shares(Range const& range, Combiner const& combiner,
                                 typename Combiner::value_type& total, Step const& step) {
  using Value = typename Combiner::value_type;
  auto const& team = compat::team_of(range);
  Value running = total;
  walk_own_share(range, running, step, false);
  // A copy, since a value whose address other threads know cannot stay in a register.
  Value const share = running;
  with_listed_values(team, share, [&](ListedValue<Value> const* entry) {
    for (; entry != nullptr; entry = entry->next) {
      if (entry->rank == team.team_rank()) running = total;
      combiner.join(&total, entry->value);
    }
    walk_own_share(range, running, step, true);
  });
}

/// Scans through `step(i, value, final)`. `total` starts empty, and ends as that of all items.
template <class Range, class Combiner, class Step>
KOKKOS_FORCEINLINE_FUNCTION void scan_nested(Range const& range,
                                             [[maybe_unused]] Combiner const& combiner,
                                             [[maybe_unused]] typename Combiner::value_type& total,
                                             [[maybe_unused]] Step const& step) {
  using Exec = typename compat::member_of<Range>::execution_space;
  if constexpr (!has_host_threads<Exec>) {
    static_assert(CheckOwnsNothing<typename Combiner::value_type>::value);
    KOKKOS_IF_ON_DEVICE(
        (scan_on_lanes<compat::nesting<Range>>(TeamLanesOf<Exec>(range), range.start, range.end,
                                               combiner, total, step);))
    KOKKOS_IF_ON_HOST((static_cast<void>(range);))
  } else {
    if constexpr (compat::nesting<Range> != compat::Nesting::lanes) {
      if (compat::team_of(range).team_size() > 1) return scan_shares(range, combiner, total, step);
    }
    walk_own_share(range, total, step, true);
  }
}

}  // namespace sumac::detail
