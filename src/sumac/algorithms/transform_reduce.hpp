// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string_view>
#include <sumac/algorithms/detail/transform.hpp>
#include <sumac/arguments/detail/destinations.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/mistakes.hpp>
#include <sumac/arguments/detail/results.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <utility>

namespace sumac {

/// Returns the reduction of `f(indices...)` over a count, a RangePolicy or an MDRangePolicy. `f`
/// returns an item for `A::add`, or an `A` to merge. An accumulator that declares `location_type`
/// is given the indices with each item.
///
/// It waits for the policy's instance. It throws `sumac::Error` if the indices do not fit the
/// parameters of `f` or the location type.
template <class A, detail::PolicyOrCount PolicyOrCount, detail::NoLabel Function>
[[nodiscard]] A transform_reduce(std::string_view label, PolicyOrCount const& policy_or_count,
                                 Function const& f) {
  A result{};
  if constexpr (detail::check_accumulator<A>() && detail::check_transform<PolicyOrCount>()) {
    detail::Call const call{"sumac::transform_reduce", label};
    detail::transform_into<A>(call, detail::as_policy<Function>(call, policy_or_count), f,
                              detail::make_destinations(detail::Destination<A>{&result}));
  }
  return result;
}

/// Without a label.
template <class A, detail::PolicyOrCount PolicyOrCount, detail::NoLabel Function>
[[nodiscard]] A transform_reduce(PolicyOrCount const& policy_or_count, Function const& f) {
  return sumac::transform_reduce<A>(std::string_view(), policy_or_count, f);
}

/// The same with a `result`: an `A` or what `A::value()` returns, in a variable or a rank-0 View,
/// or `into` one. It does not wait if that is a View that the policy's instance can write.
template <class A, detail::PolicyOrCount PolicyOrCount, detail::NoLabel Function, class Result>
void transform_reduce(std::string_view label, PolicyOrCount const& policy_or_count,
                      Function const& f, Result&& result) {
  if constexpr (detail::check_result<A, Result>() && detail::check_transform<PolicyOrCount>()) {
    detail::Call const call{"sumac::transform_reduce", label};
    auto const& policy = detail::as_policy<Function>(call, policy_or_count);
    using Exec = detail::space_of<Function, PolicyOrCount>;
    detail::transform_into<A>(call, policy, f, detail::destinations_of<Exec>(call, result));
  }
}

/// Without a label.
template <class A, detail::PolicyOrCount PolicyOrCount, detail::NoLabel Function, class Result>
void transform_reduce(PolicyOrCount const& policy_or_count, Function const& f, Result&& result) {
  sumac::transform_reduce<A>(std::string_view(), policy_or_count, f, std::forward<Result>(result));
}

SUMAC_DETAIL_EXPLAIN_WITH_ACCUMULATOR(transform_reduce, "([label,] policy or count, f[, result])")

}  // namespace sumac
