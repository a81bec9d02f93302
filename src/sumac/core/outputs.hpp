// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What the output View of a call with many outputs may hold, and how an accumulator is stored in
// it.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <sumac/core/accumulator_traits.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/half.hpp>
#include <sumac/core/strided.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// An element of an output, seen as one that takes a result on top of what it holds.
template <class Out>
struct Merging {
  Out held;
};

template <class Slot>
struct HeldBy : std::type_identity<Slot> {};
template <class Out>
struct HeldBy<Merging<Out>> : std::type_identity<Out> {};

template <class Slot>
using held_by = typename HeldBy<Slot>::type;

template <class Slot>
inline constexpr bool is_merging = !std::is_same_v<held_by<Slot>, Slot>;

template <class A>
using value_of = std::remove_cvref_t<decltype(std::declval<A const&>().value())>;

/// Whether an `Out` can take what `A::value()` returns.
template <class A, class Out>
concept ReadsAs =
    std::is_same_v<value_of<A>, Out> || (FloatingPoint<value_of<A>> && FloatingPoint<Out>);

template <class A, class Out>
concept StoresAs = !std::is_const_v<Out> && (std::is_same_v<Out, A> || ReadsAs<A, Out>);

/// Whether an `A` can go on from the `Out` that it was stored as, and lose no bit of that.
template <class A, class Out>
concept ResumesFrom = std::is_same_v<Out, A> ||
                      (accumulator_traits<A>::value_is_item &&
                       (std::is_same_v<Out, value_of<A>> || sizeof(Out) < sizeof(value_of<A>)));

template <class A, class Out>
constexpr bool check_resumes() {
  static_assert(ResumesFrom<A, Out>,
                "Sumac: into can go on from a stored value only for a sum, Min or Max whose type "
                "holds that value. Store the accumulator itself.");
  return ResumesFrom<A, Out>;
}

template <class A, class View>
constexpr bool check_output() {
  if constexpr (check_accumulator<A>()) {
    using Out = held_by<typename View::value_type>;
    static_assert(StoresAs<A, Out>,
                  "Sumac: the output must be a non-const View of the accumulator, or of what its "
                  "value() returns.");
    if constexpr (StoresAs<A, Out> && is_merging<typename View::value_type>) {
      return check_resumes<A, Out>();
    } else {
      return StoresAs<A, Out>;
    }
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

/// A stored value, as opposed to a stored accumulator, counts as one more item.
template <class A, class Out>
KOKKOS_FORCEINLINE_FUNCTION void store_output(Merging<Out>& out, A const& accumulator) {
  if constexpr (std::is_same_v<Out, A>) {
    out.held.merge(accumulator);
  } else {
    A total = accumulator;
    total.add(static_cast<value_of<A>>(widened(out.held)));
    store_output(out.held, total);
  }
}

/// Marks an output that has no result: as NaN where it can be, and otherwise as empty.
template <class A, class Out>
KOKKOS_FUNCTION void store_void(Out& out, [[maybe_unused]] A const& empty) {
  if constexpr (is_merging<Out>) {
    store_void(out.held, empty);
  } else if constexpr (FloatingPoint<Out>) {
    out = static_cast<Out>(Kokkos::Experimental::quiet_NaN_v<float>);
  } else {
    store_output(out, empty);
  }
}

/// The same elements, for a call that merges into them.
template <class Out, std::size_t Rank, bool Dense>
Strided<Merging<Out>, Rank> merging(Strided<Out, Rank, Dense> const& out) {
  return {reinterpret_cast<Merging<Out>*>(out.data), out.extent, out.stride};
}

}  // namespace sumac::detail
