// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The back end for HIP, SYCL and anything else: blocks are Kokkos teams, without lane shuffles.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <sumac/backend/concepts.hpp>
#include <sumac/backend/kokkos_limits.hpp>
#include <sumac/backend/user_calls.hpp>
#include <sumac/core/alignment.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/kokkos_compat.hpp>
#include <sumac/core/profiling.hpp>
#include <sumac/core/tuple.hpp>
#include <sumac/planning/limits.hpp>
#include <utility>

namespace sumac::detail {

/// A Kokkos team as the block that a kernel runs in.
template <class Member>
struct PortableBlock {
  Member const& team;
  std::byte* scratch;

  [[nodiscard]] KOKKOS_FUNCTION int thread() const { return team.team_rank(); }
  [[nodiscard]] KOKKOS_FUNCTION int threads() const { return team.team_size(); }
  [[nodiscard]] KOKKOS_FUNCTION int index() const { return team.league_rank(); }
  [[nodiscard]] KOKKOS_FUNCTION int count() const { return team.league_size(); }

  template <class T>
  [[nodiscard]] KOKKOS_FUNCTION std::byte* shared_memory() const {
    return align_up(scratch, alignof(T));
  }

  KOKKOS_FUNCTION void barrier() const { team.team_barrier(); }

  /// A barrier that tells whether any thread passed true.
  [[nodiscard]] KOKKOS_FUNCTION bool any(bool mine) const {
    return collect_bits(mine ? 1 : 0) != 0;
  }

  /// The or of all that the threads of the block pass.

  [[nodiscard]] KOKKOS_FUNCTION unsigned collect_bits(unsigned mine) const {
    barrier();
    team.team_reduce(Kokkos::BOr<unsigned>(mine));
    return mine;
  }

  /// True in the one block that gets here last, which then sees all that the others wrote.
  KOKKOS_FUNCTION bool arrives_last(unsigned* arrivals) const {
    Kokkos::memory_fence();
    barrier();
    int last = 0;
    if (thread() == 0) {
      last = Kokkos::atomic_fetch_add(arrivals, 1U) + 1 == static_cast<unsigned>(count()) ? 1 : 0;
      if (last != 0) Kokkos::atomic_store(arrivals, 0U);
    }
    team.team_broadcast(last, 0);
    Kokkos::memory_fence();
    return last != 0;
  }

  /// Does nothing: the host of this back end waits with a fence.
  KOKKOS_FUNCTION static void signal_host(unsigned*) {}
};

/// A kernel and its arguments as the functor of a Kokkos TeamPolicy.
template <class Kernel, class Indices, class... Args>
struct PortableClosure;

template <class Kernel, std::size_t... Is, class... Args>
struct PortableClosure<Kernel, std::index_sequence<Is...>, Args...> {
  Tuple<Args...> arguments;
  std::size_t shared_bytes;

  template <class Member>
  KOKKOS_FUNCTION void operator()(Member const& team) const {
    auto* const scratch = static_cast<std::byte*>(team.team_scratch(0).get_shmem(shared_bytes));
    Kernel::run(PortableBlock<Member>{team, scratch}, element<Is>(arguments)...);
    // The next team on these threads reuses the scratch memory.
    team.team_barrier();
  }
};

struct PortableBackend {
  static constexpr bool copies_bytes = false;
  static constexpr int lanes = 1;
  static constexpr bool blocks_may_wait = false;
  static constexpr bool takes_tuned_bounds = false;

  SUMAC_DETAIL_USER_CALLS(KOKKOS_FORCEINLINE_FUNCTION)

  template <class Exec>
  static DeviceLimits limits(Exec const& exec) {
    DeviceLimits limits = device_limits(exec);
    // On the host, a few blocks in turn exercise the merging of blocks.
    limits.multiprocessors = std::max(limits.multiprocessors, 4);
    limits.lanes = lanes;
    // On CUDA, Kokkos refuses its largest teams all the scratch that it offers.
    limits.shared_bytes_per_block =
        static_cast<std::size_t>(Kokkos::TeamPolicy<Exec>::scratch_size_max(0)) - 1024;
    return limits;
  }

  template <class Kernel, class Bounds, class Exec, class... Args>
  static KernelResources resources(Call const&, Exec const& exec, Args const&... args) {
    Kokkos::TeamPolicy<Exec, Bounds> const policy(exec, 1, Kokkos::AUTO);
    return {policy.team_size_max(closure<Kernel>(0, args...), Kokkos::ParallelForTag{})};
  }

  template <class Kernel, class Bounds, class Exec, class... Args>
  static void launch(Call const&, Exec const& exec, auto&, LaunchShape shape, Args const&... args) {
    Kokkos::TeamPolicy<Exec, Bounds> policy(exec, shape.blocks, shape.width);
    policy.set_scratch_size(0, Kokkos::PerTeam(shape.shared_bytes));
    compat::unreported_parallel_for(policy, closure<Kernel>(shape.shared_bytes, args...));
  }

  /// Queues a copy between memory that `exec` can access and the host.
  template <class Exec>
  static void copy(Call const&, Exec const& exec, void* to, void const* from, std::size_t bytes) {
    // Kokkos's GPU back ends find the direction of a copy from the addresses.
    using Space = typename Exec::memory_space;
    Kokkos::deep_copy(
        exec, Kokkos::View<char*, Space, Kokkos::MemoryUnmanaged>(static_cast<char*>(to), bytes),
        Kokkos::View<char const*, Space, Kokkos::MemoryUnmanaged>(static_cast<char const*>(from),
                                                                  bytes));
  }

  template <class Exec>
  static void wait(Call const&, Exec const& exec, unsigned const*) {
    fence(exec);
  }

  static void drain(Call const&, auto const& exec) { fence(exec); }

  static std::uint64_t queue_id(Call const&, auto const& exec) {
    return compat::instance_key(exec);
  }

  /// Notes whether work is pending. Waiting fences all instances, since Kokkos cannot wait for one
  /// that may have been destroyed.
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
  static bool is_capturing(Call const&, [[maybe_unused]] Exec const& exec) {
#ifdef KOKKOS_ENABLE_HIP
    if constexpr (requires { exec.hip_stream(); }) {
      auto status = hipStreamCaptureStatusNone;
      return hipStreamIsCapturing(exec.hip_stream(), &status) == hipSuccess &&
             status != hipStreamCaptureStatusNone;
    }
#endif
    return false;
  }

  /// Refuses a capture: a later call could free a workspace that the graph still uses.
  static std::nullptr_t graph_memory(Call const& call, auto const& exec) {
    if (is_capturing(call, exec))
      call.fail("the stream is being captured in a graph, which Sumac supports only on CUDA");
    return nullptr;
  }

  static bool is_misplaced(Call const&, auto const&, void const*, bool) { return false; }

 private:
  template <class Kernel, class... Args>
  static PortableClosure<Kernel, std::index_sequence_for<Args...>, Args...> closure(
      std::size_t shared_bytes, Args const&... args) {
    return {{{args}...}, shared_bytes};
  }
};

static_assert(ThreadBlock<PortableBlock<Kokkos::TeamPolicy<>::member_type>>);
static_assert(GridBackendOf<PortableBackend, Kokkos::DefaultExecutionSpace>);

}  // namespace sumac::detail
