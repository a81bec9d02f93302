// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <mpi.h>

#include <string_view>
#include <sumac/algorithms/detail/transform.hpp>
#include <sumac/arguments/detail/destinations.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/mistakes.hpp>
#include <sumac/arguments/detail/results.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/mpi/agreement/agreement.hpp>
#include <sumac/mpi/runtime/collective.hpp>
#include <sumac/mpi/values/values.hpp>
#include <sumac/mpi/views/outputs_across.hpp>
#include <utility>

namespace sumac::mpi {

/// `sumac::transform_reduce` over the items of all ranks, in one kernel and one collective. It
/// always waits. Locations are the indices of each rank's own policy.
template <class A, detail::PolicyOrCount PolicyOrCount, detail::NoLabel Function, class Result>
void transform_reduce(MPI_Comm comm, std::string_view label, PolicyOrCount const& policy_or_count,
                      Function const& f, Result&& result) {
  using namespace detail;
  if constexpr (check_result<A, Result>() && check_transform<PolicyOrCount>()) {
    Call const call{"sumac::mpi::transform_reduce", label};
    enter({call, Pattern::allreduce, comm}, [&](Collective const& collective,
                                                Agreement& agreement) {
      auto const& policy = as_policy<Function>(call, policy_or_count);
      exchange_value(collective, agreement, policy.space(),
                     Reduction{SingleCombiner<A>{},
                               destinations_of<space_of<Function, PolicyOrCount>>(call, result)},
                     [&](auto const&, A* local) {
                       transform_into<A>(call, policy, f, make_destinations(Destination<A>{local}));
                     });
    });
  }
}

/// Without a label.
template <class A, detail::PolicyOrCount PolicyOrCount, detail::NoLabel Function, class Result>
void transform_reduce(MPI_Comm comm, PolicyOrCount const& policy_or_count, Function const& f,
                      Result&& result) {
  mpi::transform_reduce<A>(comm, std::string_view(), policy_or_count, f,
                           std::forward<Result>(result));
}

/// Returns the accumulator.
template <class A, detail::PolicyOrCount PolicyOrCount, detail::NoLabel Function>
[[nodiscard]] A transform_reduce(MPI_Comm comm, std::string_view label,
                                 PolicyOrCount const& policy_or_count, Function const& f) {
  A result{};
  mpi::transform_reduce<A>(comm, label, policy_or_count, f, result);
  return result;
}

/// Without a label.
template <class A, detail::PolicyOrCount PolicyOrCount, detail::NoLabel Function>
[[nodiscard]] A transform_reduce(MPI_Comm comm, PolicyOrCount const& policy_or_count,
                                 Function const& f) {
  return mpi::transform_reduce<A>(comm, std::string_view(), policy_or_count, f);
}

SUMAC_DETAIL_EXPLAIN_WITH_ACCUMULATOR(transform_reduce,
                                      "(comm, [label,] policy or count, f[, result])")

}  // namespace sumac::mpi
