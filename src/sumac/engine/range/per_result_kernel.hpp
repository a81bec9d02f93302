// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The kernel for a call with a large or seldom used result, such as an `ExactSum` or `Failures`.
// Each result, or part of the value, is stored and merged in its own way, so that a large one does
// not push the others out of registers.
//
// An `ExactSum&` in a functor takes this path if the compiler can count the items of a call:
//
// 1. Before each call, the thread's sum is set to buffer its items (buffered_items.hpp).
// 2. After the call, the part's block form moves them into a window of a few doubles in registers.
//    What does not fit there goes to the block's digits in shared memory (block_digits.hpp).
// 3. When a thread has no items left, its window goes to those digits too.
// 4. Each block adds its digits to the grid's totals by atomics. The last block to finish collects
//    those, and writes the result (grid_merge.hpp).
//
// If it cannot, as in a loop, the sum lies in local memory anyway. The thread then keeps all its
// items in it, and joins the path at step 3.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <new>
#include <sumac/base/alignment.hpp>
#include <sumac/base/tuple.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/engine/primitives/batches.hpp>
#include <sumac/engine/primitives/grid_merge.hpp>
#include <sumac/engine/primitives/grid_walk.hpp>
#include <sumac/engine/range/kernel.hpp>
#include <sumac/engine/range/parts.hpp>
#include <sumac/planning/grid_plan.hpp>
#include <sumac/planning/tuning/grid.hpp>
#include <sumac/reduction/accumulator_traits.hpp>
#include <sumac/reduction/array_traits.hpp>
#include <sumac/reduction/combiner.hpp>
#include <sumac/reduction/combiner_traits.hpp>
#include <sumac/reduction/working_forms.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

template <class Backend, class Invoker, bool Buffers>
struct PerResultKernel {
  template <class Block, class Domain, class Functor, class Combiner>
  KOKKOS_FORCEINLINE_FUNCTION static void run(Block const& block, Domain const& domain,
                                              Functor const& functor, Combiner const& combiner,
                                              GridMemory<Combiner> const& memory) {
    auto const whole = memory.shared_slots(block);
    std::uint64_t* const totals = memory.counters->totals;
    place<0, Combiner>(block, whole.first + whole.stride, totals,
                       [&](auto const&... parts) SUMAC_DETAIL_INLINED {
                         using Parts = PartsOf<Invoker, Combiner, Backend::lanes>;
                         static_assert(Parts::total_words <= tuning::Grid::most_total_words);
                         auto const wait_for_block = [&] {
                           if constexpr (Parts::forms > 0) block.barrier();
                         };
                         (parts.begin(block, combiner), ...);
                         wait_for_block();
                         walk<Parts>(block, domain, functor, parts...);
                         wait_for_block();
                         (parts.post(block), ...);
                         wait_for_block();
                         bool is_last = block.count() == 1;
                         finish_grid(
                             block, combiner, memory, whole[0],
                             [&] {
                               (parts.merge(block, combiner, whole[0], is_last), ...);
                               wait_for_block();
                               // Before the result is delivered, after which the workspace may be
                               // lent again.
                               for (int k = block.thread(); is_last && k < int{Parts::total_words};
                                    k += block.threads())
                                 totals[k] = 0;
                               if (is_last) wait_for_block();
                             },
                             [&] {
                               is_last = true;
                               (parts.gather(block, combiner, memory), ...);
                             });
                       });
  }

 private:
  template <class Parts, class Block, class Domain, class Functor, class... Placed>
  KOKKOS_FORCEINLINE_FUNCTION static void walk(Block const& block, Domain const& domain,
                                               Functor const& functor, Placed const&... parts) {
    constexpr bool checks = Parts::template any<AccessPattern::sparse>;
    constexpr int run =
        checks && Parts::template any<AccessPattern::indexed> ? tuning::Grid::checked_run : 1;
    Tuple<decltype(*parts.mine)...> const values{{*parts.mine}...};
    if constexpr (Parts::forms == 0) {
      walk_grid<(checks ? tuning::Grid::checked_run : tuning::Grid::unroll), run>(
          block, domain, [&](auto... indices) {
            return Invoker::template fetch<Backend>(functor, values, indices...);
          });
    } else if constexpr (!Buffers) {
      (parts.start_keeping(), ...);
      walk_grid<1, 1>(
          block, domain,
          [&](auto... indices) SUMAC_DETAIL_INLINED {
            Invoker::template apply<Backend>(functor, values, indices...);
            (parts.keep_short(), ...);
          },
          RejoinLanes<Block>{block});
      (parts.end_keeping(), ...);
    } else {
      constexpr int unroll =
          checks ? tuning::Grid::checked_run : tuning::Grid::block_form_unroll(Parts::forms);
      walk_grid<unroll, run>(
          block, domain,
          [&](auto... indices) SUMAC_DETAIL_INLINED {
            (parts.start_buffering(), ...);
            Invoker::template apply<Backend>(functor, values, indices...);
            using Continuations =
                AllContinuations<std::index_sequence_for<Placed...>, decltype(parts.take())...>;
            return CountedAsSmall<Continuations>{{{{parts.take()}...}}};
          },
          RejoinLanes<Block>{block});
      (parts.end_buffering(), ...);
    }
  }

  /// Each level of this recursion holds one part. The compiler would keep the members of one
  /// struct together, all in registers or all in memory.
  template <std::size_t I, class Combiner, class Block, class Work, class... Placed>
  KOKKOS_FORCEINLINE_FUNCTION static void place(Block const& block,
                                                [[maybe_unused]] std::byte* shared,
                                                [[maybe_unused]] std::uint64_t* totals,
                                                Work const& work, Placed const&... placed) {
    using Parts = PartsOf<Invoker, Combiner, Backend::lanes>;
    if constexpr (I == Parts::count) {
      work(placed...);
    } else if constexpr (Parts::template has_form<I>) {
      using Form = typename Parts::template Form<I, Parts::copies>;
      using Part = BlockPart<Combiner, I, Form>;
      static_assert(BlockForm<Form, typename Part::T, Block>);
      // Each call sets it to buffer. Clearing all of it would cost more than a small input does.
      Uninitialised<typename Part::T> local;
      std::byte* const first = align_up(shared, alignof(typename Part::T));
      Form form(first, static_cast<unsigned>(block.thread()));
      place<I + 1, Combiner>(block, first + Form::shared_bytes, totals + Form::total_words, work,
                             placed..., Part{&local.value, &form, totals});
    } else {
      using Part = ThreadPart<Combiner, I, Backend::lanes>;
      using T = typename Part::T;
      auto const threads = static_cast<std::size_t>(block.threads());
      Slots<T> const slots{align_up(shared, alignof(T)), Part::stride};
      std::byte* const rest = slots.first + Part::thread_bytes * threads +
                              Part::warp_bytes * (threads / Backend::lanes);
      if constexpr (Part::access == AccessPattern::indexed) {
        place<I + 1, Combiner>(block, rest, totals, work, placed...,
                               Part{slots[block.thread()], slots});
      } else if constexpr (Part::access == AccessPattern::sparse) {
        T local = Sparse<T>::unfilled();
        place<I + 1, Combiner>(block, rest, totals, work, placed..., Part{&local, slots});
      } else {
        T local{};
        place<I + 1, Combiner>(block, rest, totals, work, placed..., Part{&local, slots});
      }
    }
  }
};

template <class Backend, class Invoker>
struct GridKernel<Backend, Invoker, Placement::per_result>
    : PerResultKernel<Backend, Invoker, false> {};

template <class Backend, class Invoker>
struct GridKernel<Backend, Invoker, Placement::buffered> : PerResultKernel<Backend, Invoker, true> {
};

}  // namespace sumac::detail
