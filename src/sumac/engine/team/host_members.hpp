// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The threads of a host team can read one another's stacks, so they exchange values of any size by
// address.

#include <Kokkos_Core.hpp>

namespace sumac::detail {

/// One thread's value, in a list of the team's that is sorted by rank.
template <class Value>
struct ListedValue {
  Value const* value;
  int rank;
  ListedValue* next = nullptr;
};

/// A reducer that links such lists. Kokkos's host teams join in one thread, in an order of theirs.
template <class Value>
struct LinkByRank {
  using reducer = LinkByRank;
  struct value_type {
    ListedValue<Value>* first;
  };

  value_type* list;

  KOKKOS_FUNCTION void init(value_type& empty) const { empty.first = nullptr; }
  KOKKOS_FUNCTION void join(value_type& into, value_type const& from) const {
    ListedValue<Value>** link = &into.first;
    for (ListedValue<Value>* entry = from.first; entry != nullptr;) {
      while (*link != nullptr && (*link)->rank < entry->rank) link = &(*link)->next;
      ListedValue<Value>* const following = entry->next;
      entry->next = *link;
      *link = entry;
      entry = following;
    }
  }
  [[nodiscard]] KOKKOS_FUNCTION value_type& reference() const { return *list; }
};

/// Calls `work(first)` with the list of all threads' values, and then waits for the team, so that
/// each value outlives its readers. All threads call it.
template <class Member, class Value, class Work>
KOKKOS_FORCEINLINE_FUNCTION void with_listed_values(Member const& team, Value const& value,
                                                    Work const& work) {
  ListedValue<Value> mine{&value, team.team_rank()};
  typename LinkByRank<Value>::value_type list{&mine};
  team.team_reduce(LinkByRank<Value>{&list});
  work(static_cast<ListedValue<Value> const*>(list.first));
  team.team_barrier();
}

}  // namespace sumac::detail
