#pragma once

// A reduction along axes on the CUDA or portable back end.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/backend/selection.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/unroll.hpp>
#include <sumac/engine/axes/domain.hpp>
#include <sumac/engine/primitives/batches.hpp>
#include <sumac/engine/primitives/cursor.hpp>
#include <sumac/engine/primitives/group_merge.hpp>
#include <sumac/planning/axes_plan.hpp>

namespace sumac::detail {

template <class Device, class Digit, int Unroll>
struct AxesKernel {
  template <class Block, std::size_t Kept, std::size_t Reduced, class Items, class Function,
            class A, class Out>
  KOKKOS_FORCEINLINE_FUNCTION static void run(Block const& block,
                                              AxesSpace<Kept, Reduced> const& space,
                                              Items const& items, Function const& f,
                                              AxesSink<A, Out, Kept> const& sink,
                                              AxesPlan const& plan, BlockSlots<A> const& memory) {
    auto const thread = static_cast<unsigned>(block.thread());
    unsigned const place = thread / plan.across % plan.along;
    unsigned const level = thread / plan.across / plan.along;
    unsigned const tile = plan.across * plan.stacked;
    unsigned const split = block.index() % plan.splits;
    unsigned const within_tile = level * plan.across + thread % plan.across;
    bool const employed = level < plan.stacked;

    unsigned const first_item = split * plan.along + place;
    unsigned const item_step = plan.splits * plan.along;
    std::uint64_t const length = employed && first_item < space.reduced.count
                                     ? (space.reduced.count - first_item - 1) / item_step + 1
                                     : 0;
    Cursor<Digit, Axes<Reduced>> const start(space.reduced, first_item);
    Cursor<Digit, Axes<Reduced>> const step(space.reduced, item_step);

    unsigned const first_tile = block.index() / plan.splits * tile;
    unsigned const tile_step = plan.tile_blocks * tile;
    Cursor<Digit, Axes<Kept>> kept(space.kept, first_tile + within_tile);
    Cursor<Digit, Axes<Kept>> const kept_step(space.kept, tile_step);
    Slots<A> const slots = memory.of(block);

    SUMAC_DETAIL_UNROLL(1)
    for (std::uint64_t first = first_tile; first < space.kept.count; first += tile_step) {
      std::uint64_t const output = first + within_tile;
      bool const active = employed && output < space.kept.count;
      with_empty(slots[thread], [&](A& value) {
        auto cursor = start;
        repeat<Unroll>(active ? length : 0, [&](int) {
          auto const here = cursor.digits;
          cursor.advance(space.reduced, step);
          return add_later<Device>(value, items.template get<Device>(f, output, kept.digits, here));
        });
        merge_group<Device>(block, slots, value, employed ? place : plan.along, plan.along,
                            plan.across);
        if (active && place == 0) sink.put(output, kept.digits, split, value);
      });
      kept.advance(space.kept, kept_step);
    }
  }
};

/// Returns the number of splits. If that is more than one, `sink` has their partial values.
template <class Digit, int Unroll, class Exec, std::size_t Kept, std::size_t Reduced, class Items,
          class Function, class A, class Out>
unsigned launch_axes(Call const& call, Exec const& exec, Workspace<Exec>& workspace,
                     AxesSpace<Kept, Reduced> const& space, Items const& items, Function const& f,
                     AxesSink<A, Out, Kept>& sink, bool may_split) {
  using Device = Backend<Exec>;
  using Kernel = AxesKernel<Device, Digit, Unroll>;
  using Bounds = Kokkos::LaunchBounds<>;
  SlotPlan const slots =
      plan_slots(Device::limits(exec),
                 Device::template resources<Kernel, Bounds>(call, exec, space, items, f, sink,
                                                            AxesPlan{}, BlockSlots<A>{}),
                 {sizeof(A), alignof(A)});
  AxesPlan const plan =
      plan_axes(slots, {space.kept.count, space.reduced.count, space.neighbours}, may_split);
  auto const blocks = static_cast<int>(plan.tile_blocks * plan.splits);
  if (plan.splits > 1)
    sink.partials = {workspace.template reserve<A>(Area::values, plan.splits * space.kept.count),
                     space.kept.count};
  Device::template launch<Kernel, Bounds>(
      call, exec, workspace, {blocks, slots.threads, 1, slots.shared_bytes}, space, items, f, sink,
      plan, reserve_slots<A>(workspace, slots, blocks));
  return plan.splits;
}

template <class Exec, std::size_t Kept, std::size_t Reduced, class... Rest>
unsigned axes_on_grid(Call const& call, Exec const& exec, Workspace<Exec>& workspace,
                      AxesSpace<Kept, Reduced> const& space, Rest&&... rest) {
  return has_narrow_extents(space.kept) && has_narrow_extents(space.reduced)
             ? launch_axes<std::uint32_t, tuning::device_unroll>(call, exec, workspace, space,
                                                                 rest...)
             : launch_axes<std::uint64_t, 2>(call, exec, workspace, space, rest...);
}

}  // namespace sumac::detail
