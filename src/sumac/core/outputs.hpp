// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What the output View of a call with many outputs may hold, and how an accumulator is stored in
// it.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <sumac/core/accumulator_traits.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/strided.hpp>
#include <type_traits>

namespace sumac::detail {

/// Whether an `Out` can take what `A::value()` returns.
template <class A, class Out>
concept ReadsAs = requires(A const& a) {
  requires std::is_same_v<std::remove_cvref_t<decltype(a.value())>, Out> ||
               (std::is_floating_point_v<decltype(a.value())> && std::is_floating_point_v<Out>);
};

template <class A, class View>
constexpr bool check_output() {
  if constexpr (check_accumulator<A>()) {
    using Out = typename View::value_type;
    constexpr bool takes = !std::is_const_v<Out> && (std::is_same_v<Out, A> || ReadsAs<A, Out>);
    static_assert(takes,
                  "Sumac: the output must be a non-const View of the accumulator, or of what its "
                  "value() returns.");
    return takes;
  } else {
    return false;
  }
}

template <class A, class Out>
KOKKOS_FORCEINLINE_FUNCTION void store_output(Out& out, A const& accumulator) {
  if constexpr (std::is_same_v<Out, A>) {
    out = accumulator;
  } else {
    out = accumulator_traits<A>::template read<Out>(accumulator);
  }
}

/// An element of an output, seen as one that takes a result on top of what it holds.
template <class Out>
struct Merging {
  Out held;
};

/// A stored value, as opposed to a stored accumulator, counts as one more item.
template <class A, class Out>
KOKKOS_FORCEINLINE_FUNCTION void store_output(Merging<Out>& out, A const& accumulator) {
  if constexpr (std::is_same_v<Out, A>) {
    out.held.merge(accumulator);
  } else {
    A total = accumulator;
    total.add(out.held);
    store_output(out.held, total);
  }
}

/// The same elements, for a call that merges into them.
template <class Out, std::size_t Rank, bool Dense>
Strided<Merging<Out>, Rank> merging(Strided<Out, Rank, Dense> const& out) {
  return {reinterpret_cast<Merging<Out>*>(out.data), out.extent, out.stride};
}

}  // namespace sumac::detail
