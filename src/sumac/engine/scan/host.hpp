// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A scan on the host back end, in two passes over consecutive pieces. No thread waits for another.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <sumac/backend/host/backend.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/core/alignment.hpp>
#include <sumac/core/combiner.hpp>
#include <sumac/core/domain.hpp>
#include <sumac/core/error.hpp>
#include <sumac/engine/primitives/host_walk.hpp>
#include <sumac/engine/scan/block_scan.hpp>
#include <sumac/engine/scan/steps.hpp>
#include <sumac/planning/tuning.hpp>
#include <type_traits>

namespace sumac::detail {

/// Walks the piece `first_piece + worker`, from and into its slot.
template <class Index, class Steps, class Combiner>
struct HostScanWorker {
  using Value = typename Combiner::value_type;
  static constexpr bool uses_stack =
      !Combiner::is_array && sizeof(Value) <= tuning::largest_stack_value;

  Line<Index> line;
  std::uint64_t pieces;
  Slots<Value> slots;
  Steps steps;
  Combiner combiner;
  std::uint64_t first_piece = 0;
  /// The slots of so many pieces hold all that comes before them, so those are written.
  std::uint64_t seeded_pieces = 0;

  void operator()(int worker) const {
    std::uint64_t const piece = first_piece + worker;
    if (piece >= seeded_pieces) combiner.init(slots[piece]);
    if constexpr (uses_stack) {
      // A local cannot alias the functor's data, so it can stay in registers.
      Value value = *slots[piece];
      walk(piece, &value);
      *slots[piece] = value;
    } else {
      walk(piece, slots[piece]);
    }
  }

 private:
  [[gnu::always_inline]] void walk(std::uint64_t piece, Value* value) const {
    auto const [first, last] = share_of(line.count, piece, pieces);
    auto const begin = static_cast<Index>(static_cast<std::uint64_t>(line.begin) + first);
    auto const visit = [](auto const& step, Index i) { step(i); };
    if (first == last) return;
    if (piece < seeded_pieces) {
      walk_row(begin, last - first, visit, [&](Index i) { steps.advance(i, value); });
    } else {
      walk_row(begin, last - first, visit, [&](Index i) { steps.add(i, value); });
    }
  }
};

/// Without a seed, the first piece is written in the first pass, and the last needs no total. There
/// is then one piece more than workers, and a single worker makes one pass.
template <class Exec, class Index, class Steps, class Combiner, class Destinations, class Seed>
void scan_on_host(Call const& call, Exec const& exec, Line<Index> const& line, Steps const& steps,
                  Combiner const& combiner, Destinations const& total,
                  [[maybe_unused]] Seed const& seed) {
  using Value = typename Combiner::value_type;
  using Worker = HostScanWorker<Index, Steps, Combiner>;
  constexpr bool seeded = !std::is_same_v<Seed, Unseeded>;
  auto const workers =
      std::clamp<std::uint64_t>(line.count, 1, static_cast<std::uint64_t>(exec.concurrency()));
  std::uint64_t const pieces = seeded || workers == 1 ? workers : workers + 1;

  constexpr std::size_t alignment =
      std::max(alignof(Value), Worker::uses_stack ? tuning::cache_line : tuning::prefetch_reach);
  std::size_t const stride = round_up(value_bytes(combiner), alignment);
  Workspace workspace(call, exec);
  Slots<Value> const slots{
      workspace.reserve(Area::values, saturated_bytes(pieces + 2, stride), alignment), stride};
  Value* const running = slots[pieces];
  Value* const spare = slots[pieces + 1];

  Worker pass{line, pieces, slots, steps, combiner, 0, seeded ? 0U : 1U};
  combiner.init(slots[0]);
  HostBackend::for_each_worker(exec, static_cast<int>(workers), pass);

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
  if (pass.first_piece < pieces)
    HostBackend::for_each_worker(exec, static_cast<int>(workers), pass);

  combiner.final(slots[pieces - 1]);
  total.store(exec, combiner, slots[pieces - 1]);
}

}  // namespace sumac::detail
