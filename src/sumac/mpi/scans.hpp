// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <mpi.h>

#include <string_view>
#include <sumac/algorithms/detail/scans.hpp>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/mistakes.hpp>
#include <sumac/arguments/detail/outputs.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/mpi/values/scan_across.hpp>
#include <sumac/mpi/views/outputs_across.hpp>
#include <utility>

namespace sumac::mpi {

/// \name Scans
/// Scans over the items of all ranks, in rank order. Each has the requirements of the call on one
/// device, and always waits. A prefix includes the items of all lower ranks, and the total those of
/// all ranks; it is passed on all ranks or on none.
/// \{

/// `sumac::parallel_scan` across ranks. Values travel as bytes, so they must own no memory, and
/// between ranks `join` runs on the host.
template <detail::PolicyOrCount PolicyOrCount, detail::NoLabel Functor, class... Total>
void parallel_scan(MPI_Comm comm, std::string_view label, PolicyOrCount const& policy_or_count,
                   Functor const& functor, Total&&... total) {
  if constexpr (detail::check_scan<PolicyOrCount, Total...>()) {
    detail::Call const call{"sumac::mpi::parallel_scan", label};
    detail::scan_across(call, comm, [&](detail::ScanAcross const& run) {
      detail::scan_functor(call, run, policy_or_count, functor, total...);
    });
  }
}

/// Without a label.
template <detail::PolicyOrCount PolicyOrCount, detail::NoLabel Functor, class... Total>
void parallel_scan(MPI_Comm comm, PolicyOrCount const& policy_or_count, Functor const& functor,
                   Total&&... total) {
  mpi::parallel_scan(comm, std::string_view(), policy_or_count, functor,
                     std::forward<Total>(total)...);
}

/// `sumac::inclusive_scan` of each rank's View.
template <class A, detail::ExecutionSpace Exec, detail::InputContainer In, detail::Output Out,
          class... Total>
void inclusive_scan(std::string_view label, Exec const& exec, MPI_Comm comm, In const& in,
                    Out&& out, Total&&... total) {
  detail::scan_items_across<A, true>({"sumac::mpi::inclusive_scan", label}, comm, exec, in,
                                     std::forward<Out>(out), std::forward<Total>(total)...);
}

/// Without a label.
template <class A, detail::ExecutionSpace Exec, detail::InputContainer In, detail::Output Out,
          class... Total>
void inclusive_scan(Exec const& exec, MPI_Comm comm, In const& in, Out&& out, Total&&... total) {
  detail::scan_items_across<A, true>({"sumac::mpi::inclusive_scan", {}}, comm, exec, in,
                                     std::forward<Out>(out), std::forward<Total>(total)...);
}

/// The same for what `f(i)` returns over each rank's policy.
template <class A, detail::PolicyOrCount PolicyOrCount, detail::NoLabel Function,
          detail::Output Out, class... Total>
void inclusive_scan(MPI_Comm comm, std::string_view label, PolicyOrCount const& policy_or_count,
                    Function const& f, Out&& out, Total&&... total) {
  detail::scan_items_across<A, true>({"sumac::mpi::inclusive_scan", label}, comm, policy_or_count,
                                     f, std::forward<Out>(out), std::forward<Total>(total)...);
}

/// Without a label.
template <class A, detail::PolicyOrCount PolicyOrCount, detail::NoLabel Function,
          detail::Output Out, class... Total>
void inclusive_scan(MPI_Comm comm, PolicyOrCount const& policy_or_count, Function const& f,
                    Out&& out, Total&&... total) {
  detail::scan_items_across<A, true>({"sumac::mpi::inclusive_scan", {}}, comm, policy_or_count, f,
                                     std::forward<Out>(out), std::forward<Total>(total)...);
}

/// `sumac::exclusive_scan` of each rank's View. An element more in `out` gets the prefix after this
/// rank's last item.
template <class A, detail::ExecutionSpace Exec, detail::InputContainer In, detail::Output Out,
          class... Total>
void exclusive_scan(std::string_view label, Exec const& exec, MPI_Comm comm, In const& in,
                    Out&& out, Total&&... total) {
  detail::scan_items_across<A, false>({"sumac::mpi::exclusive_scan", label}, comm, exec, in,
                                      std::forward<Out>(out), std::forward<Total>(total)...);
}

/// Without a label.
template <class A, detail::ExecutionSpace Exec, detail::InputContainer In, detail::Output Out,
          class... Total>
void exclusive_scan(Exec const& exec, MPI_Comm comm, In const& in, Out&& out, Total&&... total) {
  detail::scan_items_across<A, false>({"sumac::mpi::exclusive_scan", {}}, comm, exec, in,
                                      std::forward<Out>(out), std::forward<Total>(total)...);
}

/// The same for what `f(i)` returns over each rank's policy.
template <class A, detail::PolicyOrCount PolicyOrCount, detail::NoLabel Function,
          detail::Output Out, class... Total>
void exclusive_scan(MPI_Comm comm, std::string_view label, PolicyOrCount const& policy_or_count,
                    Function const& f, Out&& out, Total&&... total) {
  detail::scan_items_across<A, false>({"sumac::mpi::exclusive_scan", label}, comm, policy_or_count,
                                      f, std::forward<Out>(out), std::forward<Total>(total)...);
}

/// Without a label.
template <class A, detail::PolicyOrCount PolicyOrCount, detail::NoLabel Function,
          detail::Output Out, class... Total>
void exclusive_scan(MPI_Comm comm, PolicyOrCount const& policy_or_count, Function const& f,
                    Out&& out, Total&&... total) {
  detail::scan_items_across<A, false>({"sumac::mpi::exclusive_scan", {}}, comm, policy_or_count, f,
                                      std::forward<Out>(out), std::forward<Total>(total)...);
}

SUMAC_DETAIL_EXPLAIN(parallel_scan, "(comm, [label,] policy or count, functor[, total])")
SUMAC_DETAIL_EXPLAIN_WITH_ACCUMULATOR(
    inclusive_scan,
    "([label,] exec, comm, in, out[, total]) or (comm, [label,] policy or count, f, out[, total])")
SUMAC_DETAIL_EXPLAIN_WITH_ACCUMULATOR(
    exclusive_scan,
    "([label,] exec, comm, in, out[, total]) or (comm, [label,] policy or count, f, out[, total])")

/// \}

}  // namespace sumac::mpi
