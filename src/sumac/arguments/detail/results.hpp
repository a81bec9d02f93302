// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Turns the results that a caller passes, of every kind that Kokkos takes, into destinations, and
// pairs those with a combiner. Where a check takes `Result`, that is the type of a forwarded
// argument.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/arguments/detail/apart.hpp>
#include <sumac/arguments/detail/combiners.hpp>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/destinations.hpp>
#include <sumac/arguments/detail/marks.hpp>
#include <sumac/arguments/detail/slots.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/kokkos_compat.hpp>
#include <sumac/reduction/combiner.hpp>
#include <type_traits>

namespace sumac::detail {

/// How a call's values combine, and where they go.
template <class Combiner, class Destinations>
struct Reduction {
  /// nvcc 12.2 miscompiles a local name for `decltype(combiner)`.
  using combiner_type = Combiner;

  Combiner combiner;
  Destinations destinations;
};

template <class Combiner, class Destinations>
Reduction(Combiner, Destinations) -> Reduction<Combiner, Destinations>;

template <class Result, class Bare = Unmarked<Result>>
constexpr bool is_writable() {
  if constexpr (KokkosReducer<Bare>) {
    return true;
  } else if constexpr (Handle<Bare>) {
    return !std::is_const_v<typename PlainView<Kokkos::DefaultExecutionSpace, Bare>::value_type>;
  } else if constexpr (std::is_pointer_v<Bare>) {
    return !std::is_const_v<std::remove_pointer_t<Bare>>;
  } else {
    return std::is_lvalue_reference_v<Target<Result>> &&
           !std::is_const_v<std::remove_reference_t<Target<Result>>>;
  }
}

template <class Result, class Bare = Unmarked<Result>>
constexpr bool holds_one_value() {
  if constexpr (KokkosReducer<Bare>) {
    return !DeclaresArray<Bare>;
  } else if constexpr (AlwaysContainer<Bare>) {
    return rank_of<Bare> == 0 || rank_of<Bare> == any_rank;
  } else {
    return !std::is_array_v<Bare> && !std::is_pointer_v<Bare>;
  }
}

template <class... Results>
constexpr bool check_writable() {
  constexpr bool writable = (is_writable<Results>() && ...);
  static_assert(writable,
                "Sumac: a result is const or a temporary. Pass a variable, a View of non-const "
                "values or a reducer.");
  return writable && check_not_at_indices<Results...>();
}

/// For a call that names its accumulator `A`.
template <class A, class Result>
constexpr bool check_result() {
  if constexpr (!check_accumulator<A>() || !check_writable<Result>()) {
    return false;
  } else if constexpr (KokkosReducer<Target<Result>> || !holds_one_value<Result>() ||
                       !StoresAs<A, element_of<Result>>) {
    static_assert(never<A>,
                  "Sumac: the result must be a variable or a rank-0 View, of the accumulator or of "
                  "what its value() returns.");
    return false;
  } else if constexpr (is_into<Result>) {
    return check_resumes<A, element_of<Result>>();
  } else {
    return true;
  }
}

/// For the number of runs or of skipped items.
template <class... Count>
constexpr bool check_count() {
  constexpr bool one =
      sizeof...(Count) <= 1 &&
      ((is_writable<Count>() && holds_one_value<Count>() && !KokkosReducer<Target<Count>> &&
        std::is_same_v<element_of<Count>, std::int64_t>) &&
       ...);
  static_assert(
      one,
      "Sumac: the last result is a count. Pass a std::int64_t variable, or a rank-0 View of one.");
  return one;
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

/// The destination for `length` values in a container, reducer, pointer or variable, or `into` one.
/// `Element` is as for `element_of`.
template <class Exec, class Element = void, class Result>
auto destination_of(Call const& call, Result& result, std::size_t length = 1) {
  if constexpr (IsMarked<Result>) {
    return detail::merging(destination_of<Exec, Element>(call, result.target, length));
  } else if constexpr (KokkosReducer<Result>) {
    auto const view = result.view();
    auto destination = destination_of<Exec>(call, view, length);
    destination.read_on_return = destination.host_accessible;
    if constexpr (requires { result.references_scalar(); }) {
      destination.read_on_return &= result.references_scalar();
    }
    return destination;
  } else if constexpr (std::is_array_v<Result>) {
    using T = std::remove_all_extents_t<Result>;
    auto* const first = reinterpret_cast<T*>(&result);
    require_room(call, first, sizeof(Result) / sizeof(T), length);
    return Destination<T>{first};
  } else if constexpr (HoldsElements<Result, Element>) {
    auto const& view = detail::plain_view<Exec>(call, result);
    using View = std::remove_cvref_t<decltype(view)>;
    if (rank_of<Result> == any_rank && length == 1 && view.size() > 1)
      call.fail("a DynRankView of ", view.size(),
                " elements is to hold one result; pass one of rank 0");
    if (!view.span_is_contiguous() && length > 1)
      call.fail("the result View is strided; pass a contiguous one");
    require_room(call, view.data(), view.size(), length);
    return Destination<typename View::non_const_value_type, typename View::memory_space>{
        view.data(), false, view.use_count() == 0};
  } else if constexpr (std::is_pointer_v<Result>) {
    require_room(call, result, length, length);
    return Destination<std::remove_pointer_t<Result>>{result, true, true};
  } else {
    require_room(call, &result, 1, length);
    return Destination<Result>{&result};
  }
}

/// For results of one value each.
template <class Exec, class... Results>
auto destinations_of([[maybe_unused]] Call const& call, Results&... results) {
  return make_destinations(destination_of<Exec>(call, results)...);
}

/// One result, which is an array if the functor or the reducer declares one.
template <class Exec, class Tag, class Functor, class Result>
auto describe_one(Call const& call, Functor const& functor, Result& result) {
  auto const combiner = combiner_of<Tag>(call, functor, result);
  using T = typename decltype(combiner)::value_type;
  if constexpr (std::is_same_v<element_of<Result, T>, T>) {
    return Reduction{combiner,
                     make_destinations(destination_of<Exec, T>(call, result, combiner.length()))};
  } else {
    static_assert(never<Result>,
                  "Sumac: the result must have the elements that value_type declares. Pass a "
                  "container or a pointer of that type.");
    return Reduction{combiner, make_destinations(Destination<T>{})};
  }
}

/// Several results as one reduction.
template <class Exec, class... Results>
auto describe_several(Call const& call, Results&... results) {
  static_assert((holds_one_value<Results>() && ...),
                "Sumac: an array cannot be one of several results. Reduce it alone, or make it a "
                "Kokkos::Array.");
  static_assert(
      (CheckJoinable<Results, decltype(part_for(call, target_of(results)))>::value && ...));
  return [&](auto... destinations) {
    require_distinct(call, destinations...);
    // Kokkos always fences after several results, so callers read shared memory spaces at once.
    ((destinations.read_on_return = destinations.host_accessible), ...);
    return Reduction{combiner_of<void>(call, NoMembers{}, results...),
                     make_destinations(destinations...)};
  }(destination_of<Exec>(call, results)...);
}

/// The reduction that Kokkos would run for these arguments under a policy of type `Policy`. Without
/// a result, the functor's `final` consumes the value.
template <class Policy, class Functor, class... Results>
auto describe(Call const& call, [[maybe_unused]] Functor const& functor, Results&... results) {
  using Exec = typename Policy::execution_space;
  using Tag = typename Policy::work_tag;
  if constexpr (sizeof...(Results) == 0) {
    using Deduced = compat::deduced_value_type<Policy, Functor>;
    using Found =
        members_of<std::conditional_t<DeclaresArray<Functor>, Deduced[], Deduced>, Functor, Tag>;
    static_assert(Found::final || Found::misdeclared,
                  "Sumac: nothing receives this reduction. Pass a result, or give the functor "
                  "void final(T&) const.");
    return Reduction{combiner_without_result<Tag, Deduced>(call, functor), make_destinations()};
  } else if constexpr (sizeof...(Results) == 1) {
    static_assert(((holds_one_value<Results>() || KokkosReducer<Target<Results>>) && ...) ||
                      requires { typename Functor::value_type; },
                  "Sumac: an array result needs a functor that declares value_type as T[] and has "
                  "a value_count. For one value, pass a variable or a rank-0 View.");
    static_assert(
        (CheckJoinable<Results, decltype(combiner_of<Tag>(call, functor, results))>::value && ...));
    return describe_one<Exec, Tag>(call, functor, results...);
  } else {
    return describe_several<Exec>(call, results...);
  }
}

/// The same for a scan and its total. As in Kokkos, a View of any rank takes one value in its first
/// element.
template <class Policy, class Functor, class... Total>
auto describe_scan(Call const& call, Functor const& functor, Total&... total) {
  using Tag = typename Policy::work_tag;
  if constexpr (sizeof...(Total) == 1) {
    return describe_one<typename Policy::execution_space, Tag>(call, functor, total...);
  } else {
    using Deduced = compat::deduced_scan_value_type<Policy, Functor>;
    return Reduction{combiner_without_result<Tag, Deduced>(call, functor), make_destinations()};
  }
}

/// The combiner with which the engine would launch a reduction, for the calls that only ask about
/// it.
template <class Policy, class Functor, class... Results>
auto launched_combiner(Call const& call, Functor const& functor, Results&... results) {
  auto const reduction = describe<Policy>(call, functor, results...);
  return combiner_for<typename Policy::execution_space>(reduction.combiner, reduction.destinations);
}

}  // namespace sumac::detail
