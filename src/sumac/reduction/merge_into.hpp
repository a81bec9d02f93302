// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <sumac/base/concepts.hpp>

namespace sumac::detail {

/// `into.merge(from)`, also for a `Kokkos::Array` of accumulators.
template <class A>
KOKKOS_FORCEINLINE_FUNCTION void merge_into(A& into, A const& from) {
  if constexpr (is_kokkos_array<A>) {
    for (std::size_t k = 0; k != A::size(); ++k) merge_into(into[k], from[k]);
  } else {
    into.merge(from);
  }
}

}  // namespace sumac::detail
