#pragma once

// Values on the host, any mix of them, in one collective.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstring>
#include <string_view>
#include <sumac/core/concepts.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/profiling.hpp>
#include <sumac/core/results.hpp>
#include <sumac/mpi/checks.hpp>
#include <sumac/mpi/join_op.hpp>
#include <type_traits>
#include <utility>

namespace sumac {
namespace detail {

/// Joins `op.spare_value()` over the ranks, and finishes it.
template <class C>
void allreduce_spare_value(Call const& call, MPI_Comm comm, JoinOp<C> const& op,
                           C const& combiner) {
  check_mpi(call, MPI_Allreduce(MPI_IN_PLACE, op.spare_value(), 1, op.type(), op.op(), comm));
  combiner.final(op.spare_value());
}

template <class Result>
constexpr bool is_host_value() {
  if constexpr (KokkosReducer<Result>) {
    return can_access<Kokkos::HostSpace, typename Result::result_view_type::memory_space>;
  } else {
    return Accumulator<Result>;
  }
}

template <class... Results>
auto describe_host_values(Call const& call, Results&... results) {
  if constexpr (sizeof...(Results) == 1) {
    return single<void>(call, NoMembers{}, results...);
  } else {
    return fuse(call, results...);
  }
}

}  // namespace detail

namespace mpi {

/// Replaces each accumulator, and the value of each Kokkos reducer, with its merge over all ranks.
template <class... Results>
void allreduce(MPI_Comm comm, std::string_view label, Results&&... results) {
  constexpr bool host_values =
      sizeof...(Results) > 0 && (detail::is_host_value<std::remove_cvref_t<Results>>() && ...);
  static_assert(
      host_values,
      "Sumac: allreduce(comm, results...) takes accumulators, and Kokkos reducers of host "
      "values. Wrap a number, as in Kokkos::Sum<double>(x). For a View, call "
      "allreduce(exec, comm, view, op).");
  if constexpr (host_values) {
    if constexpr (detail::check_writable<Results...>()) {
      detail::Call const call{"sumac::mpi::allreduce", label};
      detail::require_communicator(call, comm);
      detail::Region const region(call.name());
      auto const [combiner, destinations] = detail::describe_host_values(call, results...);
      detail::JoinOp const op(call, combiner);
      destinations.load(combiner, op.spare_value());
      detail::allreduce_spare_value(call, comm, op, combiner);
      destinations.store(detail::NoInstance{}, combiner, op.spare_value());
    }
  }
}

template <class First, class... Results>
  requires(!std::is_convertible_v<First, std::string_view>)
void allreduce(MPI_Comm comm, First&& first, Results&&... results) {
  mpi::allreduce(comm, std::string_view(), std::forward<First>(first),
                 std::forward<Results>(results)...);
}

}  // namespace mpi
}  // namespace sumac
