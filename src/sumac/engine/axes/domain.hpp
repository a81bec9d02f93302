// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A reduction along axes, as the engine sees it: a box of outputs, and a box of items for each. The
// items are a function of the coordinates in the first box and then in the second.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/slots.hpp>
#include <sumac/base/strided.hpp>
#include <sumac/reduction/invokers.hpp>
#include <utility>

namespace sumac::detail {

template <std::size_t Rank>
using Axes = Box<std::int64_t, Rank, false>;

template <class T, std::size_t Rank, bool Dense>
Axes<Rank> box_of(Strided<T, Rank, Dense> const& elements) {
  return {{}, elements.extent, elements.size()};
}

/// Each box has its axes in memory order.
template <std::size_t Kept, std::size_t Reduced>
struct AxesDomain {
  Axes<Kept> kept;
  Axes<Reduced> reduced;
  /// The product of the kept extents that vary faster than any reduced one.
  std::uint64_t neighbours;
};

template <class Backend, class Items, class Kept, class Reduced, std::size_t... Ks,
          std::size_t... Rs>
KOKKOS_FORCEINLINE_FUNCTION auto item_at(Items const& items, Kept const& kept,
                                         Reduced const& reduced, std::index_sequence<Ks...>,
                                         std::index_sequence<Rs...>) {
  return carried(call_with_tag<Backend, void>(items, kept[Ks]..., reduced[Rs]...));
}

template <class Backend, class Items, class Coordinate, std::size_t Kept, std::size_t Reduced>
KOKKOS_FORCEINLINE_FUNCTION auto item_at(Items const& items,
                                         Kokkos::Array<Coordinate, Kept> const& kept,
                                         Kokkos::Array<Coordinate, Reduced> const& reduced) {
  return item_at<Backend>(items, kept, reduced, std::make_index_sequence<Kept>{},
                          std::make_index_sequence<Reduced>{});
}

/// Partial values at `memory`: `copies` arrays with the extents of `outputs`, `distance` apart. The
/// last axis counts the copies.
template <class Out, std::size_t Kept, class A>
Strided<A, Kept + 1, true> copies_of(Strided<Out, Kept> const& outputs, A* memory,
                                     std::uint64_t copies, std::uint64_t distance) {
  Strided<A, Kept + 1, true> all{memory, {}, {}};
  std::copy_n(outputs.extent.data(), Kept, all.extent.data());
  std::copy_n(outputs.packed_at(memory).stride.data(), Kept, all.stride.data());
  all.extent[Kept] = copies;
  all.stride[Kept] = static_cast<std::int64_t>(distance);
  return all;
}

/// Takes each finished value. Where an output's items are split among blocks or threads, it is a
/// partial value, and goes to that split's copy of the outputs.
template <class A, class Out, std::size_t Kept>
struct AxesSink {
  Strided<Out, Kept> outputs;
  OutputGuard guard;
  A* partials = nullptr;

  template <class Place>
  KOKKOS_FORCEINLINE_FUNCTION void put(std::uint64_t output, Place const& place,
                                       std::uint64_t split, A const& value) const {
    if (partials == nullptr) {
      guard.store(outputs[place], value, output == 0);
    } else {
      partials[split * outputs.size() + output] = value;
    }
  }
};

}  // namespace sumac::detail
