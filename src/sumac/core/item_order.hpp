// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Which reductions the host may take in an order of its own. The others keep Kokkos's, since a
// product can overflow in another, and a user's join need not commute.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <sumac/core/combiner.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/reducer.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

template <class T>
inline constexpr bool is_plain_number = std::is_arithmetic_v<T> || is_complex<T>;

template <class Reducer>
inline constexpr bool reducer_commutes = false;
template <class T, class Space>
inline constexpr bool reducer_commutes<Kokkos::Sum<T, Space>> = is_plain_number<T>;
template <class T, class Space>
inline constexpr bool reducer_commutes<Kokkos::Min<T, Space>> = is_plain_number<T>;
template <class T, class Space>
inline constexpr bool reducer_commutes<Kokkos::Max<T, Space>> = is_plain_number<T>;
template <class T, class Space>
inline constexpr bool reducer_commutes<Kokkos::MinMax<T, Space>> = is_plain_number<T>;
template <class A, class Space>
inline constexpr bool reducer_commutes<Reducer<A, Space>> = true;

template <class Value, class Owner, class Tag>
constexpr bool part_commutes(SingleCombiner<Value, Owner, Tag> const*) {
  using Members = members_of<Value, Owner, Tag>;
  using T = std::remove_extent_t<Value>;
  // A user's init need not be an identity, so it must not run more often than in Kokkos.
  return reducer_commutes<Owner> ||
         (!Members::join && !Members::init && (is_plain_number<T> || Accumulator<T>));
}

template <class Combiner, class Parts = typename Combiner::part_indices>
inline constexpr bool takes_any_order = false;
template <class Combiner, std::size_t... Is>
inline constexpr bool takes_any_order<Combiner, std::index_sequence<Is...>> =
    (part_commutes(decltype(&std::declval<Combiner const&>().template part<Is>()){}) && ...);

}  // namespace sumac::detail
