// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The results of a call in a kernel, which are variables of the calling thread.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <sumac/arguments/detail/combiners.hpp>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/marks.hpp>
#include <sumac/arguments/detail/results.hpp>
#include <sumac/backend/portable.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/tuple.hpp>
#include <sumac/engine/team/nested_reduce.hpp>
#include <sumac/engine/team/padded.hpp>
#include <sumac/reduction/combiner.hpp>
#include <sumac/reduction/invokers.hpp>
#include <sumac/reduction/members.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// `part_for` in a kernel, where values have a fixed size.
template <class Result, class Functor = NoMembers>
KOKKOS_FUNCTION auto part_in_kernel(Result const& result, Functor const& functor = {}) {
  using Part = typename PartFor<Result, Functor, void>::type;
  return Part{owner_for<Part>(result, functor)};
}

template <class Result>
KOKKOS_FUNCTION auto& value_in(Result& result) {
  if constexpr (KokkosReducer<Result>) {
    return result.reference();
  } else {
    return result;
  }
}

template <class Result>
inline constexpr bool is_result_in_kernel =
    !AlwaysContainer<Target<Result>> && holds_one_value<Result>() && is_writable<Result>();

template <class... Results>
struct CheckResultsInKernel : std::bool_constant<(is_result_in_kernel<Results> && ...)> {
  static_assert((is_result_in_kernel<Results> && ...),
                "Sumac: in a kernel, a result is a variable or a Kokkos reducer, of a fixed size. "
                "For a View, pass an element. For an array, use a Kokkos::Array.");
};

/// A copy of what an `into` holds, and nothing for any other result.
template <class Result>
KOKKOS_FUNCTION auto earlier_value([[maybe_unused]] Result& result) {
  if constexpr (is_into<Result>) {
    return value_in(result.target);
  } else {
    return NoMembers{};
  }
}

template <class Part, class Result, class Earlier, class Value>
KOKKOS_FUNCTION void deliver_in_kernel([[maybe_unused]] Part const& part, Result& result,
                                       [[maybe_unused]] Earlier& earlier, Value const& value) {
  if constexpr (is_into<Result>) {
    part.join(&earlier, &value);
    value_in(result.target) = earlier;
  } else {
    value_in(result) = value;
  }
}

/// Reduces a nested range into all its results at once.
template <class Range, class Functor, std::size_t... Is, class... Results>
KOKKOS_FUNCTION void reduce_nested_into(Range const& range, Functor const& functor,
                                        std::index_sequence<Is...>, Results&... results) {
  // As in Kokkos, several results ignore the functor's init, join and final.
  auto const part = [&](auto const& result) {
    if constexpr (sizeof...(Results) == 1) {
      return part_in_kernel(result, functor);
    } else {
      return part_in_kernel(result);
    }
  };
  using Combiner = FusedCombiner<std::index_sequence<Is...>, decltype(part(target_of(results)))...>;
  static_assert((CheckJoinable<Results, part_of<Combiner, Is>>::value && ...));
  Combiner const combiner{{{part(target_of(results))}...}};
  // Read before the threads meet. If they all name one result, they then all store the same value.
  Tuple<decltype(earlier_value(results))...> earlier{{earlier_value(results)}...};
  Padded<typename Combiner::value_type> held{};
  reduce_nested(range, combiner, held, [&](typename Combiner::value_type* value, auto... indices) {
    UpdateInPlace<void>::apply<TeamLauncher>(functor, Combiner::arguments(value), indices...);
  });
  combiner.final(&held.value);
  (deliver_in_kernel(combiner.template part<Is>(), results, element<Is>(earlier),
                     *Combiner::template slice<Is>(&held.value)),
   ...);
}

}  // namespace sumac::detail
