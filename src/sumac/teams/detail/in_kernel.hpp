// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Turns the results of a call in a kernel into a combiner, as arguments/detail/results.hpp does on
// the host.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/results.hpp>
#include <sumac/arguments/into.hpp>
#include <sumac/backend/portable.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/tuple.hpp>
#include <sumac/engine/team/nested.hpp>
#include <sumac/engine/team/padded.hpp>
#include <sumac/reduction/combiner.hpp>
#include <sumac/reduction/invokers.hpp>
#include <sumac/reduction/members.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// The twin of `combiner_from` for device code. That one is host-only, so that it can copy any
/// functor.
template <class Value, class Owner>
KOKKOS_FUNCTION auto combiner_with([[maybe_unused]] Owner const& owner) {
  using Found = members_of<Value, Owner, void>;
  static_assert(CheckMembers<Found>::value || true);
  if constexpr (Found::any) {
    return SingleCombiner<Value, Owner>{owner};

  } else {
    return SingleCombiner<Value>{};
  }
}

/// The combiner for one result. Unless that is a reducer, init, join and final come from `functor`.
template <class Result, class Functor = NoMembers>
KOKKOS_FUNCTION auto combiner_in_kernel([[maybe_unused]] Result const& result,
                                        [[maybe_unused]] Functor const& functor = {}) {
  if constexpr (KokkosReducer<Result>) {
    return combiner_with<typename Result::value_type>(result);
  } else {
    return combiner_with<Result>(functor);
  }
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
    !ViewLike<Target<Result>> && holds_one_value<std::remove_cvref_t<Result>>() &&
    is_writable<Result>();

template <class... Results>
struct CheckResultsInKernel : std::bool_constant<(is_result_in_kernel<Results> && ...)> {
  static_assert((is_result_in_kernel<Results> && ...),
                "Sumac: in a kernel, a result is a variable or a Kokkos reducer, of a fixed size. "
                "For a View, pass an element. For an array, use a Kokkos::Array.");
};

template <class Result, class Part>
using CheckJoinable = std::bool_constant<(require_joinable<Result, Part>(), true)>;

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
  static_assert(CheckJoinable<Result, Part>::value);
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
      return combiner_in_kernel(result, functor);
    } else {
      return combiner_in_kernel(result);
    }
  };
  using Combiner = FusedCombiner<std::index_sequence<Is...>, decltype(part(target_of(results)))...>;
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
