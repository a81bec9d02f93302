// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>

namespace sumac::detail {

/// What Sumac assumes of an accumulator that it knows nothing about.
template <class A>
struct default_accumulator_traits {
  /// Whether `add` may lose bits of such an item, where that can change more than the last digit.
  template <class Item>
  static constexpr bool narrows = false;

  /// The value as an `Out`.
  template <class Out>
  KOKKOS_FORCEINLINE_FUNCTION static Out read(A const& accumulator) {
    return static_cast<Out>(accumulator.value());
  }
};

template <class A>
struct accumulator_traits : default_accumulator_traits<A> {};

}  // namespace sumac::detail
