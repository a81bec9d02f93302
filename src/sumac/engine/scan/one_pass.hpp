// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A scan in one pass over the items, for a back end whose blocks may wait for one another.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/backend/selection.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/base/error.hpp>
#include <sumac/engine/primitives/fill.hpp>
#include <sumac/engine/primitives/result_sink.hpp>
#include <sumac/engine/scan/ahead.hpp>
#include <sumac/engine/scan/key_tile.hpp>
#include <sumac/engine/scan/look_back.hpp>
#include <sumac/engine/scan/tile.hpp>
#include <sumac/planning/scan_plan.hpp>
#include <sumac/planning/tuning/memory.hpp>
#include <sumac/planning/tuning/scan.hpp>

namespace sumac::detail {

template <class Combiner, int Lanes>
struct OnePassLaunch {
  using Value = typename Combiner::value_type;

  TileStatuses<Value, Lanes> statuses;
  unsigned tile_items = 0;
  /// Where an earlier launch left its total, and where this one leaves it for a later; or null.
  Value const* seed = nullptr;
  Value* carry = nullptr;
  ResultSink<Combiner> sink;
  /// The items of this launch, if they were fetched ahead of it.
  Value* ahead = nullptr;
};

/// Each block scans one tile. A single one needs no statuses.
template <int Threads>
struct OnePassKernel {
  template <class Block, class Index, class Steps, class Combiner>
  KOKKOS_FORCEINLINE_FUNCTION static void run(Block const& block, Line<Index> const& line,
                                              Steps const& steps, Combiner const& combiner,
                                              OnePassLaunch<Combiner, Block::lanes> const& launch) {
    using Value = typename Combiner::value_type;
    if (!is_due(steps)) return;
    std::conditional_t<StepsByKey<Steps>, KeyTile<Threads, Block, Combiner>,
                       ScanTile<Threads, Block, Combiner>> const scanner(block, combiner);
    bool const alone = block.count() == 1;
    unsigned tile = 0;
    if (!alone) {
      if (block.thread() == 0) *scanner.spare_word() = launch.statuses.draw_tile();
      block.barrier();
      tile = *scanner.spare_word();
    }
    std::uint64_t const first = std::uint64_t{tile} * launch.tile_items;
    auto const count = Kokkos::min<std::uint64_t>(line.count - first, launch.tile_items);
    auto const link = [&](Value const& total) SUMAC_DETAIL_INLINED {
      Value before = tile == 0 && launch.seed != nullptr ? *launch.seed : empty_value(combiner);
      if (!alone) before = launch.statuses.look_back(block, combiner, tile, total, before);
      block.warp_barrier();
      if (block.thread() == 0 && tile + 1 == static_cast<unsigned>(block.count())) {
        Value all = joined(combiner, before, total);
        if (launch.carry != nullptr) {
          new (launch.carry) Value(all);
        } else {
          combiner.final(&all);
          launch.sink.write(combiner, &all, 0, 1);
        }
      }
      return before;
    };
    auto const begin = static_cast<Index>(static_cast<std::uint64_t>(line.begin) + first);
    if constexpr (StepsByKey<Steps>) {
      scanner.scan(steps, begin, static_cast<unsigned>(count), link);
    } else {
      bool const fetched = calls_twice<Steps> && launch.ahead != nullptr;
      scanner.scan(steps, begin, static_cast<unsigned>(count),
                   fetched ? launch.ahead + first : nullptr, true, link);
    }
  }
};

/// There are statuses for a bounded number of tiles, so a very long input takes several launches.
template <int Threads, class Bounds, class Exec, class Index, class Steps, class Combiner>
void scan_in_one_pass(Call const& call, Exec const& exec, Workspace<Exec>& workspace,
                      Line<Index> const& line, Steps const& steps, Combiner const& combiner,
                      ResultSink<Combiner> const& sink) {
  using Backend = backend_for<Exec>;
  using Kernel = OnePassKernel<Threads>;
  using Value = typename Combiner::value_type;
  using Statuses = TileStatuses<Value, Backend::lanes>;
  OnePassLaunch<Combiner, Backend::lanes> launch{{}, 0, nullptr, nullptr, sink};
  ValueShape staged{sizeof(staged_by<Steps, Combiner>), alignof(Value)};
  if constexpr (StepsByKey<Steps>)
    staged.block_bytes = sizeof(KeyTileHeader<Threads, Backend::lanes, Value>);
  using AheadBounds = Kokkos::LaunchBounds<Threads>;
  bool costly = false;
  if constexpr (calls_twice<Steps>) {
    costly = FetchAheadKernel::is_costly(Backend::template resources<FetchAheadKernel, AheadBounds>(
        call, exec, line, steps, combiner, launch.ahead));
  }
  std::uint64_t const most_items =
      costly ? std::min<std::uint64_t>(line.count, tuning::Scan::bytes_ahead / sizeof(Value))
             : line.count;
  DeviceLimits const device = Backend::limits(exec);
  ScanPlan const plan = plan_tiled_scan(
      device,
      Backend::template resources<Kernel, Bounds>(call, exec, line, steps, combiner, launch),
      staged, Threads, most_items, costly);
  launch.tile_items = static_cast<unsigned>(plan.piece);

  std::uint64_t const most_tiles = std::clamp<std::uint64_t>(
      divide_up(most_items, plan.piece), 1,
      device.multiprocessors * tuning::Scan::most_tiles_per_multiprocessor);
  // Reserved even for one tile, so that a longer scan is warm too.
  constexpr std::size_t alignment = std::max(alignof(Value), tuning::Memory::cache_line);
  constexpr std::size_t carry_bytes = round_up(sizeof(Value), alignment);
  std::size_t const status_bytes = round_up(8 * Statuses::words(most_tiles), alignment);
  std::byte* const memory = workspace.reserve(
      Area::values,
      carry_bytes + status_bytes + (costly ? most_tiles * plan.piece * sizeof(Value) : 0),
      alignment);
  auto* const words = reinterpret_cast<std::uint64_t*>(memory + carry_bytes);
  if (costly) launch.ahead = reinterpret_cast<Value*>(memory + carry_bytes + status_bytes);

  std::uint64_t done = 0;
  do {
    Line<Index> const part{static_cast<Index>(static_cast<std::uint64_t>(line.begin) + done),
                           std::min(line.count - done, most_tiles * plan.piece)};
    std::uint64_t const tiles = std::max<std::uint64_t>(divide_up(part.count, plan.piece), 1);
    done += part.count;
    launch.statuses = Statuses(words, tiles);
    launch.seed = launch.carry;
    launch.carry = done < line.count ? reinterpret_cast<Value*>(memory) : nullptr;
    if (tiles > 1) zero_words(call, exec, workspace, words, Statuses::words(tiles));
    if constexpr (calls_twice<Steps>) {
      if (costly && part.count > 0) {
        Backend::template launch<FetchAheadKernel, AheadBounds>(
            call, exec, workspace,
            {static_cast<int>(divide_up<std::uint64_t>(part.count, Threads)), Threads, 1, 0}, part,
            steps, combiner, launch.ahead);
      }
    }
    Backend::template launch<Kernel, Bounds>(
        call, exec, workspace, {static_cast<int>(tiles), plan.threads, 1, plan.shared_bytes}, part,
        steps, combiner, launch);
  } while (done < line.count);
}

}  // namespace sumac::detail
