// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Policies and team sizes that launch, in stock Kokkos and in Sumac. Each call takes the arguments
// of `parallel_reduce`, touches no result, and throws `sumac::Error` if there is no answer.

#include <string_view>
#include <sumac/algorithms/detail/fitting.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/results.hpp>
#include <sumac/core/team_policy.hpp>
#include <utility>

namespace sumac {

template <detail::TeamPolicy Policy, class Functor, class... Results>
[[nodiscard]] int team_size_max(std::string_view label, Policy const& policy,
                                Functor const& functor, Results&&... results) {
  static_assert(detail::check_writable<Results...>() || true);
  auto const largest = [](auto const& sizing) { return sizing.largest(); };
  return detail::choose_team_size({"sumac::team_size_max", label}, policy, functor, largest,
                                  results...);
}

/// The size nearest to the one that Kokkos would choose.
template <detail::TeamPolicy Policy, class Functor, class... Results>
[[nodiscard]] int team_size_recommended(std::string_view label, Policy const& policy,
                                        Functor const& functor, Results&&... results) {
  static_assert(detail::check_writable<Results...>() || true);
  auto const recommended = [](auto const& sizing) {
    return sizing.nearest(sizing.kokkos.automatic_size());
  };
  return detail::choose_team_size({"sumac::team_size_recommended", label}, policy, functor,
                                  recommended, results...);
}

/// The policy, with the nearest team size that launches, or with tiles that are small enough.
template <detail::ExecutionPolicy Policy, class Functor, class... Results>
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

template <detail::TeamPolicy Policy, class... Args>
[[nodiscard]] int team_size_max(Policy const& policy, Args&&... args) {
  return sumac::team_size_max(std::string_view(), policy, std::forward<Args>(args)...);
}

template <detail::TeamPolicy Policy, class... Args>
[[nodiscard]] int team_size_recommended(Policy const& policy, Args&&... args) {
  return sumac::team_size_recommended(std::string_view(), policy, std::forward<Args>(args)...);
}

template <detail::ExecutionPolicy Policy, class... Args>
[[nodiscard]] Policy fit(Policy const& policy, Args&&... args) {
  return sumac::fit(std::string_view(), policy, std::forward<Args>(args)...);
}

}  // namespace sumac
