// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Runs this rank's kernel straight into the buffer of a collective, and then the collective.

#include <mpi.h>

#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/destinations.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/results.hpp>
#include <sumac/arguments/into.hpp>
#include <sumac/base/error.hpp>
#include <sumac/engine/dispatch.hpp>
#include <sumac/mpi/agreement/agreement.hpp>
#include <sumac/mpi/request.hpp>
#include <sumac/mpi/runtime/collective.hpp>
#include <sumac/mpi/values/values.hpp>
#include <sumac/mpi/views/host_ranges.hpp>
#include <sumac/reduction/combiner.hpp>
#include <sumac/reduction/invokers.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// A result in a form that a request knows how to keep alive.
template <class Result>
decltype(auto) owner_of([[maybe_unused]] Call const& call, Result const& result) {
  if constexpr (is_into<Result>) {
    return detail::owner_of(call, result.target);
  } else if constexpr (ViewLike<Result>) {
    return detail::plain_view<Kokkos::DefaultExecutionSpace>(call, result);
  } else {
    return result;
  }
}

/// A container that is to receive the array of a functor. A C array is a result as it is.
template <class Result, class Functor>
concept RangeForArray = DeclaresArray<Functor> && HostRange<Target<Result>> &&
                        !std::is_array_v<std::remove_reference_t<Target<Result>>> &&
                        std::is_same_v<RangeElement<Target<Result>>,
                                       std::remove_extent_t<typename Functor::value_type>>;

template <bool blocking, class PolicyOrCount, class Functor, class... Results>
RequestUnless<blocking> reduce_across(Call const& call, MPI_Comm comm,
                                      PolicyOrCount const& policy_or_count, Functor const& functor,
                                      Results&&... results) {
  static_assert(sizeof...(Results) > 0,
                "Sumac: mpi::parallel_reduce needs a result. Pass one after the functor.");
  if constexpr (sizeof...(Results) == 1 && (RangeForArray<Results, Functor> && ...)) {
    return reduce_across<blocking>(call, comm, policy_or_count, functor,
                                   detail::as_output(std::forward<Results>(results))...);
  } else if constexpr (sizeof...(Results) > 0 && check_writable<Results...>()) {
    auto const body = [&](Collective const& collective, Agreement& agreement) {
      using Policy = std::remove_cvref_t<decltype(as_policy<Functor>(call, policy_or_count))>;
      if constexpr (!blocking)
        agreement.expect(1, value_bytes(combiner_of<Policy>(call, functor, results...)));
      auto const& policy = as_policy<Functor>(call, policy_or_count);
      auto const reduction = describe<Policy>(call, functor, results...);
      if constexpr (sizeof...(Results) > 1) require_distinct(call, reduction.destinations);
      using Combiner = decltype(reduction.combiner);
      auto const reduce_here = [&](auto const&, typename Combiner::value_type* value) {
        reduce_policy<UpdateInPlace<typename Policy::work_tag>>(
            call, policy, functor, Unfinished<Combiner>{reduction.combiner},
            destinations_within<Combiner>(value,
                                          typename std::type_identity_t<Combiner>::part_indices{}));
      };
      if constexpr (blocking) {
        exchange_value(collective, agreement, policy.space(), reduction, reduce_here);
      } else {
        post_value(collective, agreement, policy.space(), reduction, reduce_here,
                   owner_of(call, results)...);
      }
    };
    return enter<blocking>({call, Pattern::allreduce, comm}, body);
  } else {
    return RequestUnless<blocking>();
  }
}

}  // namespace sumac::detail
