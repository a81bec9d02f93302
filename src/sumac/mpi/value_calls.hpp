// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <mpi.h>

#include <string_view>
#include <sumac/mpi/detail/host_data.hpp>
#include <sumac/mpi/ops/element_op.hpp>
#include <sumac/mpi/request.hpp>
#include <sumac/mpi/runtime/collective.hpp>
#include <type_traits>
#include <utility>

namespace sumac::mpi {

/// \name Collectives on host data
/// These need no running Kokkos. A contiguous range of numbers takes the
/// forms of a View: `range, op` or `send, recv, op`. Otherwise every argument is reduced in place,
/// and is an accumulator, a struct with `+=`, a range of those, or a Kokkos reducer. Wrap a number
/// in a reducer, as in `Kokkos::Sum<double>(x)`. An accumulator is never taken for a range, and
/// right after `comm`, what converts to a `std::string_view` is the label.
///
/// All but `iallreduce` and `ireduce` block, and those two need ranges left alone until the request
/// has finished. Arguments that overlap, or a root outside the communicator, throw `sumac::Error`.
/// \{

/// Replaces each result with its merge over all ranks.
template <class... Results>
void allreduce(MPI_Comm comm, std::string_view label, Results&&... results) {
  detail::on_host_data<true>({{"sumac::mpi::allreduce", label}, detail::Pattern::allreduce, comm},
                             std::forward<Results>(results)...);
}

/// Without a label.
template <class First, class... Results>
  requires(!std::is_convertible_v<First, std::string_view>)
void allreduce(MPI_Comm comm, First&& first, Results&&... results) {
  mpi::allreduce(comm, std::string_view(), std::forward<First>(first),
                 std::forward<Results>(results)...);
}

/// The same on `root` alone. The other ranks keep their values.
template <class... Results>
void reduce(MPI_Comm comm, std::string_view label, int root, Results&&... results) {
  detail::on_host_data<true>({{"sumac::mpi::reduce", label}, detail::Pattern::reduce, comm, root},
                             std::forward<Results>(results)...);
}

/// Without a label.
template <class... Results>
void reduce(MPI_Comm comm, int root, Results&&... results) {
  mpi::reduce(comm, std::string_view(), root, std::forward<Results>(results)...);
}

/// Merges over the ranks up to and including this one.
template <class... Results>
void scan(MPI_Comm comm, std::string_view label, Results&&... results) {
  detail::on_host_data<true>({{"sumac::mpi::scan", label}, detail::Pattern::scan, comm},
                             std::forward<Results>(results)...);
}

/// Without a label.
template <class First, class... Results>
  requires(!std::is_convertible_v<First, std::string_view>)
void scan(MPI_Comm comm, First&& first, Results&&... results) {
  mpi::scan(comm, std::string_view(), std::forward<First>(first),
            std::forward<Results>(results)...);
}

/// Merges over the ranks before this one. Rank 0 gets the empty value.
template <class... Results>
void exscan(MPI_Comm comm, std::string_view label, Results&&... results) {
  detail::on_host_data<true>({{"sumac::mpi::exscan", label}, detail::Pattern::exscan, comm},
                             std::forward<Results>(results)...);
}

/// Without a label.
template <class First, class... Results>
  requires(!std::is_convertible_v<First, std::string_view>)
void exscan(MPI_Comm comm, First&& first, Results&&... results) {
  mpi::exscan(comm, std::string_view(), std::forward<First>(first),
              std::forward<Results>(results)...);
}

/// Gives every rank the values of `root`. Ranges may hold anything that can travel as bytes.
template <class... Results>
void broadcast(MPI_Comm comm, std::string_view label, int root, Results&&... results) {
  detail::on_host_data<true, detail::CopyElements>(
      {{"sumac::mpi::broadcast", label}, detail::Pattern::broadcast, comm, root},
      std::forward<Results>(results)...);
}

/// Without a label.
template <class... Results>
void broadcast(MPI_Comm comm, int root, Results&&... results) {
  mpi::broadcast(comm, std::string_view(), root, std::forward<Results>(results)...);
}

/// Starts an `allreduce`. The values are read now, and written when the request finishes.
template <class... Results>
[[nodiscard]] Request iallreduce(MPI_Comm comm, std::string_view label, Results&&... results) {
  return detail::on_host_data<false>(
      {{"sumac::mpi::iallreduce", label}, detail::Pattern::allreduce, comm},
      std::forward<Results>(results)...);
}

/// Without a label.
template <class First, class... Results>
  requires(!std::is_convertible_v<First, std::string_view>)
[[nodiscard]] Request iallreduce(MPI_Comm comm, First&& first, Results&&... results) {
  return mpi::iallreduce(comm, std::string_view(), std::forward<First>(first),
                         std::forward<Results>(results)...);
}

/// Starts a `reduce`. The values are read now, and those of `root` written when the request
/// finishes.
template <class... Results>
[[nodiscard]] Request ireduce(MPI_Comm comm, std::string_view label, int root,
                              Results&&... results) {
  return detail::on_host_data<false>(
      {{"sumac::mpi::ireduce", label}, detail::Pattern::reduce, comm, root},
      std::forward<Results>(results)...);
}

/// Without a label.
template <class... Results>
[[nodiscard]] Request ireduce(MPI_Comm comm, int root, Results&&... results) {
  return mpi::ireduce(comm, std::string_view(), root, std::forward<Results>(results)...);
}

/// \}

}  // namespace sumac::mpi
