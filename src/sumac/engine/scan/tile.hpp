// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A block's scan of one tile of small values. Neighbouring threads take neighbouring items, as
// memory wants them, and stage their values in shared memory. Each thread then joins a run of
// consecutive values, so that an item costs two joins and no exchange between lanes.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <new>
#include <sumac/base/alignment.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/engine/primitives/batches.hpp>
#include <sumac/engine/scan/block_scan.hpp>
#include <sumac/engine/scan/steps.hpp>
#include <sumac/planning/tuning/scan.hpp>
#include <type_traits>

namespace sumac::detail {

/// A staged value, aligned so that it moves in the widest pieces.
template <class Value>
struct alignas(alignof(Value) < 16 && sizeof(Value) % 16 == 0 ? 16 : alignof(Value)) TileCell {
  Value value;
};

/// Where a thread's item in each row of a tile lies. `Threads` is those of the block, or 0 if only
/// the block knows.
template <int Threads, class Block, class Staged>
class TileRows {
 protected:
  static constexpr unsigned rows = tuning::Scan::rows(sizeof(Staged));

  KOKKOS_FORCEINLINE_FUNCTION explicit TileRows(Block const& block) : block_(block) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION unsigned threads() const {
    return Threads > 0 ? Threads : block_.threads();
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool has(unsigned row, unsigned count) const {
    return row * threads() + block_.thread() < count;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION unsigned run_of(unsigned row) const {
    auto const thread = static_cast<unsigned>(block_.thread());
    // The same number, in a form in which the compiler sees a constant step between rows.
    if constexpr (Threads > 0 && Threads % rows == 0) return thread / rows + row * (Threads / rows);
    return (row * threads() + thread) / rows;
  }
  /// A further cell after each run keeps the runs in different banks.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION unsigned cell_of(unsigned row) const {
    return row * threads() + block_.thread() + run_of(row);
  }

  /// Visits this thread's rows in a tile of `count` items, which need not be full.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_rows_of_part(unsigned count, Visit const& visit) const {
    constexpr unsigned few = rows < tuning::Scan::rows_at_once ? rows : tuning::Scan::rows_at_once;
    unsigned row = 0;
    SUMAC_DETAIL_UNROLL(1)
    for (; has(row + few - 1, count); row += few)
      unrolled_if_small<few>(visit, static_cast<int>(row));
    SUMAC_DETAIL_UNROLL(1)
    for (; has(row, count); ++row) visit(row);
  }

  Block const& block_;
};

template <int Threads, class Block, class Combiner>
class ScanTile : TileRows<Threads, Block, typename Combiner::value_type> {
  using Value = typename Combiner::value_type;
  using Rows = TileRows<Threads, Block, Value>;
  using Cell = TileCell<Value>;
  using Rows::block_, Rows::cell_of, Rows::rows, Rows::run_of, Rows::threads;

 public:
  KOKKOS_FORCEINLINE_FUNCTION ScanTile(Block const& block, Combiner const& combiner)
      : Rows(block),
        combiner_(combiner),
        spare_(reinterpret_cast<Cell*>(block.template shared_memory<
                                       std::conditional_t<(alignof(Cell) < 4), unsigned, Cell>>())),
        cells_(spare_ + spare_cells()) {}

  /// A word of shared memory that is the caller's between tiles.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION unsigned* spare_word() const {
    return reinterpret_cast<unsigned*>(spare_);
  }

  /// Scans `count` items from index `first`, with `link` as for `scan_threads`. Their steps are
  /// added once, unless the items were fetched `ahead`, and then written if the block `writes`.
  template <class Steps, class Index, class Link>
  KOKKOS_FORCEINLINE_FUNCTION void scan(Steps const& steps, Index first, unsigned count,
                                        Value const* ahead, bool writes, Link const& link) const {
    auto const thread = static_cast<unsigned>(block_.thread());
    auto const index = [&](unsigned row) {
      return static_cast<Index>(static_cast<Index>(first + static_cast<Index>(thread)) +
                                static_cast<Index>(row * threads()));
    };
    if (ahead != nullptr) {
      this->for_rows_of_part(count, [&](unsigned row) SUMAC_DETAIL_INLINED {
        new (cells_ + cell_of(row)) Cell{ahead[row * threads() + thread]};
      });
    } else {
      for_my_rows(count, [&](unsigned row) SUMAC_DETAIL_INLINED {
        Cell item{empty_value(combiner_)};
        steps.add(index(row), &item.value);
        new (cells_ + cell_of(row)) Cell(item);
      });
    }
    for (unsigned item = count + thread; item < round_up(count, rows); item += threads())
      new (cells_ + item + item / rows) Cell{empty_value(combiner_)};
    block_.barrier();

    // The cell after a run takes all that comes before it.
    Cell* const run = cells_ + thread * (rows + 1);
    bool const has_run = thread * rows < count;
    Value const before = scan_threads(block_, combiner_, static_cast<int>(threads()),
                                      has_run ? scan_run<Steps>(run) : empty_value(combiner_),
                                      reinterpret_cast<Value*>(spare_), link);
    if (has_run) new (run + rows) Cell{before};
    block_.barrier();

    if (!writes) return;
    for_my_rows(count, [&](unsigned row) SUMAC_DETAIL_INLINED {
      Cell prefix = cells_[run_of(row) * (rows + 1) + rows];
      Cell const in_run = cells_[cell_of(row)];
      combiner_.join(&prefix.value, &in_run.value);
      steps.write(index(row), &prefix.value);
    });
  }

 private:
  /// For `scan_threads`, and at least a word.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION unsigned spare_cells() const {
    unsigned values = 2 * threads();
    if constexpr (LaneBlock<Block>) values = threads() / Block::lanes;
    return Kokkos::max<unsigned>(values, 4 / sizeof(Cell) + 1);
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_my_rows(unsigned count, Visit const& visit) const {
    if (count == rows * threads()) return unrolled_if_small<rows>(visit, 0);
    this->for_rows_of_part(count, visit);
  }

  /// Replaces the values with their prefixes in the run, and returns the total.
  template <class Steps>
  KOKKOS_FORCEINLINE_FUNCTION Value scan_run(Cell* run) const {
    Cell running = run[0];
    if constexpr (!Steps::inclusive) run[0] = Cell{empty_value(combiner_)};
    SUMAC_DETAIL_UNROLL()
    for (unsigned k = 1; k < rows; ++k) {
      Cell const item = run[k];
      if constexpr (!Steps::inclusive) run[k] = running;
      combiner_.join(&running.value, &item.value);
      if constexpr (Steps::inclusive) run[k] = running;
    }
    return running.value;
  }

  Combiner const& combiner_;
  Cell* spare_;
  Cell* cells_;
};

}  // namespace sumac::detail
