#pragma once

// Plans and launches Sumac's own kernel for a TeamPolicy.

#include <algorithm>
#include <cstddef>
#include <string>
#include <sumac/core/error.hpp>
#include <sumac/core/profiling.hpp>
#include <sumac/device/backend.hpp>
#include <sumac/engine/delivery.hpp>
#include <sumac/engine/league_kernel.hpp>
#include <sumac/planning/league_plan.hpp>
#include <sumac/planning/team_request.hpp>

namespace sumac::detail {

template <class Feed, class P, class Functor, class C>
class NativeLeague {
  using Exec = typename P::execution_space;
  using Device = Backend<Exec>;
  using Bounds = typename P::launch_bounds;
  static constexpr bool in_registers =
      accumulates_in_registers({sizeof(typename C::value_type), 1, C::is_array});
  template <Placement placement>
  using Kernel = LeagueKernel<Device, Feed, in_registers ? Placement::registers : placement>;

 public:
  NativeLeague(Call const& call, P const& policy, Functor const& functor, C const& combiner,
               TeamRequest const& request)
      : call_(call),
        exec_(policy.space()),
        functor_(functor),
        combiner_(combiner),
        planner_{Device::limits(exec_), resources(), request, shape_of_value(combiner)} {}

  [[nodiscard]] Misfit misfit_at(int team_size) const { return planner_.plan(team_size).misfit; }
  [[nodiscard]] int automatic_size() const { return planner_.automatic_size(); }
  [[nodiscard]] int size_bound() const {
    return planner_.device.threads_per_block / planner_.request.vector_length;
  }

  [[nodiscard]] std::string describe(int team_size) const {
    LeaguePlan const plan = planner_.plan(team_size);
    char const* const place = in_registers           ? "registers"
                              : plan.slots_in_shared ? "shared memory"
                                                     : "global memory";
    return text(plan.launch.blocks, " blocks at team size ", team_size, ", with values in ", place,
                ", ", plan.launch.shared_bytes, " bytes of shared memory and ",
                plan.workspace_slots * plan.stride, " of workspace");
  }

  template <class D>
  void run(int team_size, D const& destinations) const {
    KernelEvent const event(call_.name(), exec_);
    LeaguePlan const plan = planner_.plan(team_size);
    launch_and_deliver<Device>(
        call_, exec_, combiner_, destinations,
        [&](Workspace<Exec>& workspace, Delivery<C> const& delivery) {
          std::size_t const level1 =
              plan.level1_bytes * static_cast<std::size_t>(plan.launch.blocks);
          LeagueLayout const layout{
              planner_.request.league_size,
              team_buffer_bytes(team_size),
              plan.level0_bytes,
              level1 > 0 ? workspace.scratch.reserve(exec_, level1, tuning::cache_line) : nullptr,
              plan.level1_bytes,
              plan.slots_in_shared,
              plan.slots_offset};
          auto const memory = reserve_grid_memory(call_, exec_, workspace, plan.workspace_slots,
                                                  plan.stride, delivery);
          if (plan.slots_in_shared) {
            Device::template launch<Kernel<Placement::shared>, Bounds>(
                call_, exec_, workspace, plan.launch, layout, functor_, combiner_, memory);
          } else {
            Device::template launch<Kernel<Placement::global>, Bounds>(
                call_, exec_, workspace, plan.launch, layout, functor_, combiner_, memory);
          }
        });
  }

 private:
  /// The tighter of the two kernels, so that the plan holds for either.
  [[nodiscard]] KernelResources resources() const {
    LeagueLayout const layout{};
    GridMemory<C> const memory{};
    auto const a = Device::template resources<Kernel<Placement::shared>, Bounds>(
        call_, exec_, layout, functor_, combiner_, memory);
    auto const b = Device::template resources<Kernel<Placement::global>, Bounds>(
        call_, exec_, layout, functor_, combiner_, memory);
    return {std::min(a.max_block_threads, b.max_block_threads),
            std::max(a.registers_per_thread, b.registers_per_thread), 0,
            std::max(a.static_shared_bytes, b.static_shared_bytes)};
  }

  Call const& call_;
  Exec const& exec_;
  Functor const& functor_;
  C const& combiner_;
  LeaguePlanner planner_;
};

}  // namespace sumac::detail
