// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The host's side of a reduction on the CUDA or portable back end.

#include <Kokkos_Core.hpp>
#include <sumac/arguments/detail/item_of.hpp>
#include <sumac/backend/selection.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/error.hpp>
#include <sumac/engine/primitives/result_sink.hpp>
#include <sumac/engine/range/column_kernel.hpp>
#include <sumac/engine/range/kernel.hpp>
#include <sumac/engine/range/parts.hpp>
#include <sumac/engine/range/per_result_kernel.hpp>
#include <sumac/engine/range/warp_kernel.hpp>
#include <sumac/planning/grid_plan.hpp>
#include <sumac/planning/tuning/gpu.hpp>
#include <sumac/planning/tuning/grid.hpp>
#include <sumac/reduction/combiner.hpp>
#include <type_traits>

namespace sumac::detail {

template <class Invoker, class PolicyBounds, class Exec, class Domain, class Functor,
          class Combiner>
struct GridLaunch {
  using Value = typename Combiner::value_type;
  using Backend = backend_for<Exec>;
  static constexpr Placement in_registers =
      register_placement(Backend::lanes, PolicyBounds::maxTperB, sizeof(Value));
  static constexpr tuning::Bounds tuned = tuning::Grid::bounds_for(sizeof(Value));

  template <Placement placement>
  using Bounds = std::conditional_t<
      Backend::takes_tuned_bounds && placement == in_registers && PolicyBounds::maxTperB == 0,
      Kokkos::LaunchBounds<tuned.max_block_threads, tuned.min_blocks>, PolicyBounds>;

  Call const& call;
  Exec const& exec;
  Domain const& domain;
  Functor const& functor;
  Combiner const& combiner;

  [[nodiscard]] GridPlan plan() const {
    return with_placement(
        [this](auto placement) { return this->template plan_in<decltype(placement)::value>(); });
  }

  void launch(Workspace<Exec>& workspace, ResultSink<Combiner> const& sink) const {
    with_placement([&, this](auto placement) {
      GridPlan const plan = this->template plan_in<decltype(placement)::value>();
      auto memory = reserve_grid_memory(workspace, plan.workspace_slots, plan.stride, sink,
                                        domain.count == 0);
      memory.owners = plan.owners;
      Backend::template launch<GridKernel<Backend, Invoker, decltype(placement)::value>,
                               Bounds<decltype(placement)::value>>(
          call, exec, workspace, {plan.blocks, plan.block_threads, 1, plan.shared_bytes}, domain,
          functor, combiner, memory);
    });
  }

 private:
  using Parts = PartsOf<Invoker, Combiner, Backend::lanes>;
  static constexpr bool full_warps =
      PolicyBounds::maxTperB == 0 || PolicyBounds::maxTperB >= Backend::lanes;

  using Traits = working_traits<Invoker, Combiner>;

  static constexpr bool shares_by_warp() {
    if constexpr (std::is_void_v<typename Traits::warp_form> || Backend::lanes == 1 ||
                  !full_warps || sizeof(Value) > tuning::Grid::largest_warp_value ||
                  compat::hides_signature<Functor>) {
      return false;
    } else {
      return !requires {
        requires std::is_same_v<item_in<Functor, typename Invoker::work_tag, Domain>, Value>;
      };
    }
  }

  template <Placement placement>
  using In = std::integral_constant<Placement, placement>;

  /// Compiles only the kernels that a value of this type can need.
  template <class Action>
  auto with_placement(Action const& action) const {
    constexpr bool fixed = !Combiner::is_array;
    if constexpr (!std::is_void_v<typename Traits::column_form>) {
      return action(In<Placement::columns>{});
    } else if constexpr (!std::is_void_v<typename Traits::thread_form>) {
      return action(In<Placement::shared>{});
    } else if constexpr (shares_by_warp()) {
      return action(In<Placement::warps>{});
    } else if constexpr (Parts::worth_separating && full_warps) {
      // Intel's SYCL driver for CPUs takes a minute to compile the kernel that buffers.
      if constexpr (Parts::forms > 0 && !Backend::compiles_at_launch) {
        if (buffers_in_registers(resources<Placement::buffered>(),
                                 resources<Placement::per_result>(), Parts::form_bytes))
          return action(In<Placement::buffered>{});
      }
      return action(In<Placement::per_result>{});
    } else if constexpr (fixed && sizeof(Value) <= tuning::Grid::largest_unchecked_register_value) {
      return action(In<in_registers>{});
    } else if constexpr (fixed && sizeof(Value) <= tuning::Grid::largest_register_value) {
      bool const stays = stays_in_registers(
          resources<in_registers>(), resources<Placement::shared>(), shape_of_value(combiner));
      return stays ? action(In<in_registers>{}) : action(In<Placement::shared>{});
    } else {
      bool const fits = values_in_shared(Backend::limits(exec), shape_of_value(combiner)) > 0;
      return fits ? action(In<Placement::shared>{}) : action(In<Placement::global>{});
    }
  }

  template <Placement placement>
  [[nodiscard]] KernelResources resources() const {
    return Backend::template resources<GridKernel<Backend, Invoker, placement>, Bounds<placement>>(
        call, exec, domain, functor, combiner, GridMemory<Combiner>{});
  }

  template <Placement placement>
  [[nodiscard]] GridPlan plan_in() const {
    return plan_grid(Backend::limits(exec), resources<placement>(), placement,
                     placement >= Placement::per_result ? Parts::shape : shape_of_value(combiner),
                     domain.count);
  }
};

template <class Invoker, class Bounds, class Exec, class Domain, class Functor, class Combiner,
          class Destinations>
void reduce_on_grid(Call const& call, Exec const& exec, Domain const& domain,
                    Functor const& functor, Combiner const& combiner,
                    Destinations const& destinations) {
  GridLaunch<Invoker, Bounds, Exec, Domain, Functor, Combiner> const grid{call, exec, domain,
                                                                          functor, combiner};
  launch_and_deliver<backend_for<Exec>>(call, exec, combiner, destinations,
                                        [&](auto&... arguments) { grid.launch(arguments...); });
}

}  // namespace sumac::detail
