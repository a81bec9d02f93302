#pragma once

// The host's side of a reduction on the CUDA or portable back end.

#include <Kokkos_Core.hpp>
#include <sumac/core/combiner.hpp>
#include <sumac/core/error.hpp>
#include <sumac/device/backend.hpp>
#include <sumac/device/workspace.hpp>
#include <sumac/engine/delivery.hpp>
#include <sumac/engine/grid_kernel.hpp>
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

  /// Compiles only the kernels that a value of this type can need.
  void launch(Workspace<Exec>& workspace, Delivery<C> const& delivery) const {
    constexpr bool fixed = !C::is_array;
    if constexpr (fixed && sizeof(Value) <= tuning::largest_unchecked_register_value) {
      launch_in<in_registers>(workspace, delivery);
    } else if constexpr (fixed && sizeof(Value) <= tuning::largest_register_value) {
      if (stays_in_registers(resources<in_registers>(), resources<Placement::shared>(), shape())) {
        launch_in<in_registers>(workspace, delivery);
      } else {
        launch_in<Placement::shared>(workspace, delivery);
      }
    } else if (fits_shared(Device::limits(exec), shape())) {
      launch_in<Placement::shared>(workspace, delivery);
    } else {
      launch_in<Placement::global>(workspace, delivery);
    }
  }

 private:
  [[nodiscard]] ValueShape shape() const { return {value_bytes(combiner), alignof(Value)}; }

  template <Placement placement>
  [[nodiscard]] KernelResources resources() const {
    return Device::template resources<GridKernel<Device, Feed, placement>, Bounds<placement>>(
        call, exec, space, functor, combiner, GridMemory<C>{});
  }

  unsigned* arrivals(Workspace<Exec>& workspace) const {
    if (workspace.arrivals == nullptr) {
      static constexpr unsigned zero = 0;
      std::byte* const counter = workspace.counter.reserve(exec, sizeof zero, alignof(unsigned));
      Device::copy(call, exec, counter, &zero, sizeof zero);
      workspace.arrivals = reinterpret_cast<unsigned*>(counter);
    }
    return workspace.arrivals;
  }

  template <Placement placement>
  void launch_in(Workspace<Exec>& workspace, Delivery<C> const& delivery) const {
    GridPlan const plan =
        plan_grid(Device::limits(exec), resources<placement>(), placement, shape(), space.count);
    std::byte* const values =
        workspace.values.reserve(exec, plan.workspace_slots * plan.stride, alignof(Value));
    GridMemory<C> const memory{{values, plan.stride}, arrivals(workspace), delivery};
    Device::template launch<GridKernel<Device, Feed, placement>, Bounds<placement>>(
        call, exec, workspace, plan, space, functor, combiner, memory);
  }
};

template <class Feed, class Bounds, class Exec, class Space, class Functor, class C, class D>
void reduce_on_grid(Call const& call, Exec const& exec, Space const& space, Functor const& functor,
                    C const& combiner, D const& destinations) {
  auto const workspace = borrow_workspace(exec);
  auto const delivery = prepare_delivery(exec, *workspace, combiner, destinations);
  GridLaunch<Feed, Bounds, Exec, Space, Functor, C>{call, exec, space, functor, combiner}.launch(
      *workspace, delivery);
  if (delivery.mailbox != nullptr) {
    Backend<Exec>::wait(call, exec, delivery.mailbox_full);
    destinations.store_rest(exec, combiner, delivery.mailbox);
  }
}

}  // namespace sumac::detail
