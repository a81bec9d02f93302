// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Lets the lanes of a warp rule out items for one another. Alone, a thread sees too few items for
// its own K-th best to be a high bar, and some lane is nearly always inserting.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <sumac/accumulators/detail/ranking.hpp>
#include <sumac/core/conversions.hpp>
#include <sumac/core/unroll.hpp>

namespace sumac::detail {

/// The warp form of a `TopK`. No item below the K-th of the lanes' best keys is among the best K.
template <class Top, class T, std::size_t K>
class WarpFloor {
  using Rank = Ranking<T, Winner::greatest>;
  using Key = typename Rank::Key;

 public:
  using stands_for = Top;
  using location_type = typename Top::location_type;

  KOKKOS_FORCEINLINE_FUNCTION explicit WarpFloor(stands_for& top) : top_(top) {}

  KOKKOS_FORCEINLINE_FUNCTION void add(T x, location_type const& location) {
    if (__builtin_expect(Rank::key(x) < floor_, true)) return;
    top_.add(x, location);
    best_ = Kokkos::max(best_, Rank::with_equal_nans(Rank::key(x)));
  }

  template <WiderThan<T> X>
  KOKKOS_FORCEINLINE_FUNCTION void add(X const& x, location_type const& location) {
    add(saturated<T>(static_cast<number_of<X>>(x)), location);
  }

  KOKKOS_FORCEINLINE_FUNCTION void merge(stands_for const& other) { top_.merge(other); }

  /// All lanes call this. The floor rises ever more slowly, so it is renewed ever more rarely.
  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void end_step(Block const& block) {
    if (++steps_ < next_renewal_ || block.threads() < Block::lanes) return;
    next_renewal_ = steps_ + steps_ / 2 + 1;
    std::size_t as_good = 1;
    Key other = best_;
    SUMAC_DETAIL_UNROLL(4)
    for (int distance = 1; distance < Block::lanes; ++distance) {
      block.exchange(other, best_, distance);
      as_good += other >= best_ ? 1 : 0;
    }
    if (as_good >= K) floor_ = Kokkos::max(floor_, best_);
    SUMAC_DETAIL_UNROLL()
    for (int distance = Block::lanes / 2; distance > 0; distance /= 2) {
      block.exchange(other, floor_, distance);
      floor_ = Kokkos::max(floor_, other);
    }
  }

 private:
  stands_for& top_;
  Key best_ = Rank::worst;
  Key floor_ = Rank::worst;
  unsigned steps_ = 0;
  unsigned next_renewal_ = 0;
};

}  // namespace sumac::detail
