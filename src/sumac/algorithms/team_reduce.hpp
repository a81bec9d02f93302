#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <sumac/core/combiner.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/feeds.hpp>
#include <sumac/core/kokkos_compat.hpp>
#include <sumac/core/results.hpp>
#include <sumac/device/portable.hpp>
#include <sumac/engine/team_merge.hpp>
#include <type_traits>
#include <utility>

namespace sumac {
namespace detail {

template <class Result>
KOKKOS_FUNCTION auto combiner_in_kernel([[maybe_unused]] Result const& result) {
  if constexpr (KokkosReducer<Result>) {
    static_assert(!members_of<typename Result::value_type, Result, void>::misdeclared,
                  "Sumac: the reducer's init, join and final must be const.");
    return Combiner<typename Result::value_type, Result>{result};
  } else {
    return Combiner<Result>{};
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

template <class Range, class Functor, std::size_t... Is, class... Results>
KOKKOS_FUNCTION void reduce_nested_into(Range const& range, Functor const& functor,
                                        std::index_sequence<Is...>, Results&... results) {
  using C = FusedCombiner<std::index_sequence<Is...>, decltype(combiner_in_kernel(results))...>;
  C const combiner{{{combiner_in_kernel(results)}...}};
  Padded<typename C::value_type> held{};
  reduce_nested(range, combiner, held, [&](auto i, typename C::value_type* value) {
    UpdateInPlace<void>::apply<PortableBackend>(functor, C::arguments(value), i);
  });
  combiner.final(&held.value);
  ((value_in(results) = *C::template slice<Is>(&held.value)), ...);
}

}  // namespace detail

/// Replaces each thread's accumulator, number or reducer's value with the merge over the team.
/// Every thread of the team calls it; those with `!active` contribute nothing. A thread counts
/// once, with the value of its first vector lane, and all threads and lanes receive the result.
template <class Member, class Result>
  requires Kokkos::is_team_handle_v<Member>
KOKKOS_FUNCTION void team_reduce(Member const& team, Result&& result, bool active = true) {
  if constexpr (detail::CheckResultsInKernel<Result>::value) {
    auto const combiner = detail::combiner_in_kernel(result);
    auto& value = detail::value_in(result);
    if (!active) combiner.init(&value);
    detail::merge_over_team(team, combiner, value);
  }
}

/// `Kokkos::parallel_reduce` over a TeamThreadRange, ThreadVectorRange or TeamVectorRange, for
/// values of any size. Results may also be accumulators.
template <detail::compat::NestedRange Range, class Functor, class First, class... Rest>
KOKKOS_FUNCTION void team_reduce(Range const& range, Functor const& functor, First&& first,
                                 Rest&&... rest) {
  if constexpr (detail::CheckResultsInKernel<First, Rest...>::value) {
    detail::reduce_nested_into(range, functor, std::index_sequence_for<First, Rest...>{}, first,
                               rest...);
  }
}

}  // namespace sumac
