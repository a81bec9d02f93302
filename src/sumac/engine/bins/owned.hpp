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
#include <sumac/core/invokers.hpp>
#include <sumac/core/unroll.hpp>
#include <sumac/engine/bins/items.hpp>
#include <sumac/engine/bins/storage.hpp>
#include <sumac/engine/primitives/batches.hpp>
#include <sumac/engine/primitives/cursor.hpp>
#include <sumac/engine/primitives/group_merge.hpp>
#include <sumac/planning/bins_plan.hpp>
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

  KOKKOS_FORCEINLINE_FUNCTION WarpBins(A* values, unsigned bins, unsigned copies, unsigned lane)
      : values_(values + lane % copies),
        top_bit_(Kokkos::bit_ceil(bins) / 2),
        copies_(copies),
        lane_(lane) {
    if constexpr (lanes > 1) {
      for (unsigned other = lane % copies; other < lane; other += copies)
        earlier_ |= Mask{1} << other;
    }
  }

  /// Calls `add_to(value)` on this lane's copy of `bin`.
  template <class Block, class AddTo>
  KOKKOS_FORCEINLINE_FUNCTION void add([[maybe_unused]] Block const& block, unsigned bin,
                                       AddTo const& add_to) {
    if constexpr (lanes > 1) {
      if (copies_ < lanes) return add_in_turns(block, bin, add_to);
    }
    if (bin != none) add_to(values_[bin * copies_]);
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
      if (lane_ == 0) values_[hot_bin_ * copies_].merge(hot_);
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
    Mask const waiting = block.vote(bin != none);
    int turn = count(waiting & earlier_ & alike(block, bin));
    if (bin == none) turn = -1;
    do {
      if (turn == 0) add_to(values_[bin * copies_]);
      block.warp_barrier();
    } while (block.vote(--turn >= 0) != 0);
  }

  /// The lanes that pass the same bin, by one vote for each bit of its number.
  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION Mask alike(Block const& block, unsigned bin) const {
    Mask same = ~Mask{0};
    auto const compare = [&](unsigned bit) {
      Mask const set = block.vote((bin & bit) != 0);
      same &= (bin & bit) != 0 ? set : ~set;
    };
    // From the top, since nvcc tests a bit that it does not know in fewer instructions.
    unsigned bit = top_bit_;
    SUMAC_DETAIL_UNROLL()
    for (int vote = 0; vote < tuning::unrolled_bin_votes; ++vote, bit /= 2) compare(bit);
    SUMAC_DETAIL_UNROLL(1)
    for (; bit > 0; bit /= 2) compare(bit);
    return same;
  }

  A* values_;
  unsigned top_bit_;
  unsigned copies_;
  unsigned lane_;
  /// The lower lanes that share this one's copy.
  Mask earlier_ = 0;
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
    block.barrier();

    // Each warp takes one span, so that in sorted input it meets long runs.
    std::uint64_t const first = (block.index() * warps + thread / width) * plan.span;
    if (first < domain.count) {
      WarpBins<Backend, A> own(shared + thread / width * slots, bins, plan.copies, thread % width);
      global.count_skipped(add_span(block, domain, f, numbers, own, first,
                                    Kokkos::min(plan.span, domain.count - first), width));
    }
    block.barrier();

    for (unsigned slot = thread; slot < slots; slot += threads) {
      SUMAC_DETAIL_UNROLL(1)
      for (unsigned warp = 1; warp < warps; ++warp) shared[slot].merge(shared[warp * slots + slot]);
    }
    for (unsigned half = plan.copies / 2; half > 0; half /= 2) {
      block.barrier();
      for (unsigned slot = thread; slot < slots; slot += threads) {
        if ((slot & (plan.copies - 1)) < half) shared[slot].merge(shared[slot + half]);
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
    constexpr int batch = tuning::batch_for(sizeof(Items), tuning::bins_unroll);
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
