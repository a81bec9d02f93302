// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A nested scan on a GPU. Its participants are the threads of a team, the lanes of a thread, or all
// lanes of a team. They take the indices in rounds, one each:
//
//     1. each participant adds its item to an empty value;
//     2. the participants of each warp scan those by shuffles;
//     3. each warp posts its total, and every participant joins the totals in order;
//     4. each participant is given its prefix, and writes.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstring>
#include <sumac/backend/team_lanes.hpp>
#include <sumac/base/kokkos_compat.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/planning/tuning/grid.hpp>
#include <sumac/reduction/combiner.hpp>
#include <type_traits>

namespace sumac::detail {

/// Where this lane stands among the participants that share a nested range.
struct Participants {
  /// This participant's number, and how many there are.
  int index;
  int count;
  /// A participant's lanes. They all call the functor, and the first one's value counts.
  int width;
  bool is_first_lane;
  /// The participants in a full warp, and the lanes of those in this one.
  int per_warp;
  LaneGroup group;

  /// Counted among the warps that have participants.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int warp() const { return over(index, per_warp); }
  /// This participant's number within its warp.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int place() const { return index & (per_warp - 1); }

  /// Divides by a power of two. A GPU has no instruction for a division.
  KOKKOS_FORCEINLINE_FUNCTION static int over(int number, int power_of_two) {
    return number >> Kokkos::Experimental::countr_zero_builtin(static_cast<unsigned>(power_of_two));
  }
};

template <compat::Nesting nesting, TeamLanes Lanes>
KOKKOS_FORCEINLINE_FUNCTION Participants participants_of(Lanes const& team) {
  int const vector = team.vector_length();
  int const warp = team.warp_size();
  int const lane = team.team_rank() * vector + team.lane();
  int const lanes = team.team_size() * vector;
  LaneGroup const whole_warp{0, Kokkos::min(warp, lanes - (lane & -warp))};
  if constexpr (nesting == compat::Nesting::lanes) {
    return {team.lane(), vector, 1, true, vector, {lane & (warp - vector), vector}};
  } else if constexpr (nesting == compat::Nesting::threads) {
    return {team.team_rank(),
            team.team_size(),
            vector,
            team.lane() == 0,
            Participants::over(warp, vector),
            whole_warp};
  } else {
    return {lane, lanes, 1, true, warp, whole_warp};
  }
}

/// Gives `received` the value of the participant at a place in this warp. All of them call it.
template <TeamLanes Lanes, class Value>
KOKKOS_FORCEINLINE_FUNCTION void fetch_from(Lanes const& team, Participants const& participants,
                                            int place, Value const& value, Value& received) {
  constexpr int count = (sizeof(Value) + 3) / 4;
  [[maybe_unused]] constexpr int unroll =
      sizeof(Value) <= tuning::Grid::largest_shuffled_value ? count : 4;
  unsigned words[count] = {};
  memcpy(words, &value, sizeof(Value));
  SUMAC_DETAIL_UNROLL(unroll)
  for (int k = 0; k < count; ++k)
    words[k] = team.shuffle(participants.group, words[k],
                            participants.group.first + place * participants.width);
  memcpy(static_cast<void*>(&received), words, sizeof(Value));
}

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

/// Calls `visit(warp, total)` in every lane, for the first `warps` in order. One lane of each
/// `posts` its total. The team must meet at a barrier before the board is used again.
template <TeamLanes Lanes, class Value, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_warp_total(Lanes const& team, int warps, int my_warp,
                                                     bool posts, Value const& mine,
                                                     [[maybe_unused]] Value& spare,
                                                     Visit const& visit) {
  constexpr std::size_t room = sizeof(TeamBoard);
  std::byte* const board = team.board();
  if constexpr (sizeof(Value) <= room && alignof(Value) <= alignof(TeamBoard)) {
    constexpr int slots = room / sizeof(Value);
    auto* const totals = reinterpret_cast<Value*>(board);
    for (int first = 0; first < warps; first += slots) {
      int const end = Kokkos::min(first + slots, warps);
      if (first > 0) team.team_barrier();
      if (posts && my_warp >= first && my_warp < end) overwrite(totals + (my_warp - first), mine);
      team.team_barrier();
      for (int warp = first; warp < end; ++warp) visit(warp, totals[warp - first]);
    }
  } else {
    for (int warp = 0; warp < warps; ++warp) {
      for (std::size_t offset = 0; offset < sizeof(Value); offset += room) {
        std::size_t const bytes = sizeof(Value) - offset < room ? sizeof(Value) - offset : room;
        if (warp > 0 || offset > 0) team.team_barrier();
        if (posts && warp == my_warp)
          memcpy(board, reinterpret_cast<char const*>(&mine) + offset, bytes);
        team.team_barrier();
        memcpy(reinterpret_cast<char*>(&spare) + offset, board, bytes);
      }
      visit(warp, spare);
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
  // Unsigned, since a round may reach beyond the largest index.
  using Count = std::common_type_t<std::make_unsigned_t<Index>, unsigned>;
  Participants const participants = participants_of<nesting>(team);
  if (nesting == compat::Nesting::lanes && participants.count == 1) {
    for (Index i = begin; i < end; ++i) step(i, total, true);
    return;
  }

  Value value{};
  Value prefix{};
  Value spare{};
  Count left = begin < end ? static_cast<Count>(end) - static_cast<Count>(begin) : 0;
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
    scan_warp(team, participants, busy, reach, combiner, value, spare);

    auto const take_total = [&](int warp, Value const& of_warp) {
      if (warp == participants.warp()) overwrite(&prefix, total);
      combiner.join(&total, &of_warp);
    };
    if constexpr (nesting == compat::Nesting::lanes) {
      fetch_from(team, participants, busy - 1, value, spare);
      take_total(0, spare);
    } else {
      for_each_warp_total(
          team, Participants::over(items - 1, participants.per_warp) + 1, participants.warp(),
          participants.is_first_lane && participants.place() == busy - 1, value, spare, take_total);
    }

    if (reach > 1)
      fetch_from(team, participants, Kokkos::max(participants.place() - 1, 0), value, spare);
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
