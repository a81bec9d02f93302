// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Policies and team sizes that launch, in stock Kokkos and in Sumac. Each call takes the arguments
// of `parallel_reduce`, touches no result, and throws `sumac::Error` if there is no answer.

#include <algorithm>
#include <string_view>
#include <sumac/algorithms/detail/sizing.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/domain.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/kokkos_compat.hpp>
#include <sumac/core/results.hpp>
#include <sumac/core/team_policy.hpp>
#include <type_traits>
#include <utility>

namespace sumac {
namespace detail {

inline constexpr char const* ask_plan =
    "sumac::plan gives the details, and says whether sumac::parallel_reduce runs it";

/// Returns `choose(sizing)`, which is 0 if no team size launches.
template <class Policy, class Functor, class Choose, class... Results>
int choose_team_size(Call const& call, Policy const& policy, Functor const& functor,
                     Choose const& choose, Results&... results) {
  require_kokkos_running(call);
  auto const combiner = describe<Policy>(call, functor, results...).combiner;
  auto const sizing = make_team_sizing<Results...>(call, policy, functor, combiner);
  int const team_size = choose(sizing);
  if (team_size == 0)
    call.fail("no team size launches in both Kokkos and Sumac: ", sizing.why_none(), "; ",
              ask_plan);
  return team_size;
}

/// Halves the longest side of the tiles. Returns false if they are single items already.
template <compat::MDRangePolicy Policy>
bool shrink_tiles(Policy& policy) {
  auto tile = compat::tile_extents(policy);
  auto* const longest = std::max_element(tile.data(), tile.data() + Policy::rank);
  if (*longest == 1) return false;
  *longest /= 2;
  Policy smaller(policy.space(), compat::lower_bounds(policy), compat::upper_bounds(policy), tile);
  static_cast<typename Policy::traits&>(smaller) = policy;
  policy = smaller;
  return true;
}

template <class Policy, class Functor, class... Results>
Policy fit_domain(Call const& call, Policy policy, Functor const& functor, Results&... results) {
  require_kokkos_running(call);
  auto const combiner = describe<Policy>(call, functor, results...).combiner;
  while (LimitViolation const violation =
             kokkos_launch_over_domain<Results...>(policy, functor, combiner).violation) {
    if constexpr (compat::MDRangePolicy<Policy>) {
      if (shrink_tiles(policy)) continue;
    }
    call.fail("stock Kokkos cannot launch this: ", violation, "; ", ask_plan);
  }
  return policy;
}

}  // namespace detail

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
