// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Merges values over a team of host threads.

#include <Kokkos_Core.hpp>
#include <sumac/engine/team/host_members.hpp>
#include <sumac/planning/tuning/teams.hpp>
#include <sumac/reduction/combiner.hpp>

namespace sumac::detail {

/// A combiner without its `final`, as a reducer for Kokkos's `team_reduce`.
template <class Combiner>
struct TeamReducer {
  using reducer = TeamReducer;
  using value_type = typename Combiner::value_type;

  Combiner const* combiner;
  value_type* target;

  KOKKOS_FUNCTION void init(value_type& value) const { combiner->init(&value); }
  KOKKOS_FUNCTION void join(value_type& into, value_type const& from) const {
    combiner->join(&into, &from);
  }
  [[nodiscard]] KOKKOS_FUNCTION value_type& reference() const { return *target; }
};

/// A host thread has one lane.
struct SingleLaneMerger {
  KOKKOS_FUNCTION static int count() { return 1; }
  KOKKOS_FUNCTION static bool is_alone() { return true; }
  KOKKOS_FUNCTION static void merge(auto&, auto const&...) {}
};

template <class Member>
struct HostMerger {
  Member const& team;

  [[nodiscard]] KOKKOS_FUNCTION int count() const { return team.team_size(); }
  [[nodiscard]] KOKKOS_FUNCTION bool is_alone() const { return count() == 1; }

  /// Leaves the total in every thread.
  template <class Value, class Combiner = SingleCombiner<Value>>
  KOKKOS_FORCEINLINE_FUNCTION void merge(Value& value, Combiner const& combiner = {}) const {
    if (is_alone()) return;
    if constexpr (sizeof(Value) <= tuning::Teams::largest_kokkos_team_value &&
                  alignof(Value) <= 16 && !has_destructor<Value>) {
      // A copy, since a value whose address Kokkos knows cannot stay in a register.
      Value merged = value;
      team.team_reduce(TeamReducer<Combiner>{&combiner, &merged});
      value = merged;
    } else {
      // The first thread joins the values where they lie, and the others copy its total.
      with_listed_values(team, value, [&](ListedValue<Value> const* first) {
        if (team.team_rank() == 0) {
          for (auto const* entry = first->next; entry != nullptr; entry = entry->next)
            combiner.join(&value, entry->value);
        }
        team.team_barrier();
        if (team.team_rank() != 0) value = *first->value;
      });
    }
  }
};

}  // namespace sumac::detail
