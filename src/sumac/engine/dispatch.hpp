#pragma once

// The engine's entry point for a policy.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <sumac/core/concepts.hpp>
#include <sumac/core/domain.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/item_order.hpp>
#include <sumac/core/profiling.hpp>
#include <sumac/engine/range/dispatch.hpp>
#include <sumac/engine/team/dispatch.hpp>
#include <sumac/planning/tuning.hpp>
#include <type_traits>

namespace sumac::detail {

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
    auto const space = [&] {
      auto const plain = index_space_of<Functor>(call, policy);
      if constexpr (compat::MDRangePolicy<P> && !takes_any_order<C> &&
                    std::is_same_v<Backend<typename P::execution_space>, HostBackend>) {
        return with_tiles(policy, plain);
      } else {
        return plain;
      }
    }();
    KernelEvent const event(call.name(), policy.space());
    reduce_space<Feed, typename P::launch_bounds>(call, policy.space(),
                                                  schedule_of(policy, space.count), space, functor,
                                                  combiner, destinations);
  }
}

}  // namespace sumac::detail
