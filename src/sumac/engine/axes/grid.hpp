// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A reduction along axes on the CUDA or portable back end.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/arguments/detail/slots.hpp>
#include <sumac/backend/selection.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/engine/axes/domain.hpp>
#include <sumac/engine/primitives/batches.hpp>
#include <sumac/engine/primitives/cursor.hpp>
#include <sumac/engine/primitives/group_merge.hpp>
#include <sumac/engine/primitives/thread_form.hpp>
#include <sumac/planning/axes_plan.hpp>
#include <sumac/planning/tuning/axes.hpp>
#include <type_traits>

namespace sumac::detail {

/// Each block walks tiles of outputs. The threads of one output share its items as `AxesPlan` says,
/// and then merge their values.
template <class Backend, class Coordinate, int Unroll>
struct AxesKernel {
  template <class Block, std::size_t Kept, std::size_t Reduced, class Items, class A, class Out>
  KOKKOS_FORCEINLINE_FUNCTION static void run(Block const& block,
                                              AxesDomain<Kept, Reduced> const& domain,
                                              Items const& items,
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
    std::uint64_t const length = employed && first_item < domain.reduced.count
                                     ? (domain.reduced.count - first_item - 1) / item_step + 1
                                     : 0;
    Cursor<Coordinate, Axes<Reduced>> const start(domain.reduced, first_item);
    Cursor<Coordinate, Axes<Reduced>> const step(domain.reduced, item_step);

    unsigned const first_tile = block.index() / plan.splits * tile;
    unsigned const tile_step = plan.tile_blocks * tile;
    Cursor<Coordinate, Axes<Kept>> kept(domain.kept, first_tile + within_tile);
    Cursor<Coordinate, Axes<Kept>> const kept_step(domain.kept, tile_step);
    Slots<A> const slots = memory.of(block);

    SUMAC_DETAIL_UNROLL(1)
    for (std::uint64_t first = first_tile; first < domain.kept.count; first += tile_step) {
      std::uint64_t const output = first + within_tile;
      bool const active = employed && output < domain.kept.count;
      with_empty(slots[thread], [&](A& value) {
        auto cursor = start;
        through_thread_form<accumulator_traits<A>>(value, [&](auto& target) {
          repeat<Unroll>(active ? length : 0, [&](int) {
            auto const here = cursor.coordinates;
            cursor.advance(domain.reduced, step);
            return add_later<Backend>(target, item_at<Backend>(items, kept.coordinates, here));
          });
        });
        merge_group<Backend>(block, slots, value, employed ? place : plan.along, plan.along,
                             plan.across);
        if (active && place == 0) sink.put(output, kept.coordinates, split, value);
      });
      kept.advance(domain.kept, kept_step);
    }
  }
};

/// Whether the items are a View's elements, which a sum totals in a wider type.
template <class A, class Items>
inline constexpr bool widens_elements = false;
template <class A, class T, std::size_t Rank, bool Dense>
inline constexpr bool widens_elements<A, Strided<T, Rank, Dense>> =
    std::is_arithmetic_v<summand_of<A>> && sizeof(T) < sizeof(A);

/// Plans and launches the kernel. Returns the number of splits. If that is more than one, `sink`
/// has their partial values.
template <class Coordinate, int Unroll, class Exec, std::size_t Kept, std::size_t Reduced,
          class Items, class A, class Out>
unsigned launch_axes(Call const& call, Exec const& exec, Workspace<Exec>& workspace,
                     AxesDomain<Kept, Reduced> const& domain, Items const& items,
                     AxesSink<A, Out, Kept>& sink, bool may_split) {
  using Backend = backend_for<Exec>;
  using Kernel = AxesKernel<Backend, Coordinate, Unroll>;
  using Bounds = std::conditional_t<
      Backend::takes_tuned_bounds && widens_elements<A, Items>,
      Kokkos::LaunchBounds<tuning::Axes::bounds.max_block_threads, tuning::Axes::bounds.min_blocks>,
      Kokkos::LaunchBounds<>>;
  SlotPlan const slots =
      plan_slots(Backend::limits(exec),
                 Backend::template resources<Kernel, Bounds>(call, exec, domain, items, sink,
                                                             AxesPlan{}, BlockSlots<A>{}),
                 {sizeof(A), alignof(A)});
  AxesPlan const plan =
      plan_axes(slots, {domain.kept.count, domain.reduced.count, domain.neighbours}, may_split);
  auto const blocks = static_cast<int>(plan.tile_blocks * plan.splits);
  if (plan.splits > 1)
    sink.partials = workspace.template reserve<A>(Area::values, plan.splits * domain.kept.count);
  Backend::template launch<Kernel, Bounds>(
      call, exec, workspace, {blocks, slots.threads, 1, slots.shared_bytes}, domain, items, sink,
      plan, reserve_slots<A>(workspace, slots, blocks));
  return plan.splits;
}

/// Chooses 32-bit coordinates where the extents allow them.
template <class Exec, std::size_t Kept, std::size_t Reduced, class Items, class A, class Out>
unsigned axes_on_grid(Call const& call, Exec const& exec, Workspace<Exec>& workspace,
                      AxesDomain<Kept, Reduced> const& domain, Items const& items,
                      AxesSink<A, Out, Kept>& sink, bool may_split) {
  constexpr int unroll = unroll_for<accumulator_traits<A>>;
  return has_narrow_extents(domain.kept) && has_narrow_extents(domain.reduced)
             ? launch_axes<std::uint32_t, unroll>(call, exec, workspace, domain, items, sink,
                                                  may_split)
             : launch_axes<std::uint64_t, 2>(call, exec, workspace, domain, items, sink, may_split);
}

}  // namespace sumac::detail
