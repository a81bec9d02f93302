// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The choice of a scan's kernel on the CUDA or portable back end.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <bit>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/backend/selection.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/error.hpp>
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

  /// For tiles that stage values of so many bytes.
  template <std::size_t StagedBytes>
  using Bounds = std::conditional_t<
      Backend::takes_tuned_bounds && PolicyBounds::maxTperB == 0,
      Kokkos::LaunchBounds<threads, tuning::Scan::min_blocks(sizeof(Value), StagedBytes)>,
      PolicyBounds>;
};

template <class PolicyBounds, class Exec, class Index, class Steps, class Combiner, class Seed>
void scan_in_passes(Call const& call, Exec const& exec, Workspace<Exec>& workspace,
                    Line<Index> const& line, Steps const& steps, Combiner const& combiner,
                    ResultSink<Combiner> const& sink, [[maybe_unused]] Seed const& seed) {
  using Backend = backend_for<Exec>;
  using Shape = ScanShape<Backend, PolicyBounds, Combiner>;
  using Bounds = typename Shape::template Bounds<sizeof(staged_by<Steps, Combiner>)>;
  if constexpr (Shape::one_pass && std::is_same_v<Seed, Unseeded>) {
    scan_in_one_pass<Shape::threads, Bounds>(call, exec, workspace, line, steps, combiner, sink);
  } else {
    using Tiled = TiledSpansKernel<(Backend::lanes > 1 ? Shape::threads : 0)>;
    auto const plan_for = [&](DeviceLimits const& device, KernelResources const& kernel) {
      ValueShape const value = shape_of_value(combiner);
      return Shape::tiled ? plan_tiled_scan(device, kernel, value, Shape::threads, line.count)
                          : plan_scan_in_runs(device, kernel, value, line.count);
    };
    scan_in_two_passes<std::conditional_t<Shape::tiled, Tiled, RunsKernel>, Bounds>(
        call, exec, workspace, line, steps, combiner, sink, plan_for, seed);
  }
}

}  // namespace sumac::detail
