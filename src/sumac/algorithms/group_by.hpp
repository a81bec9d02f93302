// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string_view>
#include <sumac/algorithms/detail/bins.hpp>
#include <sumac/algorithms/detail/fill_output.hpp>
#include <sumac/algorithms/detail/groups.hpp>
#include <sumac/arguments/detail/apart.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/mistakes.hpp>
#include <sumac/arguments/detail/outputs.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <utility>

namespace sumac {

/// Lists indices by key, as particles are listed by cell. `key(i)` is a group, counted from 0, and
/// `offsets` has one entry more than there are groups. `order` has one for each index. From
/// `offsets(g)` up to `offsets(g + 1)` it gets the indices with key `g`, ascending.
///
/// A key outside the groups is an error, unless `skipped` is given, as for `reduce_bins`. Such
/// indices come last in `order`. `key` is called once for each index, and may read the outputs.
///
/// On a GPU it waits only if `skipped` is a variable, or the kernel cannot write an output.
template <detail::PolicyOrCount PolicyOrCount, detail::NoLabel Key, detail::Output Offsets,
          detail::Output Order, class... Skipped>
void group_by(std::string_view label, PolicyOrCount const& policy_or_count, Key const& key,
              Offsets&& offsets, Order&& order, Skipped&&... skipped) {
  if constexpr (detail::check_groups<PolicyOrCount, Key, Offsets, Order, Skipped...>()) {
    using Exec = detail::space_of<Key, PolicyOrCount>;
    detail::Call const call{"sumac::group_by", label};
    auto const& policy = detail::as_policy<Key>(call, policy_or_count);
    auto const& offset_view = detail::output_view<Exec, 1>(call, offsets);
    auto const& order_view = detail::output_view<Exec, 1>(call, order);
    auto const counted = detail::count_destinations<Exec>(call, skipped...);
    detail::require_apart(call, offset_view, order_view);
    detail::require_apart(call, counted, offset_view, order_view);
    detail::require_deliverable(call, policy.space(), counted);
    detail::list_groups<(sizeof...(Skipped) > 0)>(call, policy, key, offset_view, order_view,
                                                  counted);
  }
}

/// Without a label.
template <detail::PolicyOrCount PolicyOrCount, detail::NoLabel Key, detail::Output Offsets,
          detail::Output Order, class... Skipped>
void group_by(PolicyOrCount const& policy_or_count, Key const& key, Offsets&& offsets,
              Order&& order, Skipped&&... skipped) {
  sumac::group_by(std::string_view(), policy_or_count, key, std::forward<Offsets>(offsets),
                  std::forward<Order>(order), std::forward<Skipped>(skipped)...);
}

SUMAC_DETAIL_EXPLAIN(group_by, "([label,] policy or count, key, offsets, order[, skipped])")

}  // namespace sumac
