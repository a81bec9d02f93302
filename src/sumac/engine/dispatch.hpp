// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The engine's entry point for a policy.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <sumac/core/combiner_traits.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/domain.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/profiling.hpp>
#include <sumac/engine/range/dispatch.hpp>
#include <sumac/engine/team/dispatch.hpp>
#include <sumac/planning/tuning.hpp>
#include <type_traits>

namespace sumac::detail {

template <class Policy>
auto schedule_of([[maybe_unused]] Policy const& policy, [[maybe_unused]] std::uint64_t count) {
  if constexpr (!std::is_same_v<typename Policy::schedule_type::type, Kokkos::Dynamic>) {
    return StaticSchedule{};
  } else if constexpr (requires { policy.chunk_size(); }) {
    return DynamicSchedule{std::max<std::uint64_t>(policy.chunk_size(), 1)};
  } else {
    auto const workers = static_cast<std::uint64_t>(policy.space().concurrency());
    return DynamicSchedule{count / (workers * tuning::dynamic_pieces_per_thread) + 1};
  }
}

template <class Invoker, class Policy, class Functor, class Combiner, class Destinations>
void reduce_policy(Call const& call, Policy const& policy, Functor const& functor,
                   Combiner const& combiner, Destinations const& destinations) {
  if constexpr (TeamPolicy<Policy>) {
    reduce_teams<Invoker>(call, policy, functor, combiner, destinations);
  } else {
    auto const domain = [&] {
      auto const plain = domain_of<Functor>(call, policy);
      if constexpr (compat::MDRangePolicy<Policy> && !takes_any_order<Combiner> &&
                    runs_on_host<typename Policy::execution_space>) {
        return with_tiles(policy, plain);
      } else {
        return plain;
      }
    }();
    KernelEvent const event(call.name(), policy.space());
    reduce_domain<Invoker, typename Policy::launch_bounds>(call, policy.space(),
                                                           schedule_of(policy, domain.count),
                                                           domain, functor, combiner, destinations);
  }
}

}  // namespace sumac::detail
