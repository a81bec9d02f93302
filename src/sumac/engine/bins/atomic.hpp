// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Bins that threads share, by atomics. If they fit, blocks keep interleaved copies of them in
// shared memory, and merge those into global memory at their end.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <new>
#include <sumac/backend/selection.hpp>
#include <sumac/base/error.hpp>
#include <sumac/engine/bins/items.hpp>
#include <sumac/engine/bins/storage.hpp>
#include <sumac/engine/primitives/concurrent_merge.hpp>
#include <sumac/engine/primitives/grid_walk.hpp>
#include <sumac/engine/primitives/group_merge.hpp>
#include <sumac/planning/bins_plan.hpp>
#include <sumac/planning/tuning/bins.hpp>
#include <sumac/reduction/invokers.hpp>
#include <sumac/reduction/merge_into.hpp>
#include <sumac/reduction/working_forms.hpp>
#include <type_traits>

namespace sumac::detail {

enum class BinPlace : std::uint8_t {
  /// Each block has all the bins in shared memory.
  shared_copy,
  /// They are in global memory, and a block may have the first of them in shared memory too.
  global
};

template <class Backend, class Tag, BinPlace Place>
struct BinsKernel {
  static constexpr bool in_shared = Place != BinPlace::global;

  template <class Block, class Domain, class Function, std::size_t Rank, class A>
  KOKKOS_FORCEINLINE_FUNCTION static void run(Block const& block, Domain const& domain,
                                              Function const& f, BinNumbers<Rank> const& numbers,
                                              GlobalBins<A> const& global, BinsPlan const& plan) {
    unsigned const copies = plan.shared_copies;
    using Bin = std::conditional_t<in_shared, unsigned, std::uint64_t>;
    constexpr auto outside = static_cast<Bin>(BinNumbers<Rank>::outside);
    // A run of items for one bin, as in sorted input, is gathered in registers first.
    constexpr bool gathers = lives_in_registers<A>;

    auto const thread = static_cast<unsigned>(block.thread());
    auto const threads = static_cast<unsigned>(block.threads());
    auto* const shared = reinterpret_cast<A*>(block.template shared_memory<A>());
    auto const shared_slots = plan.shared_bins * copies;
    if (shared_slots > 0) {
      for (unsigned slot = thread; slot < shared_slots; slot += threads)
        clear_for_atomics(shared + slot);
      block.barrier();
    }
    auto const put = [&](Bin bin, auto const& item) {
      if (in_shared || bin < plan.shared_bins) {
        add_concurrently<Backend>(shared + (bin * copies + (thread & (copies - 1))), item);
      } else {
        add_concurrently<Backend>(global.values + bin, item);
      }
    };

    std::int64_t skipped = 0;
    Bin run_bin = outside;
    std::conditional_t<gathers, A, NoMembers> run{};
    auto const take = [&](auto const& found, auto... indices) {
      auto const [bin, item] =
          binned<A>(static_cast<Bin>(numbers(found.first)), found.second, indices...);
      if (bin == outside) {
        ++skipped;
      } else if constexpr (!gathers) {
        put(bin, item);
      } else {
        if (bin != run_bin) {
          if (run_bin != outside) put(run_bin, run);
          run = A();
          run_bin = bin;
        }
        AddReturned<void>::add<Backend>(run, item);
      }
    };
    auto const rejoin = [&] {
      // Lanes that retry drift apart, which a single addition cannot cause.
      if constexpr (!AtomicSum<A>) {
        return RejoinLanes<Block>{block};
      } else {
        return DoNothing{};
      }
    }();
    using Items = BinnedItemsOf<A, Tag, Domain, Function>;
    walk_in_warp_spans<
        tuning::Bins::shared_bins_unroll<sizeof(typename Items::Item) * Items::count>,
        Backend::lanes>(
        block, domain,
        [&](auto... indices) {
          auto const found = as_pairs<A, Rank>(call_with_tag<Backend, Tag>(f, indices...));
          return [&take, found, indices...] {
            SUMAC_DETAIL_UNROLL()
            for (std::size_t k = 0; k < decltype(found)::size(); ++k) take(found[k], indices...);
          };
        },
        rejoin);
    if constexpr (gathers) {
      if (run_bin != outside) put(run_bin, run);
    }
    global.count_skipped(skipped);

    if (shared_slots > 0) {
      block.barrier();
      // Global atomics on few addresses are dear, so one thread merges a bin's copies, starting at
      // a bank of its own. An atomic form leaves its values unnormalised, so nothing merges into
      // those.
      unsigned const share = HasAtomicForm<A> ? 1 : copies;
      for (unsigned piece = thread; piece < shared_slots / share; piece += threads) {
        A* const own = shared + piece * share;
        A& merged = own[thread & (share - 1)];
        for (unsigned k = 1; k < share; ++k) merge_into(merged, own[(thread + k) & (share - 1)]);
        Concurrent<A>::merge(global.values + piece * share / copies, merged);
      }
    }
  }
};

/// Whether atomics keep the bits the same, or are so much faster than taking turns that a plain sum
/// lets its last bits vary: 256 bins reach 0.93 of an H200's bandwidth with them, and 0.6 without.
/// Any other accumulator would retry a compare-and-swap for each item, which in a crowded bin takes
/// time as the square of the threads.
template <class A>
inline constexpr bool suits_atomics =
    AtomicSum<A> || (merges_atomically<A> && accumulator_traits<A>::order_free);

template <class A>
inline constexpr Update update_of =
    !AtomicSum<A> && !HasAtomicForm<A> ? Update::replace : Update::add;

/// The policy's launch bounds if it has any, and else these.
template <class Backend, class PolicyBounds, unsigned Threads, unsigned Blocks>
using BinsBounds = std::conditional_t<Backend::takes_tuned_bounds && PolicyBounds::maxTperB == 0,
                                      Kokkos::LaunchBounds<Threads, Blocks>, PolicyBounds>;

template <class A, class Tag, class PolicyBounds, class Exec, class Domain, class Function,
          std::size_t Rank>
GlobalBins<A> bins_by_atomics(Call const& call, Exec const& exec, Workspace<Exec>& workspace,
                              Domain const& domain, Function const& f,
                              BinNumbers<Rank> const& numbers) {
  using Backend = backend_for<Exec>;
  using Bounds = BinsBounds<Backend, PolicyBounds, tuning::Bins::bounds.max_block_threads,
                            tuning::Bins::bounds.min_blocks>;
  std::uint64_t const count = numbers.box.count;
  auto const plan_for = [&]<class Kernel>(Kernel) {
    return plan_bins(Backend::limits(exec),
                     Backend::template resources<Kernel, Bounds>(call, exec, domain, f, numbers,
                                                                 GlobalBins<A>{}, BinsPlan{}),
                     {sizeof(A), alignof(A)}, update_of<A>, count, domain.count);
  };
  auto const launch = [&]<class Kernel>(Kernel, BinsPlan const& plan) {
    auto const bins = GlobalBins<A>::reserve(workspace, count, 1);
    bins.clear(call, exec, workspace, 1);
    Backend::template launch<Kernel, Bounds>(call, exec, workspace,
                                             {plan.blocks, plan.threads, 1, plan.shared_bytes},
                                             domain, f, numbers, bins, plan);
    return bins;
  };
  BinsKernel<Backend, Tag, BinPlace::shared_copy> const shared;
  if (BinsPlan const plan = plan_for(shared); plan.shared_copies > 0 && plan.shared_bins == count)
    return launch(shared, plan);
  BinsKernel<Backend, Tag, BinPlace::global> const global;
  return launch(global, plan_for(global));
}

}  // namespace sumac::detail
