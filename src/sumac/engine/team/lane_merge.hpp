// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The two halves of a nested reduction on a GPU: the participants take the indices in turn, and
// then merge their values, in an order that the shape of the team alone fixes.

#include <Kokkos_Core.hpp>
#include <sumac/backend/team_lanes.hpp>
#include <sumac/base/kokkos_compat.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/engine/team/participants.hpp>
#include <sumac/planning/tuning/grid.hpp>
#include <sumac/reduction/combiner.hpp>

namespace sumac::detail {

template <compat::Nesting nesting, TeamLanes Lanes>
struct LaneMerger {
  Lanes team;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int count() const {
    return participants_of<nesting>(team).count;
  }

  /// Even a single participant may have lanes, which must receive its value.
  KOKKOS_FORCEINLINE_FUNCTION static bool is_alone() { return false; }

  /// Calls `visit(i)` for this participant's share of [begin, end).
  template <class Index, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void walk(Index begin, Index end, Visit const& visit) const {
    using Count = IndexCount<Index>;
    Participants const participants = participants_of<nesting>(team);
    Count const items = index_count(begin, end);
    auto const step = static_cast<Count>(participants.count);
    auto k = static_cast<Count>(participants.index);
    if (k >= items) return;
    // The test comes before the step, which could pass the largest count.
    for (;; k += step) {
      visit(static_cast<Index>(static_cast<Count>(begin) + k));
      if (items - k <= step) break;
    }
  }

  /// Leaves the total in every lane. It ends with a barrier of the participants.
  template <class Value, class Combiner = SingleCombiner<Value>>
  KOKKOS_FORCEINLINE_FUNCTION void merge(Value& value, Combiner const& combiner = {}) const {
    Participants const participants = participants_of<nesting>(team);
    Value spare{};
    bool const in_one_warp =
        nesting == compat::Nesting::lanes || participants.count <= participants.per_warp;
    merge_warp(participants, in_one_warp, combiner, value, spare);
    if (!in_one_warp) {
      Value const of_warp = value;
      for_each_warp_total(
          team, Participants::over(participants.count - 1, participants.per_warp) + 1,
          participants.warp(), participants.is_first_lane && participants.place() == 0, of_warp,
          spare, [&](int warp, Value const& total) SUMAC_DETAIL_INLINED {
            if (warp == 0) {
              overwrite(&value, total);
            } else {
              combiner.join(&value, &total);
            }
          });
    }
    if constexpr (nesting != compat::Nesting::lanes) team.team_barrier();
  }

 private:
  /// Merges the participants of each warp into its first, neighbours first. If that `is_all`, the
  /// others receive the total too.
  template <class Combiner, class Value>
  KOKKOS_FORCEINLINE_FUNCTION void merge_warp(Participants participants, bool is_all,
                                              Combiner const& combiner, Value& value,
                                              Value& spare) const {
    int const place = participants.place();
    int const members = Participants::over(participants.group.count, participants.width);
    auto const finish = [&]() SUMAC_DETAIL_INLINED {
      if (is_all) fetch_from(team, participants, 0, value, value);
      if constexpr (nesting == compat::Nesting::lanes) team.barrier(participants.shuffling);
    };
    if constexpr (sizeof(Value) <= tuning::Grid::largest_unrolled_merge) {
      // In a whole warp every lane has a partner, and CUDA's shuffles need not check their mask.
      if (nesting == compat::Nesting::lanes ? team.is_converged()
                                            : participants.group.count == team.warp_size()) {
        participants.shuffling = {0, team.warp_size()};
        SUMAC_DETAIL_UNROLL()
        for (int distance = 1; distance < widest_warp; distance *= 2) {
          if (distance >= team.warp_size() || distance >= participants.per_warp) break;
          fetch_from(team, participants, place ^ distance, value, spare);
          combiner.join(&value, &spare);
        }
        return finish();
      }
    }
    SUMAC_DETAIL_UNROLL(1)
    for (int distance = 1; distance < members; distance *= 2) {
      bool const joins = (place & (2 * distance - 1)) == 0 && place + distance < members;
      fetch_from(team, participants, joins ? place + distance : place, value, spare);
      if (joins) combiner.join(&value, &spare);
    }
    finish();
  }
};

}  // namespace sumac::detail
