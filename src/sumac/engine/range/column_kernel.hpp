// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The kernel for an accumulator with a `column_form`. Each thread's words go down one column of
// shared memory, and so into one bank: lanes never conflict, whichever words their items choose.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/engine/primitives/grid_merge.hpp>
#include <sumac/engine/primitives/grid_walk.hpp>
#include <sumac/engine/range/kernel.hpp>
#include <sumac/planning/grid_plan.hpp>
#include <sumac/planning/tuning/grid.hpp>
#include <sumac/reduction/combiner.hpp>
#include <sumac/reduction/combiner_traits.hpp>
#include <sumac/reduction/invokers.hpp>
#include <sumac/reduction/working_forms.hpp>

namespace sumac::detail {

template <class Backend, class Invoker>
struct GridKernel<Backend, Invoker, Placement::columns> {
  template <class Block, class Domain, class Functor, class Combiner>
  KOKKOS_FORCEINLINE_FUNCTION static void run(Block const& block, Domain const& domain,
                                              Functor const& functor, Combiner const& combiner,
                                              GridMemory<Combiner> const& memory) {
    using Column = typename working_traits<Invoker, Combiner>::column_form;
    static_assert(ColumnForm<Column, typename Combiner::value_type, Block>);
    auto const whole = memory.shared_slots(block);
    auto* const rows = reinterpret_cast<std::int64_t*>(whole[1]);
    Column column{{rows + block.thread(), static_cast<unsigned>(block.threads())}};
    column.clear();
    walk_grid<tuning::Grid::form_unroll>(
        block, domain,
        [&](auto... indices) {
          return Invoker::template fetch<Backend>(functor, Tuple<Column&>{{column}}, indices...);
        },
        [&] { column.end_step(tuning::Grid::form_unroll); });
    column.end_walk();

    finish_grid(
        block, combiner, memory, whole[0], [&] { Column::merge_columns(block, rows, *whole[0]); },
        [&] {
          column.clear();
          for (int other = block.thread(); other < block.count(); other += block.threads())
            column.merge(*memory.workspace[other]);
        });
  }
};

}  // namespace sumac::detail
