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
#include <sumac/base/unroll.hpp>
#include <sumac/engine/team/nested_parts.hpp>
#include <sumac/engine/team/nested_reduce.hpp>
#include <sumac/reduction/accumulator_traits.hpp>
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

/// Gives a result its value. An `into` is read when this is made, which must be before the threads
/// meet. If they all name one result, they then all store the same value.
template <class Result>
struct Delivery {
  Result& result;

  template <class Part, class Total>
  KOKKOS_FORCEINLINE_FUNCTION void deliver(Part const&, Total const& total) const {
    total.copy_to(value_in(result));
  }
};

template <class Result>
  requires is_into<Result>
struct Delivery<Result> {
  Result& result;
  element_of<Result> earlier{};

  KOKKOS_FORCEINLINE_FUNCTION explicit Delivery(Result& wrapped) : result(wrapped) {
    copy_in_kernel(earlier, value_in(result.target));
  }

  template <class Part, class Total>
  KOKKOS_FORCEINLINE_FUNCTION void deliver(Part const& part, Total const& total) {
    part.join(&earlier, &total.stored());
    copy_in_kernel(value_in(result.target), earlier);
  }
};

/// Reduces a nested range into all its results at once.
template <class Range, class Functor, std::size_t... Is, class... Results>
KOKKOS_FORCEINLINE_FUNCTION void reduce_nested_into(Range const& range, Functor const& functor,
                                                    std::index_sequence<Is...>,
                                                    Results&... results) {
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
  Tuple<Delivery<Results>...> deliveries{{Delivery<Results>{results}}...};
  reduce_nested(
      *compat::bounds_of(&range), combiner, std::index_sequence<Is...>{},
      [&](typename Combiner::value_type* value, auto... indices) SUMAC_DETAIL_INLINED {
        UpdateInPlace<void>::apply<TeamLauncher>(functor, Combiner::arguments(value), indices...);
      },
      [&](auto const&... totals) SUMAC_DETAIL_INLINED {
        (element<Is>(deliveries).deliver(combiner.template part<Is>(), totals), ...);
      });
}

}  // namespace sumac::detail
