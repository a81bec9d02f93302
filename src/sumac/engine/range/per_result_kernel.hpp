// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The kernel for values with a part that says where it belongs. Each part gets its own storage and
// its own way of merging, so that a large one does not push the others out of registers.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <new>
#include <sumac/core/accumulator_traits.hpp>
#include <sumac/core/alignment.hpp>
#include <sumac/core/combiner.hpp>
#include <sumac/core/combiner_traits.hpp>
#include <sumac/core/tuple.hpp>
#include <sumac/engine/primitives/block_merge.hpp>
#include <sumac/engine/primitives/grid_merge.hpp>
#include <sumac/engine/primitives/grid_walk.hpp>
#include <sumac/engine/range/kernel.hpp>
#include <sumac/planning/grid_plan.hpp>
#include <sumac/planning/tuning.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// One thread's share of the part number `I`.
template <class Combiner, std::size_t I, int Lanes>
struct ThreadPart {
  using Part = part_of<Combiner, I>;
  using T = typename Part::value_type;
  static constexpr AccessPattern access = part_traits<Combiner, I>::access;
  static constexpr bool by_lanes = access == AccessPattern::plain && Lanes > 1;
  static constexpr std::size_t stride = slot_stride({sizeof(T), alignof(T)});
  static constexpr std::size_t thread_bytes =
      access == AccessPattern::sparse || by_lanes ? 0 : stride;
  static constexpr std::size_t warp_bytes = by_lanes ? stride : 0;

  T* mine;
  Slots<T> slots;

  KOKKOS_FORCEINLINE_FUNCTION void reset(Combiner const& combiner) const {
    if constexpr (access == AccessPattern::sparse) {
      new (mine) T(Unfilled{});
    } else {
      combiner.template part<I>().init(mine);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void join(Combiner const& combiner,
                                        typename Combiner::value_type const* other) const {
    combiner.template part<I>().join(mine, Combiner::template slice<I>(other));
  }

  /// Thread 0 is left seeing the block's value in `whole`.
  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void merge(Block const& block, Combiner const& combiner,
                                         typename Combiner::value_type* whole) const {
    auto const& part = combiner.template part<I>();
    T* const merged = Combiner::template slice<I>(whole);
    if constexpr (access == AccessPattern::sparse) {
      if (block.thread() == 0) part.init(merged);
      if (!block.any(static_cast<bool>(*mine))) return;
      SUMAC_DETAIL_UNROLL(1)
      for (int turn = 0; turn < block.threads(); ++turn) {
        if (block.thread() == turn) part.join(merged, mine);
        block.barrier();
      }
    } else if constexpr (by_lanes) {
      merge_registers(block, part, slots, *mine);
      if (block.thread() == 0) *merged = *mine;
    } else {
      if constexpr (access == AccessPattern::plain) *slots[block.thread()] = *mine;
      merge_slots(block, part, slots, block.threads());
      if (block.thread() == 0) *merged = *slots[0];
    }
  }
};

template <class Combiner, int Lanes, class Indices = typename Combiner::part_indices>
struct PartsOf;

template <class Combiner, int Lanes, std::size_t... Is>
struct PartsOf<Combiner, Lanes, std::index_sequence<Is...>> {
  template <std::size_t I>
  using At = ThreadPart<Combiner, I, Lanes>;
  using Value = typename Combiner::value_type;
  static constexpr std::size_t count = sizeof...(Is);

  template <AccessPattern access>
  static constexpr bool any = ((At<Is>::access == access) || ...);

  static constexpr ValueShape shape{sizeof(Value),
                                    alignof(Value),
                                    false,
                                    (At<Is>::thread_bytes + ...),
                                    (At<Is>::warp_bytes + ...),
                                    sizeof...(Is) * alignof(Value)};

  static constexpr bool worth_separating =
      (any<AccessPattern::indexed> || any<AccessPattern::sparse>) &&
      shape.thread_bytes <= tuning::most_per_result_bytes &&
      sizeof(Value) <= tuning::most_per_result_bytes * 8 &&
      ((At<Is>::access != AccessPattern::plain ||
        sizeof(typename At<Is>::T) <= tuning::largest_shuffled_value) &&
       ...);
};

template <class Backend, class Invoker>
struct GridKernel<Backend, Invoker, Placement::per_result> {
  template <class Block, class Domain, class Functor, class Combiner>
  KOKKOS_FORCEINLINE_FUNCTION static void run(Block const& block, Domain const& domain,
                                              Functor const& functor, Combiner const& combiner,
                                              GridMemory<Combiner> const& memory) {
    auto const whole = memory.shared_slots(block);
    place<0, Combiner>(block, whole.first + whole.stride, [&](auto const&... parts) {
      using Parts = PartsOf<Combiner, Backend::lanes>;
      constexpr bool checks = Parts::template any<AccessPattern::sparse>;
      constexpr int run =
          checks && Parts::template any<AccessPattern::indexed> ? tuning::checked_run : 1;
      (parts.reset(combiner), ...);
      walk_grid<(checks ? tuning::checked_run : tuning::device_unroll), run>(
          block, domain, [&](auto... indices) {
            return Invoker::template fetch<Backend>(
                functor, Tuple<decltype(*parts.mine)...>{{*parts.mine}...}, indices...);
          });
      finish_grid(
          block, combiner, memory, whole[0], [&] { (parts.merge(block, combiner, whole[0]), ...); },
          [&] {
            (parts.reset(combiner), ...);
            SUMAC_DETAIL_UNROLL(1)
            for (int other = block.thread(); other < block.count(); other += block.threads())
              (parts.join(combiner, memory.workspace[other]), ...);
          });
    });
  }

 private:
  /// Each level of this recursion holds one part. The compiler would keep the members of one
  /// struct together, all in registers or all in memory.
  template <std::size_t I, class Combiner, class Block, class Work, class... Placed>
  KOKKOS_FORCEINLINE_FUNCTION static void place(Block const& block,
                                                [[maybe_unused]] std::byte* shared,
                                                Work const& work, Placed const&... placed) {
    if constexpr (I == PartsOf<Combiner, Backend::lanes>::count) {
      work(placed...);
    } else {
      using Part = ThreadPart<Combiner, I, Backend::lanes>;
      using T = typename Part::T;
      auto const threads = static_cast<std::size_t>(block.threads());
      Slots<T> const slots{align_up(shared, alignof(T)), Part::stride};
      std::byte* const rest = slots.first + Part::thread_bytes * threads +
                              Part::warp_bytes * (threads / Backend::lanes);
      if constexpr (Part::access == AccessPattern::indexed) {
        place<I + 1, Combiner>(block, rest, work, placed..., Part{slots[block.thread()], slots});
      } else if constexpr (Part::access == AccessPattern::sparse) {
        T local{Unfilled{}};
        place<I + 1, Combiner>(block, rest, work, placed..., Part{&local, slots});
      } else {
        T local{};
        place<I + 1, Combiner>(block, rest, work, placed..., Part{&local, slots});
      }
    }
  }
};

}  // namespace sumac::detail
