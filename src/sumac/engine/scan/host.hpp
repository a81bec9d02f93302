// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A scan on the host back end, in two passes over consecutive pieces. No thread waits for another.

#include <Kokkos_Core.hpp>
#include <Kokkos_Timer.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/backend/host/backend.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/engine/primitives/host_walk.hpp>
#include <sumac/engine/primitives/live_values.hpp>
#include <sumac/engine/scan/block_scan.hpp>
#include <sumac/engine/scan/steps.hpp>
#include <sumac/planning/tuning/host.hpp>
#include <sumac/planning/tuning/memory.hpp>
#include <sumac/reduction/combiner.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// Walks the piece `first_piece + worker`, from and into its slot.
template <class Index, class Steps, class Combiner>
struct HostScanWorker {
  using Value = typename Combiner::value_type;
  static constexpr bool uses_stack =
      !Combiner::is_array && sizeof(Value) <= tuning::Host::largest_stack_value;

  Line<Index> line;
  std::uint64_t pieces;
  Slots<Value> slots;
  Steps steps;
  Combiner combiner;
  std::uint64_t first_piece = 0;
  /// The slots of so many pieces hold all that comes before them, so those are written.
  std::uint64_t seeded_pieces = 0;
  /// The items of the first piece that `probe` has written.
  std::uint64_t probed = 0;

  void operator()(int worker) const {
    std::uint64_t const piece = first_piece + worker;
    auto const [first, last] = share_of(line.count, piece, pieces);
    if (piece >= seeded_pieces) combiner.init(slots[piece]);
    walk_in_slot(piece, piece == 0 ? probed : first, last);
  }

  /// Writes the first few items, and returns whether all would take less time than to wake the
  /// other threads twice. Who walks a piece does not change its bits.
  bool probe() {
    probed = std::min(share_of(line.count, 0, pieces).second,
                      line.count / tuning::Host::items_per_scan_probe);
    Kokkos::Timer const timer;
    walk_in_slot(0, 0, probed);
    return probed > 0 && timer.seconds() * static_cast<double>(line.count) <
                             tuning::Host::longest_serial_scan * static_cast<double>(probed);
  }

 private:
  /// One copy of the code, so that it rounds alike whoever calls it.
  SUMAC_DETAIL_OUT_OF_LINE void walk_in_slot(std::uint64_t piece, std::uint64_t first,
                                             std::uint64_t last) const {
    if (first == last) return;
    LoopCopy<Steps> own = steps;
    auto const walk = [&](Value* value) SUMAC_DETAIL_INLINED {
      auto const begin = static_cast<Index>(static_cast<std::uint64_t>(line.begin) + first);
      auto const visit = [](auto const& step, Index i) { step(i); };
      if (piece < seeded_pieces) {
        walk_row(begin, last - first, visit, [&](Index i) { own.advance(i, value); });
      } else {
        walk_row(begin, last - first, visit, [&](Index i) { own.add(i, value); });
      }
    };
    if constexpr (uses_stack) {
      // A local cannot alias the functor's data, so it can stay in registers.
      Value value = *slots[piece];
      walk(&value);
      *slots[piece] = value;
    } else {
      walk(slots[piece]);
    }
  }
};

/// Without a seed, the first piece is written in the first pass, and the last needs no total. There
/// is then one piece more than workers, and a single worker makes one pass.
template <class Exec, class Index, class Steps, class Combiner, class Destinations, class Seed>
void scan_on_host(Call const& call, Exec const& exec, Line<Index> const& line, Steps const& steps,
                  Combiner const& combiner, Destinations const total,
                  [[maybe_unused]] Seed const& seed) {
  using Value = typename Combiner::value_type;
  using Worker = HostScanWorker<Index, Steps, Combiner>;
  constexpr bool seeded = !std::is_same_v<Seed, Unseeded>;
  auto const workers =
      std::clamp<std::uint64_t>(line.count, 1, static_cast<std::uint64_t>(exec.concurrency()));
  std::uint64_t const pieces = seeded || workers == 1 ? workers : workers + 1;

  constexpr std::size_t alignment =
      std::max(alignof(Value),
               Worker::uses_stack ? tuning::Memory::cache_line : tuning::Host::prefetch_reach);
  std::size_t const stride = round_up(value_bytes(combiner), alignment);
  Workspace workspace(call, exec);
  Slots<Value> const slots{
      workspace.reserve(Area::values, saturated_bytes(pieces + 2, stride), alignment), stride};
  LiveValues const live(slots, pieces + 2, combiner.length());
  Value* const running = slots[pieces];
  Value* const spare = slots[pieces + 1];

  Worker pass{line, pieces, slots, steps, combiner, 0, seeded ? 0U : 1U};
  combiner.init(slots[0]);
  bool const serial =
      !seeded && workers > 1 && line.count <= tuning::Host::most_probed_scan_items && pass.probe();
  auto const run_pass = [&] {
    if (serial) {
      for (int worker = 0; std::cmp_less(worker, workers); ++worker) pass(worker);
    } else {
      HostBackend::for_each_worker(exec, static_cast<int>(workers), pass);
    }
  };
  run_pass();

  copy_value(combiner, running, slots[0]);
  if constexpr (seeded) {
    for (std::uint64_t piece = 1; piece < pieces; ++piece) combiner.join(running, slots[piece]);
    seed(running);
  }
  pass.first_piece = pass.seeded_pieces;
  pass.seeded_pieces = pieces;
  for (std::uint64_t piece = pass.first_piece; piece < pieces; ++piece) {
    if (piece + 1 < pieces) copy_value(combiner, spare, slots[piece]);
    copy_value(combiner, slots[piece], running);
    if (piece + 1 < pieces) combiner.join(running, spare);
  }
  if (pass.first_piece < pieces) run_pass();

  combiner.final(slots[pieces - 1]);
  total.store(call, exec, combiner, slots[pieces - 1]);
}

}  // namespace sumac::detail
