// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A reduction along axes, as the engine sees it. Its items come from an object with
// `get<Backend>(f, output, kept, reduced)`: the caller's function if any, the output's number, and
// the coordinates in both boxes.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/core/domain.hpp>
#include <sumac/core/invokers.hpp>
#include <sumac/core/outputs.hpp>

namespace sumac::detail {

template <std::size_t Rank>
using Axes = Box<std::int64_t, Rank, false>;

/// Each box has its axes in memory order.
template <std::size_t Kept, std::size_t Reduced>
struct AxesDomain {
  Axes<Kept> kept;
  Axes<Reduced> reduced;
  /// The product of the kept extents that vary faster than any reduced one.
  std::uint64_t neighbours;
};

/// Values for each output, in several copies that lie one after another.
template <class A>
struct Partials {
  A* data;
  std::uint64_t outputs;

  template <class Backend, class Kept, class Reduced>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto get(NoMembers, std::uint64_t output, Kept const&,
                                                     Reduced const& copy) const {
    return carried(data[copy[0] * outputs + output]);
  }
};

/// Takes each finished value: to the output, or as a partial value if its output is split.
template <class A, class Out, std::size_t Kept>
struct AxesSink {
  Outputs<Out, Kept> outputs;
  Partials<A> partials;

  template <class Place>
  KOKKOS_FORCEINLINE_FUNCTION void put(std::uint64_t output, Place const& place,
                                       std::uint64_t split, A const& value) const {
    if (partials.data == nullptr) {
      store_output(outputs[place], value);
    } else {
      partials.data[split * partials.outputs + output] = value;
    }
  }
};

}  // namespace sumac::detail
