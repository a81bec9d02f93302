// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <mpi.h>

#include <string_view>
#include <sumac/arguments/detail/mistakes.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/mpi/request.hpp>
#include <sumac/mpi/runtime/collective.hpp>
#include <sumac/mpi/views/views.hpp>
#include <utility>

namespace sumac::mpi {

/// \name Collectives on Views
/// Views have any rank, layout and memory space, and go element by element. Each follows the
/// work already queued on `exec`, and a blocking one returns with the result in place.
///
/// A reduction ends with `view, op` to work in place, or with `send, recv, op`. The op is a
/// built-in `MPI_Op`, a Kokkos reducer, or an accumulator that takes the elements. Leave it out for
/// a View of accumulators, or of structs with `+=`. A View may also be an OffsetView, a
/// DynRankView, an mdspan, of a derived class, or a contiguous host range.
///
/// Extents of `send` and `recv` that differ, Views that overlap in part, an op that the element
/// type lacks, or a root outside the communicator throw `sumac::Error`.
/// \{

/// Reduces each element over all ranks.
template <detail::ExecutionSpace Exec, detail::ElementsArgument View, class... Rest>
void allreduce(std::string_view label, Exec const& exec, MPI_Comm comm, View&& view,
               Rest&&... rest) {
  detail::on_views<true>({{"sumac::mpi::allreduce", label}, detail::Pattern::allreduce, comm}, exec,
                         std::forward<View>(view), std::forward<Rest>(rest)...);
}

/// Without a label.
template <detail::ExecutionSpace Exec, detail::ElementsArgument View, class... Rest>
void allreduce(Exec const& exec, MPI_Comm comm, View&& view, Rest&&... rest) {
  mpi::allreduce(std::string_view(), exec, comm, std::forward<View>(view),
                 std::forward<Rest>(rest)...);
}

/// The same on `root` alone. Elsewhere nothing is written, and `recv` may be empty.
template <detail::ExecutionSpace Exec, detail::ElementsArgument View, class... Rest>
void reduce(std::string_view label, Exec const& exec, MPI_Comm comm, int root, View&& view,
            Rest&&... rest) {
  detail::on_views<true>({{"sumac::mpi::reduce", label}, detail::Pattern::reduce, comm, root}, exec,
                         std::forward<View>(view), std::forward<Rest>(rest)...);
}

/// Without a label.
template <detail::ExecutionSpace Exec, detail::ElementsArgument View, class... Rest>
void reduce(Exec const& exec, MPI_Comm comm, int root, View&& view, Rest&&... rest) {
  mpi::reduce(std::string_view(), exec, comm, root, std::forward<View>(view),
              std::forward<Rest>(rest)...);
}

/// Reduces each element over the ranks up to and including this one.
template <detail::ExecutionSpace Exec, detail::ElementsArgument View, class... Rest>
void scan(std::string_view label, Exec const& exec, MPI_Comm comm, View&& view, Rest&&... rest) {
  detail::on_views<true>({{"sumac::mpi::scan", label}, detail::Pattern::scan, comm}, exec,
                         std::forward<View>(view), std::forward<Rest>(rest)...);
}

/// Without a label.
template <detail::ExecutionSpace Exec, detail::ElementsArgument View, class... Rest>
void scan(Exec const& exec, MPI_Comm comm, View&& view, Rest&&... rest) {
  mpi::scan(std::string_view(), exec, comm, std::forward<View>(view), std::forward<Rest>(rest)...);
}

/// Reduces each element over the ranks before this one. Rank 0 gets the op's identity.
template <detail::ExecutionSpace Exec, detail::ElementsArgument View, class... Rest>
void exscan(std::string_view label, Exec const& exec, MPI_Comm comm, View&& view, Rest&&... rest) {
  detail::on_views<true>({{"sumac::mpi::exscan", label}, detail::Pattern::exscan, comm}, exec,
                         std::forward<View>(view), std::forward<Rest>(rest)...);
}

/// Without a label.
template <detail::ExecutionSpace Exec, detail::ElementsArgument View, class... Rest>
void exscan(Exec const& exec, MPI_Comm comm, View&& view, Rest&&... rest) {
  mpi::exscan(std::string_view(), exec, comm, std::forward<View>(view),
              std::forward<Rest>(rest)...);
}

/// Gives every rank the elements of `root`.
template <detail::ExecutionSpace Exec, detail::ElementsArgument View>
void broadcast(std::string_view label, Exec const& exec, MPI_Comm comm, int root, View&& view) {
  detail::on_views<true>({{"sumac::mpi::broadcast", label}, detail::Pattern::broadcast, comm, root},
                         exec, std::forward<View>(view), detail::CopyElements{});
}

/// Without a label.
template <detail::ExecutionSpace Exec, detail::ElementsArgument View>
void broadcast(Exec const& exec, MPI_Comm comm, int root, View&& view) {
  mpi::broadcast(std::string_view(), exec, comm, root, std::forward<View>(view));
}

/// Waits for `exec`, and starts an `allreduce`. Leave the Views alone until the request has
/// finished.
template <detail::ExecutionSpace Exec, detail::ElementsArgument View, class... Rest>
[[nodiscard]] Request iallreduce(std::string_view label, Exec const& exec, MPI_Comm comm,
                                 View&& view, Rest&&... rest) {
  return detail::on_views<false>(
      {{"sumac::mpi::iallreduce", label}, detail::Pattern::allreduce, comm}, exec,
      std::forward<View>(view), std::forward<Rest>(rest)...);
}

/// Without a label.
template <detail::ExecutionSpace Exec, detail::ElementsArgument View, class... Rest>
[[nodiscard]] Request iallreduce(Exec const& exec, MPI_Comm comm, View&& view, Rest&&... rest) {
  return mpi::iallreduce(std::string_view(), exec, comm, std::forward<View>(view),
                         std::forward<Rest>(rest)...);
}

/// The same for a `reduce`.
template <detail::ExecutionSpace Exec, detail::ElementsArgument View, class... Rest>
[[nodiscard]] Request ireduce(std::string_view label, Exec const& exec, MPI_Comm comm, int root,
                              View&& view, Rest&&... rest) {
  return detail::on_views<false>(
      {{"sumac::mpi::ireduce", label}, detail::Pattern::reduce, comm, root}, exec,
      std::forward<View>(view), std::forward<Rest>(rest)...);
}

/// Without a label.
template <detail::ExecutionSpace Exec, detail::ElementsArgument View, class... Rest>
[[nodiscard]] Request ireduce(Exec const& exec, MPI_Comm comm, int root, View&& view,
                              Rest&&... rest) {
  return mpi::ireduce(std::string_view(), exec, comm, root, std::forward<View>(view),
                      std::forward<Rest>(rest)...);
}

SUMAC_DETAIL_EXPLAIN(allreduce,
                     "([label,] exec, comm, view[, recv][, op]) or (comm, [label,] values...)")
SUMAC_DETAIL_EXPLAIN(iallreduce,
                     "([label,] exec, comm, view[, recv][, op]) or (comm, [label,] values...)")
SUMAC_DETAIL_EXPLAIN(scan,
                     "([label,] exec, comm, view[, recv][, op]) or (comm, [label,] values...)")
SUMAC_DETAIL_EXPLAIN(exscan,
                     "([label,] exec, comm, view[, recv][, op]) or (comm, [label,] values...)")
SUMAC_DETAIL_EXPLAIN(
    reduce, "([label,] exec, comm, root, view[, recv][, op]) or (comm, [label,] root, values...)")
SUMAC_DETAIL_EXPLAIN(
    ireduce, "([label,] exec, comm, root, view[, recv][, op]) or (comm, [label,] root, values...)")
SUMAC_DETAIL_EXPLAIN(broadcast,
                     "([label,] exec, comm, root, view) or (comm, [label,] root, values...)")

/// \}

}  // namespace sumac::mpi
