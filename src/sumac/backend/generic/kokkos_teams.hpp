// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Launches Sumac's kernels on any execution space. Blocks are Kokkos teams, without lanes.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <sumac/backend/concepts.hpp>
#include <sumac/backend/kokkos_limits.hpp>
#include <sumac/backend/user_calls.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/kokkos_compat.hpp>
#include <sumac/base/tuple.hpp>
#include <sumac/planning/limits.hpp>
#include <utility>

namespace sumac::detail {

/// A Kokkos team as the block that a kernel runs in.
template <class Member>
struct KokkosTeamBlock {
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
struct TeamClosure;

template <class Kernel, std::size_t... Is, class... Args>
struct TeamClosure<Kernel, std::index_sequence<Is...>, Args...> {
  Tuple<Args...> arguments;
  std::size_t shared_bytes;

  template <class Member>
  KOKKOS_FUNCTION void operator()(Member const& team) const {
    static_assert(ThreadBlock<KokkosTeamBlock<Member>>);
    auto* const scratch = static_cast<std::byte*>(team.team_scratch(0).get_shmem(shared_bytes));
    Kernel::run(KokkosTeamBlock<Member>{team, scratch}, element<Is>(arguments)...);
    // The next team on these threads reuses the scratch memory.
    team.team_barrier();
  }
};

struct TeamLauncher {
  static constexpr bool copies_bytes = false;
  static constexpr int lanes = 1;
  static constexpr bool blocks_may_wait = false;
  static constexpr bool takes_tuned_bounds = false;
  static constexpr bool compiles_at_launch = false;

  SUMAC_DETAIL_USER_CALLS(KOKKOS_FORCEINLINE_FUNCTION)

  template <class Exec>
  static DeviceLimits limits(Exec const& exec) {
    DeviceLimits limits = device_limits(exec);
    // On the host, a few blocks in turn exercise the merging of blocks.
    limits.multiprocessors = std::max(limits.multiprocessors, 4);
    limits.lanes = lanes;
    // Room for Kokkos's own buffer, and to align the scratch memory.
    limits.shared_bytes_per_block -= 1024;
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

 private:
  template <class Kernel, class... Args>
  static TeamClosure<Kernel, std::index_sequence_for<Args...>, Args...> closure(
      std::size_t shared_bytes, Args const&... args) {
    return {{{args}...}, shared_bytes};
  }
};

}  // namespace sumac::detail
