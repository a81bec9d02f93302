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
#include <sumac/reduction/combiner_traits.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// Advances over up to `count` items for as long as the scan form can hold `value`, and returns how
/// many that were. Each item finds `value` just restored, so the compiler knows its state.
template <class Form, class Steps, class Index, class Value>
[[gnu::flatten]] std::uint64_t advance_while_short(Steps const& steps, Index first,
                                                   std::uint64_t count, Value& value) {
  LoopCopy<Steps> own = steps;
  typename Form::Running running;
  std::uint64_t done = 0;
  while (done < count) {
    Form::shorten(value);
    if (!running.take(value)) break;
    while (done < count) {
      auto const i = static_cast<Index>(static_cast<std::uint64_t>(first) + done++);
      running.restore(value);
      if constexpr (Steps::inclusive) {
        // Taken before the prefix is read, the item is added only once.
        own.add(i, &value);
        if (!running.take(value)) [[unlikely]] {
          own.write(i, &value);
          break;
        }
        running.restore(value);
        own.write(i, &value);
      } else {
        own.advance(i, &value);
        if (!running.take(value)) [[unlikely]]
          break;
      }
    }
  }
  return done;
}

/// Walks a worker's piece, from and into its slot.
template <class Index, class Steps, class Combiner>
struct HostScanWorker {
  using Value = typename Combiner::value_type;
  static constexpr bool uses_stack =
      !Combiner::is_array && sizeof(Value) <= tuning::Host::largest_stack_value;

  /// A compiler vectorises a total whose order is free. Any other waits for each addition.
  static constexpr bool totals_in_chains = !Combiner::is_array && !is_order_free<Combiner> &&
                                           sizeof(Value) <= tuning::Host::largest_paired_value;

  Line<Index> line;
  std::uint64_t pieces;
  Slots<Value> slots;
  Steps steps;
  Combiner combiner;
  /// Whether each slot holds all that comes before its piece. Until then, pieces are only totalled.
  bool writes = false;
  /// The items in front of the first piece, which `probe` has written.
  std::uint64_t probed = 0;

  void operator()(int piece) const {
    auto const [first, last] = share_of(line.count - probed, piece, pieces);
    if (!writes) combiner.init(slots[piece]);
    walk(slots[piece], probed + first, probed + last, writes);
  }

  /// Writes the first few items, and returns whether all would take less time than to wake the
  /// other threads twice. Who walks a piece does not change its bits.
  bool probe(Value* running) {
    probed = line.count / tuning::Host::items_per_scan_probe;
    Kokkos::Timer const timer;
    walk(running, 0, probed, true);
    return probed > 0 && timer.seconds() * static_cast<double>(line.count) <
                             tuning::Host::longest_serial_scan * static_cast<double>(probed);
  }

 private:
  [[nodiscard]] Index index_of(std::uint64_t item) const {
    return static_cast<Index>(static_cast<std::uint64_t>(line.begin) + item);
  }

  /// Totals a few consecutive stretches side by side, and returns how many items they had.
  SUMAC_DETAIL_INLINED std::uint64_t add_in_chains(Steps const& own, std::uint64_t first,
                                                   std::uint64_t count, Value* total) const {
    constexpr int chains = tuning::Host::scan_chains;
    std::uint64_t const length = count / chains;
    Value values[chains];
    for (Value& value : values) combiner.init(&value);
    for (std::uint64_t item = first; item < first + length; ++item) {
      for (int k = 0; k < chains; ++k) own.add(index_of(item + k * length), values + k);
    }
    for (Value const& value : values) combiner.join(total, &value);
    return chains * length;
  }

  /// One copy of the code, so that it rounds alike whoever calls it.
  SUMAC_DETAIL_OUT_OF_LINE void walk(Value* slot, std::uint64_t first, std::uint64_t last,
                                     bool advances) const {
    LoopCopy<Steps> own = steps;
    auto const walk_in = [&](Value* value) SUMAC_DETAIL_INLINED {
      using Form = scan_form_of<Combiner>;
      if constexpr (!std::is_void_v<Form>) {
        if (advances)
          first += advance_while_short<Form>(own, index_of(first), last - first, *value);
      }
      if constexpr (totals_in_chains) {
        if (!advances) first += add_in_chains(own, first, last - first, value);
      }
      if (first == last) return;
      auto const visit = [](auto const& step, Index i) { step(i); };
      if (advances) {
        walk_row(index_of(first), last - first, visit, [&](Index i) { own.advance(i, value); });
      } else {
        walk_row(index_of(first), last - first, visit, [&](Index i) { own.add(i, value); });
      }
    };
    if constexpr (uses_stack) {
      // A local cannot alias the functor's data, so it can stay in registers.
      Value value = *slot;
      walk_in(&value);
      *slot = value;
    } else {
      walk_in(slot);
    }
  }
};

/// The first pass totals each worker's piece, and the second writes it. Without a seed the last
/// piece needs no total, so a single worker makes one pass. No piece is written in the first pass:
/// where writing costs much more than adding, as in a compaction, all would wait for that one.
template <class Exec, class Index, class Steps, class Combiner, class Destinations, class Seed>
void scan_on_host(Call const& call, Exec const& exec, Line<Index> const& line, Steps const& steps,
                  Combiner const& combiner, Destinations const total,
                  [[maybe_unused]] Seed const& seed) {
  using Value = typename Combiner::value_type;
  using Worker = HostScanWorker<Index, Steps, Combiner>;
  constexpr bool seeded = !std::is_same_v<Seed, Unseeded>;
  auto const pieces =
      std::clamp<std::uint64_t>(line.count, 1, static_cast<std::uint64_t>(exec.concurrency()));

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

  Worker pass{line, pieces, slots, steps, combiner};
  combiner.init(running);
  bool const serial = !seeded && pieces > 1 && line.count <= tuning::Host::most_probed_scan_items &&
                      pass.probe(running);
  auto const run_pass = [&](std::uint64_t workers) {
    if (serial || workers == 0) {
      for (int worker = 0; std::cmp_less(worker, workers); ++worker) pass(worker);
    } else {
      HostBackend::for_each_worker(exec, static_cast<int>(workers), pass);
    }
  };
  run_pass(seeded ? pieces : pieces - 1);

  if constexpr (seeded) {
    copy_value(combiner, running, slots[0]);
    for (std::uint64_t piece = 1; piece < pieces; ++piece) combiner.join(running, slots[piece]);
    seed(running);
  }
  for (std::uint64_t piece = 0; piece < pieces; ++piece) {
    if (piece + 1 < pieces) copy_value(combiner, spare, slots[piece]);
    copy_value(combiner, slots[piece], running);
    if (piece + 1 < pieces) combiner.join(running, spare);
  }
  pass.writes = true;
  run_pass(pieces);

  combiner.final(slots[pieces - 1]);
  total.store(call, exec, combiner, slots[pieces - 1]);
}

}  // namespace sumac::detail
