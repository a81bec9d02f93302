// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <sumac/accumulators/detail/ranking.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/base/conversions.hpp>
#include <sumac/base/unroll.hpp>

namespace sumac::detail {

/// The warp form of a `TopK`. The lanes share one list, so its last entry is a bar that few items
/// pass, and they insert those together. All lanes make each call.
template <class Top, class T>
class WarpTopK {
  using Rank = Ranking<T, Winner::greatest>;
  using Entry = typename Top::Entry;
  static constexpr int last = Top::last;

 public:
  /// Takes one item of one lane, which then waits to be offered.
  struct Candidate {
    using stands_for = Top;
    using location_type = typename Top::location_type;

    Entry entry;

    template <ItemFor<T> Item>
    KOKKOS_FORCEINLINE_FUNCTION void add(Item const& x, location_type const& location) {
      entry = {Rank::with_equal_nans(Rank::key(exact_item_as<T>(x))), location};
    }
  };

  /// `top` is uninitialised memory that all lanes see.
  KOKKOS_FORCEINLINE_FUNCTION WarpTopK(Top* top, int lane) : top_(top), lane_(lane) {}

  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void clear(Block const& block) {
    bar_ = {};
    size_ = 0;
    for (int place = lane_; place <= last; place += Block::lanes) top_->entries_[place] = bar_;
    if (lane_ == 0) top_->size_ = 0;
    block.warp_barrier();
  }

  /// False for nearly all that `offer` would turn down, and cheap.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool may_take(Candidate const& candidate) const {
    return !Rank::beats(threshold_, candidate.entry.key);
  }

  /// All threads of the block call this, with the lists of its warps. Each list's first few entries
  /// together make `K`, so nothing below the least of those can be among the best.
  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void confer(Block const& block, Slots<Top> lists, int warps) {
    block.barrier();
    auto least = lists[lane_ % warps]->entries_[last / warps].key;
    SUMAC_DETAIL_UNROLL(1)
    for (int distance = 1; distance < warps; distance *= 2) {
      auto other = least;
      block.exchange(other, least, distance);
      if (Rank::beats(least, other)) least = other;
    }
    raise_threshold(least);
    block.barrier();
  }

  /// Only lanes that pass true have a candidate.
  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void offer(Block const& block, Candidate const& candidate,
                                         bool present) {
    bool const enters =
        present && may_take(candidate) && (size_ <= last || candidate.entry.precedes(bar_));
    if (auto const entering = block.vote(enters); entering != 0)
      insert(block, candidate.entry, enters, entering);
  }

  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void merge(Block const& block, Top const& other) {
    SUMAC_DETAIL_UNROLL(1)
    for (int first = 0; first <= last; first += Block::lanes) {
      int const place = first + lane_;
      offer(block, {other.entries_[place < last ? place : last]}, place < other.size_);
    }
  }

 private:
  /// Inserts the entries of all `entering` lanes at once. Every entry, new or old, counts those
  /// that will stand before it.
  template <class Block, class Mask>
  KOKKOS_FORCEINLINE_FUNCTION void insert(Block const& block, Entry const& entry, bool enters,
                                          Mask entering) {
    auto const for_each_entering = [&](auto const& visit) SUMAC_DETAIL_INLINED {
      SUMAC_DETAIL_UNROLL(1)
      for (Mask left = entering; left != 0; left &= left - 1)
        visit(Kokkos::Experimental::countr_zero_builtin(left));
    };
    Entry* const entries = top_->entries_;
    int const older = enters ? entries_before(entry) : size_;
    int place = older;
    for_each_entering([&](int lane) {
      Entry other = entry;
      block.exchange(other, entry, lane_ ^ lane);
      place += (lane < lane_ ? !entry.precedes(other) : other.precedes(entry)) ? 1 : 0;
    });

    // From the end of the list up, so that no entry is overwritten before it has moved.
    SUMAC_DETAIL_UNROLL(1)
    for (int end = size_; block.vote(older < end) != 0; end -= Block::lanes) {
      int const from = end - 1 - lane_;
      int to = from;
      for_each_entering([&](int lane) { to += block.from_lane(older, lane) <= from ? 1 : 0; });
      Entry const moved = entries[from < 0 ? 0 : from];
      block.warp_barrier();
      if (to != from && to <= last) entries[to] = moved;
    }
    block.warp_barrier();
    if (enters && place <= last) entries[place] = entry;
    size_ += Kokkos::Experimental::popcount_builtin(entering);
    if (size_ > last) size_ = last + 1;
    if (lane_ == 0) top_->size_ = size_;
    block.warp_barrier();
    bar_ = entries[last];
    raise_threshold(bar_.key);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int entries_before(Entry const& entry) const {
    int low = 0;
    SUMAC_DETAIL_UNROLL(1)
    for (int high = size_; low < high;) {
      int const middle = (low + high) / 2;
      if (entry.precedes(top_->entries_[middle])) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  KOKKOS_FORCEINLINE_FUNCTION void raise_threshold(typename Rank::Key key) {
    if (Rank::beats(key, threshold_)) threshold_ = key;
  }

  Top* top_;
  int lane_;
  int size_ = 0;
  Entry bar_;
  /// At least `K` items of the input reach this key. That still holds after `clear`.
  typename Rank::Key threshold_ = Rank::worst;
};

}  // namespace sumac::detail
