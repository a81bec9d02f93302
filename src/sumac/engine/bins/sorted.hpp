// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Bins that fit no shared memory, of an accumulator that atomics cannot merge. In each round, a
// batch of items is sorted by bin, and each bin then takes its items as one segment. So no two
// threads share a value, and the work stays even however crowded a bin is. The order within a bin
// is that in which its items drew their places, and may vary.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>
#include <sumac/arguments/detail/destinations.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/index_limits.hpp>
#include <sumac/backend/concepts.hpp>
#include <sumac/backend/selection.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/error.hpp>
#include <sumac/engine/bins/items.hpp>
#include <sumac/engine/bins/storage.hpp>
#include <sumac/engine/primitives/batches.hpp>
#include <sumac/engine/primitives/cursor.hpp>
#include <sumac/engine/primitives/fill.hpp>
#include <sumac/engine/scan/dispatch.hpp>
#include <sumac/engine/segments/dispatch.hpp>
#include <sumac/planning/bins_plan.hpp>
#include <sumac/planning/tuning/bins.hpp>
#include <sumac/planning/tuning/grid.hpp>
#include <sumac/planning/tuning/memory.hpp>
#include <sumac/reduction/combiner.hpp>
#include <sumac/reduction/invokers.hpp>
#include <type_traits>

namespace sumac::detail {

/// One batch of items on its way into the order of their bins.
template <class Item>
struct SortingBatch {
  static constexpr std::uint64_t skipped = ~std::uint64_t{0};

  /// For each fetched item, its bin times `most_sorted_items` plus its place in the bin.
  std::uint64_t* places;
  Item* fetched;
  Item* sorted;
  /// The number of items in each bin, and once scanned where each bin's begin.
  unsigned* offsets;

  KOKKOS_FUNCTION void operator()(std::uint64_t k) const {
    std::uint64_t const place = places[k];
    if (place == skipped) return;
    new (sorted + offsets[place / tuning::Bins::most_sorted_items] +
         place % tuning::Bins::most_sorted_items) Item(fetched[k]);
  }
};

struct CountsToOffsets {
  unsigned* counts;

  KOKKOS_FUNCTION void operator()(std::int64_t bin, unsigned& before, bool final) const {
    unsigned const count = counts[bin];
    if (final) counts[bin] = before;
    before += count;
  }
};

/// Each thread fetches the items of one index, and draws their places.
template <class Backend, class Tag>
struct DrawPlacesKernel {
  template <class Block, class Domain, class Function, std::size_t Rank, class A, class Item>
  KOKKOS_FORCEINLINE_FUNCTION static void run(Block const& block, Domain const& domain,
                                              Function const& f, BinNumbers<Rank> const& numbers,
                                              GlobalBins<A> const& global,
                                              SortingBatch<Item> const& batch, std::uint64_t first,
                                              std::uint64_t count) {
    constexpr std::uint64_t outside = BinNumbers<Rank>::outside;
    std::uint64_t const mine = std::uint64_t{1} * block.index() * block.threads() + block.thread();
    auto const fetch = [&](auto... indices) {
      return binned_items<A, std::uint64_t>(numbers, call_with_tag<Backend, Tag>(f, indices...),
                                            indices...);
    };
    Stepper<Domain> stepper(domain, first + mine, 0);
    using Items = decltype(stepper.next(domain, fetch));
    static_assert(Items::size() == 1 || !compat::hides_signature<Function>,
                  "Sumac: the host cannot see how many bins a __device__ lambda returns. Write "
                  "KOKKOS_LAMBDA.");
    Vacancy<Items> items;
    if (mine < count) new (&items.value) Items(stepper.next(domain, fetch));

    int skipped = 0;
    for (std::size_t k = 0; k < Items::size(); ++k) {
      std::uint64_t const bin = mine < count ? items.value[k].bin : outside;
      unsigned const place = draw_place(block, batch.offsets, bin, bin != outside);
      if (mine >= count) continue;
      std::uint64_t const slot = k * count + mine;
      batch.places[slot] =
          bin == outside ? batch.skipped : bin * tuning::Bins::most_sorted_items + place;
      skipped += bin == outside ? 1 : 0;
      if constexpr (std::is_same_v<Item, decltype(items.value[k].item)>) {
        new (batch.fetched + slot) Item(items.value[k].item);
      } else {
        AddReturned<void>::add<Backend>(*new (batch.fetched + slot) A(), items.value[k].item);
      }
    }
    global.count_skipped(skipped);
  }

 private:
  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION static unsigned draw_place([[maybe_unused]] Block const& block,
                                                         unsigned* counts, std::uint64_t bin,
                                                         bool wanted) {
    if constexpr (LaneBlock<Block>) {
      // A policy's launch bounds may leave a warp incomplete.
      if (block.threads() % Block::lanes == 0) return draw_in_warp(block, counts, bin, wanted);
    }
    return wanted ? Kokkos::atomic_fetch_add(counts + bin, 1U) : 0;
  }

  /// The first lane draws for all that want its bin, as in sorted or peaked input most do.
  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION static unsigned draw_in_warp(Block const& block, unsigned* counts,
                                                           std::uint64_t bin, bool wanted) {
    using Kokkos::Experimental::popcount_builtin;
    int const lane = block.thread() % Block::lanes;
    std::uint64_t first_bin = 0;
    block.exchange(first_bin, bin, lane);
    auto const alike = block.vote(bin == first_bin);
    bool const follows = lane > 0 && bin == first_bin;
    unsigned place = 0;
    if (wanted && !follows)
      place = Kokkos::atomic_fetch_add(counts + bin, lane == 0 ? popcount_builtin(alike) : 1);
    int const first_place = block.from_lane(static_cast<int>(place), 0);
    auto const lanes_below = (LaneMask<Block::lanes>{1} << lane) - 1;
    return follows ? first_place + popcount_builtin(alike & lanes_below) : place;
  }
};

template <class A, class Tag, class Bounds, class Exec, class Domain, class Function,
          std::size_t Rank>
GlobalBins<A> bins_by_sorting(Call const& call, Exec const& exec, Workspace<Exec>& workspace,
                              Domain const& domain, Function const& f,
                              BinNumbers<Rank> const& numbers) {
  using Backend = backend_for<Exec>;
  using Kernel = DrawPlacesKernel<Backend, Tag>;
  using Items = BinnedItemsOf<A, Tag, Domain, Function>;
  using Item = typename Items::Item;
  std::uint64_t const bins = numbers.box.count;
  std::uint64_t const indices = indices_to_sort(
      Items::count, sizeof(std::uint64_t) + 2 * sizeof(Item), bins * sizeof(A), domain.count);

  std::uint64_t const room = indices * Items::count;
  constexpr std::size_t alignment = std::max(alignof(Item), tuning::Memory::cache_line);
  std::size_t const item_bytes = round_up(2 * room * sizeof(Item), alignment);
  auto const global = GlobalBins<A>::reserve(
      workspace, bins, 1,
      alignment + item_bytes + room * sizeof(std::uint64_t) + (bins + 1) * sizeof(unsigned));
  auto* const items = reinterpret_cast<Item*>(align_up(global.spare, alignment));
  auto* const places =
      reinterpret_cast<std::uint64_t*>(align_up(global.spare, alignment) + item_bytes);
  SortingBatch<Item> const batch{places, items, items + room,
                                 reinterpret_cast<unsigned*>(places + room)};
  int const threads = std::min(tuning::Grid::spread_block,
                               Backend::template resources<Kernel, Bounds>(
                                   call, exec, domain, f, numbers, global, batch, indices, indices)
                                   .max_block_threads);

  global.clear(call, exec, workspace, 1);
  for (std::uint64_t first = 0; first < domain.count; first += indices) {
    std::uint64_t const count = std::min(indices, domain.count - first);
    zero_words(call, exec, workspace, batch.offsets, bins + 1);
    Backend::template launch<Kernel, Bounds>(
        call, exec, workspace,
        {static_cast<int>(divide_up<std::uint64_t>(count, threads)), threads, 1, 0}, domain, f,
        numbers, global, batch, first, count);
    using Counts = SingleCombiner<unsigned>;
    scan_line(
        call, exec, Line<std::int64_t>{0, bins + 1},
        FunctorSteps<Backend, void, Counts, CountsToOffsets>{{CountsToOffsets{batch.offsets}}},
        Counts{}, make_destinations());
    store_each(call, exec, workspace, count * Items::count, batch);
    reduce_over_segments<A>(
        call, exec, Strided<unsigned const>{batch.offsets, {bins + 1}, {1}},
        dense<Item const>(batch.sorted, room), merging(dense(global.values, bins)),
        IndexLimits{0, static_cast<std::int64_t>(count * Items::count) - 1}, true);
  }
  return global;
}

}  // namespace sumac::detail
