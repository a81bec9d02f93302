// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The host's side of a scan on the CUDA or portable back end: the choice of a kernel.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <bit>
#include <cstdint>
#include <sumac/arguments/detail/destinations.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/slots.hpp>
#include <sumac/backend/selection.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/error.hpp>
#include <sumac/engine/primitives/fill.hpp>
#include <sumac/engine/primitives/result_sink.hpp>
#include <sumac/engine/scan/one_pass.hpp>
#include <sumac/engine/scan/steps.hpp>
#include <sumac/engine/scan/two_passes.hpp>
#include <sumac/planning/scan_plan.hpp>
#include <sumac/planning/tuning/scan.hpp>
#include <type_traits>

namespace sumac::detail {

template <class Backend, class PolicyBounds, class Combiner>
struct ScanShape {
  using Value = typename Combiner::value_type;

  static constexpr unsigned threads =
      PolicyBounds::maxTperB == 0
          ? tuning::Scan::block
          : std::min<unsigned>(tuning::Scan::block, std::bit_floor(PolicyBounds::maxTperB));
  static constexpr bool tiled = !Combiner::is_array &&
                                sizeof(Value) <= tuning::Scan::largest_tiled_value &&
                                threads >= Backend::lanes;
  static constexpr bool one_pass = tiled && Backend::blocks_may_wait;

  using Bounds =
      std::conditional_t<Backend::takes_tuned_bounds && PolicyBounds::maxTperB == 0,
                         Kokkos::LaunchBounds<threads, tuning::Scan::min_blocks(sizeof(Value))>,
                         PolicyBounds>;
};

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
  using Shape = ScanShape<Backend, PolicyBounds, Combiner>;
  constexpr bool seeded = !std::is_same_v<Seed, Unseeded>;
  auto const scan = [&](Workspace<Exec>& workspace, ResultSink<Combiner> const& sink) {
    if constexpr (Shape::one_pass && !seeded) {
      scan_in_one_pass<Shape::threads, typename Shape::Bounds>(call, exec, workspace, line, steps,
                                                               combiner, sink);
    } else {
      using Tiled = TiledSpansKernel<(Backend::lanes > 1 ? Shape::threads : 0)>;
      auto const plan_for = [&](DeviceLimits const& device, KernelResources const& kernel) {
        ValueShape const value = shape_of_value(combiner);
        return Shape::tiled ? plan_tiled_scan(device, kernel, value, Shape::threads, line.count)
                            : plan_scan_in_runs(device, kernel, value, line.count);
      };
      scan_in_two_passes<std::conditional_t<Shape::tiled, Tiled, RunsKernel>,
                         typename Shape::Bounds>(call, exec, workspace, line, steps, combiner, sink,
                                                 plan_for, seed);
      if (seeded) Backend::drain(call, exec);
    }
  };
  auto const launch = [&](Workspace<Exec>& workspace, ResultSink<Combiner> const& sink) {
    if constexpr (merges_total<Destinations>) {
      // A functor that appends reads what the total held, so that changes only after its last call.
      if (sink.results[0] != nullptr) {
        Workspace aside(call, exec);
        auto* const found =
            aside.template reserve<typename Shape::Value>(Area::values, combiner.length());
        scan(workspace, {{}, found});
        return store_each(call, exec, workspace, 1, DeliverTotal<Combiner>{combiner, sink, found});
      }
    }
    scan(workspace, sink);
  };
  launch_and_deliver<WaitForAllBlocks<Backend>>(call, exec, combiner, total, launch);
}

}  // namespace sumac::detail
