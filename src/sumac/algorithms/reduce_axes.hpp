// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <string_view>
#include <sumac/algorithms/detail/axes.hpp>
#include <sumac/algorithms/detail/axes_arguments.hpp>
#include <sumac/algorithms/detail/fill_output.hpp>
#include <sumac/arguments/detail/apart.hpp>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/mistakes.hpp>
#include <sumac/arguments/detail/outputs.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <utility>

namespace sumac {

/// Reduces the View `in` along `Axes`, which count from 0. `out` has the other axes, in their
/// order, and holds `A` or what `A::value()` returns.
///
/// On a GPU it waits only if `exec` cannot write `out`. It throws `sumac::Error` if the extents do
/// not match, or `out` overlaps `in`.
template <class A, std::size_t... Axes, detail::ExecutionSpace Exec, detail::InputContainer In,
          detail::Output Out>
void reduce_axes(std::string_view label, Exec const& exec, In const& in, Out&& out) {
  using Arguments = detail::AxesArguments<A, Exec, detail::rank_of<In>, Out, Axes...>;
  if constexpr (Arguments::check()) {
    detail::Call const call{"sumac::reduce_axes", label};
    detail::require_kokkos_running(call);
    auto const& input = Arguments::input(call, exec, in);
    auto const& output = Arguments::output(call, out, detail::axes_in(in));
    detail::require_apart(call, input, output);
    detail::fill_output(call, exec, output, [&](auto const& array) {
      detail::view_axes_into<A, Axes...>(call, exec, input, detail::origin_of(in), array,
                                         Arguments::placement(out));
    });
  }
}

/// The same for what `f(indices...)` returns over an MDRangePolicy. The indices of `out` start at
/// 0, wherever the policy's do, unless it stands in `at_indices`.
template <class A, std::size_t... Axes, detail::compat::MDRangePolicy Policy,
          detail::NoLabel Function, detail::Output Out>
void reduce_axes(std::string_view label, Policy const& policy, Function const& f, Out&& out) {
  using Arguments =
      detail::AxesArguments<A, typename Policy::execution_space, Policy::rank, Out, Axes...>;
  if constexpr (Arguments::check()) {
    detail::Call const call{"sumac::reduce_axes", label};
    detail::require_kokkos_running(call);
    auto const& output = Arguments::output(call, out, Policy::rank);
    detail::fill_output(call, policy.space(), output, [&](auto const& array) {
      detail::policy_axes_into<A, Axes...>(call, policy, f, array, Arguments::placement(out));
    });
  }
}

/// Without a label.
template <class A, std::size_t... Axes, class ExecOrPolicy, class Input, detail::Output Out>
void reduce_axes(ExecOrPolicy const& exec_or_policy, Input const& input, Out&& out) {
  sumac::reduce_axes<A, Axes...>(std::string_view(), exec_or_policy, input, std::forward<Out>(out));
}

SUMAC_DETAIL_EXPLAIN_WITH_ACCUMULATOR(reduce_axes,
                                      "([label,] exec, in, out) or ([label,] mdrange, f, out)")

}  // namespace sumac
