// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <sumac/arguments/detail/marks.hpp>
#include <sumac/arguments/detail/mistakes.hpp>
#include <sumac/base/kokkos_compat.hpp>
#include <sumac/engine/team/nested_reduce.hpp>
#include <sumac/teams/detail/in_kernel.hpp>
#include <type_traits>
#include <utility>

namespace sumac {

/// In a kernel, replaces each thread's accumulator, number or reducer's value with the merge over
/// the team. It needs no scratch memory, and applies no `final`.
///
/// Every thread of the team must call it; those with `!active` contribute nothing. A thread counts
/// once, with the value of its first vector lane, and all threads and lanes receive the result.
template <class Member, class Result, class Flag = bool>
  requires Kokkos::is_team_handle_v<Member>
KOKKOS_FORCEINLINE_FUNCTION void team_reduce(Member const& team, Result&& result,
                                             Flag active = true) {
  static_assert(std::is_same_v<Flag, bool>,
                "Sumac: team_reduce(team, result, active) takes one result and a bool. Reduce "
                "several results in a call each, or as one accumulator.");
  constexpr bool wrapped = detail::is_into<Result>;
  static_assert(!wrapped,
                "Sumac: team_reduce(team, result) already merges what the result holds. Leave out "
                "into.");
  if constexpr (detail::CheckResultsInKernel<Result>::value && !wrapped) {
    auto const combiner = detail::part_in_kernel(result);
    auto& value = detail::value_in(result);
    if (!active) combiner.init(&value);
    detail::merge_over_team(team, combiner, value);
  }
}

SUMAC_DETAIL_EXPLAIN(team_reduce,
                     "(team, result[, active]); for a nested range, call parallel_reduce")

}  // namespace sumac
