// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Each call starts with `exec, in`, a rank-1 View, or with `policy, f`, where the policy is a count
// or a RangePolicy and `f(i)` returns an item or an `A` to merge. `f` may be called more than once
// for an index. `out` has an element for each item, holds `A` or what `A::value()` returns, and may
// be `in` itself. The optional total is any result of `reduce`.
//
// On a GPU they wait only if the total is a variable, or the kernel cannot write a result. Sizes
// that differ, and arguments that overlap in any other way, throw `sumac::Error`.

#include <string_view>
#include <sumac/algorithms/detail/scans.hpp>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/base/error.hpp>
#include <utility>

namespace sumac {

/// Gives each element of `out` the reduction of the items up to and including its own.
template <class A, detail::ExecOrPolicy ExecOrPolicy, class Input, detail::OutputLike Out,
          class... Total>
void inclusive_scan(std::string_view label, ExecOrPolicy const& exec_or_policy, Input const& input,
                    Out const& out, Total&&... total) {
  detail::Call const call{"sumac::inclusive_scan", label};
  detail::scan_items<A, true>(call, detail::ScanHere{call}, exec_or_policy, input, out,
                              std::forward<Total>(total)...);
}

/// Without a label.
template <class A, detail::ExecOrPolicy ExecOrPolicy, class Input, detail::OutputLike Out,
          class... Total>
void inclusive_scan(ExecOrPolicy const& exec_or_policy, Input const& input, Out const& out,
                    Total&&... total) {
  sumac::inclusive_scan<A>(std::string_view(), exec_or_policy, input, out,
                           std::forward<Total>(total)...);
}

/// Gives each element of `out` the reduction of the items before its own.
template <class A, detail::ExecOrPolicy ExecOrPolicy, class Input, detail::OutputLike Out,
          class... Total>
void exclusive_scan(std::string_view label, ExecOrPolicy const& exec_or_policy, Input const& input,
                    Out const& out, Total&&... total) {
  detail::Call const call{"sumac::exclusive_scan", label};
  detail::scan_items<A, false>(call, detail::ScanHere{call}, exec_or_policy, input, out,
                               std::forward<Total>(total)...);
}

/// Without a label.
template <class A, detail::ExecOrPolicy ExecOrPolicy, class Input, detail::OutputLike Out,
          class... Total>
void exclusive_scan(ExecOrPolicy const& exec_or_policy, Input const& input, Out const& out,
                    Total&&... total) {
  sumac::exclusive_scan<A>(std::string_view(), exec_or_policy, input, out,
                           std::forward<Total>(total)...);
}

}  // namespace sumac
