// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The kernel for an exact sum that the engine feeds itself. With no functor to be shown a plain
// struct, each thread's digits go down one column of shared memory, and so into one bank: lanes
// never conflict, whichever digits their items choose.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/accumulators/exact_sum.hpp>
#include <sumac/core/combiner.hpp>
#include <sumac/core/invokers.hpp>
#include <sumac/core/strict_math.hpp>
#include <sumac/core/unroll.hpp>
#include <sumac/engine/primitives/grid_merge.hpp>
#include <sumac/engine/primitives/grid_walk.hpp>
#include <sumac/engine/range/kernel.hpp>
#include <sumac/planning/grid_plan.hpp>
#include <sumac/planning/tuning.hpp>

namespace sumac::detail {

template <class Invoker, class Combiner>
inline constexpr bool keeps_columns = engine_adds<Invoker, Combiner, ExactSum<float>> ||
                                      engine_adds<Invoker, Combiner, ExactSum<double>>;

/// Takes the place of an `ExactSum`. Its `add` has no branch, so that the additions of a step
/// overlap.
template <class T>
struct DigitColumn {
  using stands_for = ExactSum<T>;
  using Digits = ExactDigits<T>;

  Digits digits;
  /// A plain sum, scaled so that only infinities and NaNs among the items can make it one. It runs
  /// on the floating-point units, which are otherwise idle.
  T probe = 0;
  int lazy_adds = 0;

  template <std::convertible_to<T> X>
  KOKKOS_FORCEINLINE_FUNCTION void add(X const& item) {
    SUMAC_DETAIL_AS_WRITTEN
    if constexpr (WiderThan<X, T>) {
      digits.add_wide(item);
    } else {
      T const x = converted<T>(item);
      digits.add_lazily(x);
      probe += x * T{0x1p-100};
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void end_step() {
    lazy_adds += tuning::exact_unroll;
    if (lazy_adds < Digits::lazy_room) return;
    digits.carry();
    lazy_adds = 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION void merge(ExactSum<T> const& other) const {
    digits.merge(words_of(other));
  }

  KOKKOS_FORCEINLINE_FUNCTION void clear() const {
    for (unsigned word = 0; word < Digits::words; ++word) digits[word] = 0;
  }
};

template <class Backend, class Invoker>
struct GridKernel<Backend, Invoker, Placement::columns> {
  template <class Block, class Domain, class Functor, class T>
  KOKKOS_FORCEINLINE_FUNCTION static void run(
      Block const& block, Domain const& domain, Functor const& functor,
      SingleCombiner<ExactSum<T>> const& combiner,
      GridMemory<SingleCombiner<ExactSum<T>>> const& memory) {
    auto const whole = memory.shared_slots(block);
    auto* const rows = reinterpret_cast<std::int64_t*>(whole[1]);
    DigitColumn<T> column{{rows + block.thread(), static_cast<unsigned>(block.threads())}};
    column.clear();
    walk_grid<tuning::exact_unroll>(
        block, domain,
        [&](auto... indices) {
          return Invoker::template fetch<Backend>(functor, Tuple<DigitColumn<T>&>{{column}},
                                                  indices...);
        },
        [&] { column.end_step(); });
    column.digits[ExactDigits<T>::digits] |= ExactDigits<T>::flags_of(column.probe);
    finish_grid(
        block, combiner, memory, whole[0], [&] { add_rows<T>(block, rows, words_of(*whole[0])); },
        [&] {
          column.clear();
          for (int other = block.thread(); other < block.count(); other += block.threads())
            column.merge(*memory.workspace[other]);
        });
  }

 private:
  /// One thread for each row. It takes the carries from the row below, and each thread starts at
  /// another column, to keep out of the others' banks.
  template <class T, class Block>
  KOKKOS_FORCEINLINE_FUNCTION static void add_rows(Block const& block, std::int64_t const* rows,
                                                   std::int64_t* sum) {
    using Digits = ExactDigits<T>;
    int const columns = block.threads();
    block.barrier();
    for (int row = block.thread(); row < Digits::words; row += columns) {
      std::int64_t const mask = row + 1 < Digits::digits ? Digits::digit_mask : -1;
      std::int64_t total = 0;
      std::int64_t flags = 0;
      SUMAC_DETAIL_UNROLL(8)
      for (int step = 0; step < columns; ++step) {
        std::int64_t const* const word = rows + row * columns + ((row + step) & (columns - 1));
        total += (*word & mask) + (row > 0 ? word[-columns] >> Digits::base_bits : 0);
        flags |= *word;
      }
      sum[row] = row < Digits::digits ? total : flags;
    }
    block.barrier();
  }
};

}  // namespace sumac::detail
