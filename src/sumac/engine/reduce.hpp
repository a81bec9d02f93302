#pragma once

// The engine's entry points.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <sumac/core/concepts.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/index_space.hpp>
#include <sumac/core/profiling.hpp>
#include <sumac/device/backend.hpp>
#include <sumac/engine/grid_reduce.hpp>
#include <sumac/engine/host_reduce.hpp>
#include <sumac/engine/league_reduce.hpp>
#include <sumac/planning/tuning.hpp>
#include <type_traits>

namespace sumac::detail {

/// `schedule` applies on the host, and `Bounds` elsewhere.
template <class Feed, class Bounds = Kokkos::LaunchBounds<>, class Exec, class Schedule,
          class Space, class Functor, class C, class D>
void reduce_space(Call const& call, Exec const& exec, [[maybe_unused]] Schedule schedule,
                  Space const& space, Functor const& functor, C const& combiner,
                  D const& destinations) {
  KernelEvent const event(call.name(), exec);
  if constexpr (std::is_same_v<Backend<Exec>, HostBackend>) {
    reduce_on_host<Feed>(exec, schedule, space, functor, combiner, destinations);
  } else {
    reduce_on_grid<Feed, Bounds>(call, exec, space, functor, combiner, destinations);
  }
}

template <class P>
auto schedule_of([[maybe_unused]] P const& policy, [[maybe_unused]] std::uint64_t count) {
  if constexpr (!std::is_same_v<typename P::schedule_type::type, Kokkos::Dynamic>) {
    return StaticSchedule{};
  } else if constexpr (requires { policy.chunk_size(); }) {
    return DynamicSchedule{std::max<std::uint64_t>(policy.chunk_size(), 1)};
  } else {
    auto const workers = static_cast<std::uint64_t>(policy.space().concurrency());
    return DynamicSchedule{count / (workers * tuning::dynamic_pieces_per_thread) + 1};
  }
}

template <class Feed, class P, class Functor, class C, class D>
void reduce_policy(Call const& call, P const& policy, Functor const& functor, C const& combiner,
                   D const& destinations) {
  if constexpr (TeamPolicy<P>) {
    reduce_teams<Feed>(call, policy, functor, combiner, destinations);
  } else {
    auto const space = index_space_of<Functor>(call, policy);
    reduce_space<Feed, typename P::launch_bounds>(call, policy.space(),
                                                  schedule_of(policy, space.count), space, functor,
                                                  combiner, destinations);
  }
}

}  // namespace sumac::detail
