// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <mpi.h>

#include <string_view>
#include <sumac/core/combiner.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/destinations.hpp>
#include <sumac/core/domain.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/invokers.hpp>
#include <sumac/core/results.hpp>
#include <sumac/engine/dispatch.hpp>
#include <sumac/mpi/detail/agreement.hpp>
#include <sumac/mpi/detail/collective.hpp>
#include <sumac/mpi/detail/values.hpp>
#include <sumac/mpi/request.hpp>
#include <type_traits>
#include <utility>

namespace sumac {
namespace detail {

template <bool blocking, class PolicyOrCount, class Functor, class... Results>
RequestUnless<blocking> reduce_across(Call const& call, MPI_Comm comm,
                                      PolicyOrCount const& policy_or_count, Functor const& functor,
                                      Results&&... results) {
  static_assert(sizeof...(Results) > 0,
                "Sumac: mpi::parallel_reduce needs a result. Pass one after the functor.");
  if constexpr (sizeof...(Results) > 0 && check_writable<Results...>()) {
    auto const body = [&](Collective const& collective, Agreement& agreement) {
      auto const& policy = as_policy<Functor>(call, policy_or_count);
      using Policy = std::remove_cvref_t<decltype(policy)>;
      auto const reduction = describe<Policy>(call, functor, results...);
      if constexpr (sizeof...(Results) > 1) require_distinct(call, reduction.destinations);
      using Combiner = decltype(reduction.combiner);
      auto const reduce_here = [&](auto const&, typename Combiner::value_type* value) {
        reduce_policy<UpdateInPlace<typename Policy::work_tag>>(
            call, policy, functor, Unfinished<Combiner>{reduction.combiner},
            destinations_within<Combiner>(value, typename Combiner::part_indices{}));
      };
      if constexpr (blocking) {
        exchange_value(collective, agreement, policy.space(), reduction, reduce_here);
      } else {
        return post_value(collective, agreement, policy.space(), reduction, reduce_here,
                          results...);
      }
    };
    return enter({call, Pattern::allreduce, comm, 0, blocking}, body);
  } else {
    return RequestUnless<blocking>();
  }
}

}  // namespace detail

namespace mpi {

/// `sumac::parallel_reduce` over the items of all ranks, in one kernel and one collective. Every
/// rank gets the same bits. Between ranks, `join` and `final` run on the host.
template <detail::PolicyOrCount PolicyOrCount, class Functor, class... Results>
void parallel_reduce(MPI_Comm comm, std::string_view label, PolicyOrCount const& policy_or_count,
                     Functor const& functor, Results&&... results) {
  detail::reduce_across<true>({"sumac::mpi::parallel_reduce", label}, comm, policy_or_count,
                              functor, std::forward<Results>(results)...);
}

template <detail::PolicyOrCount PolicyOrCount, class Functor, class... Results>
void parallel_reduce(MPI_Comm comm, PolicyOrCount const& policy_or_count, Functor const& functor,
                     Results&&... results) {
  mpi::parallel_reduce(comm, std::string_view(), policy_or_count, functor,
                       std::forward<Results>(results)...);
}

/// Runs this rank's kernel to its end, and starts the collective. The results are written when the
/// request finishes.
template <detail::PolicyOrCount PolicyOrCount, class Functor, class... Results>
[[nodiscard]] Request iparallel_reduce(MPI_Comm comm, std::string_view label,
                                       PolicyOrCount const& policy_or_count, Functor const& functor,
                                       Results&&... results) {
  return detail::reduce_across<false>({"sumac::mpi::iparallel_reduce", label}, comm,
                                      policy_or_count, functor, std::forward<Results>(results)...);
}

template <detail::PolicyOrCount PolicyOrCount, class Functor, class... Results>
[[nodiscard]] Request iparallel_reduce(MPI_Comm comm, PolicyOrCount const& policy_or_count,
                                       Functor const& functor, Results&&... results) {
  return mpi::iparallel_reduce(comm, std::string_view(), policy_or_count, functor,
                               std::forward<Results>(results)...);
}

}  // namespace mpi
}  // namespace sumac
