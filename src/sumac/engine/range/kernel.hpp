// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The kernel for a line or a box: threads accumulate where the plan says, and the grid merges.

#include <Kokkos_Core.hpp>
#include <sumac/core/combiner_traits.hpp>
#include <sumac/engine/primitives/grid_merge.hpp>
#include <sumac/engine/primitives/grid_walk.hpp>
#include <sumac/planning/grid_plan.hpp>
#include <sumac/planning/tuning.hpp>
#include <type_traits>

namespace sumac::detail {

template <class Backend, class Invoker, Placement placement>
struct GridKernel {
  template <class Block, class Domain, class Functor, class Combiner>
  KOKKOS_FORCEINLINE_FUNCTION static void run(Block const& block, Domain const& domain,
                                              Functor const& functor, Combiner const& combiner,
                                              GridMemory<Combiner> const& memory) {
    using Value = typename Combiner::value_type;
    auto const slots = placement == Placement::global ? memory.slots_of(block, block.threads())
                                                      : memory.shared_slots(block);
    auto const accumulate = [&](Value* mine) {
      combiner.init(mine);
      auto const walk = [&](auto const& arguments, auto const& end_step) {
        walk_grid<tuning::device_unroll>(
            block, domain,
            [&](auto... indices) {
              return Invoker::template fetch<Backend>(functor, arguments, indices...);
            },
            end_step);
      };
      using WarpForm = typename working_traits<Invoker, Combiner>::warp_form;
      // Only on a line do all lanes take the same number of steps.
      if constexpr (!std::is_void_v<WarpForm> && is_line<Domain> && Backend::lanes > 1) {
        WarpForm form(*mine);
        walk(Tuple<WarpForm&>{{form}}, [&] { form.end_step(block); });
      } else {
        walk(Combiner::arguments(mine), DoNothing{});
      }
    };

    if constexpr (placement == Placement::lanes) {
      Value value{};
      accumulate(&value);
      merge_grid<true>(block, combiner, memory, slots, &value);
    } else {
      if constexpr (placement == Placement::registers) {
        Value value{};
        accumulate(&value);
        *slots[block.thread()] = value;
      } else {
        accumulate(slots[block.thread()]);
      }
      merge_grid<false>(block, combiner, memory, slots, slots[block.thread()]);
    }
  }
};

}  // namespace sumac::detail
