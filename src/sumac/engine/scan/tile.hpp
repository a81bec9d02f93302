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

/// `Threads` is those of the block, or 0 if only the block knows.
template <int Threads, class Block, class Combiner>
class ScanTile {
  using Value = typename Combiner::value_type;
  static constexpr unsigned rows = tuning::Scan::rows(sizeof(Value));

  /// Aligned so that it moves in the widest pieces.
  struct alignas(alignof(Value) < 16 && sizeof(Value) % 16 == 0 ? 16 : alignof(Value)) Cell {
    Value value;
  };

 public:
  KOKKOS_FORCEINLINE_FUNCTION ScanTile(Block const& block, Combiner const& combiner)
      : block_(block),
        combiner_(combiner),
        spare_(reinterpret_cast<Cell*>(block.template shared_memory<
                                       std::conditional_t<(alignof(Cell) < 4), unsigned, Cell>>())),
        cells_(spare_ + spare_cells()) {}

  /// A word of shared memory that is the caller's between tiles.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION unsigned* spare_word() const {
    return reinterpret_cast<unsigned*>(spare_);
  }

  /// Scans `count` items from index `first`, with `link` as for `scan_threads`. Their steps are
  /// added once, and then written if the block `writes`.
  template <class Steps, class Index, class Link>
  KOKKOS_FORCEINLINE_FUNCTION void scan(Steps const& steps, Index first, unsigned count,
                                        bool writes, Link const& link) const {
    auto const thread = static_cast<unsigned>(block_.thread());
    auto const index = [&](unsigned row) {
      return static_cast<Index>(static_cast<Index>(first + static_cast<Index>(thread)) +
                                static_cast<Index>(row * threads()));
    };
    [[maybe_unused]] Kokkos::Array<typename SavedOf<Steps>::type, rows> saved{};
    [[maybe_unused]] unsigned rows_to_write = 0;
    auto const add = [&](unsigned row, [[maybe_unused]] bool inner = false) SUMAC_DETAIL_INLINED {
      Cell item{empty_value(combiner_)};
      if constexpr (SavesForWrite<Steps>) {
        bool const writes = steps.add(index(row), &item.value, saved[row], inner);
        rows_to_write |= static_cast<unsigned>(writes) << row;
      } else {
        steps.add(index(row), &item.value);
      }
      new (cells_ + cell_of(row)) Cell(item);
    };
    // The compiler must know each row to keep what is saved in registers.
    if constexpr (!SavesForWrite<Steps>) {
      for_my_rows(count, add);
    } else if (count == rows * threads() && steps.are_inner(first, count)) {
      SUMAC_DETAIL_UNROLL()
      for (unsigned row = 0; row < rows; ++row) add(row, true);
    } else {
      SUMAC_DETAIL_UNROLL()
      for (unsigned row = 0; row < rows; ++row) {
        if (has(row, count)) add(row);
      }
    }
    for (unsigned item = count + thread; item < round_up(count, rows); item += threads())
      new (cells_ + item + item / rows) Cell{empty_value(combiner_)};
    block_.barrier();

    // The cell after a run keeps the runs in different banks, and takes all that comes before it.
    Cell* const run = cells_ + thread * (rows + 1);
    bool const has_run = thread * rows < count;
    Value const before = scan_threads(block_, combiner_, static_cast<int>(threads()),
                                      has_run ? scan_run<Steps>(run) : empty_value(combiner_),
                                      reinterpret_cast<Value*>(spare_), link);
    if (has_run) new (run + rows) Cell{before};
    block_.barrier();

    if (!writes) return;
    auto const write = [&](unsigned row, auto const& where) SUMAC_DETAIL_INLINED {
      Cell prefix = cells_[run_of(row) * (rows + 1) + rows];
      Cell const in_run = cells_[cell_of(row)];
      combiner_.join(&prefix.value, &in_run.value);
      steps.write(where, &prefix.value);
    };
    if constexpr (SavesForWrite<Steps>) {
      SUMAC_DETAIL_UNROLL()
      for (unsigned row = 0; row < rows; ++row) {
        if ((rows_to_write >> row & 1) != 0) write(row, saved[row]);
      }
    } else {
      for_my_rows(count, [&](unsigned row) SUMAC_DETAIL_INLINED { write(row, index(row)); });
    }
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION unsigned threads() const {
    return Threads > 0 ? Threads : block_.threads();
  }

  /// For `scan_threads`, and at least a word.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION unsigned spare_cells() const {
    unsigned values = 2 * threads();
    if constexpr (LaneBlock<Block>) values = threads() / Block::lanes;
    return Kokkos::max<unsigned>(values, 4 / sizeof(Cell) + 1);
  }

  // These concern this thread's item in a row of the tile.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool has(unsigned row, unsigned count) const {
    return row * threads() + block_.thread() < count;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION unsigned run_of(unsigned row) const {
    auto const thread = static_cast<unsigned>(block_.thread());
    // The same number, in a form in which the compiler sees a constant step between rows.
    if constexpr (Threads > 0 && Threads % rows == 0) return thread / rows + row * (Threads / rows);
    return (row * threads() + thread) / rows;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION unsigned cell_of(unsigned row) const {
    return row * threads() + block_.thread() + run_of(row);
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_my_rows(unsigned count, Visit const& visit) const {
    if (count == rows * threads()) return unrolled_if_small<rows>(visit, 0);
    constexpr unsigned few = rows < tuning::Scan::rows_at_once ? rows : tuning::Scan::rows_at_once;
    unsigned row = 0;
    SUMAC_DETAIL_UNROLL(1)
    for (; has(row + few - 1, count); row += few)
      unrolled_if_small<few>(visit, static_cast<int>(row));
    SUMAC_DETAIL_UNROLL(1)
    for (; has(row, count); ++row) visit(row);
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

  Block const& block_;
  Combiner const& combiner_;
  Cell* spare_;
  Cell* cells_;
};

}  // namespace sumac::detail
