// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string_view>
#include <sumac/algorithms/detail/scans.hpp>
#include <sumac/arguments/detail/mistakes.hpp>
#include <sumac/arguments/detail/outputs.hpp>
#include <sumac/base/error.hpp>
#include <utility>

namespace sumac {

/// \name Prefixes of an accumulator
/// Each call starts with `exec, in`, a rank-1 View, or with `policy, f`, where the policy is a
/// count or a RangePolicy and `f(i)` returns an item or an `A` to merge. `f` may be called more
/// than once for an index. `out` has an element for each item, holds `A` or what `A::value()`
/// returns, and may be `in` itself. The optional total is any result of `reduce`.
///
/// On a GPU they wait only if the total is a variable, or the kernel cannot write a result. Sizes
/// that differ, and arguments that overlap in any other way, throw `sumac::Error`.
/// \{

/// Gives each element of `out` the reduction of the items up to and including its own.
template <class A, class ExecOrPolicy, class Input, detail::Output Out, class... Total>
  requires detail::ScanInput<ExecOrPolicy, Input>
void inclusive_scan(std::string_view label, ExecOrPolicy const& exec_or_policy, Input const& input,
                    Out&& out, Total&&... total) {
  detail::Call const call{"sumac::inclusive_scan", label};
  detail::scan_items<A, true>(call, detail::ScanHere{call}, exec_or_policy, input,
                              std::forward<Out>(out), std::forward<Total>(total)...);
}

/// Without a label.
template <class A, class ExecOrPolicy, class Input, detail::Output Out, class... Total>
  requires detail::ScanInput<ExecOrPolicy, Input>
void inclusive_scan(ExecOrPolicy const& exec_or_policy, Input const& input, Out&& out,
                    Total&&... total) {
  sumac::inclusive_scan<A>(std::string_view(), exec_or_policy, input, std::forward<Out>(out),
                           std::forward<Total>(total)...);
}

/// Gives each element of `out` the reduction of the items before its own. If `out` has one
/// element more than there are items, that gets the total, as offsets from counts need.
template <class A, class ExecOrPolicy, class Input, detail::Output Out, class... Total>
  requires detail::ScanInput<ExecOrPolicy, Input>
void exclusive_scan(std::string_view label, ExecOrPolicy const& exec_or_policy, Input const& input,
                    Out&& out, Total&&... total) {
  detail::Call const call{"sumac::exclusive_scan", label};
  detail::scan_items<A, false>(call, detail::ScanHere{call}, exec_or_policy, input,
                               std::forward<Out>(out), std::forward<Total>(total)...);
}

/// Without a label.
template <class A, class ExecOrPolicy, class Input, detail::Output Out, class... Total>
  requires detail::ScanInput<ExecOrPolicy, Input>
void exclusive_scan(ExecOrPolicy const& exec_or_policy, Input const& input, Out&& out,
                    Total&&... total) {
  sumac::exclusive_scan<A>(std::string_view(), exec_or_policy, input, std::forward<Out>(out),
                           std::forward<Total>(total)...);
}

SUMAC_DETAIL_EXPLAIN_WITH_ACCUMULATOR(
    inclusive_scan,
    "([label,] exec, in, out[, total]) or ([label,] policy or count, f, out[, total])")
SUMAC_DETAIL_EXPLAIN_WITH_ACCUMULATOR(
    exclusive_scan,
    "([label,] exec, in, out[, total]) or ([label,] policy or count, f, out[, total])")

/// \}

}  // namespace sumac
