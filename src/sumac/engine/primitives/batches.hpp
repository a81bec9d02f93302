// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Loops that keep many loads in flight. `fetch` either does all of an item's work, or only loads
// the item and returns a continuation: a function that does the remaining work when it is called.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <new>
#include <sumac/backend/concepts.hpp>
#include <sumac/backend/intrinsics.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/planning/tuning/grid.hpp>
#include <sumac/reduction/invokers.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

struct DoNothing {
  KOKKOS_FORCEINLINE_FUNCTION void operator()() const {}
};

/// For work in which some lanes use atomics. On CUDA the others do not wait for them, and a warp
/// that has so come apart stays apart: five exact sums took seven times as long. All lanes call it.
/// A barrier of only the active lanes, around the atomics, hung with nvcc 13.0.
template <class Block>
struct RejoinLanes {
  Block const& block;

  KOKKOS_FORCEINLINE_FUNCTION void operator()() const {
    if constexpr (LaneBlock<Block>) {
      if (block.threads() >= Block::lanes) block.warp_barrier();
    }
  }
};

template <class Fetch, class AfterItem, int... Rows>
KOKKOS_FORCEINLINE_FUNCTION void fetch_then_finish(Fetch const& fetch, AfterItem const& after_item,
                                                   int first, std::integer_sequence<int, Rows...>) {
  decltype(fetch(0)) const continuations[] = {fetch(first + Rows)...};
  if constexpr (sizeof...(Rows) > 2) issue_loads();
  ((continuations[Rows](), after_item()), ...);
}

/// Marks a continuation that takes few registers despite its size, since the compiler drops most of
/// it. Its size then does not shorten a batch.
template <class Continuation>
struct CountedAsSmall : Continuation {};

template <class Continuation>
inline constexpr std::size_t kept_bytes = sizeof(Continuation);
template <class Continuation>
inline constexpr std::size_t kept_bytes<CountedAsSmall<Continuation>> = 0;

/// Loops of two, one within another and with no pragma. The compiler unrolls them from the inside
/// for as long as the code stays small: copies of a large functor would outgrow the instruction
/// cache.
template <int Rows, class Work>
KOKKOS_FORCEINLINE_FUNCTION void unrolled_if_small(Work const& work, int first) {
  static_assert((Rows & (Rows - 1)) == 0);
  if constexpr (Rows == 1) {
    work(first);
  } else {
    for (int half = 0; half < 2; ++half) unrolled_if_small<Rows / 2>(work, first + half * Rows / 2);
  }
}

/// Completes `fetch(row)` for each row in turn, fetching as far ahead as registers allow.
/// `after_item()` follows each continuation.
template <int Unroll, class Fetch, class AfterItem = DoNothing>
KOKKOS_FORCEINLINE_FUNCTION void unrolled(Fetch const& fetch,
                                          [[maybe_unused]] AfterItem const& after_item = {}) {
  if constexpr (std::is_void_v<decltype(fetch(0))>) {
    unrolled_if_small<Unroll>(fetch, 0);
  } else {
    constexpr int batch = tuning::Grid::batch_for(kept_bytes<decltype(fetch(0))>, Unroll);
    SUMAC_DETAIL_UNROLL()
    for (int row = 0; row < Unroll; row += batch)
      fetch_then_finish(fetch, after_item, row, std::make_integer_sequence<int, batch>{});
  }
}

/// Completes `fetch(0)` so many times, in batches of `Unroll` and then of its halves.
template <int Unroll, class Fetch, class AfterItem = DoNothing>
KOKKOS_FORCEINLINE_FUNCTION void repeat(std::uint64_t count, Fetch const& fetch,
                                        AfterItem const& after_item = {}) {
  static_assert(Unroll <= 16);
  SUMAC_DETAIL_UNROLL(1)
  for (; count >= Unroll; count -= Unroll) unrolled<Unroll>(fetch, after_item);
  auto const rest = static_cast<unsigned>(count);
  if constexpr (Unroll > 8)
    if ((rest & 8) != 0) unrolled<8>(fetch);
  if constexpr (Unroll > 4)
    if ((rest & 4) != 0) unrolled<4>(fetch);
  if constexpr (Unroll > 2)
    if ((rest & 2) != 0) unrolled<2>(fetch);
  if ((rest & 1) != 0) unrolled<1>(fetch);
}

/// Room for a value that may never be made.
template <class T>
union Vacancy {
  KOKKOS_FORCEINLINE_FUNCTION Vacancy() : bytes() {}
  KOKKOS_FORCEINLINE_FUNCTION ~Vacancy() {}  // NOLINT(modernize-use-equals-default)
  T value;
  unsigned char bytes[sizeof(T)];
};

/// The same without a store.
template <class T>
union Uninitialised {
  // NOLINTNEXTLINE(modernize-use-equals-default)
  KOKKOS_FORCEINLINE_FUNCTION Uninitialised() {}
  T value;
};

/// Calls `take(get(i), i)` for every `step`-th i of the `length` from `first`. Lanes whose shares
/// differ stay together, and have all their loads in flight at once.
template <int Unroll, class Get, class Take>
KOKKOS_FORCEINLINE_FUNCTION void walk_share(std::int64_t first, std::int64_t length, unsigned step,
                                            Get const& get, Take const& take) {
  using Item = std::remove_cvref_t<decltype(get(first))>;
  constexpr int batch = tuning::Grid::batch_for(sizeof(Item) + 16, Unroll);
  SUMAC_DETAIL_UNROLL(1)
  for (; length > 0; length -= batch * step, first += batch * step) {
    auto const reach = static_cast<unsigned>(Kokkos::min<std::int64_t>(length, batch * step));
    Vacancy<Item> items[batch];
    SUMAC_DETAIL_UNROLL()
    for (unsigned row = 0; row < batch; ++row) {
      if (row * step < reach) new (&items[row].value) Item(get(first + row * step));
    }
    issue_loads();
    SUMAC_DETAIL_UNROLL()
    for (unsigned row = 0; row < batch; ++row) {
      if (row * step < reach) take(items[row].value, first + row * step);
    }
  }
}

}  // namespace sumac::detail
