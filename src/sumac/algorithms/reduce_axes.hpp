// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <string_view>
#include <sumac/algorithms/detail/axes_items.hpp>
#include <sumac/algorithms/detail/narrowing.hpp>
#include <sumac/algorithms/detail/outputs.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/domain.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/profiling.hpp>
#include <sumac/core/view_shape.hpp>
#include <sumac/engine/axes/dispatch.hpp>

namespace sumac {
namespace detail {

template <class A, class Out, std::size_t Rank, std::size_t... Reduced>
constexpr bool check_axes() {
  constexpr bool valid = AxisChoice<Rank, Reduced...>::template check<Out::rank()>();
  static_assert(valid,
                "Sumac: name each axis to reduce once, counting from 0, and give the output one "
                "dimension for each other axis.");
  if constexpr (valid) {
    return check_output<A, Out>();
  } else {
    return false;
  }
}

template <class A, std::size_t... Reduced, class Exec, class In, class Array>
void view_axes_into(Call const& call, Exec const& exec, In const& in, Array const& out) {
  require_readable<Exec, In>();
  require_memory(call, in);
  auto const shape = shape_of(in);
  Kokkos::Array<InputAxis, In::rank()> input{};
  for (std::size_t k = 0; k < input.size(); ++k)
    input[k] = {static_cast<std::size_t>(shape.dimension[k]), 0, shape.extent[k], shape.stride[k]};
  SortedAxes<AxisChoice<In::rank(), Reduced...>, typename Array::value_type> const axes(call, input,
                                                                                        out);
  ViewAxesItems<typename In::non_const_value_type, typename decltype(axes)::Form> const items{
      in.data(), axes.linear([](InputAxis const& axis) { return axis.stride; })};
  auto const located = with_locations<A>(call, axes, items);
  KernelEvent const event(call.name(), exec);
  reduce_along_axes<A>(call, exec, axes.domain, located, NoMembers{}, axes.outputs);
}

template <class A, std::size_t... Reduced, class Policy, class Function, class Array>
void policy_axes_into(Call const& call, Policy const& policy, Function const& f, Array const& out) {
  using Choice = AxisChoice<Policy::rank, Reduced...>;
  auto const box = domain_of<Function>(call, policy);
  Kokkos::Array<InputAxis, Policy::rank> input{};
  for (std::size_t k = 0; k < input.size(); ++k)
    input[k] = {box.axis(k), box.begin[k], box.extent[k], 0};
  SortedAxes<Choice, typename Array::value_type> const axes(call, input, out);
  FunctionAxesItems<Choice, typename Policy::work_tag, std::remove_const_t<decltype(box)>> const
      items{box};
  auto const located = with_locations<A>(call, axes, items);
  KernelEvent const event(call.name(), policy.space());
  reduce_along_axes<A>(call, policy.space(), axes.domain, located, f, axes.outputs);
}

template <class ExecOrPolicy, class Input>
struct AxesItem : std::type_identity<item_of<Input, ExecOrPolicy>> {};
template <ExecutionSpace Exec, KokkosView In>
struct AxesItem<Exec, In> : std::type_identity<typename In::value_type> {};

}  // namespace detail

/// Reduces a View along the axes named. `out` has the other axes, in their order, and holds `A` or
/// what `A::value()` returns.
template <class A, std::size_t... Axes, detail::ExecutionSpace Exec, detail::KokkosView In,
          detail::KokkosView Out>
void reduce_axes(detail::Label<A, typename In::value_type> label, Exec const& exec, In const& in,
                 Out const& out) {
  if constexpr (detail::check_axes<A, Out, In::rank(), Axes...>()) {
    detail::Call const call{"sumac::reduce_axes", label};
    detail::require_kokkos_running(call);
    detail::require_apart(call, in, out);
    detail::fill_output(call, exec, out, [&](auto const& array) {
      detail::view_axes_into<A, Axes...>(call, exec, in, array);
    });
  }
}

/// The same for what `f(indices...)` returns. The indices of `out` start at 0.
template <class A, std::size_t... Axes, detail::compat::MDRangePolicy Policy, class Function,
          detail::KokkosView Out>
void reduce_axes(detail::Label<A, detail::item_of<Function, Policy>> label, Policy const& policy,
                 Function const& f, Out const& out) {
  if constexpr (detail::check_axes<A, Out, Policy::rank, Axes...>()) {
    detail::Call const call{"sumac::reduce_axes", label};
    detail::require_kokkos_running(call);
    detail::fill_output(call, policy.space(), out, [&](auto const& array) {
      detail::policy_axes_into<A, Axes...>(call, policy, f, array);
    });
  }
}

template <class A, std::size_t... Axes, class ExecOrPolicy, class Input, detail::KokkosView Out>
void reduce_axes(ExecOrPolicy const& exec_or_policy, Input const& input, Out const& out) {
  sumac::reduce_axes<A, Axes...>(std::string_view(), exec_or_policy, input, out);
}

template <class A, std::size_t... Axes, class ExecOrPolicy, class Input, detail::KokkosView Out>
  requires detail::Narrows<A, typename detail::AxesItem<ExecOrPolicy, Input>::type>
SUMAC_DETAIL_NARROWS void reduce_axes(ExecOrPolicy const& exec_or_policy, Input const& input,
                                      Out const& out) {
  sumac::reduce_axes<A, Axes...>(std::string_view(), exec_or_policy, input, out);
}

}  // namespace sumac
