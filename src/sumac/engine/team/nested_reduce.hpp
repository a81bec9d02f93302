// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Reduces a nested range inside a user's kernel, with no scratch memory of its own. A merger, of
// host threads or of a GPU's lanes, leaves the total of a value with all who share the range.

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstddef>
#include <sumac/backend/cuda_hip/team_lanes.hpp>
#include <sumac/backend/sycl/team_lanes.hpp>
#include <sumac/backend/team_lanes.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/kokkos_compat.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/engine/team/host_members.hpp>
#include <sumac/engine/team/host_merge.hpp>
#include <sumac/engine/team/lane_merge.hpp>
#include <sumac/engine/team/nested_parts.hpp>
#include <sumac/reduction/combiner.hpp>
#include <sumac/reduction/combiner_traits.hpp>
#include <sumac/reduction/working_forms.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

template <std::size_t I, class Merger, class Combiner>
KOKKOS_FORCEINLINE_FUNCTION void merge_part(Merger const& merger,
                                            [[maybe_unused]] Combiner const& combiner,
                                            typename Combiner::value_type& value) {
  auto& part = *Combiner::template slice<I>(&value);
  if constexpr (part_has_team_form<Combiner, I>) {
    using Form = typename part_traits<Combiner, I>::team_form;
    static_assert(TeamForm<Form, typename part_of<Combiner, I>::value_type, Merger>);
    Form::merge(merger, part);
  } else {
    merger.merge(part, combiner.template part<I>());
  }
}

/// Merges all parts of a value at once, unless some have a team form.
template <class Merger, class Combiner, std::size_t... Is>
KOKKOS_FORCEINLINE_FUNCTION void merge_parts(Merger const& merger, Combiner const& combiner,
                                             typename Combiner::value_type& value,
                                             std::index_sequence<Is...>) {
  if constexpr (uses_team_form<Combiner>) {
    (merge_part<Is>(merger, combiner, value), ...);
  } else {
    merger.merge(value, combiner);
  }
}

/// The merger of those who share `scope`, a nested range or a team's member, on a GPU.
template <compat::Nesting nesting, class Exec, class Scope>
KOKKOS_FORCEINLINE_FUNCTION auto lane_merger(Scope const& scope) {
  return LaneMerger<nesting, TeamLanesOf<Exec>>{TeamLanesOf<Exec>(scope)};
}

/// Merges `value` over those who share `scope`, and leaves them all the total.
template <compat::Nesting nesting, class Exec, class Scope, class Combiner>
KOKKOS_FORCEINLINE_FUNCTION void merge_over([[maybe_unused]] Scope const& scope,
                                            [[maybe_unused]] Combiner const& combiner,
                                            [[maybe_unused]] typename Combiner::value_type& value) {
  [[maybe_unused]] typename Combiner::part_indices const parts;
  if constexpr (!has_host_threads<Exec>) {
    static_assert(CheckOwnsNothing<typename Combiner::value_type>::value);
    KOKKOS_IF_ON_DEVICE((merge_parts(lane_merger<nesting, Exec>(scope), combiner, value, parts);))
  } else if constexpr (nesting == compat::Nesting::lanes) {
    merge_parts(SingleLaneMerger{}, combiner, value, parts);
  } else {
    auto const& team = compat::team_of(scope);
    merge_parts(HostMerger<std::remove_cvref_t<decltype(team)>>{team}, combiner, value, parts);
  }
}

/// Every thread gives the value of its first lane, and every lane receives the team's.
template <class Member, class Combiner>
KOKKOS_FORCEINLINE_FUNCTION void merge_over_team(Member const& team, Combiner const& combiner,
                                                 typename Combiner::value_type& value) {
  merge_over<compat::Nesting::threads, typename Member::execution_space>(team, combiner, value);
}

/// Calls `step(indices...)` for this thread's or lane's share of a nested range.
template <class Exec, class Range, class Step>
KOKKOS_FORCEINLINE_FUNCTION void walk_nested([[maybe_unused]] Range const& range,
                                             [[maybe_unused]] Step const& step) {
  if constexpr (compat::NestedMDRange<Range>) {
    Kokkos::parallel_for(range, [&](std::integral auto... i) { step(i...); });
  } else if constexpr (has_host_threads<Exec>) {
    auto const end = range.end;
    for (auto i = range.start; i < end; ++i) step(i);
  } else {
    KOKKOS_IF_ON_DEVICE(
        (lane_merger<compat::nesting<Range>, Exec>(range).walk(range.start, range.end, step);))
  }
}

/// `visit(value, indices...)` adds an item, and `deliver(parts...)` takes the totals, each of which
/// has the members of a `StoredTotal`.
template <class Range, class Combiner, std::size_t... Is, class Visit, class Deliver>
KOKKOS_FORCEINLINE_FUNCTION void reduce_nested([[maybe_unused]] Range const& range,
                                               [[maybe_unused]] Combiner const& combiner,
                                               [[maybe_unused]] std::index_sequence<Is...> parts,
                                               [[maybe_unused]] Visit const& visit,
                                               [[maybe_unused]] Deliver const& deliver) {
  constexpr compat::Nesting nesting = compat::nesting<Range>;
  using Exec = typename compat::member_of<Range>::execution_space;
  if constexpr (!has_host_threads<Exec> && uses_register_form<Combiner>) {
    [[maybe_unused]] auto const walk = [&](auto const& step)
                                           SUMAC_DETAIL_INLINED { walk_nested<Exec>(range, step); };
    KOKKOS_IF_ON_DEVICE((reduce_through_register_forms(lane_merger<nesting, Exec>(range), combiner,
                                                       parts, walk, visit, deliver);))
  } else {
    typename Combiner::value_type value{};
    combiner.init(&value);
    walk_nested<Exec>(range,
                      [&](auto... indices) SUMAC_DETAIL_INLINED { visit(&value, indices...); });
    merge_over<nesting, Exec>(range, combiner, value);
    combiner.final(&value);
    deliver(StoredTotal<typename part_of<Combiner, Is>::value_type>{
        *Combiner::template slice<Is>(&value)}...);
  }
}

}  // namespace sumac::detail
