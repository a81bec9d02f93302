// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The back end for Serial, OpenMP and Threads: a few workers, each with a long run of items.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <sumac/backend/concepts.hpp>
#include <sumac/backend/user_calls.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/kokkos_compat.hpp>

namespace sumac::detail {

struct HostBackend {
  static constexpr bool copies_bytes = false;

  SUMAC_DETAIL_USER_CALLS(inline)

  /// Calls `work(w)` for each w below `workers`, in parallel, and returns when all have finished.
  template <class Exec, class Work>
  static void for_each_worker(Exec const& exec, int workers, Work const& work) {
    compat::unreported_parallel_for(compat::range_policy(exec, 0, workers, Kokkos::ChunkSize(1)),
                                    work);
  }

  /// All work has finished when its call returns, so all instances count as one queue.
  static std::uint64_t queue_id(Call const&, auto const&) { return 0; }

  struct Marker {
    static void set(auto const&, bool, bool) noexcept {}
    static void wait() {}
    static void make_wait(Call const&, auto const&) {}
  };

  static bool is_capturing(Call const&, auto const&) { return false; }
  static std::nullptr_t graph_memory(Call const&, auto const&) { return nullptr; }
  static bool is_misplaced(Call const&, auto const&, void const*, bool) { return false; }

  template <class Exec>
  static void copy(Call const&, Exec const&, void* to, void const* from, std::size_t bytes) {
    std::memcpy(to, from, bytes);
  }
};

static_assert(BackendOf<HostBackend, Kokkos::DefaultHostExecutionSpace>);

}  // namespace sumac::detail
