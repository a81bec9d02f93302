// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Presents the rows of a CrsMatrix as the segments of a reduction.

#include <KokkosSparse_CrsMatrix.hpp>
#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/arguments/detail/outputs.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/kernel_copy.hpp>
#include <sumac/base/kokkos_compat.hpp>
#include <sumac/reduction/invokers.hpp>
#include <type_traits>

namespace sumac::detail {

/// The function of a `reduce_rows` that is given none.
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

template <class A, class Exec, class Matrix, class Function, class Out>
constexpr bool check_rows() {
  constexpr bool valid = OutputView<Exec, Out, 1>::rank() == 1 && requires {
    requires KokkosSparse::is_crs_matrix_v<Matrix>;
    requires compat::hides_signature<Function> ||
                 CallableWithTag<Function, void, typename Matrix::const_ordinal_type&,
                                 typename Matrix::const_value_type&>;
  };
  static_assert(valid,
                "Sumac: reduce_rows takes a KokkosSparse::CrsMatrix, an optional function of a "
                "column and a value, and a rank-1 output.");
  if constexpr (valid) {
    return check_output<A, Exec, Out, 1>();
  } else {
    return false;
  }
}

}  // namespace sumac::detail
