// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The kernels of `Scatter::collect`. The first sums all copies into copy 0. Only then is it known
// whether a total has wrapped, so another stores the cells, and the last resets the status.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/accumulators/detail/fixed_point.hpp>
#include <sumac/accumulators/detail/internals.hpp>
#include <sumac/accumulators/exact/expansion.hpp>
#include <sumac/accumulators/exact_sum.hpp>
#include <sumac/accumulators/fixed_sum.hpp>
#include <sumac/arguments/detail/slots.hpp>
#include <sumac/backend/late_errors.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/base/atomics.hpp>
#include <sumac/base/fault.hpp>
#include <sumac/base/strided.hpp>
#include <sumac/engine/primitives/fill.hpp>
#include <sumac/planning/tuning/scatter.hpp>
#include <sumac/scatter/detail/cell.hpp>
#include <sumac/scatter/detail/field.hpp>
#include <sumac/scatter/detail/rounding.hpp>
#include <type_traits>

namespace sumac::detail {

/// Each thread moves one cell of up to `share` copies.
struct FoldCopies {
  Copies copies;
  ScatterStatus* status;
  std::uint64_t cells;
  unsigned share;

  [[nodiscard]] std::uint64_t threads() const { return cells * divide_up(copies.count - 1, share); }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::uint64_t thread) const {
    bool const alone = share >= copies.count - 1;
    std::uint64_t const number = alone ? thread : thread % cells;
    unsigned const first = alone ? 1 : 1 + static_cast<unsigned>(thread / cells) * share;
    Cell sum = alone ? copies.cells[number] : Cell{};
    for (unsigned copy = first; copy < Kokkos::min(first + share, copies.count); ++copy) {
      if (copies.owners != nullptr && copies.owners[copy] == 0) continue;
      Cell& from = copies.cells[copy * copies.stride + number];
      Cell const held = from;
      if (held.is_empty()) continue;
      from = {};
      CellInCopy{&sum, number, status}.add_alone({held.low & ~Cell::nan_bit, held.high});
      sum.low |= held.low & Cell::nan_bit;
    }
    if (alone) {
      copies.cells[number] = sum;
    } else {
      CellInCopy{copies.cells + number, number, status}.add_atomically(
          {sum.low & ~Cell::nan_bit, sum.high});
      if ((sum.low & Cell::nan_bit) != 0)
        atomic_or(&copies.cells[number].low, std::uint64_t{Cell::nan_bit});
    }
  }
};

/// `held` plus so many steps, rounded once.
template <FloatOrDouble Out>
KOKKOS_FORCEINLINE_FUNCTION Out plus_steps(Out held, Steps steps, int power) {
  using Terms = Expansion<double, 4>;
  if (FloatFormat<Out>::is_zero(held))
    return steps.is_zero() ? held : steps.template rounded<Out>(power);
  // Three pieces of 43 bits, each of which a double holds.
  constexpr std::uint64_t mask = (std::uint64_t{1} << 43) - 1;
  auto const piece = [power](std::uint64_t bits, int place) {
    return unfused(static_cast<double>(static_cast<std::int64_t>(bits)) *
                   two_to_the(power + 43 * place));
  };
  ExpansionTerms const pieces{
      {piece(static_cast<std::uint64_t>(static_cast<std::int64_t>(steps.high) >> 22), 2),
       piece((steps.high << 21 | steps.low >> 43) & mask, 1), piece(steps.low & mask, 0)}};
  std::int64_t terms[4];
  Terms::store(terms, pieces);
  double const start = converted<double>(held);
  if (Out nearest = 0; rounds_to_nearest() && Terms::is_in_range(start) &&
                       Terms::is_in_range(two_to_the(power)) &&
                       FloatFormat<double>::is_zero(Terms::add(terms, start)) &&
                       Terms::round(Terms::terms_of(terms), nearest))
    return nearest;
  ExactSum<double> sum;
  sum += start;
  for (int k = 0; k < Terms::terms; ++k) sum += pieces[k];
  return accumulator_traits<ExactSum<double>>::read<Out>(sum);
}

/// The size of a total that is beyond the limit, or else 0.
KOKKOS_FORCEINLINE_FUNCTION double excessive_size(Cell cell, ItemRounding const& rounding) {
  Steps const steps = cell.steps();
  // Nearly all totals are far from the limit.
  if (steps.high + (std::uint64_t{1} << 47) < std::uint64_t{1} << 48 ||
      (cell.low & Cell::nan_bit) != 0)
    return 0;
  double const size = Kokkos::abs(steps.rounded<double>(step_power(rounding.scale())));
  return size > rounding.limit() ? size : 0;
}

/// Finds such totals before any cell is added to an output, which could not be undone.
struct CheckTotals {
  Cell const* cells;
  ScatterStatus* status;
  ItemRounding rounding;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::uint64_t number) const {
    if (double const size = excessive_size(cells[number], rounding); size > 0)
      Kokkos::atomic_max(&status->refused_total, FloatFormat<double>::bits(size));
  }
};

/// Stores each cell of copy 0 in a slot of the output, and empties it.
template <class T, class Slot>
struct StoreCells {
  Cell* cells;
  ScatterStatus const* status;
  ItemRounding rounding;
  /// With its axes in the order of the cells.
  Strided<Slot, most_axes> out;
  Alarm alarm;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::uint64_t number) const {
    Cell const cell = cells[number];
    if (!cell.is_empty()) cells[number] = {};
    Slot& slot = *out.address(number);
    if (fault_in(*status, rounding)) return store_no_result(slot);
    if ((cell.low & Cell::nan_bit) != 0) return store(slot, {}, FloatFormat<double>::quiet_nan);

    if (double const size = excessive_size(cell, rounding); size > 0) {
      alarm.raise({Fault::total_beyond_scale, size, rounding.scale()});
      return store_no_result(slot);
    }
    store(slot, cell.steps(), FloatFormat<double>::bits(rounding.scale()));
  }

  /// What voids every cell.
  KOKKOS_FORCEINLINE_FUNCTION static Fault fault_in(ScatterStatus const& status,
                                                    ItemRounding const& rounding) {
    if (status.outside != 0) return {Fault::outside_field};
    if (status.refused != 0)
      return {Fault::item_beyond_scale, Kokkos::bit_cast<double>(status.refused), rounding.scale()};
    if (status.wraps != 0)
      return {Fault::total_beyond_scale, 2 * rounding.limit(), rounding.scale()};
    if (status.refused_total != 0)
      return {Fault::total_beyond_scale, Kokkos::bit_cast<double>(status.refused_total),
              rounding.scale()};
    if (rounding.finds_too_small(status))
      return {Fault::items_below_scale, Kokkos::bit_cast<double>(status.quick_bound)};
    return {};
  }

 private:
  using Held = held_by<Slot>;
  using Sum = std::conditional_t<FloatOrDouble<Held>, FixedSum<T>, Held>;

  KOKKOS_FORCEINLINE_FUNCTION void store(Slot& slot, Steps steps, std::uint64_t scale_bits) const {
    auto const sum = Internals::make_in_kernel<Sum>(steps, scale_bits);
    if constexpr (is_merging<Slot> && FloatOrDouble<Held>) {
      slot.held = scale_bits == FloatFormat<double>::quiet_nan
                      ? accumulator_traits<Sum>::template read<Held>(sum)
                      : plus_steps(slot.held, steps, step_power(rounding.scale()));
    } else {
      store_output(slot, sum);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void store_no_result([[maybe_unused]] Slot& slot) const {
    if constexpr (!is_merging<Slot>) store(slot, {}, FloatFormat<double>::quiet_nan);
  }
};

/// Raises the alarm for a fault that the status shows, and makes all ready for the next items.
template <class Store>
struct ResetScatter {
  ScatterStatus* status;
  ItemRounding rounding;
  Alarm alarm;

  KOKKOS_FUNCTION void operator()(std::uint64_t) const {
    if (Fault const fault = Store::fault_in(*status, rounding)) alarm.raise(fault);
    *status = rounding.first_status();
  }
};

template <class T, class Exec, std::size_t Rank, class Slot>
void collect_cells(Call const& call, Exec const& exec, ScatterField<Rank> const& field,
                   Strided<Slot, Rank> const& out) {
  auto const event = begin_kernels(call, exec);
  Workspace workspace(call, exec);
  std::uint64_t const cells = field.shape.size();
  if (field.copies.count > 1) {
    FoldCopies const fold{
        field.copies, field.status, cells,
        field.copies.owners != nullptr ? field.copies.count : tuning::Scatter::copies_per_thread};
    store_each(call, exec, workspace, fold.threads(), fold);
  }
  if constexpr (is_merging<Slot>)
    store_each(call, exec, workspace, cells,
               CheckTotals{field.copies.cells, field.status, field.rounding});
  with_alarm(call, exec, [&](Alarm const& alarm) {
    using Store = StoreCells<T, Slot>;
    store_each(call, exec, workspace, cells,
               Store{field.copies.cells, field.status, field.rounding,
                     out.permuted(field.shape.memory_order()).flattened(), alarm});
    store_each(call, exec, workspace, 1, ResetScatter<Store>{field.status, field.rounding, alarm});
  });
}

template <class Exec, std::size_t Rank>
void discard_cells(Call const& call, Exec const& exec, ScatterField<Rank> const& field) {
  auto const event = begin_kernels(call, exec);
  Workspace workspace(call, exec);
  store_each(call, exec, workspace, field.copies.count * field.copies.stride,
             ClearCells{field.copies.cells, field.status, field.rounding.first_status()});
}

}  // namespace sumac::detail
