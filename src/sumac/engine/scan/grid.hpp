// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The host's side of a scan on the CUDA or portable back end.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/arguments/detail/destinations.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/slots.hpp>
#include <sumac/backend/selection.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/error.hpp>
#include <sumac/engine/primitives/fill.hpp>
#include <sumac/engine/primitives/result_sink.hpp>
#include <sumac/engine/scan/passes.hpp>
#include <sumac/engine/scan/short_prefixes.hpp>
#include <sumac/engine/scan/steps.hpp>
#include <type_traits>

namespace sumac::detail {

/// The total of a scan is known before all its outputs are written, so the host waits for the whole
/// kernel.
template <class Backend>
struct WaitForAllBlocks {
  static void wait(Call const& call, auto const& exec, unsigned const*) {
    Backend::drain(call, exec);
  }
};

template <class Destinations>
inline constexpr bool merges_total = false;
template <class Indices, class T, class Space>
inline constexpr bool merges_total<DestinationList<Indices, Destination<Merging<T>, Space>>> = true;

template <class Combiner>
struct DeliverTotal {
  Combiner combiner;
  ResultSink<Combiner> sink;
  typename Combiner::value_type const* total;

  KOKKOS_FUNCTION void operator()(std::uint64_t) const { sink.write(combiner, total, 0, 1); }
};

template <class PolicyBounds, class Exec, class Index, class Steps, class Combiner,
          class Destinations, class Seed>
void scan_on_grid(Call const& call, Exec const& exec, Line<Index> const& line, Steps const& steps,
                  Combiner const& combiner, Destinations const& total, Seed const& seed) {
  using Backend = backend_for<Exec>;
  auto const scan = [&](Workspace<Exec>& workspace, ResultSink<Combiner> const& sink) {
    if constexpr (std::is_void_v<scan_form_of<Combiner>>) {
      scan_in_passes<PolicyBounds>(call, exec, workspace, line, steps, combiner, sink, seed);
    } else {
      scan_in_form<PolicyBounds>(call, exec, workspace, line, steps, combiner, sink, seed);
    }
    if (!std::is_same_v<Seed, Unseeded>) Backend::drain(call, exec);
  };
  auto const launch = [&](Workspace<Exec>& workspace, ResultSink<Combiner> const& sink) {
    if constexpr (merges_total<Destinations>) {
      // A functor that appends reads what the total held, so that changes only after its last call.
      if (sink.results[0] != nullptr) {
        Workspace aside(call, exec);
        auto* const found =
            aside.template reserve<typename Combiner::value_type>(Area::values, combiner.length());
        scan(workspace, {{}, found});
        return store_each(call, exec, workspace, 1, DeliverTotal<Combiner>{combiner, sink, found});
      }
    }
    scan(workspace, sink);
  };
  launch_and_deliver<WaitForAllBlocks<Backend>>(call, exec, combiner, total, launch);
}

}  // namespace sumac::detail
