// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string_view>
#include <sumac/algorithms/detail/narrowing.hpp>
#include <sumac/algorithms/detail/whole_view.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/domain.hpp>
#include <sumac/core/error.hpp>

namespace sumac {

/// Returns an accumulator `A` to which every element of `view` has been added. Elements that are
/// themselves of type `A` are merged.
///
/// The View has any rank and layout, in memory that `exec` can read. It waits for `exec`. It throws
/// `sumac::Error` if the View has no memory, or a position does not fit `A::location_type`.
template <class A, detail::ExecutionSpace Exec, detail::KokkosView View>
[[nodiscard]] A reduce(detail::Label<A, typename View::value_type> label, Exec const& exec,
                       View const& view) {
  if constexpr (detail::check_accumulator<A>() && detail::check_view_location<A, View>()) {
    detail::Call const call{"sumac::reduce", label};
    detail::require_kokkos_running(call);
    return detail::reduce_view<A>(call, exec, view);
  } else {
    return {};
  }
}

/// Without a label.
template <class A, detail::ExecutionSpace Exec, detail::KokkosView View>
[[nodiscard]] A reduce(Exec const& exec, View const& view) {
  return sumac::reduce<A>(std::string_view(), exec, view);
}

/// Without a label, and with a warning that the items lose bits in `A`.
template <class A, detail::ExecutionSpace Exec, detail::KokkosView View>
  requires detail::Narrows<A, typename View::value_type>
SUMAC_DETAIL_NARROWS [[nodiscard]] A reduce(Exec const& exec, View const& view) {
  return sumac::reduce<A>(std::string_view(), exec, view);
}

}  // namespace sumac
