// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string_view>
#include <sumac/arguments/detail/mistakes.hpp>
#include <sumac/arguments/detail/results.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/team_policy.hpp>
#include <sumac/teams/detail/fitting.hpp>
#include <utility>

namespace sumac {

/// \name Sizes that launch
/// Policies and team sizes that launch, both in stock Kokkos and in Sumac. Each call takes the
/// arguments of `parallel_reduce`, but launches nothing and touches no result.
///
/// They allow for the value, the registers and static shared memory of the kernel that Kokkos
/// launches, launch bounds, the vector length, both levels of scratch and `team_shmem_size`. Before
/// 5.1 Kokkos does not enforce `scratch_size_max`; these keep to it where a smaller team can. On
/// CUDA it gives a block at most 48 KiB of shared memory before 5.2, and then what the device
/// allows.
/// \{

/// The largest team size that launches. Throws `sumac::Error` if none does.
template <detail::TeamPolicy Policy, detail::NoLabel Functor, class... Results>
[[nodiscard]] int team_size_max(std::string_view label, Policy const& policy,
                                Functor const& functor, Results&&... results) {
  static_assert(detail::check_writable<Results...>() || true);
  auto const largest = [](auto const& sizing) { return sizing.largest(); };
  return detail::choose_team_size({"sumac::team_size_max", label}, policy, functor, largest,
                                  results...);
}

/// Of the team sizes that launch, the nearest to Kokkos's choice for `AUTO`, and a smaller one by
/// preference. Throws `sumac::Error` if none does.
template <detail::TeamPolicy Policy, detail::NoLabel Functor, class... Results>
[[nodiscard]] int team_size_recommended(std::string_view label, Policy const& policy,
                                        Functor const& functor, Results&&... results) {
  static_assert(detail::check_writable<Results...>() || true);
  auto const recommended = [](auto const& sizing) {
    return sizing.nearest(sizing.kokkos.automatic_size());
  };
  return detail::choose_team_size({"sumac::team_size_recommended", label}, policy, functor,
                                  recommended, results...);
}

/// A copy of `policy` that launches: a TeamPolicy gets the nearest team size that does, and an
/// MDRangePolicy tiles that are small enough. Throws `sumac::Error` if no such change helps.
template <detail::ExecutionPolicy Policy, detail::NoLabel Functor, class... Results>
[[nodiscard]] Policy fit(std::string_view label, Policy const& policy, Functor const& functor,
                         Results&&... results) {
  static_assert(detail::check_writable<Results...>() || true);
  detail::Call const call{"sumac::fit", label};
  if constexpr (detail::TeamPolicy<Policy>) {
    auto const nearest = [&policy](auto const& sizing) {
      return sizing.nearest(policy.team_size() > 0 ? policy.team_size()
                                                   : sizing.kokkos.automatic_size());
    };
    return detail::with_team_size(
        policy, detail::choose_team_size(call, policy, functor, nearest, results...));
  } else {
    return detail::fit_domain(call, policy, functor, results...);
  }
}

/// Without a label.
template <detail::TeamPolicy Policy, class... Args>
[[nodiscard]] int team_size_max(Policy const& policy, Args&&... args) {
  return sumac::team_size_max(std::string_view(), policy, std::forward<Args>(args)...);
}

/// Without a label.
template <detail::TeamPolicy Policy, class... Args>
[[nodiscard]] int team_size_recommended(Policy const& policy, Args&&... args) {
  return sumac::team_size_recommended(std::string_view(), policy, std::forward<Args>(args)...);
}

/// Without a label.
template <detail::ExecutionPolicy Policy, class... Args>
[[nodiscard]] Policy fit(Policy const& policy, Args&&... args) {
  return sumac::fit(std::string_view(), policy, std::forward<Args>(args)...);
}

SUMAC_DETAIL_EXPLAIN(fit, "([label,] policy, functor, results...)")
SUMAC_DETAIL_EXPLAIN(team_size_max, "([label,] team policy, functor, results...)")
SUMAC_DETAIL_EXPLAIN(team_size_recommended, "([label,] team policy, functor, results...)")

/// \}

}  // namespace sumac
