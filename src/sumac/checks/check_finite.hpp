// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <sumac/accumulators/detail/internals.hpp>
#include <sumac/algorithms/detail/fill_output.hpp>
#include <sumac/algorithms/detail/whole_view.hpp>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/mistakes.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/checks/detail/failure_record.hpp>
#include <sumac/checks/detail/non_finite.hpp>
#include <sumac/checks/failures.hpp>
#include <type_traits>

namespace sumac {

/// Returns one failure for each element of `in` that is infinite or NaN. The first of them has
/// the View's own indices, and the caller's file and line; leave `caller` out.
///
/// The elements are real or complex numbers that `exec` can read. It waits for `exec`. Bad values
/// do not throw, but a View without memory does.
template <detail::ExecutionSpace Exec, detail::InputContainer In>
[[nodiscard]] Failures check_finite(std::string_view label, Exec const& exec, In const& in,
                                    detail::Caller caller = detail::Caller(__builtin_FILE(),
                                                                           __builtin_LINE())) {
  detail::Call const call{"sumac::check_finite", label};
  detail::require_kokkos_running(call);
  auto const& view = detail::input_view(call, exec, in);
  using View = std::remove_cvref_t<decltype(view)>;
  using T = typename View::non_const_value_type;
  std::int64_t const count = detail::reduce_view<detail::NonFiniteCount<T>>(call, exec, view).count;
  if (count == 0) return {};

  // Only bad data pay for the search.
  auto first = detail::reduce_view<detail::FirstNonFinite<T>>(call, exec, view);
  std::string const name = label.empty() ? view.label() : std::string(label);
  std::string const message = (name.empty() ? "a value" : name) + " is not finite";
  detail::FailedCheck check{0,
                            message.c_str(),
                            caller.file,
                            caller.line,
                            detail::is_complex<T> ? 2 : 1,
                            {first.parts[0], first.parts[1]}};
  if (std::size_t const rank = detail::axes_in(in); rank > 0) {
    detail::Origin const origin = detail::origin_of(in);
    check.index.dimensions = static_cast<int>(rank);
    for (int d = check.index.dimensions - 1; d >= 0; --d) {
      auto const extent = static_cast<std::int64_t>(view.extent(d));
      check.index.coordinates[d] = origin[d] + first.position % extent;
      first.position /= extent;
    }
  }
  detail::FailureRecord record;
  record.fill(check);
  return detail::Internals::make<Failures>(count, record);
}

/// Without a label.
template <detail::ExecutionSpace Exec, detail::InputContainer In>
[[nodiscard]] Failures check_finite(Exec const& exec, In const& in,
                                    detail::Caller caller = detail::Caller(__builtin_FILE(),
                                                                           __builtin_LINE())) {
  return sumac::check_finite(std::string_view(), exec, in, caller);
}

SUMAC_DETAIL_EXPLAIN(
    check_finite,
    "([label,] exec, view), where exec is an instance such as Kokkos::DefaultExecutionSpace()")

}  // namespace sumac
