// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <sumac/reduction/invokers.hpp>

namespace sumac {

/// An item with a weight, for a function to return. It reaches the accumulator as
/// `add(item, weight)`.
template <class Item, class Weight>
KOKKOS_FORCEINLINE_FUNCTION detail::Weighted<Item, Weight> weighted(Item const& item,
                                                                    Weight const& weight) {
  return {item, weight};
}

}  // namespace sumac
