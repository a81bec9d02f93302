// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Finds the runs of equal keys, in bounded memory. The keys are cut into spans, and the runs that
// begin in each are counted. Those counts then lead straight to any batch of runs.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <sumac/backend/selection.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/core/alignment.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/unroll.hpp>
#include <sumac/engine/segments/merge_path.hpp>
#include <sumac/planning/tuning.hpp>
#include <type_traits>

namespace sumac::detail {

/// The keys, the counts of runs and the current batch, with the steps that work on one span.
template <class Key>
struct RunTable {
  Strided<Key const> keys;
  std::int64_t items;
  std::int64_t span_items;
  std::int64_t spans;
  /// For each span, the runs that begin before it; and last, the number of all runs.
  std::int64_t* runs_before;
  /// The batch: runs from `first_run`, and the first item of each of them and of the next.
  std::int64_t first_run;
  std::int64_t batch_runs;
  std::int64_t* offsets;

  /// Calls `found(run, item)` for each run that begins in a span, and returns their number. `Lanes`
  /// threads share the work, and `vote(x)` has a bit for each that passes true.
  template <int Lanes, class Vote, class Found>
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t walk(std::int64_t span, int lane, Vote const& vote,
                                                Found const& found) const {
    constexpr int rows = Lanes > 1 ? tuning::device_unroll : 1;
    std::int64_t const end = Kokkos::min(items, (span + 1) * span_items);
    std::int64_t runs = 0;
    for (std::int64_t first = span * span_items; first < end; first += rows * Lanes) {
      bool begins[rows];
      SUMAC_DETAIL_UNROLL()
      for (int row = 0; row < rows; ++row) {
        std::int64_t const i = first + row * Lanes + lane;
        std::int64_t const safe = Kokkos::min(i, end - 1);
        begins[row] = (i < end) & ((i == 0) | !(keys(safe) == keys(safe - (safe > 0 ? 1 : 0))));
      }
      SUMAC_DETAIL_UNROLL()
      for (int row = 0; row < rows; ++row) {
        std::uint64_t const all = vote(begins[row]);
        if (begins[row]) {
          found(
              runs + Kokkos::Experimental::popcount_builtin(all & ((std::uint64_t{1} << lane) - 1)),
              first + row * Lanes + lane);
        }
        runs += Lanes > 1 ? Kokkos::Experimental::popcount_builtin(all) : static_cast<int>(all);
      }
    }
    return runs;
  }

  template <int Lanes, class Vote>
  KOKKOS_FORCEINLINE_FUNCTION void count(std::int64_t span, int lane, Vote const& vote) const {
    std::int64_t const runs = walk<Lanes>(span, lane, vote, [](auto...) {});
    if (lane == 0) runs_before[span] = runs;
  }

  /// Turns the counts of some spans into running totals from `before`, and returns the last.
  KOKKOS_FUNCTION std::int64_t accumulate(std::int64_t first, std::int64_t end,
                                          std::int64_t before) const {
    for (std::int64_t span = first; span < end; ++span) {
      std::int64_t const runs = runs_before[span];
      runs_before[span] = before;
      before += runs;
    }
    return before;
  }

  /// Writes the offsets of the batch that lie in a span, and a share of those of runs that do not
  /// exist, which are empty.
  template <int Lanes, class Vote>
  KOKKOS_FORCEINLINE_FUNCTION void locate(std::int64_t span, int lane, Vote const& vote) const {
    std::int64_t const existing = Kokkos::max<std::int64_t>(runs_before[spans] - first_run, 0);
    for (std::int64_t run = existing + span * Lanes + lane; run <= batch_runs; run += spans * Lanes)
      offsets[run] = items;
    std::int64_t const before = runs_before[span] - first_run;
    if (before > batch_runs || runs_before[span + 1] <= Kokkos::max(first_run, runs_before[span]))
      return;
    walk<Lanes>(span, lane, vote, [&](std::int64_t run, std::int64_t item) {
      if (before + run >= 0 && before + run <= batch_runs) offsets[before + run] = item;
    });
  }
};

/// Gives each span a warp. If the table has no `offsets`, it counts the runs, and the last block
/// turns the counts into running totals. Otherwise it locates a batch.
template <int Lanes>
struct RunsKernel {
  template <class Block, class Key>
  KOKKOS_FORCEINLINE_FUNCTION static void run(Block const& block, RunTable<Key> const& table,
                                              unsigned* arrivals) {
    std::int64_t const span =
        (std::int64_t{block.index()} * block.threads() + block.thread()) / Lanes;
    auto const vote = [&](bool mine) {
      if constexpr (Lanes > 1) {
        return block.vote(mine);
      } else {
        return mine;
      }
    };
    if (table.offsets != nullptr) {
      if (span < table.spans) table.template locate<Lanes>(span, block.thread() % Lanes, vote);
      return;
    }
    if (span < table.spans) table.template count<Lanes>(span, block.thread() % Lanes, vote);
    if (!block.arrives_last(arrivals)) return;

    auto* const totals =
        reinterpret_cast<std::int64_t*>(block.template shared_memory<std::int64_t>());
    std::int64_t const share = divide_up<std::int64_t>(table.spans, block.threads());
    std::int64_t const first = share * block.thread();
    std::int64_t const end = Kokkos::min(first + share, table.spans);
    std::int64_t runs = 0;
    for (std::int64_t other = first; other < end; ++other) runs += table.runs_before[other];
    totals[block.thread()] = runs;
    block.barrier();
    runs = 0;
    for (int lower = 0; lower < block.thread(); ++lower) runs += totals[lower];
    runs = table.accumulate(first, end, runs);
    if (block.thread() == block.threads() - 1) table.runs_before[table.spans] = runs;
  }
};

/// Finds runs for the host's code. Its constructor queues their count, and `locate` each batch.
template <class Exec, class Key>
class Runs {
  static constexpr bool on_host = runs_on_host<Exec>;

 public:
  /// `most_runs` bounds the runs that will be asked for.
  Runs(Call const& call, Exec const& exec, Strided<Key const> keys, std::int64_t items,
       std::int64_t most_runs)
      : call_(call), exec_(exec), workspace_(call, exec) {
    std::int64_t const spans = std::clamp<std::int64_t>(
        std::max(items, most_runs) / (on_host ? 1 : tuning::shortest_key_span), 1,
        on_host ? exec.concurrency() * tuning::key_spans_per_host_thread : tuning::most_key_spans);
    table_ = {keys, items, divide_up(items, spans), spans, nullptr, 0, 0, nullptr};
    table_.runs_before = workspace_.template reserve<std::int64_t>(
        Area::values, spans + 1 + std::min(most_runs, tuning::runs_per_batch) + 1);
    launch();
  }

  /// Where `exec` leaves the number of runs.
  [[nodiscard]] std::int64_t const* count() const { return table_.runs_before + table_.spans; }

  /// Queues the search for at most `tuning::runs_per_batch` runs, and returns where their offsets
  /// will be, in place of those of the last batch.
  std::int64_t const* locate(std::int64_t first_run, std::int64_t runs) {
    table_.first_run = first_run;
    table_.batch_runs = runs;
    table_.offsets = table_.runs_before + table_.spans + 1;
    launch();
    return table_.offsets;
  }

 private:
  void launch() {
    if constexpr (on_host) {
      int const workers = exec_.concurrency();
      HostBackend::for_each_worker(exec_, workers, [table = table_, workers](int worker) {
        auto const vote = [](bool mine) { return mine; };
        for (std::int64_t span = worker; span < table.spans; span += workers) {
          table.offsets == nullptr ? table.template count<1>(span, 0, vote)
                                   : table.template locate<1>(span, 0, vote);
        }
      });
      if (table_.offsets == nullptr)
        table_.runs_before[table_.spans] = table_.accumulate(0, table_.spans, 0);
    } else {
      using Backend = backend_for<Exec>;
      using Kernel = RunsKernel<Backend::lanes>;
      using Bounds = Kokkos::LaunchBounds<>;
      unsigned* const arrivals = &workspace_.counters()->arrivals;
      int const threads =
          std::min(tuning::spread_block,
                   Backend::template resources<Kernel, Bounds>(call_, exec_, table_, arrivals)
                       .max_block_threads);
      auto const blocks =
          static_cast<int>(divide_up<std::int64_t>(table_.spans * Backend::lanes, threads));
      Backend::template launch<Kernel, Bounds>(call_, exec_, workspace_,
                                               {blocks, threads, 1, threads * sizeof(std::int64_t)},
                                               table_, arrivals);
    }
  }

  Call const& call_;
  Exec const& exec_;
  Workspace<Exec> workspace_;
  RunTable<Key> table_{};
};

}  // namespace sumac::detail
