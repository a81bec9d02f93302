// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>
#include <string_view>
#include <sumac/algorithms/detail/fill_output.hpp>
#include <sumac/algorithms/detail/segments.hpp>
#include <sumac/arguments/detail/apart.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/index_limits.hpp>
#include <sumac/arguments/detail/mistakes.hpp>
#include <sumac/arguments/detail/outputs.hpp>
#include <sumac/backend/selection.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/linalg/detail/rows.hpp>
#include <utility>

/// Reductions over the sparse matrices of Kokkos Kernels.
namespace sumac::sparse {

/// Sets `out(row)` to the reduction of `f(column, value)` over the stored entries of each row of a
/// `KokkosSparse::CrsMatrix`. An entry's location is its column. The work is shared evenly whatever
/// the rows' lengths.
///
/// It waits, and treats a bad row map, as `reduce_segments` does. It throws `sumac::Error` unless
/// `out` has one element for each row and lies apart from the matrix.
template <class A, detail::ExecutionSpace Exec, class Matrix, class Function, detail::Output Out>
void reduce_rows(std::string_view label, Exec const& exec, Matrix const& matrix, Function const& f,
                 Out&& out) {
  using namespace detail;
  if constexpr (check_rows<A, Exec, Matrix, Function, Out>()) {
    Call const call{"sumac::sparse::reduce_rows", label};
    require_kokkos_running(call);
    auto const& output = output_view<Exec, 1>(call, out);
    auto const& graph = matrix.graph;
    if (std::cmp_not_equal(output.size(), matrix.numRows()))
      call.fail("there are ", matrix.numRows(), " rows and ", output.size(),
                " outputs; make them equal");
    if (matrix.values.size() != graph.entries.size())
      call.fail("the matrix has ", matrix.values.size(), " values for ", graph.entries.size(),
                " entries; make them equal");
    require_apart(call, output, matrix.values, graph.entries, graph.row_map);
    if constexpr (Locating<A>) {
      require_indices_fit<coordinate_of<A>>(call, "the accumulator's location type",
                                            std::int64_t{0}, std::int64_t{matrix.numCols()});
    }
    MatrixEntries<A, backend_for<Exec>, typename Matrix::non_const_ordinal_type,
                  typename Matrix::non_const_value_type, Function> const entries{
        graph.entries.data(), matrix.values.data(), {f}};
    IndexLimits const stored{0, static_cast<std::int64_t>(matrix.values.size()) - 1,
                             "the matrix's entries cover", "correct its row map"};
    fill_output(call, exec, output, [&](auto const& array) {
      segments_into<A>(call, exec, graph.row_map, entries, array, 0,
                       waits_for<Exec, OutputView<Exec, Out, 1>>, stored);
    });
  }
}

/// The same for the values themselves.
template <class A, detail::ExecutionSpace Exec, class Matrix, detail::Output Out>
void reduce_rows(std::string_view label, Exec const& exec, Matrix const& matrix, Out&& out) {
  sparse::reduce_rows<A>(label, exec, matrix, detail::EntryValue{}, std::forward<Out>(out));
}

/// Without a label.
template <class A, detail::ExecutionSpace Exec, class Matrix, class Next, class... Rest>
void reduce_rows(Exec const& exec, Matrix const& matrix, Next&& next, Rest&&... rest) {
  sparse::reduce_rows<A>(std::string_view(), exec, matrix, std::forward<Next>(next),
                         std::forward<Rest>(rest)...);
}

SUMAC_DETAIL_EXPLAIN_WITH_ACCUMULATOR(reduce_rows, "([label,] exec, matrix, [f,] out)")

}  // namespace sumac::sparse
