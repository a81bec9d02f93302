// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Decoupled look-back: how a tile learns the join of all tiles before it, while those still run.
//
// Tiles form groups, with one tile for each lane of a warp. Each status below starts empty, and is
// posted once:
//
//     status            posted by                  once it knows
//     a tile's total    that tile                  its own items
//     a group's total   the group's last tile      the totals of the group's tiles
//     a group's prefix  the group's first tile     all before the group
//
// So a tile goes through these states:
//
//     drawn -> total posted -> has the lower tiles of its group -> has the group's prefix -> writes
//
// It joins the totals of its own group in a fixed tree. For the group's prefix it takes the nearest
// one that is posted, and folds in the totals of the groups since, from left to right. That prefix
// is such a fold itself, so the bits do not depend on how far the tile had to look.
//
// Tiles are drawn by ticket, and wait only for lower ones, whose blocks are therefore running.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <sumac/backend/concepts.hpp>
#include <sumac/backend/intrinsics.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/engine/scan/block_scan.hpp>
#include <sumac/planning/tuning/memory.hpp>
#include <sumac/planning/tuning/scan.hpp>

namespace sumac::detail {

/// A value that one block posts and others wait for. Each word has four of its bytes and a flag of
/// its own, so neither side needs a fence. Its memory starts as zeros.
template <class Value>
struct Status {
  static constexpr std::size_t length = divide_up<std::size_t>(sizeof(Value), 4);

  std::uint64_t words[length];

  KOKKOS_FORCEINLINE_FUNCTION void post(Value const& value) {
    std::uint32_t pieces[length] = {};
    memcpy(pieces, &value, sizeof value);
    SUMAC_DETAIL_UNROLL()
    for (std::size_t k = 0; k < length; ++k)
      relaxed_store(words + k, std::uint64_t{1} << 32 | pieces[k]);
  }
};

/// One lane's copy of a status that it waits for.
template <class Value>
class StatusReader {
  static constexpr std::size_t length = Status<Value>::length;

 public:
  /// Reads the status anew, unless it has been read whole.
  KOKKOS_FORCEINLINE_FUNCTION void poll(Status<Value>* status, bool wanted) {
    if (!wanted || complete()) return;
    SUMAC_DETAIL_UNROLL()
    for (std::size_t k = 0; k < length; ++k) words_[k] = relaxed_load(status->words + k);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool complete() const {
    std::uint32_t flags = 1;
    SUMAC_DETAIL_UNROLL()
    for (std::uint64_t const word : words_) flags &= static_cast<std::uint32_t>(word >> 32);
    return flags != 0;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Value value() const {
    std::uint32_t pieces[length];
    SUMAC_DETAIL_UNROLL()
    for (std::size_t k = 0; k < length; ++k) pieces[k] = static_cast<std::uint32_t>(words_[k]);
    Value value{};
    memcpy(static_cast<void*>(&value), pieces, sizeof value);
    return value;
  }

 private:
  /// As they were loaded, so that a lane can start all its loads before it looks at one.
  std::uint64_t words_[length] = {};
};

/// The statuses of one launch, in memory that starts as zeros.
template <class Value, int Lanes>
class TileStatuses {
 public:
  TileStatuses() = default;
  TileStatuses(std::uint64_t* memory, std::uint64_t tiles)
      : tickets_(reinterpret_cast<unsigned*>(memory)),
        tile_totals_(reinterpret_cast<Status<Value>*>(memory + header_words)),
        group_totals_(tile_totals_ + groups(tiles) * Lanes),
        group_prefixes_(group_totals_ + groups(tiles)) {}

  static constexpr std::uint64_t words(std::uint64_t tiles) {
    return header_words + groups(tiles) * (Lanes + 2) * Status<Value>::length;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION unsigned draw_tile() const {
    return Kokkos::atomic_fetch_add(tickets_, 1U);
  }

  /// Posts a tile's total, and returns all before it. `seed` is all before tile 0, and read only
  /// there. All lanes of a warp call it.
  template <class Block, class Combiner>
  KOKKOS_FORCEINLINE_FUNCTION Value look_back(Block const& block, Combiner const& combiner,
                                              unsigned tile, Value const& total,
                                              Value const& seed) const {
    unsigned const lane = static_cast<unsigned>(block.thread()) % Lanes;
    unsigned const group = tile / Lanes;
    unsigned const place = tile % Lanes;
    if (lane == 0) tile_totals_[tile].post(total);

    // A lane watches one tile of this group, and the group that is as many before it.
    StatusReader<Value> sibling;
    StatusReader<Value> group_total;
    StatusReader<Value> group_prefix;
    auto const poll_groups = [&](unsigned farthest) {
      unsigned const watched = group - Kokkos::min(lane, group);
      group_total.poll(group_totals_ + watched, lane <= farthest && lane > 0);
      group_prefix.poll(group_prefixes_ + watched, lane <= farthest);
    };
    for (unsigned farthest = group;; farthest = 0, pause(tuning::Scan::look_back_pause)) {
      sibling.poll(tile_totals_ + group * Lanes + lane, lane < place);
      poll_groups(farthest);
      if (block.vote(lane < place && !sibling.complete()) == 0) break;
    }
    Value in_group = total;
    if (lane < place) in_group = sibling.value();
    Value const lower = scan_lanes(block, combiner, in_group, Lanes);
    if (place == Lanes - 1 && lane == 0) group_totals_[group].post(in_group);

    Value before = seed;
    if (tile > 0) {
      unsigned nearest = 0;
      for (;; poll_groups(Kokkos::min(nearest, group))) {
        nearest = lowest(block.vote(group_prefix.complete()));
        if (nearest < lowest(block.vote(lane > 0 && !group_total.complete()))) break;
        pause(tuning::Scan::look_back_pause);
      }
      before = of_lane(block, group_prefix.value(), nearest);
      // One copy of the join, since a compiler may round another differently.
      SUMAC_DETAIL_UNROLL(1)
      for (; nearest > 0; --nearest)
        before = joined(combiner, before, of_lane(block, group_total.value(), nearest));
    }
    if (place == 0 && lane == 0) group_prefixes_[group].post(before);
    return joined(combiner, before, of_lane(block, lower, place));
  }

 private:
  /// The tickets have a cache line to themselves.
  static constexpr std::size_t header_words = tuning::Memory::cache_line / 8;

  static constexpr std::uint64_t groups(std::uint64_t tiles) {
    return divide_up<std::uint64_t>(tiles, Lanes);
  }

  /// The lowest lane that voted true, or `Lanes`.
  KOKKOS_FORCEINLINE_FUNCTION static unsigned lowest(LaneMask<Lanes> votes) {
    return votes == 0 ? Lanes : Kokkos::Experimental::countr_zero_builtin(votes);
  }

  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION static Value of_lane(Block const& block, Value const& value,
                                                   unsigned lane) {
    Value received = value;
    block.exchange(received, value, static_cast<int>(lane) ^ block.thread() % Lanes);
    return received;
  }

  unsigned* tickets_ = nullptr;
  Status<Value>* tile_totals_ = nullptr;
  Status<Value>* group_totals_ = nullptr;
  Status<Value>* group_prefixes_ = nullptr;
};

}  // namespace sumac::detail
