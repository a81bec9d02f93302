// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/arguments/detail/domain.hpp>
#include <utility>

namespace sumac::detail {

/// Whether 32-bit coordinates will do. GPUs have 32-bit integer units, and wider coordinates would
/// make them the bottleneck.
template <class Index, std::size_t Rank, bool Reversed>
KOKKOS_FORCEINLINE_FUNCTION bool has_narrow_extents(Box<Index, Rank, Reversed> const& box) {
  std::uint64_t widest = 0;
  for (std::size_t axis = 0; axis < Rank; ++axis) widest |= box.extent[axis];
  return widest < std::uint64_t{1} << 31;
}

template <class Coordinate, class Domain>
struct Cursor;

/// A place in a box, as a number whose figures are its coordinates. Moving it takes additions
/// with carry, where finding each place anew would take a division for each axis. `Coordinate` is
/// unsigned, and holds twice any extent.
template <class Coordinate, class Index, std::size_t Rank, bool Reversed>
struct Cursor<Coordinate, Box<Index, Rank, Reversed>> {
  using Domain = Box<Index, Rank, Reversed>;

  Kokkos::Array<Coordinate, Rank> coordinates{};

  KOKKOS_FORCEINLINE_FUNCTION Cursor(Domain const& box, Coordinate offset) {
    for (std::size_t axis = 0; axis + 1 < Rank; ++axis) {
      coordinates[axis] = offset % static_cast<Coordinate>(box.extent[axis]);
      offset /= static_cast<Coordinate>(box.extent[axis]);
    }
    coordinates[Rank - 1] = offset;
  }

  KOKKOS_FORCEINLINE_FUNCTION void advance(Domain const& box, Cursor const& step) {
    Coordinate carry = 0;
    for (std::size_t axis = 0; axis + 1 < Rank; ++axis) {
      auto const extent = static_cast<Coordinate>(box.extent[axis]);
      Coordinate const sum = coordinates[axis] + step.coordinates[axis] + carry;
      carry = sum >= extent ? 1 : 0;
      coordinates[axis] = sum >= extent ? sum - extent : sum;
    }
    coordinates[Rank - 1] += step.coordinates[Rank - 1] + carry;
  }

  void start_next_row(Domain const& box) {
    coordinates[0] = 0;
    for (std::size_t axis = 1; axis < Rank; ++axis) {
      if (++coordinates[axis] < box.extent[axis]) return;
      coordinates[axis] = 0;
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index index(Domain const& box, std::size_t axis) const {
    return static_cast<Index>(box.begin[axis] + static_cast<std::int64_t>(coordinates[axis]));
  }

  /// Calls `visit` with this place's indices, in the functor's order.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION auto apply(Domain const& box, Visit const& visit) const {
    return apply(box, visit, std::make_index_sequence<Rank>{});
  }

  /// The same for the place in another layer of the slowest axis. `ahead` is added in the functor's
  /// own index type, so that the compiler sees which loads neighbouring layers share.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION auto apply_ahead(Domain const& box, Coordinate layer, int ahead,
                                               Visit const& visit) const {
    Cursor moved = *this;
    moved.coordinates[Rank - 1] = layer;
    return moved.apply(box, visit, std::make_index_sequence<Rank>{}, ahead);
  }

 private:
  template <class Visit, std::size_t... Positions>
  KOKKOS_FORCEINLINE_FUNCTION auto apply(Domain const& box, Visit const& visit,
                                         std::index_sequence<Positions...>, int ahead = 0) const {
    return visit(static_cast<Index>(index(box, Domain::axis(Positions)) +
                                    (Domain::axis(Positions) == Rank - 1 ? ahead : 0))...);
  }
};

/// Visits every `step`-th index of a domain that is not empty, one for each call of `next`.
template <class Domain>
class Stepper {
 public:
  KOKKOS_FORCEINLINE_FUNCTION Stepper(Domain const& box, std::uint64_t first, unsigned step)
      : place_(box, first), step_(box, step) {}

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION auto next(Domain const& box, Visit const& visit) {
    auto const here = place_;
    place_.advance(box, step_);
    return here.apply(box, visit);
  }

 private:
  Cursor<std::uint64_t, Domain> place_;
  Cursor<std::uint64_t, Domain> step_;
};

template <class Index>
class Stepper<Line<Index>> {
 public:
  KOKKOS_FORCEINLINE_FUNCTION Stepper(Line<Index> const& line, std::uint64_t first, unsigned step)
      : place_(static_cast<std::uint64_t>(line.begin) + first), step_(step) {}

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION auto next(Line<Index> const&, Visit const& visit) {
    place_ += step_;
    return visit(static_cast<Index>(place_ - step_));
  }

 private:
  std::uint64_t place_;
  unsigned step_;
};

}  // namespace sumac::detail
