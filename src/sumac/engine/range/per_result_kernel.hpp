// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The kernel for values with a part that says where it belongs. Each part gets its own storage and
// its own way of merging, so that a large one does not push the others out of registers.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <new>
#include <sumac/backend/intrinsics.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/base/tuple.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/engine/primitives/batches.hpp>
#include <sumac/engine/primitives/block_merge.hpp>
#include <sumac/engine/primitives/grid_merge.hpp>
#include <sumac/engine/primitives/grid_walk.hpp>
#include <sumac/engine/range/kernel.hpp>
#include <sumac/planning/grid_plan.hpp>
#include <sumac/planning/tuning.hpp>
#include <sumac/reduction/accumulator_traits.hpp>
#include <sumac/reduction/array_traits.hpp>
#include <sumac/reduction/combiner.hpp>
#include <sumac/reduction/combiner_traits.hpp>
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

  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void begin(Block const&, Combiner const& combiner) const {
    if constexpr (access == AccessPattern::sparse) {
      new (mine) T(Sparse<T>::unfilled());
    } else {
      combiner.template part<I>().init(mine);
    }
  }

  // It keeps its value from one call to the next.
  KOKKOS_FORCEINLINE_FUNCTION static void refresh() {}
  KOKKOS_FORCEINLINE_FUNCTION static bool is_fresh() { return true; }
  KOKKOS_FORCEINLINE_FUNCTION static DoNothing take(bool) { return {}; }
  KOKKOS_FORCEINLINE_FUNCTION static void end_walk(bool) {}

  /// Takes this thread's share of the blocks' values.
  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void gather(Block const& block, Combiner const& combiner,
                                          GridMemory<Combiner> const& memory) const {
    SUMAC_DETAIL_UNROLL(1)
    for (int other = block.thread(); other < block.count(); other += block.threads())
      combiner.template part<I>().join(mine, Combiner::template slice<I>(memory.workspace[other]));
  }

  /// Thread 0 is left seeing the block's value in `whole`.
  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void merge(Block const& block, Combiner const& combiner,
                                         typename Combiner::value_type* whole) const {
    auto const& part = combiner.template part<I>();
    T* const merged = Combiner::template slice<I>(whole);
    if constexpr (access == AccessPattern::sparse) {
      if (block.thread() == 0) part.init(merged);
      if (!block.any(Sparse<T>::is_filled(*mine))) return;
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

/// One thread's share of a part with a block form. Each call of the functor finds `mine` fresh.
/// Where the compiler can count what a call adds, nothing is left of `mine` but those items.
template <class Combiner, std::size_t I, class Form>
struct BlockPart {
  using T = typename part_of<Combiner, I>::value_type;

  struct Rest {
    Form* form;
    typename Form::Item item;

    KOKKOS_FORCEINLINE_FUNCTION void operator()() const { form->take(item); }
  };

  T* mine;
  Form* form;

  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void begin(Block const& block, Combiner const&) const {
    form->clear(block);
  }

  KOKKOS_FORCEINLINE_FUNCTION void refresh() const { Form::refresh(*mine); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_fresh() const { return Form::is_fresh(*mine); }

  /// Moves the items of a call to the form, but for one that is left as the rest of the work.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Rest take(bool outgrown) const {
    return {form, outgrown ? typename Form::Item{} : form->take_all_but_one(*mine)};
  }

  KOKKOS_FORCEINLINE_FUNCTION void end_walk(bool outgrown) const {
    if (outgrown) form->merge(*mine);
    form->end_walk();
  }

  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void gather(Block const& block, Combiner const&,
                                          GridMemory<Combiner> const& memory) const {
    form->merge_all(block, block.count(), [&](int other) {
      return Combiner::template slice<I>(memory.workspace[other]);
    });
  }

  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void merge(Block const& block, Combiner const&,
                                         typename Combiner::value_type* whole) const {
    form->read(block, *Combiner::template slice<I>(whole));
  }
};

template <class... Rests>
struct AllRests;

template <std::size_t... Is, class... Rests>
struct AllRests<std::index_sequence<Is...>, Rests...> {
  Tuple<Rests...> rests;

  KOKKOS_FORCEINLINE_FUNCTION void operator()() const { (element<Is>(rests)(), ...); }
};

template <class Form>
inline constexpr std::size_t shared_bytes_of = Form::shared_bytes;
template <>
inline constexpr std::size_t shared_bytes_of<void> = 0;

template <class Invoker, class Combiner, int Lanes, class Indices = typename Combiner::part_indices>
struct PartsOf;

template <class Invoker, class Combiner, int Lanes, std::size_t... Is>
struct PartsOf<Invoker, Combiner, Lanes, std::index_sequence<Is...>> {
  template <std::size_t I>
  using At = ThreadPart<Combiner, I, Lanes>;
  template <std::size_t I, int Copies>
  using Form = typename part_traits<Combiner, I>::template block_form<Copies, SharedAtomics>;
  using Value = typename Combiner::value_type;
  static constexpr std::size_t count = sizeof...(Is);

  template <AccessPattern access>
  static constexpr bool any = ((At<Is>::access == access) || ...);

  template <std::size_t I>
  static constexpr bool has_form = !engine_adds<Invoker> && !std::is_void_v<Form<I, 1>>;
  static constexpr int forms = ((has_form<Is> ? accumulators_in<typename At<Is>::T> : 0) + ...);

  static constexpr std::size_t thread_bytes = ((has_form<Is> ? 0 : At<Is>::thread_bytes) + ...);
  static constexpr std::size_t copy_bytes = (shared_bytes_of<Form<Is, 1>> + ...);
  static constexpr int copies = block_copies(copy_bytes, sizeof(Value) + 32 * thread_bytes);

  static constexpr ValueShape shape{sizeof(Value),
                                    alignof(Value),
                                    false,
                                    thread_bytes,
                                    (At<Is>::warp_bytes + ...),
                                    sizeof...(Is) * alignof(Value),
                                    forms > 0 ? copies* copy_bytes : 0};

  static constexpr bool worth_separating =
      !Combiner::is_array && (any<AccessPattern::indexed> || any<AccessPattern::sparse>) &&
      thread_bytes <= tuning::most_per_result_bytes &&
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
    place<0, Combiner>(block, whole.first + whole.stride,
                       [&](auto const&... parts) SUMAC_DETAIL_INLINED {
                         using Parts = PartsOf<Invoker, Combiner, Backend::lanes>;
                         auto const share = [&] {
                           if constexpr (Parts::forms > 0) block.barrier();
                         };
                         (parts.begin(block, combiner), ...);
                         share();
                         walk<Parts>(block, domain, functor, parts...);
                         finish_grid(
                             block, combiner, memory, whole[0],
                             [&] {
                               share();
                               (parts.merge(block, combiner, whole[0]), ...);
                               share();
                             },
                             [&] {
                               (parts.begin(block, combiner), ...);
                               share();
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
        checks && Parts::template any<AccessPattern::indexed> ? tuning::checked_run : 1;
    Tuple<decltype(*parts.mine)...> const values{{*parts.mine}...};
    if constexpr (Parts::forms == 0) {
      walk_grid<(checks ? tuning::checked_run : tuning::device_unroll), run>(
          block, domain, [&](auto... indices) {
            return Invoker::template fetch<Backend>(functor, values, indices...);
          });
    } else {
      // Once a call leaves an accumulator no longer fresh, the thread keeps them all to the end. So
      // a functor that adds in a loop does not pay for a merge after each call.
      bool outgrown = false;
      constexpr int unroll =
          checks ? tuning::checked_run
                 : tuning::block_form_unroll(Parts::forms, Backend::compiles_at_launch);
      walk_grid<unroll, run>(
          block, domain,
          [&](auto... indices) SUMAC_DETAIL_INLINED {
            if (outgrown) {
              Invoker::template apply<Backend>(functor, values, indices...);
            } else {
              (parts.refresh(), ...);
              Invoker::template apply<Backend>(functor, values, indices...);
              outgrown = !(parts.is_fresh() && ...);
            }
            using Rests =
                AllRests<std::index_sequence_for<Placed...>, decltype(parts.take(true))...>;
            return Slight<Rests>{{{{parts.take(outgrown)}...}}};
          },
          RejoinLanes<Block>{block});
      (parts.end_walk(outgrown), ...);
    }
  }

  /// Each level of this recursion holds one part. The compiler would keep the members of one
  /// struct together, all in registers or all in memory.
  template <std::size_t I, class Combiner, class Block, class Work, class... Placed>
  KOKKOS_FORCEINLINE_FUNCTION static void place(Block const& block,
                                                [[maybe_unused]] std::byte* shared,
                                                Work const& work, Placed const&... placed) {
    using Parts = PartsOf<Invoker, Combiner, Backend::lanes>;
    if constexpr (I == Parts::count) {
      work(placed...);
    } else if constexpr (Parts::template has_form<I>) {
      using Form = typename Parts::template Form<I, Parts::copies>;
      using Part = BlockPart<Combiner, I, Form>;
      // Each call refreshes it. Clearing all of it would cost more than a small input does.
      Uninitialised<typename Part::T> local;
      std::byte* const first = align_up(shared, alignof(typename Part::T));
      Form form(first, static_cast<unsigned>(block.thread()));
      place<I + 1, Combiner>(block, first + Form::shared_bytes, work, placed...,
                             Part{&local.value, &form});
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
        T local = Sparse<T>::unfilled();
        place<I + 1, Combiner>(block, rest, work, placed..., Part{&local, slots});
      } else {
        T local{};
        place<I + 1, Combiner>(block, rest, work, placed..., Part{&local, slots});
      }
    }
  }
};

}  // namespace sumac::detail
