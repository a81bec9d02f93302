// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The kernel for a line or a box: threads accumulate where the plan says, and the grid merges.

#include <Kokkos_Core.hpp>
#include <sumac/engine/primitives/grid_merge.hpp>
#include <sumac/engine/primitives/grid_walk.hpp>
#include <sumac/engine/primitives/thread_form.hpp>
#include <sumac/planning/grid_plan.hpp>
#include <sumac/reduction/combiner_traits.hpp>
#include <type_traits>

namespace sumac::detail {

/// What a walk sees of a grid in which only some threads of each block take items.
template <class Block>
struct FirstThreads {
  Block const& block;
  int how_many;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int thread() const { return block.thread(); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int threads() const { return how_many; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int index() const { return block.index(); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int count() const { return block.count(); }
};

template <class Backend, class Invoker, Placement placement>
struct GridKernel {
  template <class Block, class Domain, class Functor, class Combiner>
  KOKKOS_FORCEINLINE_FUNCTION static void run(Block const& block, Domain const& domain,
                                              Functor const& functor, Combiner const& combiner,
                                              GridMemory<Combiner> const& memory) {
    using Value = typename Combiner::value_type;
    auto const slots = placement == Placement::global ? memory.slots_of(block, block.threads())
                                                      : memory.shared_slots(block);
    auto const accumulate = [&](auto const& walkers, Value* mine) {
      combiner.init(mine);
      using Traits = working_traits<Invoker, Combiner>;
      auto const walk = [&](auto const& arguments) {
        walk_grid<unroll_for<Traits>>(walkers, domain, [&](auto... indices) {
          return Invoker::template fetch<Backend>(functor, arguments, indices...);
        });
      };
      if constexpr (std::is_void_v<typename Traits::thread_form>) {
        walk(Combiner::arguments(mine));
      } else {
        through_thread_form<Traits>(*mine,
                                    [&](auto& form) { walk(Tuple<decltype(form)>{{form}}); });
      }
    };

    if constexpr (placement == Placement::lanes) {
      Value value{};
      accumulate(block, &value);
      merge_grid_by_lanes(block, combiner, memory, slots, value);
    } else {
      if constexpr (placement == Placement::registers) {
        Value value{};
        accumulate(block, &value);
        *slots[block.thread()] = value;
      } else if (block.thread() < memory.owners) {
        accumulate(FirstThreads<Block>{block, memory.owners}, slots[block.thread()]);
      }
      merge_grid_in_slots(block, combiner, memory, slots, memory.owners);
    }
  }
};

}  // namespace sumac::detail
