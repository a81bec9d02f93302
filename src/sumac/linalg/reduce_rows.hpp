// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <KokkosSparse_CrsMatrix.hpp>
#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>
#include <sumac/algorithms/detail/narrowing.hpp>
#include <sumac/algorithms/detail/outputs.hpp>
#include <sumac/algorithms/reduce_segments.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/domain.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/invokers.hpp>
#include <sumac/core/kernel_copy.hpp>
#include <type_traits>

namespace sumac {
namespace detail {

struct EntryValue {
  template <class Ordinal, class T>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(Ordinal, T const& value) const {
    return value;
  }
};

/// The items of segments that are a matrix's rows. An entry's location is its column.
template <class A, class Backend, class Ordinal, class T, class Function>
struct MatrixEntries {
  Ordinal const* columns;
  T const* values;
  KernelCopy<Backend, Function> f;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(std::int64_t entry) const {
    Ordinal const column = columns[entry];
    auto const item = call_with_tag<Backend, void>(f.function, column, values[entry]);
    if constexpr (Locating<A>) {
      return Located<std::remove_const_t<decltype(item)>, Ordinal>{item, column};
    } else {
      return item;
    }
  }
};

template <class A, class Matrix, class Function, class Out>
constexpr bool check_rows() {
  constexpr bool valid = Out::rank() == 1 && requires {
    requires KokkosSparse::is_crs_matrix_v<Matrix>;
    requires compat::hides_signature<Function> ||
                 CallableWithTag<Function, void, typename Matrix::const_ordinal_type&,
                                 typename Matrix::const_value_type&>;
  };
  static_assert(valid,
                "Sumac: reduce_rows takes a KokkosSparse::CrsMatrix, an optional function of a "
                "column and a value, and a rank-1 output.");
  if constexpr (valid) {
    return check_output<A, Out>();
  } else {
    return false;
  }
}

/// `Next` is the argument after the matrix: a function, or else the output.
template <class Matrix, class Next>
struct RowItem : std::type_identity<UnknownItem> {};
template <class Matrix, class Next>
  requires KokkosSparse::is_crs_matrix_v<Matrix>
struct RowItem<Matrix, Next>
    : std::type_identity<
          returned_by<std::conditional_t<KokkosView<Next>, EntryValue, Next>,
                      typename Matrix::const_ordinal_type, typename Matrix::const_value_type>> {};

template <class Matrix, class Next>
using row_item_of = typename RowItem<Matrix, Next>::type;

}  // namespace detail

namespace sparse {

/// Sets `out(row)` from `f(column, value)` for the row's stored entries. The work is shared evenly
/// whatever the rows' lengths.
template <class A, detail::ExecutionSpace Exec, class Matrix, class Function,
          detail::KokkosView Out>
void reduce_rows(detail::Label<A, detail::row_item_of<Matrix, Function>> label, Exec const& exec,
                 Matrix const& matrix, Function const& f, Out const& out) {
  using namespace detail;
  if constexpr (check_rows<A, Matrix, Function, Out>()) {
    Call const call{"sumac::sparse::reduce_rows", label};
    require_kokkos_running(call);
    auto const& graph = matrix.graph;
    if (std::cmp_not_equal(out.size(), matrix.numRows()))
      call.fail("there are ", matrix.numRows(), " rows and ", out.size(),
                " outputs; make them equal");
    if (matrix.values.size() != graph.entries.size())
      call.fail("the matrix has ", matrix.values.size(), " values for ", graph.entries.size(),
                " entries; make them equal");
    require_apart(call, matrix.values, out);
    require_apart(call, graph.entries, out);
    require_apart(call, graph.row_map, out);
    if constexpr (Locating<A>) {
      require_indices_fit<coordinate_of<A>>(call, "the accumulator's location type",
                                            std::int64_t{0}, std::int64_t{matrix.numCols()});
    }
    MatrixEntries<A, backend_for<Exec>, typename Matrix::non_const_ordinal_type,
                  typename Matrix::non_const_value_type, Function> const entries{
        graph.entries.data(), matrix.values.data(), {f}};
    IndexLimits const stored{0, static_cast<std::int64_t>(matrix.values.size()) - 1,
                             "the matrix's entries cover", "correct its row map"};
    fill_output(call, exec, out, [&](auto const& array) {
      segments_into<A>(call, exec, graph.row_map, entries, array, waits_for<Exec, Out>, stored);
    });
  }
}

/// The same for the values themselves.
template <class A, detail::ExecutionSpace Exec, class Matrix, detail::KokkosView Out>
void reduce_rows(detail::Label<A, detail::row_item_of<Matrix, Out>> label, Exec const& exec,
                 Matrix const& matrix, Out const& out) {
  sparse::reduce_rows<A>(label, exec, matrix, detail::EntryValue{}, out);
}

template <class A, detail::ExecutionSpace Exec, class Matrix, class Next, class... Rest>
void reduce_rows(Exec const& exec, Matrix const& matrix, Next const& next, Rest const&... rest) {
  sparse::reduce_rows<A>(std::string_view(), exec, matrix, next, rest...);
}

template <class A, detail::ExecutionSpace Exec, class Matrix, class Next, class... Rest>
  requires detail::Narrows<A, detail::row_item_of<Matrix, Next>>
SUMAC_DETAIL_NARROWS void reduce_rows(Exec const& exec, Matrix const& matrix, Next const& next,
                                      Rest const&... rest) {
  sparse::reduce_rows<A>(std::string_view(), exec, matrix, next, rest...);
}

}  // namespace sparse
}  // namespace sumac
