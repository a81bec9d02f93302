// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <string_view>
#include <sumac/algorithms/detail/scans.hpp>
#include <sumac/arguments/detail/mistakes.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <utility>

namespace sumac {

// As for `parallel_reduce`, Kokkos's unqualified calls must not find these.
namespace detail::beyond_adl {

/// A drop-in for `Kokkos::parallel_scan` over a count or a RangePolicy, with the same bits every
/// run. `functor(i, partial, final)` runs once for each index with `final` true, and before that
/// any number of times with it false. Values join in index order, and may have any size.
///
/// The optional total is a variable, a View, a reducer or an accumulator. The call waits, for all
/// its work, if the total is a variable or lies where the kernel cannot write.
template <detail::PolicyOrCount PolicyOrCount, detail::NoLabel Functor, class... Total>
void parallel_scan(std::string_view label, PolicyOrCount const& policy_or_count,
                   Functor const& functor, Total&&... total) {
  if constexpr (detail::check_scan<PolicyOrCount, Total...>()) {
    detail::Call const call{"sumac::parallel_scan", label};
    detail::scan_functor(call, detail::ScanHere{call}, policy_or_count, functor, total...);
  }
}

/// Without a label.
template <detail::PolicyOrCount PolicyOrCount, detail::NoLabel Functor, class... Total>
void parallel_scan(PolicyOrCount const& policy_or_count, Functor const& functor, Total&&... total) {
  beyond_adl::parallel_scan(std::string_view(), policy_or_count, functor,
                            std::forward<Total>(total)...);
}

SUMAC_DETAIL_EXPLAIN(
    parallel_scan,
    "([label,] policy or count, functor[, total]), or in a kernel (range, functor[, total])")

}  // namespace detail::beyond_adl

using namespace detail::beyond_adl;

}  // namespace sumac
