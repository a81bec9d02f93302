// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Turns the results that a caller passes, of every kind that Kokkos takes, into a combiner and its
// destinations. `describe` is the entry point.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <functional>
#include <limits>
#include <sumac/arguments/at_indices.hpp>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/destinations.hpp>
#include <sumac/arguments/detail/slots.hpp>
#include <sumac/arguments/into.hpp>
#include <sumac/arguments/reducer.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/kokkos_compat.hpp>
#include <sumac/reduction/combiner.hpp>
#include <sumac/reduction/members.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// How a call's values combine, and where they go.
template <class Combiner, class Destinations>
struct Reduction {
  Combiner combiner;
  Destinations destinations;
};
template <class Combiner, class Destinations>
Reduction(Combiner, Destinations) -> Reduction<Combiner, Destinations>;

template <class Owner>
concept DeclaresArray = std::is_array_v<typename Owner::value_type>;

/// Combines `Value`s with the members of a functor or reducer, which is copied only if it has any.
template <class Value, class Tag, class Owner>
auto combiner_from(Call const& call, Owner const& owner) {
  using Found = members_of<Value, Owner, Tag>;
  static_assert(CheckMembers<Found>::value || true);
  std::size_t length = 1;
  if constexpr (std::is_array_v<Value>) {
    length = static_cast<std::size_t>(owner.value_count);
    // Kokkos counts an array's elements in an unsigned.
    if (length > std::numeric_limits<unsigned>::max()) {
      call.fail("value_count is ", owner.value_count, "; it must be 0 or more, and below 2^32");
    }
  }
  if constexpr (Found::any) {
    return SingleCombiner<Value, Owner, Tag>{owner, length};
  } else {
    return SingleCombiner<Value>{{}, length};
  }
}

template <KokkosReducer Reducer>
auto combiner_from([[maybe_unused]] Call const& call, [[maybe_unused]] Reducer const& reducer) {
  using Found = members_of<typename Reducer::value_type, Reducer, void>;
  static_assert(Found::join || Found::misdeclared,
                "Sumac: a Kokkos reducer needs void join(value_type&, value_type const&) const.");
  if constexpr (is_transparent<Reducer>) {
    // Unwrapped, it keeps all its fast paths.
    return SingleCombiner<typename Reducer::value_type>{};
  } else {
    return combiner_from<typename Reducer::value_type, void>(call, reducer);
  }
}

template <class T>
void require_room(Call const& call, T const* address, std::size_t room, std::size_t length) {
  if (address == nullptr && length > 0) {
    call.fail("a result has no memory; allocate the View, by constructing it with a label");
  }
  if (room < length) {
    call.fail("the reduction has ", length, " values but its result holds ", room,
              "; pass a result of at least value_count elements");
  }
}

/// The destination for `length` values in a View, reducer, array, pointer or variable, or `into`
/// one. An mdspan is taken to lie in the memory of `Exec`.
template <class Exec = Kokkos::DefaultExecutionSpace, class Result>
auto destination_of(Call const& call, Result& result, std::size_t length) {
  if constexpr (is_into<Result>) {
    return detail::merging(destination_of<Exec>(call, result.target, length));
  } else if constexpr (KokkosReducer<Result>) {
    auto const view = result.view();
    auto destination = destination_of(call, view, length);
    destination.read_on_return = destination.host_accessible;
    if constexpr (requires { result.references_scalar(); }) {
      destination.read_on_return &= result.references_scalar();
    }
    return destination;
  } else if constexpr (KokkosView<Result>) {
    if (!result.span_is_contiguous() && length > 1) {
      call.fail("the result View is strided; pass a contiguous one");
    }
    require_room(call, result.data(), result.size(), length);
    return Destination<typename Result::non_const_value_type, typename Result::memory_space>{
        result.data(), false, result.use_count() == 0};
  } else if constexpr (ViewLike<Result>) {
    auto const& view = detail::plain_view<Exec>(call, result);
    if (DynRankViewLike<Result> && length == 1 && view.size() > 1)
      call.fail("a DynRankView of ", view.size(),
                " elements is to hold one result; pass one of rank 0");
    return destination_of(call, view, length);
  } else if constexpr (std::is_array_v<Result>) {
    using T = std::remove_all_extents_t<Result>;
    auto* const first = reinterpret_cast<T*>(&result);
    require_room(call, first, sizeof(Result) / sizeof(T), length);
    return Destination<T>{first};
  } else if constexpr (std::is_pointer_v<Result>) {
    require_room(call, result, length, length);
    return Destination<std::remove_pointer_t<Result>>{result, true, true};
  } else {
    require_room(call, &result, 1, length);
    return Destination<Result>{&result};
  }
}

/// The type of one value in a result.
template <class Result>
using element_of = held_by<std::remove_pointer_t<
    decltype(destination_of(std::declval<Call>(), std::declval<Result&>(), 1).address)>>;

/// Whether a reduction can write through an argument of this (forwarded) type.
template <class Result>
constexpr bool is_writable() {
  using Bare = std::remove_cvref_t<Result>;
  if constexpr (is_into<Bare>) {
    return is_writable<Target<Bare>>();
  } else if constexpr (KokkosReducer<Bare>) {
    return true;
  } else if constexpr (KokkosView<Bare>) {
    return !std::is_const_v<typename Bare::value_type>;
  } else if constexpr (ViewLike<Bare>) {
    return is_writable<PlainView<Kokkos::DefaultExecutionSpace, Bare>>();
  } else if constexpr (std::is_pointer_v<Bare>) {
    return !std::is_const_v<std::remove_pointer_t<Bare>>;
  } else {
    return std::is_lvalue_reference_v<Result> && !std::is_const_v<std::remove_reference_t<Result>>;
  }
}

template <class... Results>
constexpr bool check_writable() {
  constexpr bool writable = ((is_writable<Results>() || follows_indices<Results>) && ...);
  static_assert(writable,
                "Sumac: a result is const or a temporary. Pass a variable, a View of non-const "
                "values or a reducer.");
  return writable && check_not_at_indices<Results...>();
}

template <class Result>
constexpr bool holds_one_value() {
  if constexpr (is_into<Result>) {
    return holds_one_value<std::remove_cvref_t<Target<Result>>>();
  } else if constexpr (KokkosReducer<Result>) {
    return !DeclaresArray<Result>;
  } else if constexpr (ViewLike<Result>) {
    return rank_of<Result> == 0 || rank_of<Result> == any_rank;
  } else {
    return !std::is_array_v<Result> && !std::is_pointer_v<Result>;
  }
}

/// The combiner for one of several results. As in Kokkos, it ignores the functor's init, join and
/// final.
template <class Result>
auto fused_part(Call const& call, Result& result) {
  static_assert(holds_one_value<std::remove_const_t<Result>>(),
                "Sumac: an array cannot be one of several results. Reduce it alone, or make it a "
                "Kokkos::Array.");
  using T = element_of<Result>;
  if constexpr (KokkosReducer<Result>) {
    return combiner_from(call, result);

  } else {
    return SingleCombiner<T>{};
  }
}

/// What `final` has made of a value cannot be joined to another.
template <class Result, class Part>
constexpr void require_joinable() {
  static_assert(!is_into<Result> || !Part::members::final,
                "Sumac: into cannot merge with a result that has been through final. Leave out "
                "final, and apply it after the last call.");
}

template <class... Results>
auto fused_combiner(Call const& call, Results&... results) {
  return FusedCombiner<std::index_sequence_for<Results...>,
                       decltype(fused_part(call, target_of(results)))...>{
      {{fused_part(call, target_of(results))}...}};
}

/// Several results as one reduction.
template <class Exec = Kokkos::DefaultExecutionSpace, class... Results>
auto fuse(Call const& call, Results&... results) {
  (require_joinable<Results, decltype(fused_part(call, target_of(results)))>(), ...);
  // Kokkos always fences after several results, so callers read shared memory spaces at once.
  auto const read_at_once = [](auto destination) {
    destination.read_on_return = destination.host_accessible;
    return destination;
  };
  return Reduction{fused_combiner(call, results...),
                   make_destinations(read_at_once(destination_of<Exec>(call, results, 1))...)};
}

/// The combiner for a single result, which takes init, join and final from the functor unless it is
/// a reducer.
template <class Tag, class Functor, class Result>
auto single_part(Call const& call, [[maybe_unused]] Functor const& functor,
                 [[maybe_unused]] Result& result) {
  if constexpr (KokkosReducer<Result>) {
    return combiner_from(call, result);
  } else if constexpr (DeclaresArray<Functor>) {
    return combiner_from<typename Functor::value_type, Tag>(call, functor);
  } else {
    static_assert(
        holds_one_value<std::remove_const_t<Result>>() ||
            requires { typename Functor::value_type; },
        "Sumac: an array result needs a functor that declares value_type as T[] and has "
        "a value_count. For one value, pass a variable or a rank-0 View.");
    return combiner_from<element_of<Result>, Tag>(call, functor);
  }
}

template <class Tag, class Exec = Kokkos::DefaultExecutionSpace, class Functor, class Result>
auto single(Call const& call, Functor const& functor, Result& result) {
  auto const combiner = single_part<Tag>(call, functor, target_of(result));
  require_joinable<Result, decltype(combiner)>();
  using T = typename decltype(combiner)::value_type;
  if constexpr (std::is_same_v<element_of<Result>, T>) {
    return Reduction{combiner,
                     make_destinations(destination_of<Exec>(call, result, combiner.length()))};
  } else {
    static_assert(never<Result>,
                  "Sumac: the result must have the elements that value_type declares. Pass a C "
                  "array, a View or a pointer of that type, such as a container's data().");
    return Reduction{combiner, make_destinations(Destination<T>{})};
  }
}

/// Refuses several results of which one would overwrite another.
template <class Destinations>
void require_distinct(Call const& call, Destinations const& destinations) {
  int overlaps = 0;
  destinations.for_each([&](auto const& a) {
    --overlaps;
    destinations.for_each([&](auto const& b) {
      // NOLINTNEXTLINE(modernize-use-transparent-functors): the pointers differ in type
      std::less<void const*> const before;
      overlaps += before(a.address, b.address + 1) && before(b.address, a.address + 1) ? 1 : 0;
    });
  });
  if (overlaps > 0) call.fail("two results are the same memory; pass a separate one for each");
}

/// The reduction for results that already hold their values, as in an MPI collective.
template <class... Results>
auto describe_values(Call const& call, Results&... results) {
  if constexpr (sizeof...(Results) == 1) {
    return single<void>(call, NoMembers{}, results...);
  } else {
    auto reduction = fuse(call, results...);
    require_distinct(call, reduction.destinations);
    return reduction;
  }
}

/// The reduction of a call without a result, whose value the functor's `final` consumes.
template <class Policy, class Functor>
auto final_only(Call const& call, Functor const& functor) {
  using Deduced = compat::deduced_value_type<Policy, Functor>;
  using Value = std::conditional_t<DeclaresArray<Functor>, Deduced[], Deduced>;
  using Found = members_of<Value, Functor, typename Policy::work_tag>;
  static_assert(Found::final || Found::misdeclared,
                "Sumac: nothing receives this reduction. Pass a result, or give the functor "
                "void final(T&) const.");
  return Reduction{combiner_from<Value, typename Policy::work_tag>(call, functor),
                   make_destinations()};
}

/// The reduction that Kokkos would run for these arguments under a policy of type `Policy`.
template <class Policy, class Functor, class... Results>
auto describe(Call const& call, [[maybe_unused]] Functor const& functor, Results&... results) {
  if constexpr (sizeof...(Results) == 0) {
    return final_only<Policy>(call, functor);
  } else if constexpr (sizeof...(Results) == 1) {
    return single<typename Policy::work_tag, typename Policy::execution_space>(call, functor,
                                                                               results...);
  } else {
    return fuse<typename Policy::execution_space>(call, results...);
  }
}

/// Its combiner alone, which does not depend on whether the results have room.
template <class Policy, class Functor, class... Results>
auto combiner_of(Call const& call, [[maybe_unused]] Functor const& functor, Results&... results) {
  if constexpr (sizeof...(Results) == 1) {
    return single_part<typename Policy::work_tag>(call, functor, target_of(results)...);
  } else {
    return fused_combiner(call, results...);
  }
}

/// The combiner with which the engine would launch that, for the calls that only ask about it.
template <class Policy, class Functor, class... Results>
auto launched_combiner(Call const& call, Functor const& functor, Results&... results) {
  auto const reduction = describe<Policy>(call, functor, results...);
  return combiner_for<typename Policy::execution_space>(reduction.combiner, reduction.destinations);
}

}  // namespace sumac::detail
