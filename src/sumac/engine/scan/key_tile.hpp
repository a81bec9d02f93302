// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A block's scan of one tile of a reduction by key. It works as tile.hpp does, but stages only an
// accumulator and one byte for each item, and visits an item again only if a run of keys begins
// there. The count of runs appears only in the values of whole threads.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <new>
#include <sumac/base/alignment.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/engine/primitives/batches.hpp>
#include <sumac/engine/scan/block_scan.hpp>
#include <sumac/engine/scan/tile.hpp>
#include <sumac/planning/tuning/scan.hpp>
#include <sumac/reduction/merge_into.hpp>

namespace sumac::detail {

/// The shared memory in front of the staged accumulators, aligned so that any `TileCell` can follow
/// it. A `Value` is a `RunsSoFar`.
template <int Threads, int Lanes, class Value>
struct alignas(alignof(Value) > 16 ? alignof(Value) : 16) KeyTileHeader {
  static constexpr unsigned rows = tuning::Scan::rows(sizeof(Value::open));

  /// For each of a thread's consecutive items, whether a run begins there. The thread replaces that
  /// with the number of runs that begin among those before it.
  struct alignas(rows) Counts {
    std::uint8_t of[rows];
  };

  /// All that comes before each thread's items.
  TileCell<Value> before[Threads];
  Value of_warps[Threads / Lanes];
  Counts counts[Threads];
  unsigned spare_word;
};

template <int Threads, class Block, class Combiner>
class KeyTile : TileRows<Threads, Block, decltype(Combiner::value_type::open)> {
  using Value = typename Combiner::value_type;
  using A = decltype(Value::open);
  using Rows = TileRows<Threads, Block, A>;
  using Header = KeyTileHeader<Threads, Block::lanes, Value>;
  using Cell = TileCell<A>;
  using Rows::block_, Rows::cell_of, Rows::has, Rows::rows, Rows::run_of;

 public:
  KOKKOS_FORCEINLINE_FUNCTION KeyTile(Block const& block, Combiner const& combiner)
      : Rows(block),
        combiner_(combiner),
        header_(reinterpret_cast<Header*>(block.template shared_memory<Header>())),
        cells_(reinterpret_cast<Cell*>(header_ + 1)) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION unsigned* spare_word() const {
    return &header_->spare_word;
  }

  template <class Steps, class Link>
  KOKKOS_FORCEINLINE_FUNCTION void scan(Steps const& steps, std::int64_t first, unsigned count,
                                        Link const& link) const {
    auto const thread = static_cast<unsigned>(block_.thread());
    auto const index = [&](unsigned row) { return first + thread + row * Threads; };
    auto* const counts = reinterpret_cast<std::uint8_t*>(header_->counts);
    unsigned beginning_rows = 0;
    auto const stage = [&](unsigned row, bool begins) SUMAC_DETAIL_INLINED {
      Cell item{A()};
      steps.add(index(row), item.value);
      new (cells_ + cell_of(row)) Cell(item);
      counts[row * Threads + thread] = begins ? 1 : 0;
      beginning_rows |= static_cast<unsigned>(begins) << row;
    };
    if (first > 0 && count == rows * Threads) {
      unrolled_if_small<rows>(
          [&](unsigned row)
              SUMAC_DETAIL_INLINED { stage(row, steps.runs.differs(index(row), -1)); },
          0);
    } else {
      this->for_rows_of_part(count, [&](unsigned row) SUMAC_DETAIL_INLINED {
        stage(row, steps.runs.begins(index(row)));
      });
      for (unsigned item = count + thread; item < round_up(count, rows); item += Threads) {
        new (cells_ + item + item / rows) Cell{A()};
        counts[item] = 0;
      }
    }
    block_.barrier();

    Value const before =
        scan_threads(block_, combiner_, Threads, thread * rows < count ? scan_run(thread) : Value(),
                     header_->of_warps, link);
    new (header_->before + thread) TileCell<Value>{before};
    block_.barrier();

    if (beginning_rows == 0) return;
    unrolled<rows>([&](unsigned row) SUMAC_DETAIL_INLINED {
      bool const begins = (beginning_rows >> row & 1) != 0;
      Vacancy<typename Steps::Key> key;
      if (begins) new (&key.value) typename Steps::Key(steps.runs.keys(index(row)));
      return WriteRun<Steps>{this, &steps, row, begins, key};
    });
  }

 private:
  /// What is left to do where a run begins, once its key has been fetched.
  template <class Steps>
  struct WriteRun {
    KeyTile const* tile;
    Steps const* steps;
    unsigned row;
    bool begins;
    Vacancy<typename Steps::Key> key;

    KOKKOS_FORCEINLINE_FUNCTION void operator()() const {
      if (begins) steps->write(key.value, tile->all_before(row));
    }
  };

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Value all_before(unsigned row) const {
    auto const* const counts = reinterpret_cast<std::uint8_t const*>(header_->counts);
    TileCell<Value> prefix = header_->before[run_of(row)];
    Cell const in_run = cells_[cell_of(row)];
    prefix.value.merge({counts[row * Threads + block_.thread()], in_run.value});
    return prefix.value;
  }

  /// Where a run begins, it leaves what came before among this thread's items. Returns their total.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Value scan_run(unsigned thread) const {
    Cell* const run = cells_ + thread * (rows + 1);
    typename Header::Counts counts = header_->counts[thread];
    Cell open{A()};
    unsigned runs = 0;
    SUMAC_DETAIL_UNROLL()
    for (unsigned k = 0; k < rows; ++k) {
      Cell const item = run[k];
      unsigned const begins = counts.of[k];
      counts.of[k] = static_cast<std::uint8_t>(runs);
      runs += begins;
      if (begins != 0) {
        run[k] = open;
        open = item;
      } else {
        merge_into(open.value, item.value);
      }
    }
    header_->counts[thread] = counts;
    return {runs, open.value};
  }

  Combiner const& combiner_;
  Header* header_;
  Cell* cells_;
};

}  // namespace sumac::detail
