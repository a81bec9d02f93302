// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The entry point for listing items by key: a stable radix sort of only the bits that the keys use.

#include <Kokkos_Core.hpp>
#include <bit>
#include <cstdint>
#include <sumac/backend/selection.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/fault.hpp>
#include <sumac/base/strided.hpp>
#include <sumac/engine/primitives/fill.hpp>
#include <sumac/engine/sort/grid.hpp>
#include <sumac/engine/sort/pass.hpp>
#include <sumac/engine/sort/workers.hpp>
#include <sumac/planning/sort_plan.hpp>
#include <sumac/planning/tuning/sort.hpp>
#include <utility>

namespace sumac::detail {

template <class Exec>
concept SortsWithLanes = backend_for<Exec>::lanes > 1;

/// Whether 32 bits hold every key and the number of items, rounded up to whole tiles.
constexpr bool sorts_in_32_bits(std::uint64_t items, std::uint64_t groups) {
  return ((items + (1 << 16)) | (groups + 1)) >> 32 == 0;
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

/// Finds where each group starts, and where the last ends. A thread takes `Run` neighbours.
template <class Word, class Offset, std::uint64_t Run>
struct StoreOffsets {
  /// After one pass, the end of each group. After more, null.
  Word const* ends;
  Word const* sorted_keys;
  std::uint64_t items;
  Strided<Offset> offsets;
  SkippedKeys skipped;

  [[nodiscard]] std::uint64_t threads() const { return divide_up(offsets.extent[0], Run); }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::uint64_t thread) const {
    std::uint64_t const end = Kokkos::min((thread + 1) * Run, offsets.extent[0]);
    Word start = ends != nullptr ? 0 : keys_below(static_cast<Word>(thread * Run));
    for (std::uint64_t group = thread * Run; group < end; ++group) {
      if (ends != nullptr) {
        start = group == 0 ? 0 : ends[group - 1];
      } else if constexpr (Run > 1) {
        while (start < items && sorted_keys[start] < group) ++start;
      }
      offsets(group) = static_cast<Offset>(start);
    }
    if (end < offsets.extent[0]) return;
    if (skipped.count != nullptr) *skipped.count = static_cast<std::int64_t>(items - start);
    if (start < items && skipped.alarm.fault != nullptr)
      skipped.alarm.raise(
          {Fault::skipped_keys, static_cast<double>(items - start), static_cast<double>(end - 1)});
  }

 private:
  /// A search takes the same time however the items are spread over the groups.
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
  auto const array = [&](int number) { return memory + number * SortPlan::padded(plan.items); };
  Word* const totals = array(static_cast<int>(plan.arrays()));
  Word const* keys = array(0);
  Word const* positions = nullptr;
  auto const run = [&](int number, Word* moved_keys, auto const& moved) {
    auto const digits = static_cast<Word>(plan.digits(number));
    SortPass<Word> const pass{std::exchange(keys, moved_keys),
                              positions,
                              moved_keys,
                              totals + SortPlan::padded(plan.most_digits()),
                              totals,
                              plan.items,
                              plan.span_items,
                              plan.spans,
                              digits,
                              number * plan.digit_bits,
                              static_cast<Word>(std::bit_ceil(plan.digits(number)) - 1)};
    if constexpr (SortsWithLanes<Exec>) {
      return pass_on_grid(call, exec, workspace, plan.threads, pass, moved);
    } else {
      return pass_by_workers(exec, pass, moved);
    }
  };
  // Keys go back and forth between arrays 0 and 1, and positions between 2 and 3.
  int const last = plan.passes - 1;
  for (int number = 0; number < last; ++number) {
    run(number, array((number + 1) % 2),
        MovedPositions<Word>{{array(2 + number % 2), {plan.items}, {1}}});
    positions = array(2 + number % 2);
  }
  Word const* const ends = run(last, last > 0 ? array(plan.passes % 2) : nullptr, order);
  StoreOffsets<Word, Offset, SortsWithLanes<Exec> ? 1 : tuning::Sort::offsets_per_search> const
      store{last == 0 ? ends : nullptr, keys, plan.items, offsets, skipped};
  store_each(call, exec, workspace, store.threads(), store);
}

}  // namespace sumac::detail
