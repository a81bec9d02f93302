// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Checks a reduction into bins and starts it, for one rank or as the first step across ranks.

#include <cstddef>
#include <cstdint>
#include <sumac/algorithms/detail/arguments.hpp>
#include <sumac/algorithms/detail/locations.hpp>
#include <sumac/algorithms/detail/narrowing.hpp>
#include <sumac/algorithms/detail/outputs.hpp>
#include <sumac/algorithms/detail/own_indices.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/domain.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/profiling.hpp>
#include <sumac/core/view_like.hpp>
#include <sumac/engine/bins/dispatch.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// How many coordinates the bins have in what a function returns.
template <class Returned>
constexpr std::size_t rank_of_bins() {
  if constexpr (BinAndItem<Returned>) {
    return entries_in<std::remove_cvref_t<decltype(Returned::first)>>;
  } else if constexpr (is_kokkos_array<Returned>) {
    return rank_of_bins<typename Returned::value_type>();
  } else {
    return 1;
  }
}

template <class Function, class PolicyOrCount, class Out>
decltype(auto) bins_view(Call const& call, Out const& out) {
  return output_view<space_of<Function, PolicyOrCount>,
                     rank_of_bins<item_of<Function, PolicyOrCount>>()>(call, out);
}

template <class A, class PolicyOrCount, class Function, class Out, class... Skipped>
constexpr bool check_bins() {
  static_assert(!TeamPolicy<PolicyOrCount>,
                "Sumac: reduce_bins takes a count, a RangePolicy or an MDRangePolicy.");
  if constexpr (TeamPolicy<PolicyOrCount>) {
    return false;
  } else {
    using View = std::remove_cvref_t<decltype(bins_view<Function, PolicyOrCount>(
        std::declval<Call>(), std::declval<Out const&>()))>;
    return check_not_at_indices<Out>() && check_output<A, View>() && check_count<Skipped...>();
  }
}

/// `f`, or for an OffsetView a function whose bins start at 0.
template <class Exec, class Function, class Bins>
decltype(auto) from_first_bin(Function const& f, [[maybe_unused]] Bins const& bins) {
  if constexpr (OffsetViewLike<Bins>) {
    return BinsFromOrigin<backend_for<Exec>, Function>{{f}, origin_of(bins)};
  } else {
    return f;
  }
}

/// `f` returns indices of `bins`, whose results go to `out`. `skipped` is a list of one
/// destination, or of none.
template <class A, class Policy, class Function, class Bins, class Out, std::size_t Rank,
          class... Skipped>
void bins_into(Call const& call, Policy const& policy, Function const& f, Bins const& bins,
               Strided<Out, Rank> const& out, DestinationsFor<Skipped...> const& skipped) {
  auto const domain = domain_of<Function>(call, policy);
  if constexpr (Locating<A>) require_locations_fit<A>(call, policy);
  auto const& exec = policy.space();
  KernelEvent const event(call.name(), exec);
  Workspace workspace(call, exec);
  [[maybe_unused]] std::int64_t const* const count =
      reduce_into_bins<A, typename Policy::work_tag, typename Policy::launch_bounds>(
          call, exec, workspace, domain, from_first_bin<typename Policy::execution_space>(f, bins),
          out);
  if constexpr (sizeof...(Skipped) > 0) deliver_count(call, exec, count, skipped);
}

}  // namespace sumac::detail
