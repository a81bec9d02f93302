#pragma once

#include <Kokkos_Core.hpp>
#include <sumac/backend/selection.hpp>
#include <sumac/core/error.hpp>
#include <sumac/engine/range/grid.hpp>
#include <sumac/engine/range/host.hpp>
#include <type_traits>

namespace sumac::detail {

/// Reduces a line or a box. `schedule` applies on the host, and `Bounds` elsewhere.
template <class Feed, class Bounds = Kokkos::LaunchBounds<>, class Exec, class Schedule,
          class Space, class Functor, class C, class D>
void reduce_space(Call const& call, Exec const& exec, [[maybe_unused]] Schedule schedule,
                  Space const& space, Functor const& functor, C const& combiner,
                  D const& destinations) {
  if constexpr (std::is_same_v<Backend<Exec>, HostBackend>) {
    reduce_on_host<Feed>(call, exec, schedule, space, functor, combiner, destinations);
  } else {
    reduce_on_grid<Feed, Bounds>(call, exec, space, functor, combiner, destinations);
  }
}

}  // namespace sumac::detail
