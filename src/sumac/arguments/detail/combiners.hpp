// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Makes the combiner of a call from its functor and its results, on the host and in a kernel alike.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <limits>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/marks.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/reduction/combiner.hpp>
#include <sumac/reduction/combiner_traits.hpp>
#include <sumac/reduction/members.hpp>
#include <type_traits>

namespace sumac::detail {

template <class Owner>
concept DeclaresArray = std::is_array_v<typename Owner::value_type>;

template <class Value>
struct DeclaresValue {
  using value_type = Value;
};

/// Whether a result holds `Element`s, as opposed to being one. A std::vector may do either.
template <class Result, class Element>
concept HoldsElements =
    AlwaysContainer<Result> || (Container<Result> && !std::is_void_v<Element> &&
                                !std::is_same_v<std::remove_cvref_t<Result>, Element>);

template <class Result, class Element>
auto value_in_result() {
  if constexpr (KokkosReducer<Result>) {
    return std::type_identity<std::remove_extent_t<typename Result::value_type>>{};
  } else if constexpr (HoldsElements<Result, Element>) {
    return std::type_identity<
        typename PlainView<Kokkos::DefaultExecutionSpace, Result>::non_const_value_type>{};
  } else {
    return std::type_identity<std::remove_all_extents_t<std::remove_pointer_t<Result>>>{};
  }
}

/// The type of one value in a result. `Element` is the type that the call expects, if it knows.
template <class Result, class Element = void>
using element_of = typename decltype(value_in_result<Unmarked<Result>, Element>())::type;

/// Whether a functor has a `join` for the `value_type` that it declares, but none for `Value`s.
template <class Functor, class Value, class Tag>
concept JoinsAnotherType =
    !members_of<Value, Functor, Tag>::join && std::is_object_v<typename Functor::value_type> &&
    !DeclaresArray<Functor> && members_of<typename Functor::value_type, Functor, Tag>::join;

/// The combiner of `Value`s with the init, join and final of `Owner`, a functor or a reducer. That
/// is copied only if it has any. An accumulator leaves its reducer, and so keeps its fast paths.
template <class Value, class Owner, class Tag>
struct PartWith {
  using Found = members_of<Value, Owner, Tag>;
  static_assert(CheckMembers<Found>::value || true);
  static_assert(!JoinsAnotherType<Owner, Value, Tag>,
                "Sumac: the functor's init and join are for its value_type, and would be skipped "
                "for this result. Pass a result of that type.");

  using type = std::conditional_t<Found::any && !is_transparent<Owner>,
                                  SingleCombiner<Value, Owner, Tag>, SingleCombiner<Value>>;
};

/// The combiner for one result, whose values are `Value`s unless it is a reducer.
template <class Result, class Functor, class Tag, class Value = element_of<Result>>
struct PartFor : PartWith<Value, Functor, Tag> {};

template <KokkosReducer Reducer, class Functor, class Tag, class Value>
struct PartFor<Reducer, Functor, Tag, Value>
    : PartWith<typename Reducer::value_type, Reducer, void> {
  static_assert(PartFor::Found::join || PartFor::Found::misdeclared,
                "Sumac: a Kokkos reducer needs void join(value_type&, value_type const&) const.");
};

/// Which of the two says how a result's values combine.
template <class Result, class Functor>
KOKKOS_FUNCTION auto const& reducer_or_functor([[maybe_unused]] Result const& result,
                                               [[maybe_unused]] Functor const& functor) {
  // NOLINTBEGIN(bugprone-return-const-ref-from-parameter): callers use it within one expression
  if constexpr (KokkosReducer<Result>) {
    return result;
  } else {
    return functor;
  }
  // NOLINTEND(bugprone-return-const-ref-from-parameter)
}

/// What a `Part` is made from. Its caller makes the copy, since nvcc would warn here of a functor
/// that only the host can copy.
template <class Part, class Result, class Functor>
KOKKOS_FUNCTION decltype(auto) owner_for([[maybe_unused]] Result const& result,
                                         [[maybe_unused]] Functor const& functor) {
  if constexpr (std::is_same_v<decltype(Part::owner), NoMembers>) {
    return NoMembers{};
  } else {
    return reducer_or_functor(result, functor);
  }
}

/// On the host, where the functor or a reducer may also declare an array of `value_count` values.
template <class Tag = void, class Result, class Functor = NoMembers,
          class Element = element_of<Result>>
auto part_for([[maybe_unused]] Call const& call, Result const& result, Functor const& functor = {},
              std::type_identity<Element> = {}) {
  using Value = typename std::conditional_t<DeclaresArray<Functor>, Functor,
                                            DeclaresValue<Element>>::value_type;
  using Part = typename PartFor<Result, Functor, Tag, Value>::type;
  std::size_t length = 1;
  if constexpr (Part::is_array) {
    auto const count = reducer_or_functor(result, functor).value_count;
    length = static_cast<std::size_t>(count);
    // Kokkos counts an array's elements in an unsigned.
    if (length > std::numeric_limits<unsigned>::max())
      call.fail("value_count is ", count, "; it must be 0 or more, and below 2^32");
  }
  return Part{owner_for<Part>(result, functor), length};
}

/// The combiner for all results. As in Kokkos, several ignore the functor's init, join and final.
template <class Tag, class Functor, class... Results>
auto combiner_of(Call const& call, [[maybe_unused]] Functor const& functor,
                 Results const&... results) {
  if constexpr (sizeof...(Results) == 1) {
    return part_for<Tag>(call, target_of(results)..., functor);
  } else {
    return FusedCombiner<std::index_sequence_for<Results...>,
                         decltype(part_for(call, target_of(results)))...>{
        {{part_for(call, target_of(results))}...}};
  }
}

/// The same for a call without a result, whose values have the type that Kokkos has `Deduced`.
template <class Tag, class Deduced, class Functor>
auto combiner_without_result(Call const& call, Functor const& functor) {
  return part_for<Tag>(call, NoMembers{}, functor, std::type_identity<Deduced>{});
}

/// What `final` has made of a value cannot be joined to another.
template <class Result, class Part>
struct CheckJoinable : std::true_type {
  static_assert(!is_into<Result> || !Part::members::final,
                "Sumac: into cannot merge with a result that has been through final. Leave out "
                "final, and apply it after the last call.");
};

}  // namespace sumac::detail
