// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What a scan does at one index. Whether the user gave a functor or a function, the engine sees an
// object with three steps:
//
//     step                is given                        does
//     add(i, value)       any value                       adds item i to it
//     advance(i, value)   all before item i               writes prefix i, and adds item i
//     write(i, value)     that, and if inclusive item i   writes prefix i; may spoil the value
//
// Each index gets one `advance` or one `write`, and before that any number of `add`s.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/arguments/detail/slots.hpp>
#include <sumac/base/kernel_copy.hpp>
#include <sumac/base/strided.hpp>
#include <sumac/base/tuple.hpp>
#include <sumac/reduction/invokers.hpp>
#include <type_traits>

namespace sumac::detail {

/// The steps of a reduction by key, which have another shape: see by_key.hpp.
template <class Steps>
concept StepsByKey = requires { typename Steps::Key; };

/// What a tile stages for each item.
template <class Steps, class Value>
struct Staged : std::type_identity<Value> {};
template <StepsByKey Steps, class Value>
struct Staged<Steps, Value> : std::type_identity<decltype(Value::open)> {};

template <class Steps, class Combiner>
using staged_by = typename Staged<Steps, typename Combiner::value_type>::type;

/// False if an earlier kernel has found that other steps do this scan: see short_prefixes.hpp.
template <class Steps>
KOKKOS_FORCEINLINE_FUNCTION bool is_due([[maybe_unused]] Steps const& steps) {
  if constexpr (requires { steps.is_due(); }) {
    return steps.is_due();
  } else {
    return true;
  }
}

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

/// Whether writing a prefix repeats the work of adding its item. Only then is a scan in one pass
/// at risk of being slower than one in two: see ahead.hpp.
template <class Steps>
inline constexpr bool calls_twice = false;
template <class Backend, class Tag, class Combiner, class Functor>
inline constexpr bool calls_twice<FunctorSteps<Backend, Tag, Combiner, Functor>> = true;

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

/// Between its two passes a scan calls an exchange, on the host, which replaces the total of this
/// rank's items with that of all lower ranks. This stands for it where there are no other ranks.
struct Unseeded {};

}  // namespace sumac::detail
