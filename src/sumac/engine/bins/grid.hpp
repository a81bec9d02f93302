// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A reduction into bins on the CUDA or portable back end. If the bins fit, a block keeps
// interleaved copies of them in shared memory, and merges those into global memory at its end.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <new>
#include <sumac/backend/selection.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/invokers.hpp>
#include <sumac/engine/bins/storage.hpp>
#include <sumac/engine/primitives/grid_walk.hpp>
#include <sumac/engine/primitives/group_merge.hpp>
#include <sumac/planning/bins_plan.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

enum class BinPlace : std::uint8_t {
  own_copy,
  shared_copy,
  /// Except perhaps for the first bins.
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
    constexpr bool exclusive = Place == BinPlace::own_copy;
    // A run of items for one bin, as in sorted input, is gathered in registers first.
    constexpr bool gathers = lives_in_registers<A> && !exclusive;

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
      if constexpr (exclusive) {
        AddReturned<void>::add<Backend>(shared[bin * copies + thread], item, indices...);
      } else if (in_shared || (!Concurrent<A>::needs_lock && bin < plan.shared_bins)) {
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
    walk_in_warp_spans<tuning::bins_unroll, Backend::lanes>(block, domain, [&](auto... indices) {
      auto const found = as_bin_and_item<A, Rank>(call_with_tag<Backend, Tag>(f, indices...));
      return [&take, found, indices...] { take(found, indices...); };
    });
    if constexpr (gathers) {
      if (run_bin != outside) put(run_bin, run);
    }
    global.count_skipped(skipped);

    if (shared_slots > 0) {
      block.barrier();
      // Global atomics on few addresses are dear, so one thread merges a bin's copies, starting at
      // a bank of its own. But a value that took atomic adds is fit only to be merged from.
      unsigned const share =
          !std::is_void_v<typename accumulator_traits<A>::atomic_form> && !exclusive ? 1 : copies;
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

template <class A, class Tag, class PolicyBounds, class Exec, class Domain, class Function,
          std::size_t Rank>
GlobalBins<A> bins_on_grid(Call const& call, Exec const& exec, Workspace<Exec>& workspace,
                           Domain const& domain, Function const& f,
                           BinNumbers<Rank> const& numbers) {
  using Backend = backend_for<Exec>;
  using Bounds = std::conditional_t<
      Backend::takes_tuned_bounds && PolicyBounds::maxTperB == 0 && !Concurrent<A>::needs_lock,
      Kokkos::LaunchBounds<tuning::bins_bounds.max_block_threads, tuning::bins_bounds.min_blocks>,
      PolicyBounds>;
  auto const plan_for = [&]<class Kernel>(Kernel, bool may_share = true) {
    return plan_bins(Backend::limits(exec),
                     Backend::template resources<Kernel, Bounds>(call, exec, domain, f, numbers,
                                                                 GlobalBins<A>{}, BinsPlan{}),
                     {sizeof(A), alignof(A)}, Concurrent<A>::needs_lock, numbers.box.count,
                     domain.count, may_share);
  };
  auto const launch = [&]<class Kernel>(Kernel, BinsPlan const& plan) {
    auto const bins = GlobalBins<A>::make(exec, workspace, numbers.box.count, plan.global_copies);
    Backend::template launch<Kernel, Bounds>(call, exec, workspace,
                                             {plan.blocks, plan.threads, 1, plan.shared_bytes},
                                             domain, f, numbers, bins, plan);
    return bins;
  };

  auto const all_shared = [&](BinsPlan const& plan) {
    return plan.shared_copies > 0 && plan.shared_bins == numbers.box.count;
  };
  BinsKernel<Backend, Tag, BinPlace::own_copy> const own;
  if (BinsPlan const plan = plan_for(own);
      all_shared(plan) && std::cmp_equal(plan.shared_copies, plan.threads))
    return launch(own, plan);
  if constexpr (!Concurrent<A>::needs_lock) {
    BinsKernel<Backend, Tag, BinPlace::shared_copy> const shared;
    if (BinsPlan const plan = plan_for(shared); all_shared(plan)) return launch(shared, plan);
  }
  BinsKernel<Backend, Tag, BinPlace::global> const global;
  return launch(global, plan_for(global, !Concurrent<A>::needs_lock));
}

}  // namespace sumac::detail
