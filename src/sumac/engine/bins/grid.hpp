// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A reduction into bins on the CUDA or portable back end: the choice of a kernel, and the one whose
// threads share values, by atomics or under locks. If the bins fit, its blocks keep interleaved
// copies of them in shared memory, and merge those into global memory at their end.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <new>
#include <sumac/backend/selection.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/invokers.hpp>
#include <sumac/engine/bins/owned.hpp>
#include <sumac/engine/bins/storage.hpp>
#include <sumac/engine/primitives/grid_walk.hpp>
#include <sumac/engine/primitives/group_merge.hpp>
#include <sumac/planning/bins_plan.hpp>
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
    std::uint64_t const global_copy =
        (in_shared ? block.index() : block.index() * threads + thread) %
        static_cast<unsigned>(global.copies) * global.count;
    if (shared_slots > 0) {
      for (unsigned slot = thread; slot < shared_slots; slot += threads) new (shared + slot) A();
      block.barrier();
    }
    auto const put = [&](Bin bin, auto const& item, auto const&... indices) {
      if (in_shared || (!Concurrent<A>::needs_lock && bin < plan.shared_bins)) {
        add_concurrently<Backend>(shared + (bin * copies + (thread & (copies - 1))), nullptr, item,
                                  indices...);
      } else {
        add_concurrently<Backend>(global.values + global_copy + bin, global.lock(global_copy + bin),
                                  item, indices...);
      }
    };

    std::int64_t skipped = 0;
    Bin run_bin = outside;
    std::conditional_t<gathers, A, NoMembers> run{};
    auto const take = [&](auto const& found, auto... indices) {
      auto const bin = static_cast<Bin>(numbers(found.first));
      if (bin == outside) {
        ++skipped;
      } else if constexpr (!gathers) {
        put(bin, found.second, indices...);
      } else {
        if (bin != run_bin) {
          if (run_bin != outside) put(run_bin, run);
          run = A();
          run_bin = bin;
        }
        AddReturned<void>::add<Backend>(run, found.second, indices...);
      }
    };
    auto const rejoin = [&] {
      // Lanes that retry or wait for a lock drift apart, which a single addition cannot cause.
      if constexpr (!AtomicSum<A>) {
        return RejoinLanes<Block>{block};
      } else {
        return DoNothing{};
      }
    }();
    walk_in_warp_spans<tuning::bins_unroll, Backend::lanes>(
        block, domain,
        [&](auto... indices) {
          auto const found = as_bin_and_item<A, Rank>(call_with_tag<Backend, Tag>(f, indices...));
          return [&take, found, indices...] { take(found, indices...); };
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
      unsigned const share =
          !std::is_void_v<typename accumulator_traits<A>::atomic_form> ? 1 : copies;
      for (unsigned piece = thread; piece < shared_slots / share; piece += threads) {
        A* const own = shared + piece * share;
        A& merged = own[thread & (share - 1)];
        for (unsigned k = 1; k < share; ++k) merged.merge(own[(thread + k) & (share - 1)]);
        std::uint64_t const slot = global_copy + piece * share / copies;
        Concurrent<A>::merge(global.values + slot, global.lock(slot), merged);
      }
    }
  }
};

/// Whether atomics keep the bits the same, or are so much faster than taking turns that a plain sum
/// lets its last bits vary: 256 bins reach 0.93 of an H200's bandwidth with them, and 0.6 without.
template <class A>
inline constexpr bool suits_atomics =
    AtomicSum<A> || (!Concurrent<A>::needs_lock && accumulator_traits<A>::order_free);

template <class A>
inline constexpr Update update_of =
    Concurrent<A>::needs_lock                                                      ? Update::lock
    : !AtomicSum<A> && std::is_void_v<typename accumulator_traits<A>::atomic_form> ? Update::replace
                                                                                   : Update::add;

/// The policy's launch bounds if it has any, and else these.
template <class Backend, class PolicyBounds, unsigned Threads, unsigned Blocks>
using BinsBounds = std::conditional_t<Backend::takes_tuned_bounds && PolicyBounds::maxTperB == 0,
                                      Kokkos::LaunchBounds<Threads, Blocks>, PolicyBounds>;

template <class A, class Tag, class PolicyBounds, class Exec, class Domain, class Function,
          std::size_t Rank>
GlobalBins<A> bins_on_grid(Call const& call, Exec const& exec, Workspace<Exec>& workspace,
                           Domain const& domain, Function const& f,
                           BinNumbers<Rank> const& numbers) {
  using Backend = backend_for<Exec>;
  constexpr ValueShape value{sizeof(A), alignof(A)};
  constexpr bool needs_lock = Concurrent<A>::needs_lock;
  std::uint64_t const count = numbers.box.count;
  DeviceLimits const device = Backend::limits(exec);

  if constexpr (std::is_void_v<typename accumulator_traits<A>::atomic_form>) {
    using Kernel = OwnedBinsKernel<Backend, Tag>;
    using Bounds = BinsBounds<Backend, PolicyBounds, tuning::owned_bins_bounds.max_block_threads,
                              tuning::owned_bins_bounds.min_blocks>;
    auto const kernel = Backend::template resources<Kernel, Bounds>(
        call, exec, domain, f, numbers, GlobalBins<A>{}, OwnedBinsPlan{});
    if (auto const plan =
            plan_owned_bins(device, kernel, value, suits_atomics<A>, count, domain.count)) {
      auto const bins = GlobalBins<A>::reserve(workspace, count, plan->blocks);
      bins.clear(exec, /* copies to empty */ 0);
      Backend::template launch<Kernel, Bounds>(call, exec, workspace,
                                               {plan->blocks, plan->threads, 1, plan->shared_bytes},
                                               domain, f, numbers, bins, *plan);
      return bins;
    }
  }

  using Bounds =
      std::conditional_t<needs_lock, PolicyBounds,
                         BinsBounds<Backend, PolicyBounds, tuning::bins_bounds.max_block_threads,
                                    tuning::bins_bounds.min_blocks>>;
  auto const plan_for = [&]<class Kernel>(Kernel) {
    return plan_bins(device,
                     Backend::template resources<Kernel, Bounds>(call, exec, domain, f, numbers,
                                                                 GlobalBins<A>{}, BinsPlan{}),
                     value, update_of<A>, count, domain.count);
  };
  auto const launch = [&]<class Kernel>(Kernel, BinsPlan const& plan) {
    auto const bins = GlobalBins<A>::reserve(
        workspace, count, plan.global_copies,
        needs_lock ? saturated_bytes(count, plan.global_copies * sizeof(unsigned)) : 0);
    bins.clear(exec, bins.copies);
    Backend::template launch<Kernel, Bounds>(call, exec, workspace,
                                             {plan.blocks, plan.threads, 1, plan.shared_bytes},
                                             domain, f, numbers, bins, plan);
    return bins;
  };

  if constexpr (suits_atomics<A>) {
    BinsKernel<Backend, Tag, BinPlace::shared_copy> const shared;
    if (BinsPlan const plan = plan_for(shared); plan.shared_copies > 0 && plan.shared_bins == count)
      return launch(shared, plan);
  }
  BinsKernel<Backend, Tag, BinPlace::global> const global;
  return launch(global, plan_for(global));
}

}  // namespace sumac::detail
