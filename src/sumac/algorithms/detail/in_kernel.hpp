// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Turns the results of a `team_reduce` into a combiner, as core/results.hpp does on the host.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <sumac/backend/portable/backend.hpp>
#include <sumac/core/combiner.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/invokers.hpp>
#include <sumac/core/members.hpp>
#include <sumac/core/results.hpp>
#include <sumac/engine/team/nested.hpp>
#include <sumac/engine/team/padded.hpp>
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
    !KokkosView<Result> && holds_one_value<std::remove_cvref_t<Result>>() && is_writable<Result>();

template <class... Results>
struct CheckResultsInKernel : std::bool_constant<(is_result_in_kernel<Results> && ...)> {
  static_assert((is_result_in_kernel<Results> && ...),
                "Sumac: in a kernel, a result is a variable or a Kokkos reducer, of a fixed size.");
};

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
  using Combiner = FusedCombiner<std::index_sequence<Is...>, decltype(part(results))...>;
  Combiner const combiner{{{part(results)}...}};
  Padded<typename Combiner::value_type> held{};
  reduce_nested(range, combiner, held, [&](auto i, typename Combiner::value_type* value) {
    UpdateInPlace<void>::apply<PortableBackend>(functor, Combiner::arguments(value), i);
  });
  combiner.final(&held.value);
  ((value_in(results) = *Combiner::template slice<Is>(&held.value)), ...);
}

}  // namespace sumac::detail
