// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// How a thread of per_result_kernel.hpp keeps each part of a value, and the memory that all need.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <sumac/backend/intrinsics.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/base/tuple.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/engine/primitives/batches.hpp>
#include <sumac/engine/primitives/block_merge.hpp>
#include <sumac/engine/primitives/grid_merge.hpp>
#include <sumac/planning/grid_plan.hpp>
#include <sumac/planning/tuning/grid.hpp>
#include <sumac/reduction/accumulator_traits.hpp>
#include <sumac/reduction/array_traits.hpp>
#include <sumac/reduction/combiner.hpp>
#include <sumac/reduction/combiner_traits.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// One thread's copy of the part number `I`, in registers or in a slot of shared memory.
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

  // These have nothing to do, since the copy keeps its value from one call to the next.
  KOKKOS_FORCEINLINE_FUNCTION static void start_keeping() {}
  KOKKOS_FORCEINLINE_FUNCTION static void keep_short() {}
  KOKKOS_FORCEINLINE_FUNCTION static void end_keeping() {}
  KOKKOS_FORCEINLINE_FUNCTION static void start_buffering() {}
  KOKKOS_FORCEINLINE_FUNCTION static DoNothing take() { return {}; }
  KOKKOS_FORCEINLINE_FUNCTION static void end_buffering() {}
  KOKKOS_FORCEINLINE_FUNCTION static void post(auto const&) {}

  /// Takes this thread's share of the blocks' values.
  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void gather(Block const& block, Combiner const& combiner,
                                          GridMemory<Combiner> const& memory) const {
    begin(block, combiner);
    SUMAC_DETAIL_UNROLL(1)
    for (int other = block.thread(); other < block.count(); other += block.threads())
      combiner.template part<I>().join(mine, Combiner::template slice<I>(memory.workspace[other]));
  }

  /// Thread 0 is left seeing the block's value in `whole`.
  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void merge(Block const& block, Combiner const& combiner,
                                         typename Combiner::value_type* whole, bool) const {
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

/// One thread's side of a part with a block form. `mine` is the accumulator that the functor is
/// handed, which either keeps all the items of the thread or buffers those of one call.
template <class Combiner, std::size_t I, class Form>
struct BlockPart {
  using T = typename part_of<Combiner, I>::value_type;

  struct Continuation {
    Form* form;
    typename Form::Item item;

    KOKKOS_FORCEINLINE_FUNCTION void operator()() const { form->take(item); }
  };

  T* mine;
  Form* form;
  std::uint64_t* totals;

  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void begin(Block const& block, Combiner const&) const {
    form->clear(block);
  }

  KOKKOS_FORCEINLINE_FUNCTION void start_keeping() const { overwrite(mine); }
  /// The cache holds only a few words for each thread.
  KOKKOS_FORCEINLINE_FUNCTION void keep_short() const {
    if (Form::is_short(*mine)) return;
    end_keeping();
    start_keeping();
  }
  KOKKOS_FORCEINLINE_FUNCTION void end_keeping() const { form->merge(*mine); }

  KOKKOS_FORCEINLINE_FUNCTION void start_buffering() const { Form::start_buffering(*mine); }

  /// Moves the items of a call to the form. The latest is left to the continuation, so that further
  /// loads can start before it is needed.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Continuation take() const {
    bool const overflowed = !Form::is_buffering(*mine);
    if (overflowed) form->merge(*mine);
    return {form, overflowed ? typename Form::Item{} : form->take_all_but_latest(*mine)};
  }

  KOKKOS_FORCEINLINE_FUNCTION void end_buffering() const { form->end_walk(); }

  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void post(Block const& block) const {
    form->post(block, totals);
  }

  // The blocks have met in the totals, so the last has only to collect those.
  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION static void gather(Block const&, Combiner const&,
                                                 GridMemory<Combiner> const&) {}

  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void merge(Block const& block, Combiner const&,
                                         typename Combiner::value_type* whole, bool is_last) const {
    if (is_last) Form::collect(block, totals, *Combiner::template slice<I>(whole));
  }
};

template <class... Continuations>
struct AllContinuations;

template <std::size_t... Is, class... Continuations>
struct AllContinuations<std::index_sequence<Is...>, Continuations...> {
  Tuple<Continuations...> continuations;

  KOKKOS_FORCEINLINE_FUNCTION void operator()() const { (element<Is>(continuations)(), ...); }
};

template <class Form>
inline constexpr std::size_t shared_bytes_of = Form::shared_bytes;
template <>
inline constexpr std::size_t shared_bytes_of<void> = 0;

template <class Form>
inline constexpr std::size_t total_words_of = Form::total_words;
template <>
inline constexpr std::size_t total_words_of<void> = 0;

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

  static constexpr std::size_t form_bytes = ((has_form<Is> ? sizeof(typename At<Is>::T) : 0) + ...);
  static constexpr std::size_t total_words =
      ((has_form<Is> ? total_words_of<Form<Is, 1>> : 0) + ...);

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
      thread_bytes <= tuning::Grid::most_per_result_bytes &&
      sizeof(Value) <= tuning::Grid::most_per_result_bytes * 8 &&
      ((At<Is>::access != AccessPattern::plain ||
        sizeof(typename At<Is>::T) <= tuning::Grid::largest_shuffled_value) &&
       ...);
};

}  // namespace sumac::detail
