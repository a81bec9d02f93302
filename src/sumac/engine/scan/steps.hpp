// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What a scan does at one index. The engine sees every scan as such steps:
//
// - `add(i, value)` adds the item to `value`, and may be repeated.
// - `advance(i, value)` is given all before the item. It writes, and adds the item.
// - `write(i, value)` only writes. It is given the item too if the steps are `inclusive`, and may
//   spoil `value`.
//
// Each index gets one `advance` or one `write`.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/arguments/detail/outputs.hpp>
#include <sumac/base/kernel_copy.hpp>
#include <sumac/base/strided.hpp>
#include <sumac/base/tuple.hpp>
#include <sumac/reduction/invokers.hpp>
#include <type_traits>

namespace sumac::detail {

/// Steps whose `add(i, value, note, inner)` returns whether to `write` at all, and leaves a note
/// that `write` is given in place of the index. Only a tile keeps notes. `inner` is true only among
/// items that `are_inner(first, count)`, which have neighbours on both sides.
template <class Steps>
concept TakesNotes = requires { typename Steps::Note; };

template <class Steps>
struct NoteOf : std::type_identity<bool> {};
template <TakesNotes Steps>
struct NoteOf<Steps> : std::type_identity<typename Steps::Note> {};

/// Kokkos's convention: `functor(i, partial, final)`.
template <class Backend, class Tag, class Combiner, class Functor>
struct FunctorSteps {
  using Value = typename Combiner::value_type;
  static constexpr bool inclusive = false;

  KernelCopy<Backend, Functor> functor;

  template <class Index>
  KOKKOS_FORCEINLINE_FUNCTION void add(Index i, Value* value) const {
    call(i, value, false);
  }
  template <class Index>
  KOKKOS_FORCEINLINE_FUNCTION void advance(Index i, Value* value) const {
    call(i, value, true);
  }
  template <class Index>
  KOKKOS_FORCEINLINE_FUNCTION void write(Index i, Value* value) const {
    call(i, value, true);
  }

 private:
  template <class Index>
  KOKKOS_FORCEINLINE_FUNCTION void call(Index i, Value* value, bool const final) const {
    require_merge_on<Backend>(*value);
    typename Combiner::reference partial = Combiner::arguments(value).held;
    call_with_tag<Backend, Tag>(functor.function, i, partial, final);
  }
};

/// `f(i)` returns what to add, and `out` gets each prefix.
template <class Backend, class Tag, bool Inclusive, class A, class Function, class Out>
struct ItemSteps {
  static constexpr bool inclusive = Inclusive;

  KernelCopy<Backend, Function> f;
  Strided<Out> out;
  /// The index of the first output.
  std::uint64_t begin;
  Alarm alarm;

  template <class Index>
  KOKKOS_FORCEINLINE_FUNCTION void add(Index i, A* value) const {
    AddReturned<Tag>::template apply<Backend>(f.function, Tuple<A&>{{*value}}, i);
  }

  template <class Index>
  KOKKOS_FORCEINLINE_FUNCTION void advance(Index i, A* value) const {
    if constexpr (inclusive) {
      add(i, value);
      write(i, value);
    } else {
      // In place, the item lies where its prefix goes.
      auto const add_item =
          AddReturned<Tag>::template fetch<Backend>(f.function, Tuple<A&>{{*value}}, i);
      write(i, value);
      add_item();
    }
  }

  template <class Index>
  KOKKOS_FORCEINLINE_FUNCTION void write(Index i, A const* value) const {
    store_output(out(static_cast<std::uint64_t>(i) - begin), *value, alarm);
  }
};

/// Stands for the exchange between the passes of a scan that has no other ranks. Any other is
/// called with the total of this rank's items, on the host, and replaces it with that of all
/// before.
struct Unseeded {};

}  // namespace sumac::detail
