// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// All that the engine, the planner and the MPI layer may exploit of an accumulator. Each of Sumac's
// specialises `accumulator_traits` in its own file, derives from the defaults, and names what
// differs.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/base/half.hpp>
#include <type_traits>

namespace sumac::detail {

/// How `add` touches an accumulator's memory, which tells a GPU kernel where to keep it.
enum class AccessPattern : std::uint8_t {
  /// The same words for every item, so registers can hold it.
  plain,
  /// A few words that the item chooses, so it belongs in shared memory.
  indexed,
  /// Nearly always none. It converts to false while it is empty, and can be made from `Unfilled`.
  sparse
};

/// Asks for an empty accumulator whose unused bytes are left as they are.
struct Unfilled {};

/// What holds for any accumulator, a user's included. A type that is `void` offers nothing.
template <class A>
struct default_accumulator_traits {
  static constexpr AccessPattern access = AccessPattern::plain;

  /// Whether the result has the same bits in any order of adds and merges.
  static constexpr bool order_free = false;

  /// The number that is all of its state, if `merge` just adds that. Atomics, vector units and
  /// MPI_SUM can then do the merging.
  using summand = void;

  /// The same if `merge` keeps the greater or the lesser of two such numbers, as MPI_MAX and
  /// MPI_MIN can.
  using maximand = void;
  using minimand = void;

  /// Whether adding `value()` to another accumulator does what merging would, up to rounding.
  static constexpr bool value_is_item = false;

  /// Its other forms, each of which meets the concept of its name in working_forms.hpp.
  using thread_form = void;
  using column_form = void;
  using warp_form = void;
  using team_form = void;
  using register_form = void;
  using atomic_form = void;
  using scan_form = void;
  using short_form = void;
  using integer_form = void;
  /// A block keeps `Copies` of what its threads share, and updates those with `Atomics`.
  template <int Copies, class Atomics>
  using block_form = void;

  /// Whether a value can be too large for an `Out`. If so, `overflow<Out>(A const&)` returns a
  /// `Fault` for one that is.
  template <class Out>
  static constexpr bool may_overflow = false;

  /// The value as an `Out`.
  template <class Out>
  KOKKOS_FORCEINLINE_FUNCTION static Out read(A const& accumulator) {
    return static_cast<Out>(widened(accumulator.value()));
  }
};

template <class A>
struct accumulator_traits : default_accumulator_traits<A> {};

/// A user's class that derives from one of Sumac's may have more state, so it gets no fast path. It
/// is still read as its base is, if that has a `read` of its own and names itself `guarded_as`.
template <class A>
  requires(!std::is_same_v<typename A::guarded_as, A>)
struct accumulator_traits<A> : default_accumulator_traits<A> {
  using Base = typename A::guarded_as;
  static constexpr bool inherits_value =
      requires { requires std::is_same_v<decltype(&A::value), decltype(&Base::value)>; };
  using Reading =
      std::conditional_t<inherits_value, accumulator_traits<Base>, default_accumulator_traits<A>>;

  template <class Out>
  static constexpr bool may_overflow = Reading::template may_overflow<Out>;

  template <class Out>
  KOKKOS_FUNCTION static auto overflow(A const& accumulator) {
    return Reading::template overflow<Out>(accumulator);
  }
  template <class Out>
  KOKKOS_FUNCTION static Out read(A const& accumulator) {
    return Reading::template read<Out>(accumulator);
  }
};

/// `Form`, which is built on the short form of `Inner`, if that has one.
template <class Inner, class Form>
using short_form_around =
    std::conditional_t<std::is_void_v<typename accumulator_traits<Inner>::short_form>, void, Form>;

template <class A>
inline constexpr bool has_team_form = !std::is_void_v<typename accumulator_traits<A>::team_form>;

/// `to = from` in a kernel, where a team form spares the bytes that are not in use.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void copy_in_kernel(T& to, T const& from) {
  if constexpr (has_team_form<T>) {
    accumulator_traits<T>::team_form::copy(to, from);
  } else {
    to = from;
  }
}

/// The most items in a batch. All accumulators share it, so that one can pass a batch to another.
inline constexpr int longest_batch = 512;

/// The traits have `add_batch(A&, first, count, item)`, which adds `item(k)`, at location
/// `first + k`, for each k below `count`, in loops that a host compiler can vectorise. It may ask
/// for an item more than once.
template <class A, class Item>
concept TakesBatches = requires(A& accumulator, Item (*item)(int)) {
  accumulator_traits<A>::add_batch(accumulator, 0, 0, item);
};

}  // namespace sumac::detail
