// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The engine's entry point for a policy.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <sumac/arguments/detail/destinations.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/backend/late_errors.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/profiling.hpp>
#include <sumac/engine/range/dispatch.hpp>
#include <sumac/engine/team/dispatch.hpp>
#include <sumac/planning/tuning/host.hpp>
#include <sumac/reduction/combiner_traits.hpp>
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
    return DynamicSchedule{count / (workers * tuning::Host::dynamic_pieces_per_thread) + 1};
  }
}

/// Kokkos's tiles where its order matters. Otherwise those that the user chose, which say what
/// belongs together in the cache, or else layered ones; but only while they leave enough to share
/// out.
template <class Policy, class Index, std::size_t Rank, bool Reversed>
TiledBox<Index, Rank, Reversed> tiled_for_host(Policy const& policy,
                                               Box<Index, Rank, Reversed> const& box,
                                               bool any_order) {
  if (!any_order) return with_tiles(policy, box);
  auto const tiled =
      compat::has_chosen_tiles(policy)
          ? with_tiles(policy, box, tuning::Host::shortest_tile_row)
          : with_layered_tiles(box, tuning::Host::patch_items, tuning::Host::tile_layers);
  auto const enough = tuning::Host::tiles_per_thread * policy.space().concurrency();
  if (tiled.count >= enough) return tiled;
  return {box, {}, false, box.count};
}

template <class Invoker, class Policy, class Functor, class Combiner, class Destinations>
void reduce_policy(Call const& call, Policy const& policy, Functor const& functor,
                   Combiner const& combiner, Destinations const& destinations) {
  if constexpr (TeamPolicy<Policy>) {
    reduce_teams<Invoker>(call, policy, functor,
                          combiner_for<typename Policy::execution_space>(combiner, destinations),
                          destinations);
  } else {
    using Tail = std::conditional_t<engine_adds<Invoker>, Tuple<>, arguments_of<Combiner>>;
    auto const domain = [&] {
      auto const plain = domain_of<Functor, Tail>(call, policy);
      if constexpr (compat::MDRangePolicy<Policy> &&
                    runs_on_host<typename Policy::execution_space>) {
        return tiled_for_host(policy, plain, takes_any_order<Combiner>);
      } else {
        return plain;
      }
    }();
    auto const event = begin_kernels(call, policy.space());
    reduce_domain<Invoker, typename Policy::launch_bounds>(call, policy.space(),
                                                           schedule_of(policy, domain.count),
                                                           domain, functor, combiner, destinations);
  }
}

}  // namespace sumac::detail
