// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Checks a reduction into bins and starts it, for one rank or as the first step across ranks.

#include <cstddef>
#include <cstdint>
#include <sumac/algorithms/detail/outputs.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/domain.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/profiling.hpp>
#include <sumac/engine/bins/dispatch.hpp>

namespace sumac::detail {

template <class A, class PolicyOrCount, class Out, class... Skipped>
constexpr bool check_bins() {
  static_assert(!TeamPolicy<PolicyOrCount>,
                "Sumac: reduce_bins takes a count, a RangePolicy or an MDRangePolicy.");
  if constexpr (TeamPolicy<PolicyOrCount>) {
    return false;
  } else {
    return check_output<A, Out>() && check_count<Skipped...>();
  }
}

/// `skipped` is a list of one destination, or of none.
template <class A, class Policy, class Function, class Out, std::size_t Rank, class... Skipped>
void bins_into(Call const& call, Policy const& policy, Function const& f,
               Strided<Out, Rank> const& out, DestinationsFor<Skipped...> const& skipped) {
  auto const domain = domain_of<Function>(call, policy);
  if constexpr (Locating<A>) require_locations_fit<A>(call, policy);
  auto const& exec = policy.space();
  KernelEvent const event(call.name(), exec);
  Workspace workspace(call, exec);
  [[maybe_unused]] std::int64_t const* const count =
      reduce_into_bins<A, typename Policy::work_tag, typename Policy::launch_bounds>(
          call, exec, workspace, domain, f, out);
  if constexpr (sizeof...(Skipped) > 0) deliver_count(call, exec, count, skipped);
}

}  // namespace sumac::detail
