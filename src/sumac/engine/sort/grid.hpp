// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A pass of the sort on a GPU. Each block takes one tile. It sorts that in shared memory first, so
// that neighbouring threads write to neighbouring places. Neighbouring tiles run at the same time,
// and so complete one another's cache lines.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <sumac/backend/concepts.hpp>
#include <sumac/backend/intrinsics.hpp>
#include <sumac/backend/selection.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/base/atomics.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/engine/sort/pass.hpp>
#include <sumac/planning/sort_plan.hpp>
#include <sumac/planning/tuning/sort.hpp>
#include <type_traits>

namespace sumac::detail {

template <class Word>
inline constexpr int keys_per_thread = tuning::Sort::key_bytes_per_thread / sizeof(Word);

/// Calls `take(k, before)` for each k below `count`, with the sum of `get` at all lower k. The same
/// thread calls `get(k)` first. All threads call this, with room in shared memory for a word for
/// each warp. They must meet at a barrier before they use that again.
template <class Word, LaneBlock Block, class Get, class Take>
KOKKOS_FORCEINLINE_FUNCTION void scan_counts(Block const& block, Word* of_warps, int count,
                                             Get const& get, Take const& take) {
  int const lane = block.thread() % Block::lanes;
  int const warp = block.thread() / Block::lanes;
  Word earlier_rounds = 0;
  SUMAC_DETAIL_UNROLL(1)
  for (int first = 0; first < count; first += block.threads()) {
    int const k = first + block.thread();
    Word total = k < count ? get(k) : 0;
    Word before = earlier_rounds;
    SUMAC_DETAIL_UNROLL()
    for (int distance = 1; distance < Block::lanes; distance *= 2) {
      Word other = 0;
      block.exchange(other, total, distance);
      before += (lane & distance) != 0 ? other : 0;
      total += other;
    }
    if (first > 0) block.barrier();
    if (lane == 0) of_warps[warp] = total;
    block.barrier();
    SUMAC_DETAIL_UNROLL(4)
    for (int other = 0; other < block.threads() / Block::lanes; ++other) {
      before += other < warp ? of_warps[other] : 0;
      earlier_rounds += of_warps[other];
    }
    if (k < count) take(k, before);
  }
}

/// Each warp takes consecutive keys of a tile, in rows of one for each lane.
template <class Word, class Block>
KOKKOS_FORCEINLINE_FUNCTION int first_key_of(Block const& block) {
  return warp_of(block) * keys_per_thread<Word> * Block::lanes + block.thread() % Block::lanes;
}

/// Loads every `step`-th key of a block's tile, from its number `first` on. Beyond the last item it
/// gives keys of the highest digit, which sort to the very end, where nothing reads them.
template <class Word>
KOKKOS_FORCEINLINE_FUNCTION void load_keys(SortPass<Word> const& pass, int tile, int first,
                                           int step, Word (&keys)[keys_per_thread<Word>]) {
  Word const* const given = pass.keys + pass.begin_of(tile) + first;
  int const left = static_cast<int>(pass.end_of(tile) - pass.begin_of(tile)) - first;
  SUMAC_DETAIL_UNROLL()
  for (int row = 0; row < keys_per_thread<Word>; ++row)
    keys[row] = row * step < left ? given[row * step] : (pass.digits - 1) << pass.shift;
}

struct CountDigitsKernel {
  template <class Block, class Word>
  KOKKOS_FORCEINLINE_FUNCTION static void run(Block const& block, SortPass<Word> const& pass) {
    Word keys[keys_per_thread<Word>];
    load_keys(pass, block.index(), first_key_of<Word>(block), Block::lanes, keys);
    auto* const counts = reinterpret_cast<unsigned*>(block.template shared_memory<unsigned>());
    auto const digits = static_cast<int>(pass.digits);
    for (int digit = block.thread(); digit < digits; digit += block.threads()) counts[digit] = 0;
    block.barrier();
    SUMAC_DETAIL_UNROLL()
    for (Word const key : keys) detail::atomic_fetch_add(counts + pass.digit_of(key), 1U);
    block.barrier();
    for (int digit = block.thread(); digit < digits; digit += block.threads())
      pass.counts_with(digit)[block.index()] = counts[digit];
  }
};

/// A block for each digit.
struct ScanTilesKernel {
  template <class Block, class Word>
  KOKKOS_FORCEINLINE_FUNCTION static void run(Block const& block, SortPass<Word> const& pass) {
    Word* const counts = pass.counts_with(block.index());
    Word count = 0;
    scan_counts(
        block, reinterpret_cast<Word*>(block.template shared_memory<Word>()), pass.spans,
        [&](int tile) { return count = counts[tile]; },
        [&](int tile, Word before) {
          counts[tile] = before;
          if (tile == pass.spans - 1) pass.totals[block.index()] = before + count;
        });
  }
};

/// The shared memory of a block that moves items.
template <class Word>
struct SortTile {
  struct alignas(2 * sizeof(Word)) Item {
    Word key;
    Word position;
  };

  Item* items;
  /// For each digit, what to add to a place in the tile to get that in the whole.
  Word* shifts;
  Word* of_warps;
  /// For each warp and digit: the count of such items, and then where in the tile they start.
  std::uint16_t* counts;

  KOKKOS_FORCEINLINE_FUNCTION SortTile(std::byte* shared, int threads, int warps, int digits)
      : items(reinterpret_cast<Item*>(shared)),
        shifts(reinterpret_cast<Word*>(items + threads * keys_per_thread<Word>)),
        of_warps(shifts + digits),
        counts(reinterpret_cast<std::uint16_t*>(of_warps + warps)) {}

  static constexpr std::size_t bytes(std::size_t threads, std::size_t warps, std::size_t digits) {
    return threads * keys_per_thread<Word> * sizeof(Item) + (digits + warps) * sizeof(Word) +
           warps * digits * sizeof(std::uint16_t);
  }
};

struct MoveItemsKernel {
  template <class Block, class Word, class Out>
  KOKKOS_FORCEINLINE_FUNCTION static void run(Block const& block, SortPass<Word> const& pass,
                                              Word* ends, MovedPositions<Out> const& moved) {
    constexpr int rows = keys_per_thread<Word>;
    auto const digits = static_cast<int>(pass.digits);
    int const warps = block.threads() / Block::lanes;
    SortTile<Word> const tile(block.template shared_memory<typename SortTile<Word>::Item>(),
                              block.threads(), warps, digits);
    std::uint64_t const begin = pass.begin_of(block.index());
    auto const items = static_cast<int>(pass.end_of(block.index()) - begin);
    int const first = first_key_of<Word>(block);
    Word keys[rows];
    load_keys(pass, block.index(), first, Block::lanes, keys);

    Word total = 0;
    Word earlier = 0;
    scan_counts(
        block, tile.of_warps, digits,
        [&](int digit) {
          earlier = pass.counts_with(digit)[block.index()];
          return total = pass.totals[digit];
        },
        [&](int digit, Word start) {
          tile.shifts[digit] = start + earlier;
          if (block.index() == 0) ends[digit] = start + total;
        });

    std::uint16_t* const counts = tile.counts + warp_of(block) * digits;
    unsigned ranks[rows];
    rank_in_warp(block, pass, counts, keys, ranks);
    Word positions[rows];
    if (pass.positions == nullptr) {
      SUMAC_DETAIL_UNROLL()
      for (int row = 0; row < rows; ++row)
        positions[row] = static_cast<Word>(begin) + first + row * Block::lanes;
    } else {
      Word const* const given = pass.positions + begin + first;
      SUMAC_DETAIL_UNROLL()
      for (int row = 0; row < rows; ++row)
        positions[row] = row * Block::lanes < items - first ? given[row * Block::lanes] : 0;
    }
    block.barrier();
    place_digits(block, tile, digits);
    block.barrier();
    SUMAC_DETAIL_UNROLL()
    for (int row = 0; row < rows; ++row)
      tile.items[counts[pass.digit_of(keys[row])] + ranks[row]] = {keys[row], positions[row]};
    block.barrier();

    SUMAC_DETAIL_UNROLL(4)
    for (int k = block.thread(); k < items; k += block.threads()) {
      auto const item = tile.items[k];
      Word const place = tile.shifts[pass.digit_of(item.key)] + static_cast<Word>(k);
      if (pass.moved_keys != nullptr) pass.moved_keys[place] = item.key;
      moved.store(place, item.position);
    }
  }

 private:
  /// Keeps the lanes whose digits agree with this one's in the bits from `First` up to `End`.
  template <int First, int End, class Block>
  KOKKOS_FORCEINLINE_FUNCTION static void keep_alike(Block const& block, unsigned digit,
                                                     LaneMask<Block::lanes>& alike) {
    SUMAC_DETAIL_UNROLL()
    for (int bit = First; bit < End; ++bit) alike &= lanes_agreeing(block, digit, 1U << bit);
  }

  /// Finds each item's rank among those of its warp and digit, and leaves the warp's `counts`.
  template <class Block, class Word, int Rows>
  KOKKOS_FORCEINLINE_FUNCTION static void rank_in_warp(Block const& block,
                                                       SortPass<Word> const& pass,
                                                       std::uint16_t* counts,
                                                       Word const (&keys)[Rows],
                                                       unsigned (&ranks)[Rows]) {
    int const lane = block.thread() % Block::lanes;
    SUMAC_DETAIL_UNROLL(1)
    for (int digit = lane; digit < static_cast<int>(pass.digits); digit += Block::lanes)
      counts[digit] = 0;
    block.warp_barrier();
    auto const lanes_below = (LaneMask<Block::lanes>{1} << lane) - 1;
    SUMAC_DETAIL_UNROLL()
    for (int row = 0; row < Rows; ++row) {
      auto const digit = static_cast<unsigned>(pass.digit_of(keys[row]));
      auto alike = static_cast<LaneMask<Block::lanes>>(~std::uint64_t{0} >> (64 - Block::lanes));
      keep_alike<0, 7>(block, digit, alike);
      if (pass.digit_mask >> 7 != 0)
        keep_alike<7, tuning::Sort::most_digit_bits + 1>(block, digit, alike);
      ranks[row] = counts[digit] + Kokkos::Experimental::popcount_builtin(alike & lanes_below);
      block.warp_barrier();
      if (alike >> lane == 1) counts[digit] = static_cast<std::uint16_t>(ranks[row] + 1);
      block.warp_barrier();
    }
  }

  /// Turns the warps' counts into places in the tile.
  template <class Block, class Word>
  KOKKOS_FORCEINLINE_FUNCTION static void place_digits(Block const& block,
                                                       SortTile<Word> const& tile, int digits) {
    int const warps = block.threads() / Block::lanes;
    scan_counts(
        block, tile.of_warps, digits,
        [&](int digit) {
          Word total = 0;
          for (int warp = 0; warp < warps; ++warp) total += tile.counts[warp * digits + digit];
          return total;
        },
        [&](int digit, Word start) {
          tile.shifts[digit] -= start;
          for (int warp = 0; warp < warps; ++warp) {
            Word const count = tile.counts[warp * digits + digit];
            tile.counts[warp * digits + digit] = static_cast<std::uint16_t>(start);
            start += count;
          }
        });
  }
};

template <class Backend>
using SortBounds = std::conditional_t<
    Backend::takes_tuned_bounds,
    Kokkos::LaunchBounds<tuning::Sort::block_threads, tuning::Sort::least_blocks>,
    Kokkos::LaunchBounds<>>;

template <class Word, class Exec>
SortPlan plan_sort_on_grid(Call const& call, Exec const& exec, std::uint64_t items,
                           std::uint64_t groups) {
  using Backend = backend_for<Exec>;
  auto const kernel = Backend::template resources<MoveItemsKernel, SortBounds<Backend>>(
      call, exec, SortPass<Word>{}, static_cast<Word*>(nullptr), MovedPositions<Word>{});
  int const threads = std::min<int>(tuning::Sort::block_threads,
                                    std::bit_floor<unsigned>(kernel.max_block_threads));
  SortPlan plan = plan_sort(items, groups, tuning::Sort::most_digit_bits,
                            std::uint64_t{1} * threads * keys_per_thread<Word>);
  plan.threads = threads;
  return plan;
}

/// Returns where it leaves the end of each digit's items, for all digits but the highest.
template <class Exec, class Word, class Out>
Word const* pass_on_grid(Call const& call, Exec const& exec, Workspace<Exec>& workspace,
                         int threads, SortPass<Word> const& pass,
                         MovedPositions<Out> const& moved) {
  using Backend = backend_for<Exec>;
  using Bounds = SortBounds<Backend>;
  using Unbounded = Kokkos::LaunchBounds<>;
  Backend::template launch<CountDigitsKernel, Unbounded>(
      call, exec, workspace, {pass.spans, threads, 1, pass.digits * sizeof(unsigned)}, pass);
  int const scanning = std::clamp<int>(
      std::bit_ceil<unsigned>(pass.spans), Backend::lanes,
      std::min<int>(tuning::Sort::scan_threads,
                    std::bit_floor<unsigned>(
                        Backend::template resources<ScanTilesKernel, Unbounded>(call, exec, pass)
                            .max_block_threads)));
  // Room for as many warps as a block can have, since the compiler reads several words at once.
  Backend::template launch<ScanTilesKernel, Unbounded>(
      call, exec, workspace,
      {static_cast<int>(pass.digits), scanning, 1, Backend::lanes * sizeof(Word)}, pass);
  Word* const ends = pass.counts_with(pass.digits);
  Backend::template launch<MoveItemsKernel, Bounds>(
      call, exec, workspace,
      {pass.spans, threads, 1,
       SortTile<Word>::bytes(threads, threads / Backend::lanes, pass.digits)},
      pass, ends, moved);
  return ends;
}

}  // namespace sumac::detail
