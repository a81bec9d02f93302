// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Checks a reduction into bins and starts it, for one rank or as the first step across ranks.

#include <cstddef>
#include <cstdint>
#include <sumac/algorithms/detail/fill_output.hpp>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/destinations.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/item_of.hpp>
#include <sumac/arguments/detail/locations.hpp>
#include <sumac/arguments/detail/marks.hpp>
#include <sumac/arguments/detail/outputs.hpp>
#include <sumac/arguments/detail/own_indices.hpp>
#include <sumac/arguments/detail/results.hpp>
#include <sumac/backend/late_errors.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/profiling.hpp>
#include <sumac/engine/bins/dispatch.hpp>
#include <tuple>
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

/// Whether `std::ignore` stands for the count of skipped items.
template <class... Skipped>
inline constexpr bool ignores_count =
    sizeof...(Skipped) == 1 &&
    (std::is_same_v<std::remove_cvref_t<Skipped>, std::remove_cvref_t<decltype(std::ignore)>> &&
     ...);

/// The destination of that count, in a list that is empty if nothing takes it.
template <class Exec, class... Skipped>
auto count_destinations([[maybe_unused]] Call const& call, [[maybe_unused]] Skipped&... skipped) {
  if constexpr (ignores_count<Skipped...>) {
    return make_destinations();
  } else {
    return destinations_of<Exec>(call, skipped...);
  }
}

/// Edges give -1 for an item that has no bin, so an output may have that index only if the caller
/// says that it is a bin.
template <class Exec, class Out>
void require_no_bin_for_skipped([[maybe_unused]] Call const& call,
                                [[maybe_unused]] Out const& out) {
  if constexpr (HasOwnIndices<Target<Out>> && !follows_indices<Out>) {
    auto const& bins = plain_view<Exec>(call, target_of(out));
    Origin const origin = origin_of(target_of(out));
    for (std::size_t axis = 0; axis < axes_in(target_of(out)); ++axis) {
      if (origin[axis] < 0 && origin[axis] + static_cast<std::int64_t>(bins.extent(axis)) >= 0) {
        call.fail("axis ", axis,
                  " of the output has the index -1, which edges give to an item that has no bin. "
                  "With edges, pass a subview that starts at 0; if -1 is a bin of your own, pass "
                  "at_indices(out)");
      }
    }
  }
}

template <class Function, class PolicyOrCount, class Out>
decltype(auto) bins_view(Call const& call, Out& out) {
  require_no_bin_for_skipped<space_of<Function, PolicyOrCount>>(call, out);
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
    constexpr std::size_t rank = rank_of_bins<item_of<Function, PolicyOrCount>>();
    constexpr bool valid = check_output<A, space_of<Function, PolicyOrCount>, Out, rank, true>();
    if constexpr (valid && !ignores_count<Skipped...>) {
      return check_count<Skipped...>();
    } else {
      return valid;
    }
  }
}

/// `f` returns indices of `bins`, whose results go to `out`. `skipped` is a list of one
/// destination, or of none.
template <class A, bool MaySkip, class Policy, class Function, class Bins, class Out,
          std::size_t Rank, class Skipped>
void bins_into(Call const& call, Policy const& policy, Function const& f, Bins const& bins,
               Strided<Out, Rank> const& out, Skipped const& skipped) {
  auto const domain = domain_of<Function>(call, policy);
  if constexpr (Locating<A>) require_locations_fit<A>(call, policy);
  auto const& exec = policy.space();
  auto const event = begin_kernels(call, exec);
  Workspace workspace(call, exec);
  [[maybe_unused]] std::int64_t const* const count =
      reduce_into_bins<A, typename Policy::work_tag, typename Policy::launch_bounds, MaySkip>(
          call, exec, workspace, domain,
          from_first_bin<backend_for<typename Policy::execution_space>>(f, bins), out);
  if constexpr (!std::is_same_v<Skipped, DestinationsFor<>>)
    deliver_count(call, exec, count, skipped);
}

}  // namespace sumac::detail
