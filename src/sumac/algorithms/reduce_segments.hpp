// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string_view>
#include <sumac/algorithms/detail/fill_output.hpp>
#include <sumac/algorithms/detail/segments.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/outputs.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>

namespace sumac {

/// Sets `out(s)` to the reduction of `f(i)` for `offsets(s) <= i < offsets(s + 1)`. The work is
/// shared evenly whatever the segments' lengths. `offsets` has one integer more than `out` has
/// elements, and `out` holds `A` or what `A::value()` returns.
///
/// On a GPU it waits only if `exec` cannot write `out`. Sizes that do not match throw
/// `sumac::Error`. So do offsets that decrease or exceed the index type of `f`, if the call waits;
/// if it does not, they are a late error, which `sumac::fence` throws.
template <class A, detail::ExecutionSpace Exec, detail::ViewLike Offsets, class Function,
          detail::OutputLike Out>
void reduce_segments(std::string_view label, Exec const& exec, Offsets const& offsets,
                     Function const& f, Out const& out) {
  if constexpr (detail::check_not_at_indices<Out>() &&
                detail::check_segments<A, detail::PlainView<Exec, Offsets, 1>,
                                       detail::OutputView<Exec, Out, 1>>()) {
    detail::Call const call{"sumac::reduce_segments", label};
    detail::require_kokkos_running(call);
    auto const& input = detail::input_view<1>(call, exec, offsets);
    auto const& output = detail::output_view<Exec, 1>(call, out);
    detail::require_apart(call, input, output);

    detail::fill_output(call, exec, output, [&](auto const& array) {
      detail::segments_into<A>(call, exec, input, f, array,
                               detail::waits_for<Exec, detail::OutputView<Exec, Out, 1>>);
    });
  }
}

/// Without a label.
template <class A, detail::ExecutionSpace Exec, detail::ViewLike Offsets, class Function,
          detail::OutputLike Out>
void reduce_segments(Exec const& exec, Offsets const& offsets, Function const& f, Out const& out) {
  sumac::reduce_segments<A>(std::string_view(), exec, offsets, f, out);
}

}  // namespace sumac
