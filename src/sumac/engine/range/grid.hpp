#pragma once

// The host's side of a reduction on the CUDA or portable back end.

#include <Kokkos_Core.hpp>
#include <sumac/backend/selection.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/core/combiner.hpp>
#include <sumac/core/error.hpp>
#include <sumac/engine/primitives/result_sink.hpp>
#include <sumac/engine/range/column_kernel.hpp>
#include <sumac/engine/range/kernel.hpp>
#include <sumac/engine/range/per_result_kernel.hpp>
#include <sumac/planning/grid_plan.hpp>
#include <sumac/planning/tuning.hpp>
#include <type_traits>

namespace sumac::detail {

template <class Feed, class PolicyBounds, class Exec, class Space, class Functor, class C>
struct GridLaunch {
  using Value = typename C::value_type;
  using Device = Backend<Exec>;
  static constexpr Placement in_registers =
      register_placement(Device::lanes, PolicyBounds::maxTperB, sizeof(Value));
  static constexpr tuning::Bounds tuned = tuning::bounds_for(sizeof(Value));

  template <Placement placement>
  using Bounds = std::conditional_t<
      Device::takes_tuned_bounds && placement == in_registers && PolicyBounds::maxTperB == 0,
      Kokkos::LaunchBounds<tuned.max_block_threads, tuned.min_blocks>, PolicyBounds>;

  Call const& call;
  Exec const& exec;
  Space const& space;
  Functor const& functor;
  C const& combiner;

  [[nodiscard]] GridPlan plan() const {
    return with_placement(
        [this](auto placement) { return this->template plan_in<decltype(placement)::value>(); });
  }

  void launch(Workspace<Exec>& workspace, Delivery<C> const& delivery) const {
    with_placement([&, this](auto placement) {
      GridPlan const plan = this->template plan_in<decltype(placement)::value>();
      Device::template launch<GridKernel<Device, Feed, decltype(placement)::value>,
                              Bounds<decltype(placement)::value>>(
          call, exec, workspace, {plan.blocks, plan.block_threads, 1, plan.shared_bytes}, space,
          functor, combiner,
          reserve_grid_memory(workspace, plan.workspace_slots, plan.stride, delivery,
                              space.count == 0));
    });
  }

 private:
  using Parts = PartsOf<C, Device::lanes>;
  static constexpr bool full_warps =
      PolicyBounds::maxTperB == 0 || PolicyBounds::maxTperB >= Device::lanes;

  template <Placement placement>
  using In = std::integral_constant<Placement, placement>;

  /// Compiles only the kernels that a value of this type can need.
  template <class Action>
  auto with_placement(Action const& action) const {
    constexpr bool fixed = !C::is_array;
    if constexpr (keeps_columns<Feed, C>) {
      return action(In<Placement::columns>{});
    } else if constexpr (Parts::worth_parting && full_warps) {
      return action(In<Placement::parts>{});
    } else if constexpr (fixed && sizeof(Value) <= tuning::largest_unchecked_register_value) {
      return action(In<in_registers>{});
    } else if constexpr (fixed && sizeof(Value) <= tuning::largest_register_value) {
      bool const stays = stays_in_registers(
          resources<in_registers>(), resources<Placement::shared>(), shape_of_value(combiner));
      return stays ? action(In<in_registers>{}) : action(In<Placement::shared>{});
    } else {
      bool const fits = fits_shared(Device::limits(exec), shape_of_value(combiner));
      return fits ? action(In<Placement::shared>{}) : action(In<Placement::global>{});
    }
  }

  template <Placement placement>
  [[nodiscard]] KernelResources resources() const {
    return Device::template resources<GridKernel<Device, Feed, placement>, Bounds<placement>>(
        call, exec, space, functor, combiner, GridMemory<C>{});
  }

  template <Placement placement>
  [[nodiscard]] GridPlan plan_in() const {
    return plan_grid(Device::limits(exec), resources<placement>(), placement,
                     placement >= Placement::parts ? Parts::shape : shape_of_value(combiner),
                     space.count);
  }
};

template <class Feed, class Bounds, class Exec, class Space, class Functor, class C, class D>
void reduce_on_grid(Call const& call, Exec const& exec, Space const& space, Functor const& functor,
                    C const& combiner, D const& destinations) {
  GridLaunch<Feed, Bounds, Exec, Space, Functor, C> const grid{call, exec, space, functor,
                                                               combiner};
  launch_and_deliver<Backend<Exec>>(call, exec, combiner, destinations,
                                    [&](auto&... arguments) { grid.launch(arguments...); });
}

}  // namespace sumac::detail
