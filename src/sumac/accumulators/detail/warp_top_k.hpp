// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <sumac/accumulators/detail/ranking.hpp>
#include <sumac/core/conversions.hpp>
#include <sumac/core/unroll.hpp>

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

    KOKKOS_FORCEINLINE_FUNCTION void add(T x, location_type const& location) {
      entry = {Rank::with_equal_nans(Rank::key(x)), location};
    }

    template <WiderThan<T> X>
    KOKKOS_FORCEINLINE_FUNCTION void add(X const& x, location_type const& location) {
      add(saturated<T>(static_cast<number_of<X>>(x)), location);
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
    return !Rank::beats(bar_.key, candidate.entry.key);
  }

  /// Only lanes that pass true have a candidate. The highest lanes go first, so that of rising
  /// items no more than K get in.
  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void offer(Block const& block, Candidate const& candidate,
                                         bool present) {
    SUMAC_DETAIL_UNROLL(1)
    for (;;) {
      auto const waiting = block.vote(present && (size_ <= last || candidate.entry.precedes(bar_)));
      if (waiting == 0) return;
      int const chosen = Kokkos::Experimental::bit_width_builtin(waiting) - 1;
      Entry entry = candidate.entry;
      block.exchange(entry, candidate.entry, lane_ ^ chosen);
      insert(block, entry);
      present = present && lane_ != chosen;
    }
  }

  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void merge(Block const& block, Top const& other) {
    SUMAC_DETAIL_UNROLL(1)
    for (int first = 0; first <= last; first += Block::lanes) {
      int const place = first + Block::lanes - 1 - lane_;
      offer(block, {other.entries_[place < last ? place : last]}, place < other.size_);
    }
  }

 private:
  /// Each lane moves the entry above its own down a place, from the end of the list up.
  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void insert(Block const& block, Entry const& entry) {
    Entry* const entries = top_->entries_;
    SUMAC_DETAIL_UNROLL(1)
    for (int first = last / Block::lanes * Block::lanes; first >= 0; first -= Block::lanes) {
      int const place = first + lane_;
      bool const changes = place <= last && entry.precedes(entries[place]);
      Entry next = entry;
      if (changes && place > 0 && entry.precedes(entries[place - 1])) next = entries[place - 1];
      block.warp_barrier();
      if (changes) entries[place] = next;
    }
    if (size_ <= last) ++size_;
    if (lane_ == 0) top_->size_ = size_;
    block.warp_barrier();
    bar_ = entries[last];
  }

  Top* top_;
  int lane_;
  int size_ = 0;
  Entry bar_;
};

}  // namespace sumac::detail
