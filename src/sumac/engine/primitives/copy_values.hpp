// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Copies an array of values, as a step of a larger call.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <sumac/backend/selection.hpp>
#include <sumac/core/alignment.hpp>
#include <sumac/engine/primitives/for_each.hpp>
#include <sumac/engine/primitives/host_walk.hpp>
#include <sumac/planning/tuning.hpp>

namespace sumac::detail {

template <class T>
struct CopyByGridStride {
  T const* from;
  T* to;
  std::uint64_t count;
  std::uint64_t threads;

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    for (std::uint64_t i = thread; i < count; i += threads) to[i] = from[i];
  }
};

template <class Exec, class T>
void copy_values(Exec const& exec, T const* from, T* to, std::uint64_t count) {
  if constexpr (runs_on_host<Exec>) {
    int const workers = count * sizeof(T) > tuning::host_strip_bytes ? exec.concurrency() : 1;
    HostBackend::for_each_worker(exec, workers, [=](int worker) {
      auto const [first, last] = share_of(count, worker, workers);
      std::copy(from + first, from + last, to + first);
    });
  } else {
    std::uint64_t const threads = threads_to_store(count);
    for_each_index(exec, threads, CopyByGridStride<T>{from, to, count, threads});
  }
}

}  // namespace sumac::detail
