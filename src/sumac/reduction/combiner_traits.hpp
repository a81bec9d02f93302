// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What the engine may exploit of a whole reduction, which follows from the traits of its parts.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <sumac/base/concepts.hpp>
#include <sumac/reduction/accumulator_traits.hpp>
#include <sumac/reduction/array_traits.hpp>
#include <sumac/reduction/combiner.hpp>
#include <sumac/reduction/invokers.hpp>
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

/// Whether a reducer only starts and merges its accumulator in that one's own way.
template <class Owner>
inline constexpr bool is_transparent = false;

template <class Part>
struct PartTraits;

template <class Value, class Owner, class Tag>
struct PartTraits<SingleCombiner<Value, Owner, Tag>> {
  using T = std::remove_extent_t<Value>;
  using Members = members_of<Value, Owner, Tag>;

  /// Whether the values start and join in their own way, with no functor's `init` or `join`
  /// instead.
  static constexpr bool left_alone = !Members::init && !Members::join;
  static constexpr bool takes_any_order =
      reducer_commutes<Owner> || (left_alone && (is_plain_number<T> || Accumulates<T>));
  using accumulator = std::conditional_t<(left_alone || is_transparent<Owner>) && Accumulates<T>,
                                         accumulator_traits<T>, default_accumulator_traits<T>>;

  /// Whether the values join in their own way, however they start.
  static constexpr bool joins_as_itself = !Members::join || is_transparent<Owner>;
  static constexpr bool order_free = std::is_integral_v<T>
                                         ? joins_as_itself || reducer_commutes<Owner>
                                         : joins_as_itself && accumulator_traits<T>::order_free;
};

/// The accumulator traits of one of a reduction's results, or of the elements if that is an array.
template <class Combiner, std::size_t I>
using part_traits = typename PartTraits<part_of<Combiner, I>>::accumulator;

/// The same where a working form may take the place of the whole value, and else the defaults.
template <class Invoker, class Combiner>
using working_traits =
    std::conditional_t<engine_adds<Invoker>, part_traits<Combiner, 0>,
                       default_accumulator_traits<typename Combiner::value_type>>;

template <class Combiner>
using scan_form_of =
    std::conditional_t<Combiner::is_array, void, typename part_traits<Combiner, 0>::scan_form>;

/// Whether the host may take the items in an order of its own. Other reductions keep Kokkos's,
/// since a product can overflow in another, a user's `join` need not commute, and an `init` need
/// not give an identity.
template <class Combiner, class Parts = typename Combiner::part_indices>
inline constexpr bool takes_any_order = false;
template <class Combiner, std::size_t... Is>
inline constexpr bool takes_any_order<Combiner, std::index_sequence<Is...>> =
    (PartTraits<part_of<Combiner, Is>>::takes_any_order && ...);

template <class Combiner, std::size_t I>
inline constexpr bool part_has_team_form =
    !Combiner::is_array && !std::is_void_v<typename part_traits<Combiner, I>::team_form>;

/// The bytes of the parts that have no team form, and so move whole between the threads of a team.
template <class Combiner, class Parts = typename Combiner::part_indices>
inline constexpr std::size_t bytes_moved_whole = 0;
template <class Combiner, std::size_t... Is>
inline constexpr std::size_t bytes_moved_whole<Combiner, std::index_sequence<Is...>> =
    ((part_has_team_form<Combiner, Is> ? 0 : sizeof(typename part_of<Combiner, Is>::value_type)) +
     ...);

template <class Combiner, class Parts = typename Combiner::part_indices>
inline constexpr bool uses_team_form = false;
template <class Combiner, std::size_t... Is>
inline constexpr bool uses_team_form<Combiner, std::index_sequence<Is...>> =
    (part_has_team_form<Combiner, Is> || ...);

/// Whether no order of the joins can change the bits of a result.
template <class Combiner, class Parts = typename Combiner::part_indices>
inline constexpr bool is_order_free = false;
template <class Combiner, std::size_t... Is>
inline constexpr bool is_order_free<Combiner, std::index_sequence<Is...>> =
    (PartTraits<part_of<Combiner, Is>>::order_free && ...);

}  // namespace sumac::detail
