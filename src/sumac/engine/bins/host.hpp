// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A reduction into bins on the host back end. Each thread has a copy of the bins, or else a part of
// the only copy. No value is shared, so there are no locks or atomics, and the bits never vary.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <numeric>
#include <sumac/backend/host/backend.hpp>
#include <sumac/engine/bins/items.hpp>
#include <sumac/engine/bins/storage.hpp>
#include <sumac/engine/primitives/host_walk.hpp>
#include <sumac/planning/host_bins_plan.hpp>
#include <sumac/planning/tuning/host.hpp>
#include <sumac/planning/tuning/memory.hpp>
#include <sumac/reduction/invokers.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// The items of a domain, each with the number of its bin.
template <class A, class Tag, class Function, std::size_t Rank>
struct HostBinItems {
  Function f;
  BinNumbers<Rank> numbers;

  /// Calls `take(item)` for those that have a bin, and returns the number of the others.
  template <class Domain, class Take>
  [[nodiscard]] std::int64_t walk(Domain const& domain, std::uint64_t first, std::uint64_t last,
                                  Take const& take) const {
    if (first >= last) return 0;
    // A local copy, which a store to a bin cannot be feared to change.
    HostBinItems const items = *this;
    std::int64_t skipped = 0;
    auto const visit = [&](auto... indices) {
      auto const found = binned_items<A, std::uint64_t>(
          items.numbers, call_with_tag<HostBackend, Tag>(items.f, indices...), indices...);
      for (std::size_t k = 0; k < decltype(found)::size(); ++k) {
        if (found[k].bin == BinNumbers<Rank>::outside) {
          ++skipped;
        } else {
          take(found[k]);
        }
      }
    };
    for_each_row(domain, first, last, [&](auto i, std::uint64_t length, auto const& outer) {
      walk_row(i, length, outer, visit);
    });
    return skipped;
  }
};

/// The domain in a form that counts items, not tiles.
template <class Domain>
auto const& untiled(Domain const& domain) {
  if constexpr (requires { domain.box; }) {
    return domain.box;
  } else {
    return domain;
  }
}

template <class A, class Domain, class Items>
struct CopiedBinsWorker {
  Domain const& domain;
  Items const& items;
  GlobalBins<A> global;

  void operator()(int worker) const {
    A* const bins = global.values + worker * global.count;
    std::uninitialized_value_construct_n(bins, items.numbers.box.count);
    auto const [first, last] = share_of(domain.count, worker, global.copies);
    global.count_skipped(items.walk(domain, first, last, [bins](auto const& item) {
      AddReturned<void>::add<HostBackend>(bins[item.bin], item.item);
    }));
  }
};

/// Stripes of bins are dealt to the threads. In each round, every thread first fetches a batch of
/// items and sorts it by owner, and then adds those that the threads have for it, in their order.
template <class A, class Domain, class Items, class Each>
struct DealtBinsWorker {
  using Item = Binned<std::uint64_t, typename Each::Item>;
  static constexpr std::uint64_t stripe =
      std::bit_floor(std::max<std::size_t>(tuning::Host::prefetch_reach / sizeof(A), 1));

  Domain const& domain;
  Items const& items;
  GlobalBins<A> global;
  std::uint64_t workers;
  std::uint64_t batch;
  /// Each thread's sorted batch and then its unsorted one.
  Slots<Item> batches;
  /// Where each owner's items end in a thread's sorted batch.
  Slots<unsigned> ends;
  /// The items of its share that each thread has fetched in earlier rounds.
  std::uint64_t done = 0;
  bool adding = false;

  void operator()(int worker) const { adding ? add(worker) : sort(worker); }

 private:
  /// Fibonacci hashing, which spreads any range of stripes evenly.
  static std::uint64_t owner_of(std::uint64_t bin, std::uint64_t owners) {
    return (bin / stripe * 0x9E3779B97F4A7C15 >> 32) * owners >> 32;
  }

  void sort(int worker) const {
    std::uint64_t const owners = workers;
    Item* const sorted = batches[worker];
    Item* const unsorted = sorted + batch * Each::count;
    Item* last_item = unsorted;
    unsigned* const places = ends[worker];
    std::fill_n(places, owners, 0U);
    auto const [first, last] = share_of(domain.count, worker, workers);
    global.count_skipped(items.walk(domain, first + done, std::min(first + done + batch, last),
                                    [&](Item const& item) {
                                      new (last_item++) Item(item);
                                      ++places[owner_of(item.bin, owners)];
                                    }));
    std::exclusive_scan(places, places + owners, places, 0U);
    for (Item* item = unsorted; item != last_item; std::destroy_at(item++))
      new (sorted + places[owner_of(item->bin, owners)]++) Item(*item);
  }

  void add(int owner) const {
    A* const bins = global.values;
    for (std::uint64_t bin = 0; done == 0 && bin < global.count; bin += stripe) {
      if (std::cmp_equal(owner_of(bin, workers), owner))
        std::uninitialized_value_construct_n(bins + bin, std::min(stripe, global.count - bin));
    }
    for (int worker = 0; std::cmp_less(worker, workers); ++worker) {
      Item* item = batches[worker] + (owner == 0 ? 0 : ends[worker][owner - 1]);
      for (Item* const end = batches[worker] + ends[worker][owner]; item != end;
           std::destroy_at(item++))
        AddReturned<void>::add<HostBackend>(bins[item->bin], item->item);
    }
  }
};

/// `out` is null, or may serve as the only copy if all items are fetched before any is added.
/// Unless the call `may_skip`, an item outside the bins ends the work before `out` is touched.
template <class A, class Tag, class Exec, class Domain, class Function, std::size_t Rank>
GlobalBins<A> bins_on_host(Exec const& exec, Workspace<Exec>& workspace, Domain const& domain,
                           Function const& f, BinNumbers<Rank> const& numbers, A* out,
                           bool may_skip) {
  using Items = HostBinItems<A, Tag, Function, Rank>;
  auto const& flat = untiled(domain);
  using Flat = std::remove_cvref_t<decltype(flat)>;
  using Each = BinnedItemsOf<A, Tag, Flat, Function>;
  using Dealt = DealtBinsWorker<A, Flat, Items, Each>;
  using Item = typename Dealt::Item;

  Items const items{f, numbers};
  std::uint64_t const bins = numbers.box.count;
  auto const plan =
      plan_host_bins(exec.concurrency(), sizeof(A), Each::count * sizeof(Item), bins, flat.count);
  auto const workers = static_cast<int>(plan.workers);
  if (plan.batch == 0) {
    auto const global = GlobalBins<A>::reserve(workspace, plan.copy_length, plan.workers);
    *global.skipped = 0;
    HostBackend::for_each_worker(exec, workers,
                                 CopiedBinsWorker<A, Domain, Items>{domain, items, global});
    return global;
  }

  constexpr std::size_t alignment = std::max(alignof(Item), tuning::Memory::cache_line);
  std::size_t const batch_bytes = round_up(2 * plan.batch * Each::count * sizeof(Item), alignment);
  std::size_t const stride = batch_bytes + round_up(plan.workers * sizeof(unsigned), alignment);
  bool const one_round = flat.count <= plan.workers * plan.batch;
  auto const global = GlobalBins<A>::reserve(workspace, bins, 1, plan.workers * stride + alignment,
                                             one_round ? out : nullptr);
  *global.skipped = 0;
  std::byte* const memory = align_up(global.spare, alignment);
  Dealt round{flat,
              items,
              global,
              plan.workers,
              plan.batch,
              {memory, stride},
              {memory + batch_bytes, stride}};
  do {
    for (bool const adding : {false, true}) {
      if (!may_skip && one_round && *global.skipped != 0) return global;
      round.adding = adding;
      HostBackend::for_each_worker(exec, workers, round);
    }
    round.done += plan.batch;
  } while (round.done < divide_up(flat.count, plan.workers));
  return global;
}

}  // namespace sumac::detail
