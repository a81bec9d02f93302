// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Bins of any accumulator, without locks or atomics. Each warp owns copies of the bins in shared
// memory, and lanes that want the same value take turns in their order. All merges have a fixed
// order too, so the bits never vary. Without lanes, each thread owns a copy.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <new>
#include <sumac/backend/concepts.hpp>
#include <sumac/backend/intrinsics.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/engine/bins/items.hpp>
#include <sumac/engine/bins/storage.hpp>
#include <sumac/engine/primitives/batches.hpp>
#include <sumac/engine/primitives/cursor.hpp>
#include <sumac/engine/primitives/group_merge.hpp>
#include <sumac/planning/owned_bins_plan.hpp>
#include <sumac/planning/tuning/bins.hpp>
#include <sumac/planning/tuning/grid.hpp>
#include <sumac/reduction/invokers.hpp>
#include <sumac/reduction/merge_into.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// A warp's interleaved copies of the bins, as one lane sees them. All lanes make each call.
template <class Backend, class A>
class WarpBins {
  static constexpr int lanes = Backend::lanes;
  static constexpr bool gathers = lanes > 1 && lives_in_registers<A>;
  using Mask = LaneMask<lanes>;

 public:
  /// The bin of a lane that has nothing to add.
  static constexpr auto none = static_cast<unsigned>(BinNumbers<1>::outside);

  /// `peer_masks` has `plan.peer_masks` zeros.
  KOKKOS_FORCEINLINE_FUNCTION WarpBins(A* values, Mask* peer_masks, OwnedBinsPlan const& plan,
                                       unsigned lane)
      : values_(values),
        peer_masks_(peer_masks),
        last_mask_(plan.peer_masks - 1),
        copies_(plan.copies),
        lane_(lane),
        copy_(lane % copies_) {}

  /// Calls `add_to(value)` on this lane's copy of `bin`.
  template <class Block, class AddTo>
  KOKKOS_FORCEINLINE_FUNCTION void add([[maybe_unused]] Block const& block, unsigned bin,
                                       AddTo const& add_to) {
    if constexpr (lanes > 1) {
      if (copies_ < lanes) return add_in_turns(block, bin, add_to);
    }
    if (bin != none) add_to(values_[slot_of(bin)]);
  }

  /// If most lanes want the same bin, as in sorted or peaked input, that one moves to registers,
  /// where they need not take turns.
  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void watch([[maybe_unused]] Block const& block,
                                         [[maybe_unused]] unsigned bin) {
    if constexpr (gathers) {
      if (copies_ == lanes) return;
      auto const first = static_cast<unsigned>(block.from_lane(static_cast<int>(bin), 0));
      if (first == hot_bin_ || first == none || 2 * count(block.vote(bin == first)) <= lanes)
        return;
      flush(block);
      hot_bin_ = first;
    }
  }

  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void flush([[maybe_unused]] Block const& block) {
    if constexpr (gathers) {
      if (hot_bin_ == none) return;
      merge_lanes(block, SingleCombiner<A>{}, hot_, lanes);
      if (lane_ == 0) merge_into(values_[slot_of(hot_bin_)], hot_);
      block.warp_barrier();
      hot_ = A();
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static int count(Mask mask) {
    return Kokkos::Experimental::popcount_builtin(mask);
  }

  template <class Block, class AddTo>
  KOKKOS_FORCEINLINE_FUNCTION void add_in_turns(Block const& block, unsigned bin,
                                                AddTo const& add_to) {
    if constexpr (gathers) {
      if (hot_bin_ != none) {
        if (bin == hot_bin_) {
          add_to(hot_);
          bin = none;
        }
        if (block.vote(bin != none) == 0) return;
      }
    }
    // Each lane sets its bit in the mask for its value, and so learns its peers: the lanes that
    // want the same one. Two values may share a mask, which only costs a turn.
    unsigned const slot = slot_of(bin);
    Mask* const peers = peer_masks_ + (slot & last_mask_);
    Mask const mine = Mask{1} << lane_;
    if (bin != none) atomic_or(peers, mine);
    block.warp_barrier();
    int turn = bin == none ? -1 : count(*peers & (mine - 1));
    block.warp_barrier();
    if (turn == 0) *peers = 0;
    do {
      if (turn == 0) add_to(values_[slot]);
      block.warp_barrier();
    } while (block.vote(--turn >= 0) != 0);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION unsigned slot_of(unsigned bin) const {
    return bin * copies_ + copy_;
  }

  A* values_;
  Mask* peer_masks_;
  unsigned last_mask_;
  unsigned copies_;
  unsigned lane_;
  unsigned copy_;
  unsigned hot_bin_ = none;
  std::conditional_t<gathers, A, NoMembers> hot_{};
};

/// Each block writes one of the global copies.
template <class Backend, class Tag>
struct OwnedBinsKernel {
  template <class Block, class Domain, class Function, std::size_t Rank, class A>
  KOKKOS_FORCEINLINE_FUNCTION static void run(Block const& block, Domain const& domain,
                                              Function const& f, BinNumbers<Rank> const& numbers,
                                              GlobalBins<A> const& global,
                                              OwnedBinsPlan const& plan) {
    auto const thread = static_cast<unsigned>(block.thread());
    auto const threads = static_cast<unsigned>(block.threads());
    unsigned const width = Backend::lanes > 1 ? Backend::lanes : threads;
    unsigned const warps = threads / width;
    auto const bins = static_cast<unsigned>(global.count);
    unsigned const slots = bins * plan.copies;
    auto* const shared = reinterpret_cast<A*>(block.template shared_memory<A>());
    for (unsigned slot = thread; slot < warps * slots; slot += threads) new (shared + slot) A();
    using Mask = LaneMask<Backend::lanes>;
    auto* const peer_masks =
        reinterpret_cast<Mask*>(reinterpret_cast<std::byte*>(shared) + plan.peer_masks_offset);
    for (unsigned k = thread; k < warps * plan.peer_masks; k += threads) peer_masks[k] = 0;
    block.barrier();

    // Each warp takes one span, so that in sorted input it meets long runs.
    unsigned warp = 0;
    if constexpr (Backend::lanes > 1) warp = warp_of(block);
    std::uint64_t const first = (block.index() * warps + warp) * plan.span;
    if (first < domain.count) {
      WarpBins<Backend, A> own(shared + warp * slots, peer_masks + warp * plan.peer_masks, plan,
                               thread % width);
      global.count_skipped(add_span(block, domain, f, numbers, own, first,
                                    Kokkos::min(plan.span, domain.count - first), width));
    }
    block.barrier();

    for (unsigned slot = thread; slot < slots; slot += threads) {
      SUMAC_DETAIL_UNROLL(1)
      for (unsigned next = 1; next < warps; ++next)
        merge_into(shared[slot], shared[next * slots + slot]);
    }
    for (unsigned half = plan.copies / 2; half > 0; half /= 2) {
      block.barrier();
      for (unsigned slot = thread; slot < slots; slot += threads) {
        if ((slot & (plan.copies - 1)) < half) merge_into(shared[slot], shared[slot + half]);
      }
    }
    block.barrier();
    for (unsigned bin = thread; bin < bins; bin += threads)
      new (global.values + block.index() * global.count + bin) A(shared[bin * plan.copies]);
  }

 private:
  /// Returns the number of items that this lane skipped. The lanes stay together to the end.
  template <class Block, class Domain, class Function, std::size_t Rank, class A>
  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t add_span(
      Block const& block, Domain const& domain, Function const& f, BinNumbers<Rank> const& numbers,
      WarpBins<Backend, A>& own, std::uint64_t first, std::uint64_t left, unsigned width) {
    constexpr unsigned none = WarpBins<Backend, A>::none;
    unsigned const lane = static_cast<unsigned>(block.thread()) % width;
    Stepper<Domain> stepper(domain, first + lane, width);
    auto const fetch = [&](auto... indices) {
      return binned_items<A, unsigned>(numbers, call_with_tag<Backend, Tag>(f, indices...),
                                       indices...);
    };
    using Items = decltype(stepper.next(domain, fetch));
    constexpr int batch = tuning::Grid::batch_for(sizeof(Items), tuning::Bins::unroll);
    std::int64_t skipped = 0;
    auto const add = [&](Items const& items, bool present) SUMAC_DETAIL_INLINED {
      SUMAC_DETAIL_UNROLL()
      for (std::size_t k = 0; k < Items::size(); ++k) {
        skipped += present && items[k].bin == none ? 1 : 0;
        own.add(block, present ? items[k].bin : none,
                [&](A& value) { AddReturned<void>::add<Backend>(value, items[k].item); });
      }
    };

    if constexpr (batch > 1) {
      auto const add_rows = [&]<int... Rows>(std::integer_sequence<int, Rows...>) {
        Items const items[] = {(static_cast<void>(Rows), stepper.next(domain, fetch))...};
        issue_loads();
        own.watch(block, items[0][0].bin);
        (add(items[Rows], true), ...);
      };
      SUMAC_DETAIL_UNROLL(1)
      for (; left >= batch * width; left -= batch * width)
        add_rows(std::make_integer_sequence<int, batch>{});
    }
    SUMAC_DETAIL_UNROLL(1)
    for (; left > 0; left -= Kokkos::min<std::uint64_t>(left, width)) {
      Vacancy<Items> items;
      if (lane < left) new (&items.value) Items(stepper.next(domain, fetch));
      if constexpr (batch == 1) own.watch(block, lane < left ? items.value[0].bin : none);
      add(items.value, lane < left);
    }
    own.flush(block);
    return skipped;
  }
};

}  // namespace sumac::detail
