// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <sumac/arguments/detail/destinations.hpp>
#include <sumac/backend/selection.hpp>
#include <sumac/base/error.hpp>
#include <sumac/engine/range/grid.hpp>
#include <sumac/engine/range/host.hpp>
#include <type_traits>

namespace sumac::detail {

/// Reduces a line or a box. `schedule` applies on the host, and `Bounds` elsewhere.
template <class Invoker, class Bounds = Kokkos::LaunchBounds<>, class Exec, class Schedule,
          class Domain, class Functor, class Combiner, class Destinations>
void reduce_domain(Call const& call, Exec const& exec, [[maybe_unused]] Schedule schedule,
                   Domain const& domain, Functor const& functor, Combiner const& combiner,
                   Destinations const& destinations) {
  if constexpr (runs_on_host<Exec>) {
    reduce_on_host<Invoker>(call, exec, schedule, domain, functor, combiner, destinations);
  } else {
    reduce_on_grid<Invoker, Bounds>(call, exec, domain, functor,
                                    combiner_for<Exec>(combiner, destinations), destinations);
  }
}

}  // namespace sumac::detail
