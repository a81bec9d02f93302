// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The participants of a nested call on a GPU are the threads of a team, the lanes of a thread, or
// all lanes of a team. Those of one warp exchange values by shuffles, and the warps on a board.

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

/// Counts the indices of a nested range. It is unsigned, since a range may span its whole type.
template <class Index>
using IndexCount = std::common_type_t<std::make_unsigned_t<Index>, unsigned>;

template <class Index>
KOKKOS_FORCEINLINE_FUNCTION IndexCount<Index> index_count(Index begin, Index end) {
  using Count = IndexCount<Index>;
  return begin < end ? static_cast<Count>(end) - static_cast<Count>(begin) : 0;
}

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
  /// The lanes that shuffle together: that group, or more.
  LaneGroup shuffling = group;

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

/// Calls `work(participants, whole)`, which shuffles. If the `whole` warp makes this call, they
/// shuffle as one group, in a copy of the code where that is a constant. CUDA would otherwise check
/// the group at each shuffle, and take the groups of a warp one after another.
template <compat::Nesting nesting, TeamLanes Lanes, class Work>
KOKKOS_FORCEINLINE_FUNCTION void shuffle_together(Lanes const& team, Participants participants,
                                                  Work const& work) {
  if (nesting == compat::Nesting::lanes ? team.is_converged()
                                        : participants.group.count == team.warp_size()) {
    participants.shuffling = {0, team.warp_size()};
    work(participants, std::true_type{});
  } else {
    work(participants, std::false_type{});
  }
}

/// Gives `received` the value of the participant at a place in this warp. All of them call it.
template <TeamLanes Lanes, class Value>
KOKKOS_FORCEINLINE_FUNCTION void fetch_from(Lanes const& team, Participants const& participants,
                                            int place, Value const& value, Value& received) {
  auto const fetch = [&](std::size_t offset, std::size_t bytes) SUMAC_DETAIL_INLINED {
    unsigned word = 0;
    memcpy(&word, reinterpret_cast<char const*>(&value) + offset, bytes);
    word = team.shuffle(participants.shuffling, word,
                        participants.group.first + place * participants.width);
    memcpy(reinterpret_cast<char*>(&received) + offset, &word, bytes);
  };
  constexpr std::size_t words = sizeof(Value) / 4;
  if constexpr (words > 0) {
    [[maybe_unused]] constexpr int unroll =
        sizeof(Value) <= tuning::Grid::largest_shuffled_value ? words : 4;
    SUMAC_DETAIL_UNROLL(unroll)
    for (std::size_t k = 0; k < words; ++k) fetch(4 * k, 4);
  }
  if constexpr (sizeof(Value) % 4 != 0) fetch(4 * words, sizeof(Value) % 4);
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
    auto const take_turn = [&](int first) SUMAC_DETAIL_INLINED {
      if (posts && my_warp >= first && my_warp < first + slots)
        overwrite(totals + (my_warp - first), mine);
      team.team_barrier();
      visit(first, totals[0]);
      int const count = Kokkos::min(int{slots}, warps - first);
      SUMAC_DETAIL_UNROLL(1)
      for (int slot = 1; slot < count; ++slot) visit(first + slot, totals[slot]);
    };
    take_turn(0);
    SUMAC_DETAIL_UNROLL(1)
    for (int first = slots; first < warps; first += slots) {
      team.team_barrier();
      take_turn(first);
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

}  // namespace sumac::detail
