// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string_view>
#include <sumac/algorithms/detail/fill_output.hpp>
#include <sumac/algorithms/detail/segments.hpp>
#include <sumac/arguments/detail/apart.hpp>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/marks.hpp>
#include <sumac/arguments/detail/mistakes.hpp>
#include <sumac/arguments/detail/outputs.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <type_traits>
#include <utility>

namespace sumac {

/// Sets `out(s)` to the reduction of `f(i)` for `offsets(s) <= i < offsets(s + 1)`. The work is
/// shared evenly whatever the segments' lengths. `offsets` has one integer more than `out` has
/// elements, and `out` holds `A` or what `A::value()` returns. If `out` has rank 2, `out(s, k)` is
/// the reduction of `f(i, k)`.
///
/// On a GPU it waits only if `exec` cannot write `out`. Sizes that do not match throw
/// `sumac::Error`. So do offsets that decrease or exceed the index type of `f`, if the call waits;
/// if it does not, they are a late error, which `sumac::fence` throws.
template <class A, detail::ExecutionSpace Exec, detail::InputContainer Offsets, class Function,
          detail::Output Out>
void reduce_segments(std::string_view label, Exec const& exec, Offsets const& offsets,
                     Function const& f, Out&& out) {
  if constexpr (detail::check_segments<A, Exec, Offsets, Function, Out>()) {
    detail::Call const call{"sumac::reduce_segments", label};
    detail::require_kokkos_running(call);
    auto const& input = detail::input_view<1>(call, exec, offsets);
    auto const& output = detail::output_view<Exec, detail::segment_rank<Function>>(call, out);
    detail::require_apart(call, input, output);

    detail::fill_output(call, exec, output, [&](auto const& array) {
      detail::segments_into<A>(call, exec, input, f, array,
                               detail::origin_of(detail::target_of(out))[1],
                               detail::waits_for<Exec, std::remove_cvref_t<decltype(output)>>);
    });
  }
}

/// Without a label.
template <class A, detail::ExecutionSpace Exec, detail::InputContainer Offsets, class Function,
          detail::Output Out>
void reduce_segments(Exec const& exec, Offsets const& offsets, Function const& f, Out&& out) {
  sumac::reduce_segments<A>(std::string_view(), exec, offsets, f, std::forward<Out>(out));
}

SUMAC_DETAIL_EXPLAIN_WITH_ACCUMULATOR(reduce_segments, "([label,] exec, offsets, f, out)")

}  // namespace sumac
