// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/core/alignment.hpp>
#include <sumac/core/kokkos_compat.hpp>
#include <sumac/planning/tuning.hpp>

namespace sumac::detail {

template <class Exec>
auto indices_below(Exec const& exec, std::uint64_t count) {
  using Bound = compat::Bound<std::int64_t>;
  return Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>(
      exec, Bound{0}, Bound{static_cast<std::int64_t>(count)});
}

/// The threads of a GPU kernel that only stores so many values.
KOKKOS_FUNCTION constexpr std::uint64_t threads_to_store(std::uint64_t values) {
  return round_up(values / tuning::stores_per_thread + 1, tuning::cache_line);
}

/// Queues `work(i)` for each i below `count`, as a step of a larger call.
template <class Exec, class Work>
void for_each_index(Exec const& exec, std::uint64_t count, Work const& work) {
  compat::unreported_parallel_for(indices_below(exec, count), work);
}

}  // namespace sumac::detail
