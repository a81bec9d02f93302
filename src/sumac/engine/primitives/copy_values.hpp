// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Copies an array of values, as a step of a larger call.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <sumac/backend/selection.hpp>
#include <sumac/core/alignment.hpp>
#include <sumac/engine/primitives/fill.hpp>
#include <sumac/engine/primitives/host_walk.hpp>
#include <sumac/planning/tuning.hpp>

namespace sumac::detail {

template <class T>
struct StoreCopy {
  T const* __restrict__ from;
  T* __restrict__ to;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::uint64_t i) const { to[i] = from[i]; }
};

template <class Exec, class T>
void copy_values([[maybe_unused]] Call const& call, Exec const& exec,
                 [[maybe_unused]] Workspace<Exec>& workspace, T const* from, T* to,
                 std::uint64_t count) {
  if constexpr (runs_on_host<Exec>) {
    int const workers = count * sizeof(T) > tuning::host_strip_bytes ? exec.concurrency() : 1;
    HostBackend::for_each_worker(exec, workers, [=](int worker) {
      auto const [first, last] = share_of(count, worker, workers);
      std::copy(from + first, from + last, to + first);
    });
  } else {
    store_each(call, exec, workspace, count, StoreCopy<T>{from, to});
  }
}

}  // namespace sumac::detail
