// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <mpi.h>

#include <string_view>
#include <sumac/arguments/detail/mistakes.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/mpi/request.hpp>
#include <sumac/mpi/values/reduce_across.hpp>
#include <utility>

namespace sumac::mpi {

/// `sumac::parallel_reduce` over the items of all ranks, in one kernel and one collective. It needs
/// at least one result, and returns with the same bits in place on every rank.
///
/// Values travel as bytes, so they must own no memory. Between ranks, `join` and `final` run on the
/// host.
template <detail::PolicyOrCount PolicyOrCount, detail::NoLabel Functor, class... Results>
void parallel_reduce(MPI_Comm comm, std::string_view label, PolicyOrCount const& policy_or_count,
                     Functor const& functor, Results&&... results) {
  detail::reduce_across<true>({"sumac::mpi::parallel_reduce", label}, comm, policy_or_count,
                              functor, std::forward<Results>(results)...);
}

/// Without a label.
template <detail::PolicyOrCount PolicyOrCount, detail::NoLabel Functor, class... Results>
void parallel_reduce(MPI_Comm comm, PolicyOrCount const& policy_or_count, Functor const& functor,
                     Results&&... results) {
  mpi::parallel_reduce(comm, std::string_view(), policy_or_count, functor,
                       std::forward<Results>(results)...);
}

/// The non-blocking form. It waits for this rank's kernel, and starts the collective. The results
/// are written when the request finishes.
template <detail::PolicyOrCount PolicyOrCount, detail::NoLabel Functor, class... Results>
[[nodiscard]] Request iparallel_reduce(MPI_Comm comm, std::string_view label,
                                       PolicyOrCount const& policy_or_count, Functor const& functor,
                                       Results&&... results) {
  return detail::reduce_across<false>({"sumac::mpi::iparallel_reduce", label}, comm,
                                      policy_or_count, functor, std::forward<Results>(results)...);
}

/// Without a label.
template <detail::PolicyOrCount PolicyOrCount, detail::NoLabel Functor, class... Results>
[[nodiscard]] Request iparallel_reduce(MPI_Comm comm, PolicyOrCount const& policy_or_count,
                                       Functor const& functor, Results&&... results) {
  return mpi::iparallel_reduce(comm, std::string_view(), policy_or_count, functor,
                               std::forward<Results>(results)...);
}

SUMAC_DETAIL_EXPLAIN(parallel_reduce, "(comm, [label,] policy or count, functor, results...)")
SUMAC_DETAIL_EXPLAIN(iparallel_reduce, "(comm, [label,] policy or count, functor, results...)")

}  // namespace sumac::mpi
