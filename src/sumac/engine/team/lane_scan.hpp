// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A nested scan on a GPU. Its participants take the indices in rounds, one each:
//
//     1. each participant adds its item to an empty value;
//     2. the participants of each warp scan those by shuffles;
//     3. each warp posts its total, and every participant joins the totals in order;
//     4. each participant is given its prefix, and writes.

#include <Kokkos_Core.hpp>
#include <sumac/backend/team_lanes.hpp>
#include <sumac/base/kokkos_compat.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/engine/team/participants.hpp>
#include <sumac/reduction/combiner.hpp>

namespace sumac::detail {

/// An inclusive scan of the values of a warp's first `busy` participants, by shuffles that could
/// serve `reach` of them.
template <TeamLanes Lanes, class Combiner, class Value>
KOKKOS_FORCEINLINE_FUNCTION void scan_warp(Lanes const& team, Participants const& participants,
                                           int busy, int reach, Combiner const& combiner,
                                           Value& value, Value& spare) {
  for (int distance = 1; distance < reach; distance *= 2) {
    fetch_from(team, participants, Kokkos::max(participants.place() - distance, 0), value, spare);
    if (participants.place() >= distance && participants.place() < busy) {
      combiner.join(&spare, &value);
      overwrite(&value, spare);
    }
  }
}

/// Scans [begin, end) onto `total`, through `step(i, value, final)`. It ends with a
/// barrier even if there are no items, so no participant returns before all have come and written.
template <compat::Nesting nesting, TeamLanes Lanes, class Index, class Combiner, class Step>
KOKKOS_FORCEINLINE_FUNCTION void scan_on_lanes(Lanes const& team, Index begin, Index end,
                                               Combiner const& combiner,
                                               typename Combiner::value_type& total,
                                               Step const& step) {
  using Value = typename Combiner::value_type;
  using Count = IndexCount<Index>;
  Participants const participants = participants_of<nesting>(team);
  if (nesting == compat::Nesting::lanes && participants.count == 1) {
    for (Index i = begin; i < end; ++i) step(i, total, true);
    return;
  }

  Value value{};
  Value prefix{};
  Value spare{};
  Count left = index_count(begin, end);
  while (left > 0) {
    int const items = static_cast<int>(Kokkos::min(left, static_cast<Count>(participants.count)));
    int const busy =
        Kokkos::min(items - (participants.index - participants.place()), participants.per_warp);
    // On SYCL, the threads of a warp must shuffle alike even if their vector ranges differ in
    // length.
    int const reach = nesting == compat::Nesting::lanes ? participants.count : busy;
    auto const i = static_cast<Index>(static_cast<Count>(end) - left + participants.index);
    combiner.init(&value);
    if (participants.index < items) step(i, value, false);
    auto const take_total = [&](int warp, Value const& of_warp) {
      if (warp == participants.warp()) overwrite(&prefix, total);
      combiner.join(&total, &of_warp);
    };
    auto const fetch_previous = [&](Participants const& of_warp) SUMAC_DETAIL_INLINED {
      if (reach > 1) fetch_from(team, of_warp, Kokkos::max(of_warp.place() - 1, 0), value, spare);
    };
    if constexpr (nesting == compat::Nesting::lanes) {
      shuffle_together<nesting>(team, participants,
                                [&](Participants const& of_warp, auto) SUMAC_DETAIL_INLINED {
                                  scan_warp(team, of_warp, busy, reach, combiner, value, spare);
                                  fetch_from(team, of_warp, busy - 1, value, spare);
                                  take_total(0, spare);
                                  fetch_previous(of_warp);
                                });
    } else {
      scan_warp(team, participants, busy, reach, combiner, value, spare);
      for_each_warp_total(
          team, Participants::over(items - 1, participants.per_warp) + 1, participants.warp(),
          participants.is_first_lane && participants.place() == busy - 1, value, spare, take_total);
      fetch_previous(participants);
    }

    if (participants.index < items) {
      if (participants.place() > 0) combiner.join(&prefix, &spare);
      step(i, prefix, true);
    }
    left -= static_cast<Count>(items);
    // The next round posts on the board again.
    if (nesting != compat::Nesting::lanes && left > 0) team.team_barrier();
  }
  if constexpr (nesting == compat::Nesting::lanes) {
    team.barrier(participants.group);
  } else {
    team.team_barrier();
  }
}

}  // namespace sumac::detail
