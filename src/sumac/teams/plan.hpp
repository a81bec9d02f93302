// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string_view>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/mistakes.hpp>
#include <sumac/arguments/detail/results.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/planning/plan.hpp>
#include <sumac/teams/detail/findings.hpp>
#include <type_traits>
#include <utility>

namespace sumac {

/// Reports what stock Kokkos and Sumac would do with these arguments of `parallel_reduce`. It
/// launches nothing and touches no result. A reduction that cannot launch is reported in the
/// `Plan`; only invalid arguments throw `sumac::Error`.
template <detail::PolicyOrCount PolicyOrCount, detail::NoLabel Functor, class... Results>
[[nodiscard]] Plan plan(std::string_view label, PolicyOrCount const& policy_or_count,
                        Functor const& functor, Results&&... results) {
  static_assert(detail::check_writable<Results...>() || true);
  detail::Call const call{"sumac::plan", label};
  auto const& policy = detail::as_policy<Functor>(call, policy_or_count);
  using Policy = std::remove_cvref_t<decltype(policy)>;
  auto const combiner = detail::launched_combiner<Policy>(call, functor, results...);
  if constexpr (detail::TeamPolicy<Policy>) {
    return detail::make_plan(detail::examine_teams<std::remove_reference_t<Results>...>(
        call, policy, functor, combiner));
  } else {
    return detail::make_plan(detail::examine_domain<std::remove_reference_t<Results>...>(
        call, policy, functor, combiner));
  }
}

/// Without a label.
template <detail::PolicyOrCount PolicyOrCount, class... Args>
[[nodiscard]] Plan plan(PolicyOrCount const& policy_or_count, Args&&... args) {
  return sumac::plan(std::string_view(), policy_or_count, std::forward<Args>(args)...);
}

SUMAC_DETAIL_EXPLAIN(plan, "([label,] policy or count, functor, results...)")

}  // namespace sumac
