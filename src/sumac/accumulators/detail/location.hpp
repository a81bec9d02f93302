// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <sumac/base/conversions.hpp>
#include <utility>

namespace sumac::detail {

/// The location parameter of `add`: a `Loc` that is made from no index that it could not hold. One
/// of 64 bits takes either sign, since no index reaches 2^63.
template <class Loc>
struct GivenLocation {
  template <std::convertible_to<Loc> Index>
  KOKKOS_FORCEINLINE_FUNCTION GivenLocation(Index const& index)
      : location(static_cast<Loc>(index)) {
    static_assert(!WiderThan<Index, Loc> ||
                      (std::is_integral_v<number_of<Index>> && sizeof(Loc) == sizeof(std::int64_t)),
                  "Sumac: the location type cannot hold every index of this type. Leave it at "
                  "std::int64_t, or cast the index.");
  }

  Loc location;
};

template <class Coordinate, std::size_t Rank>
struct GivenLocation<Kokkos::Array<Coordinate, Rank>> {
  using Loc = Kokkos::Array<Coordinate, Rank>;

  KOKKOS_FORCEINLINE_FUNCTION GivenLocation(Loc const& whole) : location(whole) {}

  /// For indices in braces.
  template <std::convertible_to<Coordinate>... Indices>
    requires(sizeof...(Indices) <= Rank)
  KOKKOS_FORCEINLINE_FUNCTION GivenLocation(Indices const&... indices)
      : location{{GivenLocation<Coordinate>(indices).location...}} {}

  Loc location;
};

}  // namespace sumac::detail
