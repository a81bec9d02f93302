// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Checks the arguments of `group_by`, fetches its keys, and starts the sort.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <limits>
#include <sumac/algorithms/detail/bins.hpp>
#include <sumac/algorithms/detail/fill_output.hpp>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/index_limits.hpp>
#include <sumac/arguments/detail/item_of.hpp>
#include <sumac/arguments/detail/marks.hpp>
#include <sumac/backend/late_errors.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/kernel_copy.hpp>
#include <sumac/engine/primitives/fill.hpp>
#include <sumac/engine/sort/dispatch.hpp>
#include <sumac/reduction/invokers.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

template <class Out, class Exec>
constexpr bool holds_indices() {
  if constexpr (IsMarked<Out> || (rank_of<Target<Out>> != 1 && rank_of<Target<Out>> != any_rank)) {
    return false;
  } else {
    using Element = typename PlainView<Exec, Out, 1>::value_type;
    return Integer<Element> && !std::is_const_v<Element>;
  }
}

template <class PolicyOrCount, class Key, class Offsets, class Order, class... Skipped>
constexpr bool check_groups() {
  if constexpr (TeamPolicy<PolicyOrCount> || compat::MDRangePolicy<PolicyOrCount>) {
    static_assert(never<Key>, "Sumac: group_by takes a count or a RangePolicy.");
    return false;
  } else if constexpr (!holds_indices<Offsets, space_of<Key, PolicyOrCount>>() ||
                       !holds_indices<Order, space_of<Key, PolicyOrCount>>()) {
    static_assert(
        never<Key>,
        "Sumac: the offsets and the order of group_by have one dimension, hold integers that "
        "are not const, and take neither into nor at_indices.");
    return false;
  } else if constexpr (!check_lasts<outlives_call<Offsets> && outlives_call<Order>>()) {
    return false;
  } else if constexpr (ignores_count<Skipped...>) {
    return true;
  } else {
    return check_count<Skipped...>();
  }
}

/// In the kernel, since the host cannot see what a `__device__` lambda returns.
template <class Found, bool valid = std::is_integral_v<Found> || std::is_enum_v<Found>>
struct CheckKey : std::bool_constant<valid> {
  static_assert(valid,
                "Sumac: the key of group_by returns an integer. Turn a coordinate into one with "
                "UniformEdges or its kin.");
};

template <class Backend, class Tag, class Index, class Key, class Word>
struct FetchKeys {
  KernelCopy<Backend, Key> key;
  Index begin;
  std::uint64_t groups;
  Word* __restrict__ keys;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::uint64_t position) const {
    auto const found = call_with_tag<Backend, Tag>(
        key.function, static_cast<Index>(static_cast<std::uint64_t>(begin) + position));
    // A negative key becomes too large.
    if constexpr (CheckKey<std::remove_const_t<decltype(found)>>::value)
      keys[position] = static_cast<Word>(Kokkos::min(static_cast<std::uint64_t>(found), groups));
  }
};

/// `skipped` is a list of one destination, or of none.
template <class Word, bool MaySkip, class Policy, class Index, class Key, class Offset, class Out,
          class Skipped>
void sort_indices(Call const& call, Policy const& policy, Line<Index> const& line, Key const& key,
                  Strided<Offset> const& offsets, Strided<Out> const& order,
                  Skipped const& skipped) {
  using Exec = typename Policy::execution_space;
  Exec const& exec = policy.space();
  auto const event = begin_kernels(call, exec);
  SortPlan const plan = plan_sort_on<Word>(call, exec, line.count, offsets.size() - 1);
  Workspace workspace(call, exec);
  constexpr std::size_t line_bytes = tuning::Memory::cache_line;
  std::byte* const memory = workspace.reserve(
      Area::values, line_bytes + saturated_bytes(plan.words(), sizeof(Word)), line_bytes);
  auto* const count = reinterpret_cast<std::int64_t*>(memory);
  auto* const keys = reinterpret_cast<Word*>(memory + line_bytes);
  store_each(call, exec, workspace, line.count,
             FetchKeys<backend_for<Exec>, typename Policy::work_tag, Index, Key, Word>{
                 {key}, line.begin, plan.groups, keys});
  with_alarm<!MaySkip>(call, exec, [&](Alarm const& alarm) {
    sort_by_key(call, exec, workspace, plan, keys, offsets,
                MovedPositions<Out>{order, static_cast<std::uint64_t>(line.begin)}, {count, alarm});
  });
  if constexpr (!std::is_same_v<Skipped, DestinationsFor<>>)
    deliver_count(call, exec, count, skipped);
}

template <bool MaySkip, class Policy, class Key, class Offsets, class Order, class Skipped>
void list_groups(Call const& call, Policy const& policy, Key const& key, Offsets const& offsets,
                 Order const& order, Skipped const& skipped) {
  auto const line = domain_of<Key>(call, policy);
  if (offsets.size() == 0)
    call.fail("the offsets have no entries; give them one more than there are groups");
  if (order.size() != line.count)
    call.fail("there are ", line.count, " indices, and the order has ", order.size(),
              " entries; make them equal");
  require_indices_fit<typename Order::value_type>(call, "the order's type", policy.begin(),
                                                  policy.end());
  if (constexpr auto most = std::numeric_limits<typename Offsets::value_type>::max();
      std::cmp_greater(line.count, +most))
    call.fail("there are ", line.count, " indices, but the offsets' type holds only ", +most,
              "; make it std::int64_t");
  require_writable_output(call, policy.space(), order);
  fill_output(call, policy.space(), offsets, [&](auto const& offset_array) {
    fill_output(call, policy.space(), order, [&](auto const& order_array) {
      if (sorts_in_32_bits(line.count, offsets.size() - 1)) {
        sort_indices<std::uint32_t, MaySkip>(call, policy, line, key, offset_array, order_array,
                                             skipped);
      } else {
        sort_indices<std::uint64_t, MaySkip>(call, policy, line, key, offset_array, order_array,
                                             skipped);
      }
    });
  });
}

}  // namespace sumac::detail
