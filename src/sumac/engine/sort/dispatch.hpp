// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The entry point for listing items by key: a stable radix sort of only the bits that the keys use.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/backend/selection.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/fault.hpp>
#include <sumac/base/strided.hpp>
#include <sumac/engine/primitives/fill.hpp>
#include <sumac/engine/sort/grid.hpp>
#include <sumac/engine/sort/pass.hpp>
#include <sumac/engine/sort/workers.hpp>
#include <sumac/planning/sort_plan.hpp>

namespace sumac::detail {

template <class Exec>
concept SortsWithLanes = backend_for<Exec>::lanes > 1;

/// Whether 32 bits hold every key and the number of items.
constexpr bool sorts_in_32_bits(std::uint64_t items, std::uint64_t groups) {
  return (items | (groups + 1)) >> 32 == 0;
}

template <class Word, class Exec>
SortPlan plan_sort_on([[maybe_unused]] Call const& call, Exec const& exec, std::uint64_t items,
                      std::uint64_t groups) {
  if constexpr (SortsWithLanes<Exec>) {
    return plan_sort_on_grid<Word>(call, exec, items, groups);
  } else {
    return plan_sort_by_workers(items, groups, exec.concurrency());
  }
}

/// What becomes of the count of items that have no group.
struct SkippedKeys {
  /// Where it is stored, or null.
  std::int64_t* count = nullptr;
  /// Raised if there are any, unless it is empty.
  Alarm alarm{};
};

/// Finds where each group starts, and where the last ends.
template <class Word, class Offset>
struct StoreOffsets {
  /// After one pass, the end of each group. After more, null.
  Word const* ends;
  Word const* sorted_keys;
  std::uint64_t items;
  Strided<Offset> offsets;
  SkippedKeys skipped;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::uint64_t group) const {
    Word const start = group == 0        ? 0
                       : ends != nullptr ? ends[group - 1]
                                         : keys_below(static_cast<Word>(group));
    offsets(group) = static_cast<Offset>(start);
    if (group + 1 < offsets.extent[0]) return;
    if (skipped.count != nullptr) *skipped.count = static_cast<std::int64_t>(items - start);
    if (start < items && skipped.alarm.fault != nullptr)
      skipped.alarm.raise(
          {Fault::skipped_keys, static_cast<double>(items - start), static_cast<double>(group)});
  }

 private:
  /// A search for each group takes the same time however many of them are empty.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Word keys_below(Word group) const {
    Word first = 0;
    for (auto length = static_cast<Word>(items); length > 0; length /= 2) {
      Word const half = length - length / 2;
      first += sorted_keys[first + half - 1] < group ? half : 0;
    }
    return first;
  }
};

/// Lists the positions of the keys in `order`, group by group and ascending, and those without a
/// group last. `memory` has the plan's `words()`, and starts with the keys.
template <class Exec, class Word, class Offset, class Out>
void sort_by_key(Call const& call, Exec const& exec, Workspace<Exec>& workspace,
                 SortPlan const& plan, Word* memory, Strided<Offset> const& offsets,
                 MovedPositions<Out> const& order, SkippedKeys const& skipped) {
  auto const array = [&](int number) { return memory + number * plan.array_stride(); };
  auto const run = [&](SortPass<Word> const& pass, auto const& moved) {
    if constexpr (SortsWithLanes<Exec>) {
      pass_on_grid(call, exec, workspace, plan.threads, pass, moved);
    } else {
      pass_by_workers(exec, pass, moved);
    }
  };
  Word* const totals = array(static_cast<int>(plan.arrays()));
  SortPass<Word> pass{
      array(0),   nullptr,         nullptr,    totals + plan.digits(),           totals,
      plan.items, plan.span_items, plan.spans, static_cast<Word>(plan.digits()), plan.digit_bits,
      0};
  // Keys go back and forth between arrays 0 and 1, and positions between 2 and 3.
  for (int number = 0; number + 1 < plan.passes; ++number) {
    Word* const positions = array(2 + number % 2);
    pass.moved_keys = array((number + 1) % 2);
    run(pass, MovedPositions<Word>{{positions, {plan.items}, {1}}});
    pass.keys = pass.moved_keys;
    pass.positions = positions;
    pass.shift += plan.digit_bits;
  }
  pass.moved_keys = plan.passes > 1 ? array(plan.passes % 2) : nullptr;
  run(pass, order);
  store_each(call, exec, workspace, plan.groups + 1,
             StoreOffsets<Word, Offset>{plan.passes == 1 ? pass.counts_of(plan.spans - 1) : nullptr,
                                        pass.moved_keys, plan.items, offsets, skipped});
}

}  // namespace sumac::detail
