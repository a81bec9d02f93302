// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A pass of the sort on a GPU. A block moves its span tile by tile. It first sorts a tile in shared
// memory, so that neighbouring threads write to neighbouring places.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <sumac/backend/concepts.hpp>
#include <sumac/backend/selection.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/base/atomics.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/engine/sort/pass.hpp>
#include <sumac/planning/grid_plan.hpp>
#include <sumac/planning/sort_plan.hpp>
#include <sumac/planning/tuning/sort.hpp>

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
    for (int other = 0; other < block.threads() / Block::lanes; ++other) {
      before += other < warp ? of_warps[other] : 0;
      earlier_rounds += of_warps[other];
    }
    if (k < count) take(k, before);
  }
}

struct CountDigitsKernel {
  template <class Block, class Word>
  KOKKOS_FORCEINLINE_FUNCTION static void run(Block const& block, SortPass<Word> const& pass) {
    auto* const counts = reinterpret_cast<unsigned*>(block.template shared_memory<unsigned>());
    auto const digits = static_cast<int>(pass.digits);
    for (int digit = block.thread(); digit < digits; digit += block.threads()) counts[digit] = 0;
    block.barrier();
    Word const* const keys = pass.keys + pass.begin_of(block.index());
    auto const items =
        static_cast<unsigned>(pass.end_of(block.index()) - pass.begin_of(block.index()));
    auto const threads = static_cast<unsigned>(block.threads());
    for (auto first = static_cast<unsigned>(block.thread()); first < items;
         first += threads * keys_per_thread<Word>) {
      Word held[keys_per_thread<Word>];
      SUMAC_DETAIL_UNROLL()
      for (unsigned row = 0; row < keys_per_thread<Word>; ++row)
        held[row] = keys[Kokkos::min(first + row * threads, items - 1)];
      SUMAC_DETAIL_UNROLL()
      for (unsigned row = 0; row < keys_per_thread<Word>; ++row) {
        if (first + row * threads < items)
          detail::atomic_fetch_add(counts + pass.digit_of(held[row]), 1U);
      }
    }
    block.barrier();
    for (int digit = block.thread(); digit < digits; digit += block.threads())
      pass.counts_of(block.index())[digit] = counts[digit];
  }
};

/// A block for each digit.
struct ScanSpansKernel {
  template <class Block, class Word>
  KOKKOS_FORCEINLINE_FUNCTION static void run(Block const& block, SortPass<Word> const& pass) {
    Word count = 0;
    scan_counts(
        block, reinterpret_cast<Word*>(block.template shared_memory<Word>()), pass.spans,
        [&](int span) { return count = pass.counts_of(span)[block.index()]; },
        [&](int span, Word before) {
          pass.counts_of(span)[block.index()] = before;
          if (span == pass.spans - 1) pass.totals[block.index()] = before + count;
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
  /// For each digit: where its next item goes, and what to add to a place in the tile to get there.
  Word* next_place;
  Word* tile_to_place;
  Word* of_warps;
  /// For each warp and digit: the count of such items, and then where in the tile they start.
  std::uint16_t* counts;

  KOKKOS_FORCEINLINE_FUNCTION SortTile(std::byte* shared, int threads, int warps, int digits)
      : items(reinterpret_cast<Item*>(shared)),
        next_place(reinterpret_cast<Word*>(items + threads * keys_per_thread<Word>)),
        tile_to_place(next_place + digits),
        of_warps(tile_to_place + digits),
        counts(reinterpret_cast<std::uint16_t*>(of_warps + warps)) {}

  static constexpr std::size_t bytes(std::size_t threads, std::size_t warps, std::size_t digits) {
    return threads * keys_per_thread<Word> * sizeof(Item) + (2 * digits + warps) * sizeof(Word) +
           warps * digits * sizeof(std::uint16_t);
  }
};

struct MoveItemsKernel {
  template <class Block, class Word, class Out>
  KOKKOS_FORCEINLINE_FUNCTION static void run(Block const& block, SortPass<Word> const& pass,
                                              MovedPositions<Out> const& moved) {
    auto const digits = static_cast<int>(pass.digits);
    SortTile<Word> const tile(block.template shared_memory<typename SortTile<Word>::Item>(),
                              block.threads(), block.threads() / Block::lanes, digits);
    scan_counts(
        block, tile.of_warps, digits, [&](int digit) { return pass.totals[digit]; },
        [&](int digit, Word before) {
          tile.next_place[digit] = before + pass.counts_of(block.index())[digit];
        });

    int const tile_items = block.threads() * keys_per_thread<Word>;
    std::uint64_t const end = pass.end_of(block.index());
    for (std::uint64_t first = pass.begin_of(block.index()); first < end; first += tile_items) {
      auto const items = static_cast<int>(Kokkos::min<std::uint64_t>(end - first, tile_items));
      sort_tile(block, pass, tile, first, items);
      SUMAC_DETAIL_UNROLL(4)
      for (int k = block.thread(); k < items; k += block.threads()) {
        auto const item = tile.items[k];
        Word const place = tile.tile_to_place[pass.digit_of(item.key)] + static_cast<Word>(k);
        if (pass.moved_keys != nullptr) pass.moved_keys[place] = item.key;
        moved.store(place, item.position);
      }
    }
    // As in a pass by workers.
    for (int digit = block.thread(); digit < digits; digit += block.threads())
      pass.counts_of(block.index())[digit] = tile.next_place[digit];
  }

 private:
  /// The lanes that pass the same digit.
  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION static LaneMask<Block::lanes> lanes_with(Block const& block,
                                                                       unsigned digit, int bits) {
    auto alike = static_cast<LaneMask<Block::lanes>>(~std::uint64_t{0} >> (64 - Block::lanes));
    SUMAC_DETAIL_UNROLL()
    for (int bit = 0; bit < tuning::Sort::most_digit_bits; ++bit) {
      if (bit >= bits) break;
      bool const is_set = (digit & 1U << bit) != 0;
      auto const with_bit = block.vote(is_set);
      alike &= is_set ? with_bit : ~with_bit;
    }
    return alike;
  }

  /// Each warp takes consecutive items, row by row. It ends with a barrier.
  template <class Block, class Word>
  KOKKOS_FORCEINLINE_FUNCTION static void sort_tile(Block const& block, SortPass<Word> const& pass,
                                                    SortTile<Word> const& tile, std::uint64_t first,
                                                    int items) {
    using Kokkos::Experimental::popcount_builtin;
    constexpr int rows = keys_per_thread<Word>;
    auto const digits = static_cast<int>(pass.digits);
    int const lane = block.thread() % Block::lanes;
    int const warp = warp_of(block);
    int const mine = warp * rows * Block::lanes + lane;
    std::uint16_t* const counts = tile.counts + warp * digits;

    // Beyond the last item, the highest digit sorts to the end of the tile, where nothing reads it.
    Word keys[rows];
    Word const* const given = pass.keys + first + mine;
    SUMAC_DETAIL_UNROLL()
    for (int row = 0; row < rows; ++row)
      keys[row] = mine + row * Block::lanes < items
                      ? given[row * Block::lanes]
                      : static_cast<Word>(pass.digits - 1) << pass.shift;
    for (int digit = lane; digit < digits; digit += Block::lanes) counts[digit] = 0;
    block.warp_barrier();

    // Each item's rank among those of its warp and digit.
    std::uint16_t ranks[rows];
    auto const lanes_below = (LaneMask<Block::lanes>{1} << lane) - 1;
    SUMAC_DETAIL_UNROLL()
    for (int row = 0; row < rows; ++row) {
      auto const digit = static_cast<unsigned>(pass.digit_of(keys[row]));
      auto const alike = lanes_with(block, digit, pass.digit_bits);
      ranks[row] =
          static_cast<std::uint16_t>(counts[digit] + popcount_builtin(alike & lanes_below));
      block.warp_barrier();
      if (alike >> lane == 1) counts[digit] = static_cast<std::uint16_t>(ranks[row] + 1);
      block.warp_barrier();
    }

    Word positions[rows];
    SUMAC_DETAIL_UNROLL()
    for (int row = 0; row < rows; ++row) {
      int const k = mine + row * Block::lanes;
      positions[row] = pass.positions != nullptr && k < items ? pass.positions[first + k]
                                                              : static_cast<Word>(first + k);
    }
    block.barrier();
    place_digits(block, tile, digits, block.threads() * rows - items);
    block.barrier();
    SUMAC_DETAIL_UNROLL()
    for (int row = 0; row < rows; ++row)
      tile.items[counts[pass.digit_of(keys[row])] + ranks[row]] = {keys[row], positions[row]};
    block.barrier();
  }

  /// Turns the warps' counts into places in the tile. The highest digit's include so many
  /// `fillers`.
  template <class Block, class Word>
  KOKKOS_FORCEINLINE_FUNCTION static void place_digits(Block const& block,
                                                       SortTile<Word> const& tile, int digits,
                                                       int fillers) {
    int const warps = block.threads() / Block::lanes;
    scan_counts(
        block, tile.of_warps, digits,
        [&](int digit) {
          Word total = 0;
          for (int warp = 0; warp < warps; ++warp) total += tile.counts[warp * digits + digit];
          return total;
        },
        [&](int digit, Word start) {
          Word end = start;
          for (int warp = 0; warp < warps; ++warp) {
            Word const count = tile.counts[warp * digits + digit];
            tile.counts[warp * digits + digit] = static_cast<std::uint16_t>(end);
            end += count;
          }
          tile.tile_to_place[digit] = tile.next_place[digit] - start;
          tile.next_place[digit] +=
              end - start - static_cast<Word>(digit == digits - 1 ? fillers : 0);
        });
  }
};

template <class Backend>
using SortBounds = std::conditional_t<
    Backend::takes_tuned_bounds,
    Kokkos::LaunchBounds<tuning::Sort::block_threads, tuning::Sort::least_blocks>,
    Kokkos::LaunchBounds<>>;

/// As many blocks as run at once.
template <class Word, class Exec>
SortPlan plan_sort_on_grid(Call const& call, Exec const& exec, std::uint64_t items,
                           std::uint64_t groups) {
  using Backend = backend_for<Exec>;
  DeviceLimits const device = Backend::limits(exec);
  auto const kernel = Backend::template resources<MoveItemsKernel, SortBounds<Backend>>(
      call, exec, SortPass<Word>{}, MovedPositions<Word>{});
  int const threads = std::min<int>(tuning::Sort::block_threads,
                                    std::bit_floor<unsigned>(kernel.max_block_threads));
  auto const plan_for = [&](std::uint64_t most_spans) {
    return plan_sort(items, groups, tuning::Sort::most_digit_bits, most_spans,
                     std::uint64_t{1} * threads * keys_per_thread<Word>);
  };
  std::size_t const shared =
      SortTile<Word>::bytes(threads, threads / Backend::lanes, plan_for(1).digits());
  // A span is counted in 32 bits.
  SortPlan plan = plan_for(std::uint64_t{1} * device.multiprocessors *
                               std::max(blocks_at_once(device, kernel, shared, threads), 1) +
                           (items >> 30));
  plan.threads = threads;
  return plan;
}

/// Leaves in the counts of the last span where each digit's items end.
template <class Exec, class Word, class Out>
void pass_on_grid(Call const& call, Exec const& exec, Workspace<Exec>& workspace, int threads,
                  SortPass<Word> const& pass, MovedPositions<Out> const& moved) {
  using Backend = backend_for<Exec>;
  using Bounds = SortBounds<Backend>;
  auto const warps = static_cast<std::size_t>(threads / Backend::lanes);
  Backend::template launch<CountDigitsKernel, Bounds>(
      call, exec, workspace, {pass.spans, threads, 1, pass.digits * sizeof(unsigned)}, pass);
  Backend::template launch<ScanSpansKernel, Bounds>(
      call, exec, workspace, {static_cast<int>(pass.digits), threads, 1, warps * sizeof(Word)},
      pass);
  Backend::template launch<MoveItemsKernel, Bounds>(
      call, exec, workspace,
      {pass.spans, threads, 1, SortTile<Word>::bytes(threads, warps, pass.digits)}, pass, moved);
}

}  // namespace sumac::detail
