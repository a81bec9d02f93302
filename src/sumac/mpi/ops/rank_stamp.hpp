// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Tells the accumulators that ask for it which rank they are on, also those in a `Kokkos::Array`.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <sumac/base/concepts.hpp>

namespace sumac::detail {

template <class T>
inline constexpr bool needs_stamp = TakesRank<T>;
template <class T, std::size_t N>
inline constexpr bool needs_stamp<Kokkos::Array<T, N>> = needs_stamp<T>;

template <class T>
void stamp_each([[maybe_unused]] T* values, [[maybe_unused]] std::size_t count,
                [[maybe_unused]] int rank) {
  if constexpr (TakesRank<T>) {
    for (std::size_t i = 0; i < count; ++i) values[i].stamp_rank(rank);
  } else if constexpr (needs_stamp<T>) {
    for (std::size_t i = 0; i < count; ++i) stamp_each(values[i].data(), T::size(), rank);
  }
}

}  // namespace sumac::detail
