// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Runs this rank's kernel straight into the buffer of a collective, and then the collective.

#include <mpi.h>

#include <sumac/arguments/detail/combiners.hpp>
#include <sumac/arguments/detail/destinations.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/results.hpp>
#include <sumac/base/error.hpp>
#include <sumac/engine/dispatch.hpp>
#include <sumac/mpi/agreement/agreement.hpp>
#include <sumac/mpi/request.hpp>
#include <sumac/mpi/runtime/collective.hpp>
#include <sumac/mpi/values/values.hpp>
#include <sumac/reduction/combiner.hpp>
#include <sumac/reduction/invokers.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

template <bool blocking, class PolicyOrCount, class Functor, class... Results>
RequestUnless<blocking> reduce_across(Call const& call, MPI_Comm comm,
                                      PolicyOrCount const& policy_or_count, Functor const& functor,
                                      Results&&... results) {
  static_assert(sizeof...(Results) > 0,
                "Sumac: mpi::parallel_reduce needs a result. Pass one after the functor.");
  if constexpr (sizeof...(Results) > 0 && check_writable<Results...>()) {
    auto const body = [&](Collective const& collective, Agreement& agreement) {
      using Policy = policy_of<Functor, PolicyOrCount>;
      if constexpr (!blocking)
        agreement.expect(
            1, value_bytes(combiner_of<typename Policy::work_tag>(call, functor, results...)));
      auto const& policy = as_policy<Functor>(call, policy_or_count);
      auto const reduction = describe<Policy>(call, functor, results...);

      using Combiner = typename std::remove_const_t<decltype(reduction)>::combiner_type;
      auto const reduce_here = [&](auto const&, typename Combiner::value_type* value) {
        reduce_policy<UpdateInPlace<typename Policy::work_tag>>(
            call, policy, functor, Unfinished<Combiner>{reduction.combiner},
            destinations_within<Combiner>(value, typename Combiner::part_indices{}));
      };
      if constexpr (blocking) {
        exchange_value(collective, agreement, policy.space(), reduction, reduce_here);
      } else {
        post_value(collective, agreement, policy.space(), reduction, reduce_here, results...);
      }
    };
    return enter<blocking>({call, Pattern::allreduce, comm}, body);
  } else {
    return RequestUnless<blocking>();
  }
}

}  // namespace sumac::detail
