// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Gives each item of a View or an MDRange the location that its accumulator asks for.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/arguments/detail/index_limits.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/reduction/invokers.hpp>
#include <type_traits>

namespace sumac::detail {

/// One axis of the input. Arrays of these are in the order of the engine's coordinates.
struct InputAxis {
  /// The user's number for it.
  std::size_t dimension = 0;
  bool reduced = false;
  std::int64_t begin = 0;
  std::uint64_t extent = 1;
};

template <class Location>
inline constexpr std::size_t entries_in = 1;
template <class Index, std::size_t N>
inline constexpr std::size_t entries_in<Kokkos::Array<Index, N>> = N;

/// Pairs what `items` returns with a location, each of whose entries is linear in the coordinates.
template <class A, class Items, std::size_t Rank>
struct LocatedItems {
  using Location = location_of<A>;
  /// Unsigned, so that a sum may wrap on its way to an entry that fits.
  using Word = std::conditional_t<(sizeof(coordinate_of<A>) > 4), std::uint64_t, std::uint32_t>;
  static constexpr std::size_t entries = entries_in<Location>;

  Items items;
  Word base[entries];
  Word factor[entries][Rank];

  template <class... Coordinates>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(Coordinates... coordinates) const {
    Located<std::decay_t<decltype(items(coordinates...))>, Location> located{items(coordinates...),
                                                                             {}};
    for (std::size_t entry = 0; entry < entries; ++entry) {
      Word sum = base[entry];
      std::size_t axis = 0;
      ((sum += static_cast<Word>(coordinates) * factor[entry][axis++]), ...);
      if constexpr (is_kokkos_array<Location>) {
        located.location[entry] = static_cast<coordinate_of<A>>(sum);
      } else {
        located.location = static_cast<Location>(sum);
      }
    }
    return located;
  }
};

/// Wraps `items` so that each comes with its location, and throws if those do not fit `A`.
///
/// Of `Dimensions` axes, `Reduced` are reduced. A location holds the indices along the reduced axes
/// or along all, whichever matches its size. One integer for several axes holds the row-major
/// position among them.
template <class A, std::size_t Dimensions, std::size_t Reduced, class Items, std::size_t Rank>
auto with_locations(Call const& call, Kokkos::Array<InputAxis, Rank> const& axes,
                    Items const& items) {
  constexpr std::size_t entries = entries_in<location_of<A>>;
  constexpr bool flat = entries == 1 && Reduced > 1;
  static_assert(flat || entries == Reduced || entries == Dimensions,
                "Sumac: the location type does not match the axes. Use an integer, or a "
                "Kokkos::Array with one entry for each reduced axis or for every axis.");
  using Result = LocatedItems<A, Items, Rank>;
  Result located{items, {}, {}};
  for (std::size_t entry = 0; entry < entries; ++entry) {
    std::int64_t lowest = 0;
    std::int64_t reach = 0;
    for (std::size_t place = 0; place < Rank; ++place) {
      InputAxis const& axis = axes[place];
      std::size_t reduced_before = 0;
      std::uint64_t items_after = 1;
      for (std::size_t k = 0; k < Rank; ++k) {
        if (axes[k].reduced && axes[k].dimension < axis.dimension) ++reduced_before;
        if (axes[k].reduced && axes[k].dimension > axis.dimension) items_after *= axes[k].extent;
      }
      std::int64_t factor = axis.reduced && reduced_before == entry;
      if (entries == Dimensions) factor = axis.dimension == entry;
      if (flat) factor = axis.reduced ? static_cast<std::int64_t>(items_after) : 0;
      if (flat && axis.reduced && axis.begin != 0) {
        call.fail("axis ", axis.dimension, " starts at ", axis.begin,
                  ", which one integer for several axes cannot show; make the location a "
                  "Kokkos::Array");
      }
      lowest += factor * axis.begin;
      reach += factor * (static_cast<std::int64_t>(axis.extent) - 1);
      located.factor[entry][place] = static_cast<typename Result::Word>(factor);
    }
    require_indices_fit<coordinate_of<A>>(call, "the accumulator's location type", lowest,
                                          lowest + reach + 1);
    located.base[entry] = static_cast<typename Result::Word>(lowest);
  }
  return located;
}

}  // namespace sumac::detail
