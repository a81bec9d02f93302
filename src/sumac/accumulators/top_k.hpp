// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <sumac/accumulators/detail/location.hpp>
#include <sumac/accumulators/detail/ranking.hpp>
#include <sumac/accumulators/detail/subscript.hpp>
#include <sumac/accumulators/detail/warp_top_k.hpp>
#include <sumac/base/conversions.hpp>
#include <sumac/base/half.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/reduction/accumulator_traits.hpp>
#include <type_traits>

namespace sumac {

/// The `K` largest items and their locations, largest first, in the order of `MaxLoc`.
template <class T, std::size_t K, class Loc = std::int64_t>
class TopK {
  static_assert(K >= 1, "Sumac: TopK needs a K of at least 1.");
  using Rank = detail::Ranking<T, detail::Winner::greatest>;
  using Order = detail::LocationOrder<Loc>;
  static constexpr int last = K - 1;
  /// A short list is updated with constant subscripts alone, so that a GPU can keep it in
  /// registers. Its unused entries come last in the order, and need no care.
  static constexpr bool is_short = K * (sizeof(T) + sizeof(Loc)) <= 192;
  static constexpr int stages = std::bit_width(K - 1);

 public:
  using location_type = Loc;

  template <detail::ItemFor<T> Item = T>
  KOKKOS_FUNCTION void add(Item const& x, detail::GivenLocation<Loc> const& at) {
    auto const key = Rank::key(detail::exact_item_as<T>(x));
    if (Rank::beats(entries_[last].key, key)) [[likely]]
      return;
    Entry const entry{Rank::with_equal_nans(key), at.location};
    if constexpr (is_short) {
      insert_by_selection(entry);
    } else {
      insert(entry);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void merge(TopK const& other) {
    if constexpr (is_short) {
      merge_by_network(other);
    } else {
      // In a merge with itself, each insertion moves the entries that follow.
      int const step = this == &other ? 2 : 1;
      int const end = step * other.size_;
      SUMAC_DETAIL_UNROLL(1)
      for (int k = 0; k < end && k <= last && insert(other.entries_[k]);) k += step;
    }
  }

  /// `K`, or the number of items if that is less.
  [[nodiscard]] KOKKOS_FUNCTION int size() const { return size_; }

  /// The item in place `k`, from 0 for the largest. A place outside [0, size()) throws
  /// `sumac::Error`, or aborts on a device.
  [[nodiscard]] KOKKOS_FUNCTION T value(int k) const { return Rank::number(entry(k).key); }
  /// Where that item was found.
  [[nodiscard]] KOKKOS_FUNCTION Loc location(int k) const { return entry(k).location; }

 private:
  friend detail::WarpTopK<TopK, T>;

  struct Entry {
    typename Rank::Key key = Rank::worst;
    Loc location = Order::last();

    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool precedes(Entry const& other) const {
      return key == other.key ? Order::before(location, other.location)
                              : Rank::beats(key, other.key);
    }

    /// By value, since a choice between addresses would force both into memory.
    KOKKOS_FORCEINLINE_FUNCTION static Entry either(bool takes_first, Entry const first,
                                                    Entry second) {
      if (takes_first) second = first;
      return second;
    }
  };

  [[nodiscard]] KOKKOS_FUNCTION Entry const& entry(int k) const {
    return entries_[detail::checked_subscript("sumac::TopK", k, size_ <= last ? size_ : last + 1)];
  }

  /// Inserts in order. Returns false if the entry is not among the best `K`.
  KOKKOS_FORCEINLINE_FUNCTION bool insert(Entry const entry) {
    if (size_ <= last) {
      ++size_;
    } else if (!entry.precedes(entries_[last])) {
      return false;
    }
    int place = size_ <= last ? size_ - 1 : last;
    SUMAC_DETAIL_UNROLL(1)
    for (; place > 0 && entry.precedes(entries_[place - 1]); --place)
      entries_[place] = entries_[place - 1];
    entries_[place] = entry;
    return true;
  }

  KOKKOS_FORCEINLINE_FUNCTION void insert_by_selection(Entry const entry) {
    size_ = Kokkos::min(size_ + 1, last + 1);
    bool goes_here = entry.precedes(entries_[last]);
    SUMAC_DETAIL_UNROLL()
    for (int place = last; place > 0; --place) {
      Entry const above = entries_[place - 1];
      bool const goes_above = entry.precedes(above);
      if (goes_here) entries_[place] = Entry::either(goes_above, above, entry);
      goes_here = goes_above;
    }
    if (goes_here) entries_[0] = entry;
  }

  /// The better of each entry and its mirror image in `other` are the best of both lists. They
  /// fall and then rise, so Batcher's bitonic merge sorts them, here with the worst first.
  KOKKOS_FORCEINLINE_FUNCTION void merge_by_network(TopK const& other) {
    if (other.size_ == 0) return;
    Entry best[K];
    SUMAC_DETAIL_UNROLL()
    for (int k = 0; k <= last; ++k) {
      Entry const mine = entries_[k];
      Entry const theirs = other.entries_[last - k];
      best[k] = Entry::either(theirs.precedes(mine), theirs, mine);
    }

    SUMAC_DETAIL_UNROLL()
    for (int stage = stages - 1; stage >= 0; --stage) {
      SUMAC_DETAIL_UNROLL()
      for (int k = 0; k <= last; ++k) {
        int const partner = k ^ 1 << stage;
        if (partner < k || partner > last) continue;
        Entry const first = best[k];
        bool const swaps = first.precedes(best[partner]);
        best[k] = Entry::either(swaps, best[partner], first);
        best[partner] = Entry::either(swaps, first, best[partner]);
      }
    }
    SUMAC_DETAIL_UNROLL()
    for (int k = 0; k <= last; ++k) entries_[k] = best[last - k];
    size_ = Kokkos::min(size_ + other.size_, last + 1);
  }

  Entry entries_[K];
  int size_ = 0;
};

template <class T, std::size_t K, class Loc>
struct detail::accumulator_traits<TopK<T, K, Loc>> : default_accumulator_traits<TopK<T, K, Loc>> {
  static constexpr bool order_free = true;
  static constexpr AccessPattern access = AccessPattern::indexed;
  using warp_form = WarpTopK<TopK<T, K, Loc>, T>;
};

}  // namespace sumac
