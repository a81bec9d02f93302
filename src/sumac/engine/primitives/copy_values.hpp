// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Copies an array of values on the host, as a step of a larger call.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <sumac/backend/selection.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/engine/primitives/host_walk.hpp>
#include <sumac/planning/tuning/host.hpp>

namespace sumac::detail {

template <class Exec, class T>
void copy_values(Exec const& exec, T const* from, T* to, std::uint64_t count) {
  int const workers = count * sizeof(T) > tuning::Host::strip_bytes ? exec.concurrency() : 1;
  HostBackend::for_each_worker(exec, workers, [=](int worker) {
    auto const [first, last] = share_of(count, worker, workers);
    std::copy(from + first, from + last, to + first);
  });
}

}  // namespace sumac::detail
