// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Reduces each column of the inputs of a BLAS call. A vector is one column.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <sumac/algorithms/detail/outputs.hpp>
#include <sumac/core/combiner.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/destinations.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/invokers.hpp>
#include <sumac/core/profiling.hpp>
#include <sumac/core/view_shape.hpp>
#include <sumac/engine/axes/dispatch.hpp>
#include <sumac/engine/range/dispatch.hpp>
#include <sumac/linalg/detail/batches.hpp>
#include <type_traits>

namespace sumac::detail {

/// A single column stands for all, as in KokkosBlas's dot.
template <class T, bool DenseColumns>
struct Multivector {
  T const* data;
  std::int64_t row_stride;
  std::int64_t column_stride;

  KOKKOS_FORCEINLINE_FUNCTION T const& operator()(std::int64_t row, std::int64_t column) const {
    return data[(DenseColumns ? row : row * row_stride) + column * column_stride];
  }
};

template <class View>
std::int64_t columns_of([[maybe_unused]] View const& view) {
  if constexpr (View::rank() == 2) {
    return static_cast<std::int64_t>(view.extent(1));
  } else {
    return 1;
  }
}

template <class View>
auto as_multivector(View const& view) {
  using Layout = typename View::array_layout;
  constexpr bool dense = std::is_same_v<Layout, Kokkos::LayoutLeft> ||
                         (View::rank() == 1 && std::is_same_v<Layout, Kokkos::LayoutRight>);
  return Multivector<typename View::non_const_value_type, dense>{
      view.data(), static_cast<std::int64_t>(view.stride(0)),
      columns_of(view) > 1 ? static_cast<std::int64_t>(view.stride(View::rank() - 1)) : 0};
}

/// Serves the engine as the function of a line, and as the items of a reduction along axes. A step
/// is a row, or a batch of them.
template <class Op, bool InBatches, class X, class Y>
struct ColumnItems {
  X x;
  Y y;
  std::int64_t rows;

  [[nodiscard]] std::uint64_t steps() const {
    return divide_up<std::int64_t>(rows, InBatches ? tuning::host_batch : 1);
  }

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(std::int64_t step) const { return of_step(step, 0); }

  template <class Backend, class Place>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto get(NoMembers, std::uint64_t, Place const& kept,
                                                     Place const& reduced) const {
    auto const step = static_cast<std::int64_t>(reduced[0]);
    auto const item = of_step(step, static_cast<std::int64_t>(kept[0]));
    if constexpr (Locating<typename Op::A> && !InBatches) {
      return Located<std::remove_const_t<decltype(item)>, std::int64_t>{item, step};
    } else {
      return item;
    }
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto of_step(std::int64_t step,
                                                         std::int64_t column) const {
    if constexpr (InBatches) {
      typename Op::A accumulator;
      KOKKOS_IF_ON_HOST((add_rows(accumulator, step * tuning::host_batch, column);))
      return accumulator;
    } else {
      return of_row(step, column);
    }
  }

  void add_rows(typename Op::A& accumulator, std::int64_t first, std::int64_t column) const {
    auto const count = static_cast<int>(std::min<std::int64_t>(rows - first, tuning::host_batch));
    add_batch(accumulator, first, count,
              [*this, first, column](int k) { return of_row(first + k, column); });
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto of_row(std::int64_t row,
                                                        std::int64_t column) const {
    if constexpr (Op::inputs == 2) {
      return Op::item(x(row, column), y(row, column));
    } else {
      return Op::item(x(row, column));
    }
  }
};

/// Has the kernel store what an accumulator reads as.
template <class A, class Out>
struct StoreWhenFinal {
  Out* out;

  KOKKOS_FUNCTION void final(A& accumulator) const { store_output(*out, accumulator); }
};

/// An operation with one input has it as both `X` and `Y`.
template <class Op, class Exec, class X, class Y>
class Columns {
  using A = typename Op::A;

 public:
  using Result = typename Op::Result;
  using Operation = Op;
  static constexpr bool of_vectors = X::rank() == 1 && Y::rank() == 1;

  Columns(Call const& call, Exec const& exec, X const& x, Y const& y)
      : call_(call),
        exec_(exec),
        items_{as_multivector(x), as_multivector(y), static_cast<std::int64_t>(x.extent(0))},
        count_(columns_of(x) == 1 ? columns_of(y) : columns_of(x)) {
    require_readable<Exec, X>();
    require_readable<Exec, Y>();
    require_memory(call, x);
    require_memory(call, y);
    if (y.extent(0) != x.extent(0) || (columns_of(y) != 1 && columns_of(y) != count_)) {
      call.fail("x is ", x.extent(0), " x ", columns_of(x), " and y is ", y.extent(0), " x ",
                columns_of(y), "; they need equal rows, and equal columns unless either has one");
    }
  }

  [[nodiscard]] std::int64_t rows() const { return items_.rows; }
  [[nodiscard]] std::int64_t count() const { return count_; }

  /// Of the first column. It waits.
  [[nodiscard]] A first() const {
    A result{};
    reduce_first(SingleCombiner<A>{}, make_destinations(Destination<A>{&result}));
    return result;
  }

  /// Queues the reduction of all columns into memory that the execution space can write.
  template <class Out>
  void reduce_into(Out* out, [[maybe_unused]] std::int64_t stride) const {
    if constexpr (!of_vectors) {
      if (count_ != 1) {
        auto const count = static_cast<std::uint64_t>(count_);
        auto const by_rows = [](auto const& v) {
          return v.column_stride != 0 && v.column_stride < v.row_stride;
        };
        AxesDomain<1, 1> const domain{{{}, {count}, count},
                                      {{}, {items_.steps()}, items_.steps()},
                                      by_rows(items_.x) || by_rows(items_.y) ? count : 1};
        KernelEvent const event(call_.name(), exec_);
        return reduce_along_axes<A>(call_, exec_, domain, items_, NoMembers{},
                                    Outputs<Out, 1>{out, {stride}});
      }
    }
    if constexpr (can_access<Exec, Kokkos::HostSpace>) {
      store_output(*out, first());
    } else {
      reduce_first(SingleCombiner<A, StoreWhenFinal<A, Out>>{{out}}, make_destinations());
    }
  }

 private:
  template <class Combiner, class Destinations>
  void reduce_first(Combiner const& combiner, Destinations const& destinations) const {
    KernelEvent const event(call_.name(), exec_);
    reduce_domain<AddReturned<void>>(call_, exec_, StaticSchedule{},
                                     Line<std::int64_t>{0, items_.steps()}, items_, combiner,
                                     destinations);
  }

  Call const& call_;
  Exec const& exec_;
  ColumnItems<Op, std::is_same_v<backend_for<Exec>, HostBackend> && TakesBatches<A>,
              decltype(as_multivector(std::declval<X>())),
              decltype(as_multivector(std::declval<Y>()))>
      items_;

  std::int64_t count_;
};

}  // namespace sumac::detail
