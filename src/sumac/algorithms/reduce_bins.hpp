// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string_view>
#include <sumac/algorithms/detail/bins.hpp>
#include <sumac/algorithms/detail/fill_output.hpp>
#include <sumac/arguments/detail/apart.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/marks.hpp>
#include <sumac/arguments/detail/mistakes.hpp>
#include <sumac/arguments/detail/outputs.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <type_traits>
#include <utility>

namespace sumac {

/// Reduces items into bins, as for a histogram. `f(indices...)` returns `Kokkos::pair{bin, item}`,
/// and `out` gets each bin's `A`, or what `A::value()` returns. An item whose bin lies outside
/// `out` is an error, unless `skipped` is given: a `std::int64_t` or a rank-0 View of one, which
/// gets their number, or `std::ignore`. `f` may read `out`, which is written only after its last
/// call.
///
/// On a GPU it waits only if `skipped` is a variable, or the kernel cannot write a result. It
/// throws `sumac::Error` if results overlap or have no memory. On a GPU, the last bits of a
/// plain floating-point `Sum` may differ between runs, as may those of any accumulator that rounds
/// where the bins do not fit in shared memory.
template <class A, detail::PolicyOrCount PolicyOrCount, detail::NoLabel Function,
          detail::Output Out, class... Skipped>
void reduce_bins(std::string_view label, PolicyOrCount const& policy_or_count, Function const& f,
                 Out&& out, Skipped&&... skipped) {
  if constexpr (detail::check_bins<A, PolicyOrCount, Function, Out, Skipped...>()) {
    detail::Call const call{"sumac::reduce_bins", label};
    auto const& policy = detail::as_policy<Function>(call, policy_or_count);
    auto const& output = detail::bins_view<Function, PolicyOrCount>(call, out);
    auto const counted =
        detail::count_destinations<detail::space_of<Function, PolicyOrCount>>(call, skipped...);
    detail::require_apart(call, counted, output);
    detail::require_deliverable(call, policy.space(), counted);
    detail::fill_output(call, policy.space(), output, [&](auto const& array) {
      detail::bins_into<A, (sizeof...(Skipped) > 0)>(call, policy, f, detail::target_of(out), array,
                                                     counted);
    });
  }
}

/// Without a label.
template <class A, detail::PolicyOrCount PolicyOrCount, detail::NoLabel Function,
          detail::Output Out, class... Skipped>
void reduce_bins(PolicyOrCount const& policy_or_count, Function const& f, Out&& out,
                 Skipped&&... skipped) {
  sumac::reduce_bins<A>(std::string_view(), policy_or_count, f, std::forward<Out>(out),
                        std::forward<Skipped>(skipped)...);
}

SUMAC_DETAIL_EXPLAIN_WITH_ACCUMULATOR(reduce_bins, "([label,] policy or count, f, out[, skipped])")

}  // namespace sumac
