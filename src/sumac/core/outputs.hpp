// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Where a reduction with many results puts them.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <sumac/core/accumulator_traits.hpp>
#include <sumac/core/concepts.hpp>
#include <type_traits>

namespace sumac::detail {

template <class A, class Out>
concept ReadsAs = requires(A const& a) {
  requires std::is_same_v<std::remove_cvref_t<decltype(a.value())>, Out> ||
               (std::is_floating_point_v<decltype(a.value())> && std::is_floating_point_v<Out>);
};

template <class A, class View>
constexpr bool check_output() {
  if constexpr (check_accumulator<A>()) {
    using Out = typename View::value_type;
    constexpr bool takes = !std::is_const_v<Out> && (std::is_same_v<Out, A> || ReadsAs<A, Out>);
    static_assert(takes,
                  "Sumac: the output must be a non-const View of the accumulator, or of what its "
                  "value() returns.");
    return takes;
  } else {
    return false;
  }
}

template <class A, class Out>
KOKKOS_FORCEINLINE_FUNCTION void store_output(Out& out, A const& accumulator) {
  if constexpr (std::is_same_v<Out, A>) {
    out = accumulator;
  } else {
    out = accumulator_traits<A>::template read<Out>(accumulator);
  }
}

template <class Out, std::size_t Rank>
struct Outputs {
  Out* data;
  Kokkos::Array<std::int64_t, Rank> stride;

  template <class Digit>
  KOKKOS_FORCEINLINE_FUNCTION Out& operator[](Kokkos::Array<Digit, Rank> const& place) const {
    std::int64_t offset = 0;
    for (std::size_t axis = 0; axis < Rank; ++axis)
      offset += static_cast<std::int64_t>(place[axis]) * stride[axis];
    return data[offset];
  }
};

/// A domain has at least one axis, if only of one element.
KOKKOS_FUNCTION constexpr std::size_t axes_for(std::size_t dimensions) {
  return dimensions > 0 ? dimensions : 1;
}

}  // namespace sumac::detail
