// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Plans and launches Sumac's own kernel for a TeamPolicy.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <string>
#include <sumac/arguments/detail/results.hpp>
#include <sumac/backend/late_errors.hpp>
#include <sumac/backend/selection.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/profiling.hpp>
#include <sumac/engine/primitives/result_sink.hpp>
#include <sumac/engine/team/kernel.hpp>
#include <sumac/planning/league_plan.hpp>
#include <sumac/planning/team_request.hpp>
#include <sumac/planning/tuning/memory.hpp>
#include <sumac/planning/tuning/teams.hpp>
#include <sumac/reduction/combiner_traits.hpp>
#include <utility>

namespace sumac::detail {

/// A league that runs in Sumac's own kernel.
template <class Invoker, class Policy, class Functor, class Combiner>
class NativeLeague {
  using Exec = typename Policy::execution_space;
  using Backend = backend_for<Exec>;
  using Bounds = typename Policy::launch_bounds;
  using Value = typename Combiner::value_type;
  static constexpr bool per_result =
      uses_team_form<Combiner> &&
      bytes_moved_whole<Combiner> <= tuning::Grid::largest_shuffled_value &&
      sizeof(Value) <= tuning::Teams::largest_per_result_value;
  static constexpr bool in_registers =
      accumulates_in_registers({sizeof(Value), 1, Combiner::is_array});
  template <Placement otherwise, bool general = false>
  using Kernel = LeagueKernel<Backend, Invoker,
                              per_result     ? Placement::per_result
                              : in_registers ? Placement::registers
                                             : otherwise,
                              general>;

  // Sumac's kernel may take more registers than Kokkos's, and so allow smaller teams. This one is
  // bounded to take few enough for any team.
  static constexpr bool has_fallback = Backend::takes_tuned_bounds && Bounds::maxTperB == 0;
  using Fallback = Kernel<Placement::global, true>;
  using FallbackBounds = Kokkos::LaunchBounds<1024>;

 public:
  NativeLeague(Call const& call, Policy const& policy, Functor const& functor,
               Combiner const& combiner, TeamRequest const& request)
      : call_(call),
        exec_(policy.space()),
        functor_(functor),
        combiner_(combiner),
        planner_{Backend::limits(exec_), resources(), request, shape_of_value(combiner),
                 per_result} {}

  [[nodiscard]] LimitViolation violation_at(int team_size) const {
    return plan_for(team_size).violation;
  }
  [[nodiscard]] int automatic_size() const { return planner_.automatic_size(); }
  [[nodiscard]] int size_bound() const {
    return planner_.device.threads_per_block / planner_.request.vector_length;
  }

  [[nodiscard]] std::string describe(int team_size) const {
    LeaguePlan const plan = plan_for(team_size);
    char const* const place = per_result             ? "local memory"
                              : in_registers         ? "registers"
                              : plan.slots_in_shared ? "shared memory"
                                                     : "global memory";
    return text(plan.launch.blocks, " blocks at team size ", team_size, ", with values in ", place,
                ", ", plan.launch.shared_bytes, " bytes of shared memory and ",
                plan.workspace_slots * plan.stride, " of workspace");
  }

  template <class Destinations>
  void run(int team_size, Destinations const& destinations) const {
    auto const event = begin_kernels(call_, exec_);
    LeaguePlan const plan = plan_for(team_size);
    launch_and_deliver<Backend>(
        call_, exec_, combiner_, destinations,
        [&](Workspace<Exec>& workspace, ResultSink<Combiner> const& sink) {
          std::size_t const level1 =
              plan.level1_bytes * static_cast<std::size_t>(plan.launch.blocks);
          LeagueLayout const layout{
              planner_.request.league_size,
              team_buffer_bytes(team_size),
              plan.level0_bytes,
              level1 > 0 ? workspace.reserve(Area::scratch, level1, tuning::Memory::cache_line)
                         : nullptr,
              plan.level1_bytes,
              plan.slots_in_shared,
              plan.slots_offset};
          auto const memory = reserve_grid_memory(workspace, plan.workspace_slots, plan.stride,
                                                  sink, layout.league_size == 0);
          if constexpr (has_fallback) {
            if (needs_fallback(team_size))
              return Backend::template launch<Fallback, FallbackBounds>(
                  call_, exec_, workspace, plan.launch, layout, functor_, combiner_, memory);
          }
          if (plan.slots_in_shared) {
            Backend::template launch<Kernel<Placement::shared>, Bounds>(
                call_, exec_, workspace, plan.launch, layout, functor_, combiner_, memory);
          } else {
            Backend::template launch<Kernel<Placement::global>, Bounds>(
                call_, exec_, workspace, plan.launch, layout, functor_, combiner_, memory);
          }
        });
  }

 private:
  [[nodiscard]] bool needs_fallback(int team_size) const {
    return team_size * planner_.request.vector_length > planner_.kernel.max_block_threads;
  }

  [[nodiscard]] LeaguePlan plan_for(int team_size) const {
    if constexpr (has_fallback) {
      if (needs_fallback(team_size)) {
        return LeaguePlanner{planner_.device, resources_of<Fallback, FallbackBounds>(),
                             planner_.request, planner_.value, per_result}
            .plan(team_size);
      }
    }
    return planner_.plan(team_size);
  }

  template <class Candidate, class CandidateBounds>
  [[nodiscard]] KernelResources resources_of() const {
    return Backend::template resources<Candidate, CandidateBounds>(
        call_, exec_, LeagueLayout{}, functor_, combiner_, GridMemory<Combiner>{});
  }

  /// The tighter of the two kernels, so that the plan holds for either.
  [[nodiscard]] KernelResources resources() const {
    auto const a = resources_of<Kernel<Placement::shared>, Bounds>();
    auto const b = resources_of<Kernel<Placement::global>, Bounds>();
    return {std::min(a.max_block_threads, b.max_block_threads),
            std::max(a.registers_per_thread, b.registers_per_thread), 0,
            std::max(a.static_shared_bytes, b.static_shared_bytes)};
  }

  Call const& call_;
  /// A reference on CUDA; HIP's policies return a copy.
  decltype(std::declval<Policy const&>().space()) exec_;
  Functor const& functor_;
  Combiner const& combiner_;
  LeaguePlanner planner_;
};

}  // namespace sumac::detail
