// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Bins that fit no shared memory, of an accumulator that atomics do not suit. In each round, a
// batch of items is sorted by bin, and each bin then takes its items as one segment. So no two
// threads share a value, and the work stays even however crowded a bin is. The sort is stable, so
// the bits are the same in every run.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/index_limits.hpp>
#include <sumac/backend/selection.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/error.hpp>
#include <sumac/engine/bins/items.hpp>
#include <sumac/engine/bins/storage.hpp>
#include <sumac/engine/primitives/cursor.hpp>
#include <sumac/engine/segments/dispatch.hpp>
#include <sumac/engine/sort/dispatch.hpp>
#include <sumac/planning/bins_plan.hpp>
#include <sumac/planning/tuning/bins.hpp>
#include <sumac/planning/tuning/grid.hpp>
#include <sumac/planning/tuning/memory.hpp>
#include <sumac/reduction/combiner.hpp>
#include <sumac/reduction/invokers.hpp>
#include <type_traits>

namespace sumac::detail {

/// The items of a batch in the order of their bins.
template <class Item>
struct SortedItems {
  Item const* fetched;
  std::uint32_t const* order;

  KOKKOS_FORCEINLINE_FUNCTION Item const& operator()(std::int64_t k) const {
    return fetched[order[k]];
  }
};

/// Each thread fetches the items of one index, and makes their bins the keys of the sort.
template <class Backend, class Tag>
struct FetchBatchKernel {
  template <class Block, class Domain, class Function, std::size_t Rank, class A, class Item>
  KOKKOS_FORCEINLINE_FUNCTION static void run(Block const& block, Domain const& domain,
                                              Function const& f, BinNumbers<Rank> const& numbers,
                                              GlobalBins<A> const& global, Item* fetched,
                                              std::uint32_t* keys, std::uint64_t first,
                                              std::uint64_t count) {
    std::uint64_t const mine = std::uint64_t{1} * block.index() * block.threads() + block.thread();
    if (mine >= count) return;
    auto const items = Stepper<Domain>(domain, first + mine, 0).next(domain, [&](auto... indices) {
      return binned_items<A, std::uint64_t>(numbers, call_with_tag<Backend, Tag>(f, indices...),
                                            indices...);
    });
    using Items = std::remove_const_t<decltype(items)>;
    static_assert(Items::size() == 1 || !compat::hides_signature<Function>,
                  "Sumac: the host cannot see how many bins a __device__ lambda returns. Write "
                  "KOKKOS_LAMBDA.");
    int skipped = 0;
    for (std::size_t k = 0; k < Items::size(); ++k) {
      std::uint64_t const slot = k * count + mine;
      keys[slot] = static_cast<std::uint32_t>(Kokkos::min(items[k].bin, numbers.box.count));
      skipped += items[k].bin == BinNumbers<Rank>::outside ? 1 : 0;
      if constexpr (std::is_same_v<Item, decltype(items[k].item)>) {
        new (fetched + slot) Item(items[k].item);
      } else {
        AddReturned<void>::add<Backend>(*new (fetched + slot) A(), items[k].item);
      }
    }
    global.count_skipped(skipped);
  }
};

template <class A, class Tag, class Bounds, class Exec, class Domain, class Function,
          std::size_t Rank>
GlobalBins<A> bins_by_sorting(Call const& call, Exec const& exec, Workspace<Exec>& workspace,
                              Domain const& domain, Function const& f,
                              BinNumbers<Rank> const& numbers) {
  using Backend = backend_for<Exec>;
  using Kernel = FetchBatchKernel<Backend, Tag>;
  using Items = BinnedItemsOf<A, Tag, Domain, Function>;
  using Item = typename Items::Item;
  using Word = std::uint32_t;
  std::uint64_t const bins = numbers.box.count;
  if (!sorts_in_32_bits(0, bins))
    call.fail(
        "there are ", bins,
        " bins, and a GPU takes fewer than 2^32 - 1 of this accumulator; reduce them in pieces");
  auto const plan_for = [&](std::uint64_t count) {
    return plan_sort_on<Word>(call, exec, count * Items::count, bins);
  };
  // Each item also has a word in the order, and one in each of the sort's arrays.
  std::size_t const bytes_per_item = sizeof(Item) + (1 + plan_for(0).arrays()) * sizeof(Word);
  std::uint64_t const indices =
      indices_to_sort(Items::count, bytes_per_item, bins * sizeof(A), domain.count);

  std::uint64_t const room = indices * Items::count;
  constexpr std::size_t alignment = std::max(alignof(Item), tuning::Memory::cache_line);
  std::size_t const item_bytes = round_up(room * sizeof(Item), alignment);
  std::uint64_t const sort_words =
      std::max(plan_for(indices).words(), plan_for(domain.count % indices).words());
  auto const global = GlobalBins<A>::reserve(
      workspace, bins, 1, alignment + item_bytes + (sort_words + room + bins + 1) * sizeof(Word));
  auto* const fetched = reinterpret_cast<Item*>(align_up(global.spare, alignment));
  auto* const keys = reinterpret_cast<Word*>(align_up(global.spare, alignment) + item_bytes);
  Word* const order = keys + sort_words;
  Word* const offsets = order + room;
  int const threads =
      std::min(tuning::Grid::spread_block,
               Backend::template resources<Kernel, Bounds>(call, exec, domain, f, numbers, global,
                                                           fetched, keys, indices, indices)
                   .max_block_threads);

  global.clear(call, exec, workspace, 1);
  for (std::uint64_t first = 0; first < domain.count; first += indices) {
    std::uint64_t const count = std::min(indices, domain.count - first);
    Backend::template launch<Kernel, Bounds>(
        call, exec, workspace,
        {static_cast<int>(divide_up<std::uint64_t>(count, threads)), threads, 1, 0}, domain, f,
        numbers, global, fetched, keys, first, count);
    sort_by_key(call, exec, workspace, plan_for(count), keys,
                Strided<Word>{offsets, {bins + 1}, {1}}, MovedPositions<Word>{{order, {room}, {1}}},
                {});
    reduce_over_segments<A>(call, exec, Strided<Word const>{offsets, {bins + 1}, {1}},
                            SortedItems<Item>{fetched, order}, merging(dense(global.values, bins)),
                            IndexLimits{0, static_cast<std::int64_t>(count * Items::count) - 1},
                            true);
  }
  return global;
}

}  // namespace sumac::detail
