#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/core/domain.hpp>
#include <utility>

namespace sumac::detail {

/// Whether 32-bit digits will do. GPUs have 32-bit integer units, and wider digits would make them
/// the bottleneck.
template <class Index, std::size_t Rank, bool Reversed>
KOKKOS_FORCEINLINE_FUNCTION bool has_narrow_extents(Box<Index, Rank, Reversed> const& box) {
  std::uint64_t widest = 0;
  for (std::size_t axis = 0; axis < Rank; ++axis) widest |= box.extent[axis];
  return widest < std::uint64_t{1} << 31;
}

template <class Digit, class Space>
struct Cursor;

/// A place in a box, as a number whose digits are the coordinates. Moving it takes additions with
/// carry, where finding each place anew would take a division for each axis. `Digit` is unsigned,
/// and holds twice any extent.
template <class Digit, class Index, std::size_t Rank, bool Reversed>
struct Cursor<Digit, Box<Index, Rank, Reversed>> {
  using Space = Box<Index, Rank, Reversed>;

  Kokkos::Array<Digit, Rank> digits{};

  KOKKOS_FORCEINLINE_FUNCTION Cursor(Space const& box, Digit offset) {
    for (std::size_t axis = 0; axis + 1 < Rank; ++axis) {
      digits[axis] = offset % static_cast<Digit>(box.extent[axis]);
      offset /= static_cast<Digit>(box.extent[axis]);
    }
    digits[Rank - 1] = offset;
  }

  KOKKOS_FORCEINLINE_FUNCTION void advance(Space const& box, Cursor const& step) {
    Digit carry = 0;
    for (std::size_t axis = 0; axis + 1 < Rank; ++axis) {
      auto const extent = static_cast<Digit>(box.extent[axis]);
      Digit const sum = digits[axis] + step.digits[axis] + carry;
      carry = sum >= extent ? 1 : 0;
      digits[axis] = sum >= extent ? sum - extent : sum;
    }
    digits[Rank - 1] += step.digits[Rank - 1] + carry;
  }

  void start_next_row(Space const& box) {
    digits[0] = 0;
    for (std::size_t axis = 1; axis < Rank; ++axis) {
      if (++digits[axis] < box.extent[axis]) return;
      digits[axis] = 0;
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index index(Space const& box, std::size_t axis) const {
    return static_cast<Index>(box.begin[axis] + static_cast<std::int64_t>(digits[axis]));
  }

  /// Calls `visit` with this place's indices, in the functor's order.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION auto apply(Space const& box, Visit const& visit) const {
    return apply(box, visit, std::make_index_sequence<Rank>{});
  }

 private:
  template <class Visit, std::size_t... Positions>
  KOKKOS_FORCEINLINE_FUNCTION auto apply(Space const& box, Visit const& visit,
                                         std::index_sequence<Positions...>) const {
    return visit(index(box, Space::axis(Positions))...);
  }
};

}  // namespace sumac::detail
