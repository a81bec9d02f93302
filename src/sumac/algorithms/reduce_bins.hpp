// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>
#include <sumac/algorithms/detail/narrowing.hpp>
#include <sumac/algorithms/detail/outputs.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/domain.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/profiling.hpp>
#include <sumac/engine/axes/dispatch.hpp>
#include <sumac/engine/bins/grid.hpp>
#include <sumac/engine/bins/host.hpp>
#include <type_traits>
#include <utility>

namespace sumac {
namespace detail {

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
template <class A, class Policy, class Function, class Array, class... Skipped>
void bins_into(Call const& call, Policy const& policy, Function const& f, Array const& out,
               DestinationsFor<Skipped...> const& skipped) {
  using Exec = typename Policy::execution_space;
  using Tag = typename Policy::work_tag;
  auto const domain = domain_of<Function>(call, policy);
  if constexpr (Locating<A>) require_locations_fit<A>(call, policy);
  BinNumbers<axes_for(Array::rank)> const numbers{out.row_major_box()};

  Exec const& exec = policy.space();
  KernelEvent const event(call.name(), exec);
  Workspace workspace(call, exec);
  GlobalBins<A> const bins = [&] {
    if constexpr (std::is_same_v<backend_for<Exec>, HostBackend>) {
      return bins_on_host<A, Tag>(exec, workspace, domain, f, numbers);
    } else {
      return bins_on_grid<A, Tag, typename Policy::launch_bounds>(call, exec, workspace, domain, f,
                                                                  numbers);
    }
  }();
  merge_partials(call, exec, workspace, numbers.box, Partials<A>{bins.values, bins.count},
                 bins.copies, out.row_major_outputs());
  if constexpr (sizeof...(Skipped) > 0) deliver_count(call, exec, bins.skipped, skipped);
}

}  // namespace detail

/// `f(indices...)` returns `Kokkos::pair{bin, what to add}`, and `out` gets each bin's reduction.
/// An item whose bin lies outside `out` is skipped; an optional last result gets their number.
template <class A, detail::PolicyOrCount PolicyOrCount, class Function, detail::KokkosView Out,
          class... Skipped>
void reduce_bins(detail::Label<A, detail::binned_item_of<Function, PolicyOrCount>> label,
                 PolicyOrCount const& policy_or_count, Function const& f, Out const& out,
                 Skipped&&... skipped) {
  if constexpr (detail::check_bins<A, PolicyOrCount, Out, Skipped...>()) {
    detail::Call const call{"sumac::reduce_bins", label};
    auto const& policy = detail::as_policy<Function>(call, policy_or_count);
    auto const counted = detail::make_destinations(detail::destination_of(call, skipped, 1)...);
    detail::require_apart(call, counted, out);
    detail::require_deliverable(call, policy.space(), counted);
    detail::fill_output(call, policy.space(), out, [&](auto const& array) {
      detail::bins_into<A>(call, policy, f, array, counted);
    });
  }
}

template <class A, detail::PolicyOrCount PolicyOrCount, class Function, detail::KokkosView Out,
          class... Skipped>
void reduce_bins(PolicyOrCount const& policy_or_count, Function const& f, Out const& out,
                 Skipped&&... skipped) {
  sumac::reduce_bins<A>(std::string_view(), policy_or_count, f, out,
                        std::forward<Skipped>(skipped)...);
}

template <class A, detail::PolicyOrCount PolicyOrCount, class Function, detail::KokkosView Out,
          class... Skipped>
  requires detail::Narrows<A, detail::binned_item_of<Function, PolicyOrCount>>
SUMAC_DETAIL_NARROWS void reduce_bins(PolicyOrCount const& policy_or_count, Function const& f,
                                      Out const& out, Skipped&&... skipped) {
  sumac::reduce_bins<A>(std::string_view(), policy_or_count, f, out,
                        std::forward<Skipped>(skipped)...);
}

}  // namespace sumac
