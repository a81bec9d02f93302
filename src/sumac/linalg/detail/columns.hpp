// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Reduces each column of the inputs of a BLAS call. A vector is one column.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <sumac/arguments/detail/destinations.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/slots.hpp>
#include <sumac/arguments/detail/views.hpp>
#include <sumac/backend/late_errors.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/half.hpp>
#include <sumac/base/profiling.hpp>
#include <sumac/engine/axes/dispatch.hpp>
#include <sumac/engine/range/dispatch.hpp>
#include <sumac/linalg/detail/traits.hpp>
#include <sumac/reduction/combiner.hpp>
#include <sumac/reduction/invokers.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

template <class View>
std::int64_t columns_of([[maybe_unused]] View const& view) {
  if constexpr (View::rank() == 2) {
    return static_cast<std::int64_t>(view.extent(1));
  } else {
    return 1;
  }
}

/// A vector or a multivector as rows by columns. A single column gets a stride of 0, and so stands
/// for every column, as in KokkosBlas's dot.
template <class View>
auto as_multivector(View const& view) {
  using Layout = typename View::array_layout;
  constexpr bool dense = std::is_same_v<Layout, Kokkos::LayoutLeft> ||
                         (View::rank() == 1 && std::is_same_v<Layout, Kokkos::LayoutRight>);
  return Strided<typename View::const_value_type, 2, dense>{
      view.data(),
      {view.extent(0), static_cast<std::uint64_t>(columns_of(view))},
      {static_cast<std::int64_t>(view.stride(0)),
       columns_of(view) > 1 ? static_cast<std::int64_t>(view.stride(View::rank() - 1)) : 0}};
}

/// Gives the engine the item of a column at each step. A step is one row, or on the host a batch of
/// rows if the accumulator takes batches.
template <class Op, bool OnHost, class Left, class Right>
struct ColumnItems {
  using Item =
      decltype(Op::item(widened(std::declval<Left>()(0, 0)), widened(std::declval<Right>()(0, 0))));
  static constexpr bool in_batches = OnHost && TakesBatches<typename Op::A, Item>;
  static constexpr std::int64_t step_rows = in_batches ? longest_batch : 1;

  Left x;
  Right y;

  [[nodiscard]] KOKKOS_FUNCTION std::int64_t rows() const {
    return static_cast<std::int64_t>(x.extent[0]);
  }
  [[nodiscard]] std::uint64_t steps() const { return divide_up(rows(), step_rows); }

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(std::int64_t step) const { return (*this)(0, step); }

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(std::int64_t column, std::int64_t step) const {
    std::int64_t const first = step * step_rows;
    if constexpr (in_batches) {
      auto const count = static_cast<int>(Kokkos::min(rows() - first, std::int64_t{step_rows}));
      return Batch<Rows>{first, count, {x, y, column, first}};
    } else if constexpr (Locating<typename Op::A>) {
      return Located<Item, std::int64_t>{
          Op::item(widened(x(first, column)), widened(y(first, column))), first};
    } else {
      return Op::item(widened(x(first, column)), widened(y(first, column)));
    }
  }

 private:
  struct Rows {
    Left x;
    Right y;
    std::int64_t column;
    std::int64_t first;

    Item operator()(int k) const {
      return Op::item(widened(x(first + k, column)), widened(y(first + k, column)));
    }
  };
};

/// The checked inputs of a BLAS call, and the ways to reduce them. An operation with one input has
/// it as both `x` and `y`.
template <class Op, class Exec, class XView, class YView>
class Columns {
  using A = typename Op::A;

 public:
  using Operation = Op;
  static constexpr bool of_vectors = XView::rank() == 1 && YView::rank() == 1;

  Columns(Call const& call, Exec const& exec, XView const& x, YView const& y)
      : call_(call),
        exec_(exec),
        items_{as_multivector(x), as_multivector(y)},
        count_(columns_of(x) == 1 ? columns_of(y) : columns_of(x)) {
    require_readable<Exec, XView>();
    require_readable<Exec, YView>();
    require_memory(call, x);
    require_memory(call, y);
    if (y.extent(0) != x.extent(0) || (columns_of(y) != 1 && columns_of(y) != count_)) {
      call.fail("x is ", x.extent(0), " x ", columns_of(x), " and y is ", y.extent(0), " x ",
                columns_of(y), "; they need equal rows, and equal columns unless either has one");
    }
  }

  [[nodiscard]] std::int64_t rows() const { return items_.rows(); }
  [[nodiscard]] std::int64_t count() const { return count_; }

  /// Reduces the first column, and waits for the result.
  [[nodiscard]] A first() const {
    A result{};
    reduce_first(SingleCombiner<A>{}, make_destinations(Destination<A>{&result}));
    return result;
  }

  /// Queues the reduction of all columns into memory that the execution space can write.
  template <class Out>
  void reduce_into(Strided<Out> const& out) const {
    if constexpr (!of_vectors) {
      if (count_ != 1) {
        auto const count = static_cast<std::uint64_t>(count_);
        auto const by_rows = [](auto const& v) {
          return v.stride[1] != 0 && v.stride[1] < v.stride[0];
        };
        AxesDomain<1, 1> const domain{{{}, {count}, count},
                                      {{}, {items_.steps()}, items_.steps()},
                                      by_rows(items_.x) || by_rows(items_.y) ? count : 1};
        auto const event = begin_kernels(call_, exec_);
        return reduce_along_axes<A>(call_, exec_, domain, items_, out);
      }
    }
    if constexpr (can_access<Exec, Kokkos::HostSpace>) {
      store_output(*out.data, first());
    } else {
      reduce_first(SingleCombiner<A, StoreWhenFinal<A, Out>>{{out.data, {}}}, make_destinations());
    }
  }

 private:
  template <class Combiner, class Destinations>
  void reduce_first(Combiner const& combiner, Destinations const& destinations) const {
    auto const event = begin_kernels(call_, exec_);
    reduce_domain<AddReturned<void>>(call_, exec_, StaticSchedule{},
                                     Line<std::int64_t>{0, items_.steps()}, items_, combiner,
                                     destinations);
  }

  Call const& call_;
  Exec const& exec_;
  ColumnItems<Op, runs_on_host<Exec>, decltype(as_multivector(std::declval<XView>())),
              decltype(as_multivector(std::declval<YView>()))>
      items_;

  std::int64_t count_;
};

}  // namespace sumac::detail
