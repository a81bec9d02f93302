// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The public concept `Accumulator`, and the private ones that tell a call's arguments apart.

#include <Kokkos_Core.hpp>
#include <complex>
#include <concepts>
#include <cstddef>
#include <type_traits>

namespace sumac {
namespace detail {

/// Only `Sum`, since it takes whatever `Kokkos::Sum` does. It is copied as bytes all the same.
template <class A>
inline constexpr bool needs_no_trivial_copy = false;

}  // namespace detail

/// A trivially copyable struct whose default value means "nothing yet", with a `merge` that is
/// associative and commutative up to rounding.
template <class A>
concept Accumulator =
    (std::is_trivially_copyable_v<A> || detail::needs_no_trivial_copy<A>) &&
    std::is_default_constructible_v<A> && requires(A& a, A const& other) { a.merge(other); };

namespace detail {

/// A false that depends on a type, for a static_assert in a branch that must not be taken.
template <class... Ts>
inline constexpr bool never = false;

/// Anything but a string literal, which is a label in the wrong place.
template <class T>
concept NoLabel = !std::is_same_v<std::remove_all_extents_t<std::remove_cvref_t<T>>, char> ||
                  !std::is_array_v<std::remove_cvref_t<T>>;

template <class T>
concept KokkosView = Kokkos::is_view_v<std::remove_cvref_t<T>>;

template <class T>
concept KokkosReducer = Kokkos::is_reducer_v<std::remove_cvref_t<T>>;

template <class T>
concept ExecutionSpace = Kokkos::is_execution_space_v<T>;

template <class T>
concept ExecutionPolicy = Kokkos::is_execution_policy_v<T>;

template <class T>
concept TeamPolicy = ExecutionPolicy<T> && requires(T const& policy) { policy.league_size(); };

template <class T>
concept PolicyOrCount = ExecutionPolicy<T> || std::is_convertible_v<T const&, std::size_t>;

/// An accumulator that is told its rank before it meets those of other ranks.
template <class A>
concept TakesRank = requires(A& a) { a.stamp_rank(0); };

template <class From, class MemorySpace>
inline constexpr bool can_access = Kokkos::SpaceAccessibility<From, MemorySpace>::accessible;

/// Whether the kernels of `Exec` run on host threads, whichever back end launches Sumac's own.
template <class Exec>
inline constexpr bool has_host_threads =
    std::is_same_v<typename Exec::memory_space, Kokkos::HostSpace>;

template <class T>
inline constexpr bool is_kokkos_array = false;
template <class T, std::size_t N>
inline constexpr bool is_kokkos_array<Kokkos::Array<T, N>> = true;

/// How many accumulators a `T` is: one, a `Kokkos::Array` of them to any depth, or none.
template <class T>
inline constexpr std::size_t accumulators_in = Accumulator<T> ? 1 : 0;
template <class T, std::size_t N>
inline constexpr std::size_t accumulators_in<Kokkos::Array<T, N>> = N * accumulators_in<T>;

template <class T>
concept Accumulates = accumulators_in<T> > 0;

template <class T>
struct LeafOf : std::type_identity<T> {};

template <class T, std::size_t N>
struct LeafOf<Kokkos::Array<T, N>> : LeafOf<T> {};

/// The accumulator of which `A` is an array, or else `A`.
template <class A>
using leaf_of = typename LeafOf<A>::type;

template <class A>
using location_of = typename leaf_of<A>::location_type;

/// An accumulator that is given the index along with each item.
template <class A>
concept Locating = requires { typename location_of<A>; };

template <class T>
concept Integer = std::is_integral_v<T> && !std::is_same_v<T, bool>;

template <class T>
inline constexpr bool is_complex = false;
template <class Real>
inline constexpr bool is_complex<Kokkos::complex<Real>> = true;
template <class Real>
inline constexpr bool is_complex<std::complex<Real>> = true;

/// A struct that says what its zero is, which its default constructor need not give.
template <class T>
concept HasSumIdentity = std::is_class_v<T> && !is_complex<T> && !Accumulator<T> &&
                         requires { Kokkos::reduction_identity<T>::sum(); };

template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T zero() {
  if constexpr (HasSumIdentity<T>) {
    return Kokkos::reduction_identity<T>::sum();
  } else {
    return T{};
  }
}

/// Asserts that `A` is an accumulator or an array of them, and returns whether it is. A public call
/// skips its body if a `check_` function fails, so the user sees one error, where a constraint
/// would list every overload.
template <class A>
constexpr bool check_accumulator() {
  static_assert(Accumulates<A>,
                "Sumac: not an accumulator. Make the type trivially copyable and default "
                "constructible, and give it merge(A const&).");
  return Accumulates<A>;
}

}  // namespace detail
}  // namespace sumac
