// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/base/kokkos_compat.hpp>

namespace sumac::detail {

/// Queues `work(i)` for each i below `count`, as a step of a larger call.
template <class Exec, class Work>
void for_each_index(Exec const& exec, std::uint64_t count, Work const& work) {
  auto const end = static_cast<std::int64_t>(count);
  compat::unreported_parallel_for(compat::range_policy<std::int64_t>(exec, 0, end), work);
}

}  // namespace sumac::detail
