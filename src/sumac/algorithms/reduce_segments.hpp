// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string_view>
#include <sumac/algorithms/detail/narrowing.hpp>
#include <sumac/algorithms/detail/outputs.hpp>
#include <sumac/algorithms/detail/segments.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/domain.hpp>
#include <sumac/core/error.hpp>

namespace sumac {
/// Sets `out(s)` from `f(i)` for `offsets(s) <= i < offsets(s + 1)`. The work is shared evenly
/// whatever the segments' lengths.
template <class A, detail::ExecutionSpace Exec, detail::KokkosView Offsets, class Function,
          detail::KokkosView Out>
void reduce_segments(detail::Label<A, detail::item_of<Function>> label, Exec const& exec,
                     Offsets const& offsets, Function const& f, Out const& out) {
  if constexpr (detail::check_segments<A, Offsets, Out>()) {
    detail::Call const call{"sumac::reduce_segments", label};
    detail::require_kokkos_running(call);
    detail::require_apart(call, offsets, out);

    detail::fill_output(call, exec, out, [&](auto const& array) {
      detail::segments_into<A>(call, exec, offsets, f, array, detail::waits_for<Exec, Out>);
    });
  }
}

template <class A, detail::ExecutionSpace Exec, detail::KokkosView Offsets, class Function,
          detail::KokkosView Out>
void reduce_segments(Exec const& exec, Offsets const& offsets, Function const& f, Out const& out) {
  sumac::reduce_segments<A>(std::string_view(), exec, offsets, f, out);
}

template <class A, detail::ExecutionSpace Exec, detail::KokkosView Offsets, class Function,
          detail::KokkosView Out>
  requires detail::Narrows<A, detail::item_of<Function>>
SUMAC_DETAIL_NARROWS void reduce_segments(Exec const& exec, Offsets const& offsets,
                                          Function const& f, Out const& out) {
  sumac::reduce_segments<A>(std::string_view(), exec, offsets, f, out);
}

}  // namespace sumac
