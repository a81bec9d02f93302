// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A scan in which no block waits for another. Each takes one span of the items. The first pass
// finds the totals of the spans, which its last block scans, and the second writes.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/backend/selection.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/base/error.hpp>
#include <sumac/engine/primitives/result_sink.hpp>
#include <sumac/engine/scan/block_scan.hpp>
#include <sumac/engine/scan/steps.hpp>
#include <sumac/engine/scan/tile.hpp>
#include <sumac/planning/scan_plan.hpp>
#include <sumac/planning/tuning/grid.hpp>
#include <sumac/reduction/combiner.hpp>
#include <type_traits>

namespace sumac::detail {

template <class Combiner>
struct ScanPass {
  using Value = typename Combiner::value_type;

  ScanPlan plan;
  /// The seed, then two values for each block, then for a scan in runs two for each thread.
  Slots<Value> memory;
  unsigned* arrivals = nullptr;
  ResultSink<Combiner> sink;
  bool writes = false;
  bool seeded = false;

  [[nodiscard]] KOKKOS_FUNCTION Slots<Value> from(std::size_t slot) const {
    return {memory.first + slot * memory.stride, memory.stride};
  }
  [[nodiscard]] KOKKOS_FUNCTION Slots<Value> totals() const { return from(1); }

  /// Ends the first pass, once thread 0 has stored the block's total.
  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void scan_totals(Block const& block, Combiner const& combiner) const {
    if (block.arrives_last(arrivals))
      scan_slots(block, combiner, totals(), from(1 + plan.blocks), plan.blocks);
  }

  /// Makes, in raw memory, the join of all that comes before a block's span.
  KOKKOS_FORCEINLINE_FUNCTION void start(Combiner const& combiner, int block, Value* value) const {
    combiner.init(value);
    if (seeded) combiner.join(value, memory[0]);
    if (block > 0) combiner.join(value, totals()[block - 1]);
  }

  KOKKOS_FORCEINLINE_FUNCTION void deliver(Combiner const& combiner, Value* total) const {
    combiner.final(total);
    sink.write(combiner, total, 0, 1);
  }
};

/// For small values: a block scans its span tile by tile.
template <int Threads>
struct TiledSpansKernel {
  static constexpr bool keeps_threads_values = false;

  template <class Block, class Index, class Steps, class Combiner>
  KOKKOS_FORCEINLINE_FUNCTION static void run(Block const& block, Line<Index> const& line,
                                              Steps const& steps, Combiner const& combiner,
                                              ScanPass<Combiner> const& pass) {
    using Value = typename Combiner::value_type;
    if (!is_due(steps)) return;
    ScanTile<Threads, Block, Combiner> const scanner(block, combiner);
    Value carry = empty_value(combiner);
    if (pass.writes) pass.start(combiner, block.index(), &carry);
    auto const link = [&](Value const& total) {
      Value const before = carry;
      combiner.join(&carry, &total);
      return before;
    };
    std::uint64_t first = block.index() * pass.plan.span;
    std::uint64_t const end = Kokkos::min(first + pass.plan.span, line.count);
    SUMAC_DETAIL_UNROLL(1)
    for (; first < end; first += pass.plan.piece) {
      scanner.scan(steps, static_cast<Index>(static_cast<std::uint64_t>(line.begin) + first),
                   static_cast<unsigned>(Kokkos::min(end - first, pass.plan.piece)), nullptr,
                   pass.writes, link);
      block.barrier();
    }
    if (!pass.writes) {
      if (block.thread() == 0) copy_value(combiner, pass.totals()[block.index()], &carry);
      pass.scan_totals(block, combiner);
    } else if (block.thread() == 0 && block.index() + 1 == block.count()) {
      pass.deliver(combiner, &carry);
    }
  }
};

/// For values of any size, which are too dear to join for each item: a thread adds a run of items
/// to one value.
struct RunsKernel {
  static constexpr bool keeps_threads_values = true;

  template <class Block, class Index, class Steps, class Combiner>
  KOKKOS_FORCEINLINE_FUNCTION static void run(Block const& block, Line<Index> const& line,
                                              Steps const& steps, Combiner const& combiner,
                                              ScanPass<Combiner> const& pass) {
    using Value = typename Combiner::value_type;
    if (!is_due(steps)) return;
    auto const thread = static_cast<std::size_t>(block.thread());
    auto const threads = static_cast<std::size_t>(block.threads());
    std::size_t const own_slots = 1 + 2 * (block.count() + block.index() * threads);
    Slots<Value> const prefixes = pass.from(own_slots);
    Slots<Value> const spare = pass.from(own_slots + threads);

    auto const walk = [&](Value* value) SUMAC_DETAIL_INLINED {
      std::uint64_t item = block.index() * pass.plan.span + thread * pass.plan.piece;
      std::uint64_t const end = Kokkos::min(item + pass.plan.piece, line.count);
      auto const index = [&] {
        return static_cast<Index>(static_cast<std::uint64_t>(line.begin) + item);
      };
      if (pass.writes) {
        pass.start(combiner, block.index(), value);
        if (thread > 0) combiner.join(value, prefixes[thread - 1]);
        for (; item < end; ++item) steps.advance(index(), value);
        if (thread + 1 == threads && block.index() + 1 == block.count())
          pass.deliver(combiner, value);
      } else {
        combiner.init(value);
        for (; item < end; ++item) steps.add(index(), value);
        copy_value(combiner, prefixes[thread], value);
      }
    };
    if constexpr (!Combiner::is_array && sizeof(Value) <= tuning::Grid::largest_register_value) {
      Value value{};
      walk(&value);
    } else {
      walk(spare[thread]);
    }

    if (pass.writes) return;
    scan_slots(block, combiner, prefixes, spare, block.threads());
    if (thread == 0) copy_value(combiner, pass.totals()[block.index()], prefixes[threads - 1]);
    pass.scan_totals(block, combiner);
  }
};

/// `plan_for(device, kernel)` gives the plan. With a `seed` other than `Unseeded`, the host waits
/// between the passes, and must wait again before it uses the workspace's pinned memory.
template <class Kernel, class Bounds, class Exec, class Index, class Steps, class Combiner,
          class PlanFor, class Seed>
void scan_in_two_passes(Call const& call, Exec const& exec, Workspace<Exec>& workspace,
                        Line<Index> const& line, Steps const& steps, Combiner const& combiner,
                        ResultSink<Combiner> const& sink, PlanFor const& plan_for,
                        [[maybe_unused]] Seed const& seed) {
  using Backend = backend_for<Exec>;
  using Value = typename Combiner::value_type;
  constexpr bool seeded = !std::is_same_v<Seed, Unseeded>;
  ScanPass<Combiner> pass{{}, {}, &workspace.counters()->arrivals, sink, false, seeded};
  pass.plan = plan_for(Backend::limits(exec), Backend::template resources<Kernel, Bounds>(
                                                  call, exec, line, steps, combiner, pass));
  ScanPlan const& plan = pass.plan;
  std::size_t const bytes = value_bytes(combiner);
  std::size_t const slots =
      1 + std::size_t{2} * plan.blocks * (Kernel::keeps_threads_values ? plan.threads + 1 : 1);
  pass.memory = {workspace.reserve(Area::values, saturated_bytes(slots, bytes), alignof(Value)),
                 bytes};
  auto const launch = [&] {
    Backend::template launch<Kernel, Bounds>(call, exec, workspace,
                                             {plan.blocks, plan.threads, 1, plan.shared_bytes},
                                             line, steps, combiner, pass);
  };
  if (seeded || plan.blocks > 1 || Kernel::keeps_threads_values) launch();
  if constexpr (seeded) {
    auto* const on_host = workspace.template reserve<Value>(Area::pinned, combiner.length());
    Backend::copy(call, exec, on_host, pass.totals()[plan.blocks - 1], bytes);
    Backend::drain(call, exec);
    seed(on_host);
    Backend::copy(call, exec, pass.memory[0], on_host, bytes);
  }
  pass.writes = true;
  launch();
}

}  // namespace sumac::detail
