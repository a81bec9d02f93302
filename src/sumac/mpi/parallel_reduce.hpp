#pragma once

#include <mpi.h>

#include <string_view>
#include <sumac/core/combiner.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/destinations.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/feeds.hpp>
#include <sumac/core/index_space.hpp>
#include <sumac/core/profiling.hpp>
#include <sumac/core/results.hpp>
#include <sumac/engine/reduce.hpp>
#include <sumac/mpi/allreduce.hpp>
#include <sumac/mpi/checks.hpp>
#include <sumac/mpi/join_op.hpp>
#include <type_traits>
#include <utility>

namespace sumac::mpi {

/// `sumac::parallel_reduce` over the items of all ranks, in one kernel and one collective. Every
/// rank gets the same bits. Between ranks, `join` and `final` run on the host.
template <detail::PolicyOrCount PolicyOrCount, class Functor, class... Results>
void parallel_reduce(MPI_Comm comm, std::string_view label, PolicyOrCount const& policy_or_count,
                     Functor const& functor, Results&&... results) {
  static_assert(sizeof...(Results) > 0,
                "Sumac: mpi::parallel_reduce needs a result. Pass one after the functor.");
  if constexpr (sizeof...(Results) > 0 && detail::check_writable<Results...>()) {
    detail::Call const call{"sumac::mpi::parallel_reduce", label};
    detail::require_communicator(call, comm);
    auto const& policy = detail::as_policy<Functor>(call, policy_or_count);
    using Policy = std::remove_cvref_t<decltype(policy)>;
    detail::Region const region(call.name());

    auto const reduction = detail::describe<Policy>(call, functor, results...);
    using Combiner = decltype(reduction.combiner);
    detail::JoinOp const op(call, reduction.combiner);
    detail::reduce_policy<detail::UpdateInPlace<typename Policy::work_tag>>(
        call, policy, functor, detail::Unfinished<Combiner>{reduction.combiner},
        detail::destinations_within<Combiner>(op.spare_value(), typename Combiner::part_indices{}));
    detail::allreduce_spare_value(call, comm, op, reduction.combiner);
    reduction.destinations.store(policy.space(), reduction.combiner, op.spare_value());
  }
}

template <detail::PolicyOrCount PolicyOrCount, class Functor, class... Results>
void parallel_reduce(MPI_Comm comm, PolicyOrCount const& policy_or_count, Functor const& functor,
                     Results&&... results) {
  mpi::parallel_reduce(comm, std::string_view(), policy_or_count, functor,
                       std::forward<Results>(results)...);
}

}  // namespace sumac::mpi
