// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string_view>
#include <sumac/algorithms/detail/whole_view.hpp>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/mistakes.hpp>
#include <sumac/arguments/detail/results.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <utility>

namespace sumac {

/// Returns an accumulator `A` to which every element of `view` has been added. Elements that are
/// themselves of type `A` are merged. An array location receives the indices, and an integer the
/// position in row-major order, whatever the layout.
///
/// The View has any rank and layout, in memory that `exec` can read. It waits for `exec`. It throws
/// `sumac::Error` if the View has no memory, or a position does not fit `A::location_type`.
template <class A, detail::ExecutionSpace Exec, detail::InputContainer View>
[[nodiscard]] A reduce(std::string_view label, Exec const& exec, View const& view) {
  if constexpr (detail::check_accumulator<A>() && detail::check_view_location<A, View>()) {
    detail::Call const call{"sumac::reduce", label};
    detail::require_kokkos_running(call);
    return detail::reduce_view<A>(call, exec, view);
  } else {
    return {};
  }
}

/// Without a label.
template <class A, detail::ExecutionSpace Exec, detail::InputContainer View>
[[nodiscard]] A reduce(Exec const& exec, View const& view) {
  return sumac::reduce<A>(std::string_view(), exec, view);
}

/// The same with a `result`: an `A` or what `A::value()` returns, in a variable or a rank-0 View,
/// or `into` one. It does not wait if that is a View that `exec` can write.
template <class A, detail::ExecutionSpace Exec, detail::InputContainer View, class Result>
void reduce(std::string_view label, Exec const& exec, View const& view, Result&& result) {
  if constexpr (detail::check_result<A, Result>() && detail::check_view_location<A, View>()) {
    detail::Call const call{"sumac::reduce", label};
    detail::require_kokkos_running(call);
    detail::reduce_view<A>(call, exec, view, detail::destinations_of<Exec>(call, result));
  }
}

/// Without a label.
template <class A, detail::ExecutionSpace Exec, detail::InputContainer View, class Result>
void reduce(Exec const& exec, View const& view, Result&& result) {
  sumac::reduce<A>(std::string_view(), exec, view, std::forward<Result>(result));
}

SUMAC_DETAIL_EXPLAIN_WITH_ACCUMULATOR(reduce,
                                      "([label,] exec, view[, result]), where exec is an instance "
                                      "such as Kokkos::DefaultExecutionSpace()")

}  // namespace sumac
