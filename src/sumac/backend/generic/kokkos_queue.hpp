// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What a back end does with an instance apart from launching, through Kokkos's own calls.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/backend/cuda_hip/runtime.hpp>
#include <sumac/base/copy_bytes.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/kokkos_compat.hpp>
#include <sumac/base/profiling.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

struct KokkosQueue {
  /// Queues a copy between memory that `exec` can access and the host.
  template <class Exec>
  static void copy(Call const&, Exec const& exec, void* to, void const* from, std::size_t bytes) {
    // Kokkos's GPU back ends find the direction of a copy from the addresses.
    using Space = typename Exec::memory_space;
    detail::copy_bytes<Space, Space>(exec, to, from, bytes);
  }

  template <class Exec>
  static void wait(Call const&, Exec const& exec, unsigned const*) {
    fence(exec);
  }

  static void drain(Call const&, auto const& exec) { fence(exec); }

  static std::uint64_t queue_id(Call const&, auto const& exec) {
    return compat::instance_key(exec);
  }

  /// Records whether work is pending. Waiting fences all instances, since Kokkos cannot wait for
  /// one that may have been destroyed.
  class Marker {
   public:
    void set(auto const&, bool pending, bool) noexcept { pending_ = pending; }
    void wait() {
      if (std::exchange(pending_, false)) Kokkos::fence("sumac::reclaim_workspace");
    }
    void make_wait(Call const&, auto const&) { wait(); }

   private:
    bool pending_ = false;
  };

  template <class Exec>
  static bool is_capturing([[maybe_unused]] Call const& call, [[maybe_unused]] Exec const& exec) {
#ifdef SUMAC_DETAIL_HAS_WARPS
    if constexpr (std::is_same_v<Exec, WarpSpace>) return is_being_captured(call, exec);
#elif defined(KOKKOS_ENABLE_SYCL) && defined(SYCL_EXT_ONEAPI_GRAPH)
    if constexpr (std::is_same_v<Exec, Kokkos::SYCL>) {
      return exec.sycl_queue().ext_oneapi_get_state() ==
             sycl::ext::oneapi::experimental::queue_state::recording;
    }
#endif
    return false;
  }

  /// Refuses a capture: a later call could free a workspace that the graph still uses.
  static std::nullptr_t graph_memory(Call const& call, auto const& exec) {
    if (is_capturing(call, exec))
      call.fail(
          "the stream is being captured in a graph, which only Sumac's CUDA back end supports");
    return nullptr;
  }

  static bool is_misplaced(Call const&, auto const&, void const*, bool) { return false; }
};

}  // namespace sumac::detail
