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
#include <type_traits>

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
    auto const within_warp = [&](Participants const& of_warp, auto whole) SUMAC_DETAIL_INLINED {
      merge_warp<decltype(whole)::value>(of_warp, combiner, value, spare);
      if (in_one_warp) fetch_from(team, of_warp, 0, value, value);
      if constexpr (nesting == compat::Nesting::lanes) team.barrier(of_warp.shuffling);
    };
    if constexpr (sizeof(Value) <= tuning::Grid::largest_shuffled_value) {
      shuffle_together<nesting>(team, participants, within_warp);
    } else {
      within_warp(participants, std::false_type{});
    }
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
  /// Merges the participants of each warp into its first, neighbours first.
  template <bool Whole, class Combiner, class Value>
  KOKKOS_FORCEINLINE_FUNCTION void merge_warp(Participants const& participants,
                                              Combiner const& combiner, Value& value,
                                              Value& spare) const {
    int const place = participants.place();
    // In a whole warp every participant has a partner, and joining in all spares a branch.
    auto const join_partner = [&](int distance) SUMAC_DETAIL_INLINED {
      fetch_from(team, participants, place ^ distance, value, spare);
      combiner.join(&value, &spare);
    };
    if constexpr (Whole) {
      if (sizeof(Value) <= tuning::Grid::largest_unrolled_merge &&
          participants.per_warp == team.warp_size()) {
        SUMAC_DETAIL_UNROLL()
        for (int distance = 1; distance < widest_warp; distance *= 2) {
          if (distance < team.warp_size()) join_partner(distance);
        }
      } else {
        SUMAC_DETAIL_UNROLL(1)
        for (int distance = 1; distance < participants.per_warp; distance *= 2)
          join_partner(distance);
      }
    } else {
      int const members = Participants::over(participants.group.count, participants.width);
      SUMAC_DETAIL_UNROLL(1)
      for (int distance = 1; distance < members; distance *= 2) {
        bool const joins = (place & (2 * distance - 1)) == 0 && place + distance < members;
        fetch_from(team, participants, joins ? place + distance : place, value, spare);
        if (joins) combiner.join(&value, &spare);
      }
    }
  }
};

}  // namespace sumac::detail
