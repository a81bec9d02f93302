// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A nested reduction on a GPU, of a value that has parts with a register form. A large accumulator
// lies in a thread's local memory, and every store to that goes out to the L2 cache: a few for each
// item would take longer than all the rest. So the functor is handed one that only buffers the
// items of a call. Where the compiler can count those, it keeps nothing else of it.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <sumac/base/tuple.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/engine/primitives/batches.hpp>
#include <sumac/reduction/accumulator_traits.hpp>
#include <sumac/reduction/combiner.hpp>
#include <sumac/reduction/combiner_traits.hpp>
#include <sumac/reduction/working_forms.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// A finished part of a nested call's value, where it lies.
template <class T>
struct StoredTotal {
  T const& value;

  KOKKOS_FORCEINLINE_FUNCTION void copy_to(T& to) const { copy_in_kernel(to, value); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T const& stored() const { return value; }
};

template <class Combiner, std::size_t I>
using register_form_of = typename part_traits<Combiner, I>::register_form;

/// Whether some part has a register form, and no other needs memory or a `final`.
template <class Combiner, class Parts = typename Combiner::part_indices>
inline constexpr bool uses_register_form = false;
template <class Combiner, std::size_t... Is>
inline constexpr bool uses_register_form<Combiner, std::index_sequence<Is...>> =
    uses_team_form<Combiner> &&
    ((part_has_team_form<Combiner, Is> != std::is_void_v<register_form_of<Combiner, Is>> &&
      !part_of<Combiner, Is>::members::final) &&
     ...);

/// A part with a register form. `rest` is raw memory for what that cannot hold.
template <class Part, class Form>
struct NestedPart {
  using T = typename Part::value_type;

  T& handed;
  T* rest;
  Form form{rest};

  KOKKOS_FORCEINLINE_FUNCTION void start_buffering() const { Form::start_buffering(handed); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_buffering() const {
    return Form::is_buffering(handed);
  }
  KOKKOS_FORCEINLINE_FUNCTION void take() { form.take(handed); }

  template <class Merger>
  KOKKOS_FORCEINLINE_FUNCTION void merge(Merger const& merger, Part const&, bool buffer_was_full) {
    static_assert(RegisterForm<Form, T, Merger>);
    if (buffer_was_full) form.merge(handed);
    form.merge_over(merger);
  }

  KOKKOS_FORCEINLINE_FUNCTION void copy_to(T& to) const { form.copy_to(to); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T const& stored() const {
    form.copy_to(*rest);
    return *rest;
  }
};

/// Any other part keeps its value from one call to the next.
template <class Part>
struct NestedPart<Part, void> {
  using T = typename Part::value_type;

  T& handed;
  T* unused;

  KOKKOS_FORCEINLINE_FUNCTION static void start_buffering() {}
  KOKKOS_FORCEINLINE_FUNCTION static bool is_buffering() { return true; }
  KOKKOS_FORCEINLINE_FUNCTION static void take() {}

  template <class Merger>
  KOKKOS_FORCEINLINE_FUNCTION void merge(Merger const& merger, Part const& part, bool) const {
    merger.merge(handed, part);
  }

  KOKKOS_FORCEINLINE_FUNCTION void copy_to(T& to) const { copy_in_kernel(to, handed); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T const& stored() const { return handed; }
};

/// `walk(step)` calls `step(indices...)` for this lane's items, `visit(value, indices...)` adds
/// one, and `deliver(parts...)` takes the totals.
template <class Merger, class Combiner, std::size_t... Is, class Walk, class Visit, class Deliver>
KOKKOS_FORCEINLINE_FUNCTION void reduce_through_register_forms(Merger const& merger,
                                                               Combiner const& combiner,
                                                               std::index_sequence<Is...>,
                                                               Walk const& walk, Visit const& visit,
                                                               Deliver const& deliver) {
  using Value = typename Combiner::value_type;
  Value handed{};
  combiner.init(&handed);
  Uninitialised<Value> rest;
  Tuple<NestedPart<part_of<Combiner, Is>, register_form_of<Combiner, Is>>...> parts{
      {{*Combiner::template slice<Is>(&handed), Combiner::template slice<Is>(&rest.value)}}...};
  // A call that adds more items than a buffer holds turns that accumulator into an ordinary one.
  // The thread then keeps adding to them all.
  bool buffer_was_full = false;
  walk([&](auto... indices) SUMAC_DETAIL_INLINED {
    if (buffer_was_full) return visit(&handed, indices...);
    (element<Is>(parts).start_buffering(), ...);
    visit(&handed, indices...);
    buffer_was_full = !(element<Is>(parts).is_buffering() && ...);
    if (!buffer_was_full) (element<Is>(parts).take(), ...);
  });
  (element<Is>(parts).merge(merger, combiner.template part<Is>(), buffer_was_full), ...);
  deliver(element<Is>(parts)...);
}

}  // namespace sumac::detail
