// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Merges over a team inside a user's kernel, with no scratch memory of its own.

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstddef>
#include <cstring>
#include <sumac/backend/selection.hpp>
#include <sumac/base/kokkos_compat.hpp>
#include <sumac/engine/team/host_members.hpp>
#include <sumac/engine/team/padded.hpp>
#include <sumac/planning/team_request.hpp>
#include <sumac/planning/tuning/teams.hpp>
#include <sumac/reduction/combiner.hpp>
#include <type_traits>

namespace sumac::detail {

/// A combiner without its `final`, as a reducer for Kokkos's nested reductions.
template <class Combiner>
struct NestedReducer {
  using reducer = NestedReducer;
  using value_type = Padded<typename Combiner::value_type>;

  Combiner const* combiner;
  value_type* target;

  KOKKOS_FUNCTION void init(value_type& held) const { combiner->init(&held.value); }
  KOKKOS_FUNCTION void join(value_type& into, value_type const& from) const {
    combiner->join(&into.value, &from.value);
  }
  [[nodiscard]] KOKKOS_FUNCTION value_type& reference() const { return *target; }
};

/// Merges wide values over a host team: the first thread joins them, and the others copy its total.
template <class Member, class Combiner, class Value>
KOKKOS_FUNCTION void merge_by_address(Member const& team, Combiner const& combiner, Value& value) {
  with_listed_values(team, value, [&](ListedValue<Value> const* first) {
    if (team.team_rank() == 0) {
      for (auto const* entry = first->next; entry != nullptr; entry = entry->next)
        combiner.join(&value, entry->value);
    }
    team.team_barrier();
    if (team.team_rank() != 0) value = *first->value;
  });
}

template <std::size_t Bytes, class Member, class Value>
KOKKOS_FUNCTION void broadcast_in_pieces_of(Member const& team, int root, Value const& from,
                                            Value& to, bool receives) {
  struct alignas(8) Piece {
    char bytes[Bytes];
  };
  auto const send = [&](std::size_t offset, std::size_t bytes) {
    Piece piece{};
    if (team.team_rank() == root)
      memcpy(piece.bytes, reinterpret_cast<char const*>(&from) + offset, bytes);
    team.team_broadcast(piece, root);
    if (receives) memcpy(reinterpret_cast<char*>(&to) + offset, piece.bytes, bytes);
  };
  for (std::size_t offset = 0; offset + Bytes <= sizeof(Value); offset += Bytes)
    send(offset, Bytes);
  if constexpr (sizeof(Value) % Bytes != 0)
    send(sizeof(Value) / Bytes * Bytes, sizeof(Value) % Bytes);
}

// Kokkos does not check that a broadcast fits the team's buffer, whose size depends on the team's.
inline constexpr std::size_t small_piece_bytes = team_buffer_bytes(1);
inline constexpr std::size_t large_piece_bytes = team_buffer_bytes(32);

/// Copies `from` of thread `root` to `to` of each thread that `receives`. All threads call it.
template <class Member, class Value>
KOKKOS_FUNCTION void broadcast_in_pieces(Member const& team, int root, Value const& from, Value& to,
                                         bool receives) {
  if (team.team_size() >= 32) {
    broadcast_in_pieces_of<large_piece_bytes>(team, root, from, to, receives);
  } else {
    broadcast_in_pieces_of<small_piece_bytes>(team, root, from, to, receives);
  }
}

template <class Backend>
concept MergesWithinWarps = requires { typename Backend::TeamBlock; };

/// Merges wide values over a GPU team: within warps if the back end can, and then into thread 0,
/// which broadcasts the total.
template <class Backend, class Member, class Combiner, class Value>
KOKKOS_FUNCTION void merge_by_broadcast(Member const& team, Combiner const& combiner,
                                        Value& value) {
  Value received{};
  int step = 1;
  if constexpr (MergesWithinWarps<Backend>) {
    KOKKOS_IF_ON_DEVICE((step = Backend::TeamBlock::merge_within_warp(combiner, value, received);))
  }
  bool const gathers = team.team_rank() == 0;
  for (int rank = step; rank < team.team_size(); rank += step) {
    broadcast_in_pieces(team, rank, value, received, gathers);
    if (gathers) combiner.join(&value, &received);
  }
  broadcast_in_pieces(team, 0, value, value, true);
}

/// Merges `value` over the team. Every thread gives the value of its first lane, and every lane
/// receives the team's.
template <class Member, class Combiner>
KOKKOS_FUNCTION void merge_over_team(Member const& team, Combiner const& combiner,
                                     typename Combiner::value_type& value) {
  using Value = typename Combiner::value_type;
  using Backend = backend_for<typename Member::execution_space>;
  if constexpr (sizeof(Value) <= tuning::Teams::largest_kokkos_team_value && alignof(Value) <= 16 &&
                !has_destructor<Value>) {
    Padded<Value> held{value};
    Kokkos::single(Kokkos::PerThread(team), [](Padded<Value>&) {}, held);
    team.team_reduce(NestedReducer<Combiner>{&combiner, &held});
    value = held.value;
  } else if constexpr (std::is_same_v<Backend, HostBackend>) {
    if (team.team_size() > 1) merge_by_address(team, combiner, value);
  } else {
    static_assert(CheckOwnsNothing<Value>::value);
    merge_by_broadcast<Backend>(team, combiner, value);
  }
}

/// Leaves in `held` the reduction of a nested range, whose items `visit(value, indices...)` adds.
template <class Range, class Combiner, class Visit>
KOKKOS_FUNCTION void reduce_nested(Range const& range, Combiner const& combiner,
                                   Padded<typename Combiner::value_type>& held,
                                   Visit const& visit) {
  using Held = Padded<typename Combiner::value_type>;
  constexpr compat::Nesting nesting = compat::nesting<Range>;
  NestedReducer<Combiner> const reducer{&combiner, &held};
  if constexpr (nesting == compat::Nesting::lanes && !compat::NestedMDRange<Range>) {
    // This range does not name its team, so only Kokkos can merge its lanes.
    using Index = std::remove_const_t<decltype(range.start)>;
    Kokkos::parallel_reduce(range, [&](Index i, Held& mine) { visit(&mine.value, i); }, reducer);
  } else {
    combiner.init(&held.value);
    Kokkos::parallel_for(range, [&](std::integral auto... i) { visit(&held.value, i...); });
    if constexpr (nesting != compat::Nesting::threads)
      compat::reduce_lanes(compat::team_of(range), reducer);
    if constexpr (nesting != compat::Nesting::lanes)
      merge_over_team(compat::team_of(range), combiner, held.value);
  }
}

}  // namespace sumac::detail
