// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The lanes of a warp add to their cells together, which needs fewer atomics than each alone:
//
//     1. neighbouring lanes that want one cell sum their items, which integers allow;
//     2. pairs of lanes swap a word, so that both words of a cell go in one instruction, and so in
//        one transaction of the memory system.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/backend/active_lanes.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/scatter/detail/cell.hpp>

namespace sumac::detail {

/// Leaves the sum of each run of equal addresses in its first lane, and zero in the others.
template <ActiveLanes Lanes>
KOKKOS_FORCEINLINE_FUNCTION void sum_runs(Lanes const& lanes, std::uint64_t address, Cell& addend) {
  int const lane = lanes.lane();
  auto const followers = lanes.vote(lanes.shuffle(address, lane - 1) == address) & lanes.mask()
                                                                                       << 1;
  if (followers == 0) return;
  // The lanes whose run goes on for `distance` more.
  auto reaching = followers >> 1;
  SUMAC_DETAIL_UNROLL(1)
  for (int distance = 1; reaching != 0; reaching &= reaching >> distance, distance *= 2) {
    Cell const further{lanes.shuffle(addend.low, lane + distance),
                       lanes.shuffle(addend.high, lane + distance)};
    if ((reaching >> lane & 1) != 0)
      addend = {addend.low + further.low, addend.high + further.high};
  }
  if ((followers >> lane & 1) != 0) addend = {};
}

/// The addend's words must be small enough that those of a whole warp sum without wrapping.
template <ActiveLanes Lanes>
KOKKOS_FORCEINLINE_FUNCTION void add_with_lanes(Lanes const& lanes, CellInCopy const& to,
                                                Cell addend) {
  auto const address = reinterpret_cast<std::uintptr_t>(to.cell);
  sum_runs(lanes, address, addend);

  int const lane = lanes.lane();
  bool const odd = (lane & 1) != 0;
  bool const paired = (lanes.mask() >> (lane ^ 1) & 1) != 0;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it comes from another lane
  auto* const partners_cell = reinterpret_cast<Cell*>(lanes.shuffle(address, lane ^ 1));
  std::uint64_t const partners_word = lanes.shuffle(odd ? addend.low : addend.high, lane ^ 1);
  // The first instruction serves the cells of the even lanes, and the second those of the odd.
  bool const helps_first = paired && odd;
  bool const helps_second = paired && !odd;
  bool const first_wrapped = CellInCopy::add_word(
      helps_first ? &partners_cell->high : &to.cell->low, helps_first ? partners_word : addend.low);
  bool const second_wrapped =
      CellInCopy::add_word(helps_second ? &partners_cell->low : &to.cell->high,
                           helps_second ? partners_word : addend.high);

  if (__builtin_expect(lanes.vote(first_wrapped | second_wrapped) == 0, true)) return;
  bool const wrapped_by_partner =
      lanes.shuffle(odd ? first_wrapped : second_wrapped, lane ^ 1) != 0;
  CellInCopy::pass_on(to, addend, helps_first ? wrapped_by_partner : first_wrapped,
                      helps_second ? wrapped_by_partner : second_wrapped);
}

/// Out of line, so that a compiler still unrolls the user's loop over the corners of a cell. Their
/// weights would otherwise go to local memory, which costs a third of the speed.
template <class Lanes>
SUMAC_DETAIL_OUT_OF_LINE KOKKOS_FUNCTION void add_with_active_lanes(CellInCopy to, Cell addend) {
  if (Lanes const lanes; lanes.is_whole()) {
    add_with_lanes(typename Lanes::WholeWarp(), to, addend);
  } else {
    add_with_lanes(lanes, to, addend);
  }
}

}  // namespace sumac::detail
