// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Turns a View or an MDRange, with the axes to reduce, into the engine's terms: a box of kept axes,
// a box of reduced axes, and a function that gives the item at their coordinates.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/algorithms/detail/output_window.hpp>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/locations.hpp>
#include <sumac/arguments/detail/views.hpp>
#include <sumac/backend/late_errors.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/kernel_copy.hpp>
#include <sumac/base/profiling.hpp>
#include <sumac/engine/axes/dispatch.hpp>
#include <sumac/reduction/invokers.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// Which of `Rank` dimensions are reduced.
template <std::size_t Rank, std::size_t... Reduced>
struct AxisChoice {
  static constexpr std::size_t rank = Rank;
  static constexpr std::size_t reduced = sizeof...(Reduced);
  static constexpr std::size_t kept = Rank > reduced ? Rank - reduced : 0;
  /// A place is a position in the list of coordinates that the engine passes: first those of the
  /// kept box, and then those of the reduced one.
  static constexpr std::size_t first_reduced_place = axes_for(kept);
  static constexpr std::size_t places = axes_for(kept) + axes_for(reduced);

  KOKKOS_FUNCTION static constexpr bool reduces([[maybe_unused]] std::size_t dimension) {
    return (false || ... || (dimension == Reduced));
  }

  /// A dimension's number among the reduced ones, or among the kept ones.
  KOKKOS_FUNCTION static constexpr std::size_t number(std::size_t dimension) {
    std::size_t before = 0;
    for (std::size_t d = 0; d < dimension; ++d) before += reduces(d) == reduces(dimension) ? 1 : 0;
    return before;
  }

  static constexpr bool names_each_once() {
    std::size_t distinct = 0;
    for (std::size_t d = 0; d < Rank; ++d) distinct += reduces(d) ? 1 : 0;
    return distinct == reduced;
  }
};

template <std::size_t OutputRank, std::size_t Rank, std::size_t... Reduced>
constexpr bool check_axes() {
  using Choice = AxisChoice<Rank, Reduced...>;
  constexpr bool valid = Choice::names_each_once() && OutputRank == Choice::kept;
  static_assert(valid,
                "Sumac: name each axis to reduce once, counting from 0, and give the output one "
                "dimension for each other axis.");
  return valid;
}

/// The input's axes, sorted into the kept box and the reduced one.
template <class Choice, class Out>
struct SortedAxes {
  static constexpr std::size_t kept = axes_for(Choice::kept);

  Kokkos::Array<InputAxis, Choice::places> places{};
  AxesDomain<kept, axes_for(Choice::reduced)> domain{{{}, {1}, 1}, {{}, {1}, 1}, 1};
  Strided<Out, kept> outputs;

  /// `input(k)` is the k-th fastest axis, and `out` has the output's axes in their own order.
  template <class Input>
  SortedAxes(Call const& call, Input const& input, Strided<Out, kept> const& out) : outputs(out) {
    std::size_t next_kept = 0;
    std::size_t next_reduced = 0;
    for (std::size_t k = 0; k != Choice::rank; ++k) {
      InputAxis const axis = input(k);
      if (axis.reduced) {
        domain.reduced.count *= domain.reduced.extent[next_reduced] = axis.extent;
        places[kept + next_reduced++] = axis;
        continue;
      }
      std::size_t const number = Choice::number(axis.dimension);
      if (out.extent[number] != axis.extent) {
        call.fail("extent ", number, " of the output is ", out.extent[number], ", but axis ",
                  axis.dimension, " of the input, which it keeps, has ", axis.extent,
                  "; make them equal, or pass at_indices(out) for a part of a larger output");
      }
      domain.kept.count *= domain.kept.extent[next_kept] = outputs.extent[next_kept] = axis.extent;
      outputs.stride[next_kept] = out.stride[number];
      places[next_kept++] = axis;
      if (domain.reduced.count == 1) domain.neighbours *= axis.extent;
    }
  }

  template <class A, class Exec, class Items>
  void reduce(Call const& call, Exec const& exec, Items const& items) const {
    auto const launch = [&](auto const& ready) {
      auto const event = begin_kernels(call, exec);
      reduce_along_axes<A>(call, exec, domain, ready, outputs);
    };
    if constexpr (Locating<A>) {
      launch(with_locations<A, Choice::rank, Choice::reduced>(call, places, items));
    } else {
      launch(items);
    }
  }
};

/// A user's function of an MDRange's indices, as a function of the engine's coordinates.
template <class Choice, class Policy, class Domain, class Function>
struct FunctionOfCoordinates;

template <class Choice, class Policy, class Index, std::size_t Rank, bool Reversed, class Function>
struct FunctionOfCoordinates<Choice, Policy, Box<Index, Rank, Reversed>, Function> {
  using Backend = backend_for<typename Policy::execution_space>;
  using Place = Kokkos::Array<std::int64_t, Choice::places>;

  Box<Index, Rank, Reversed> box;
  KernelCopy<Backend, Function> f;

  template <class... Coordinates>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(Coordinates... coordinates) const {
    return call(Place{static_cast<std::int64_t>(coordinates)...}, std::make_index_sequence<Rank>{});
  }

 private:
  template <std::size_t Dimension>
  KOKKOS_FORCEINLINE_FUNCTION Index index(Place const& place) const {
    constexpr bool reduced = Choice::reduces(Dimension);
    constexpr std::size_t number = Choice::number(Dimension);
    constexpr std::size_t within_box =
        Reversed ? (reduced ? Choice::reduced : Choice::kept) - 1 - number : number;
    return static_cast<Index>(box.begin[box.axis(Dimension)] +
                              place[(reduced ? Choice::first_reduced_place : 0) + within_box]);
  }

  template <std::size_t... Dimensions>
  KOKKOS_FORCEINLINE_FUNCTION auto call(Place const& place,
                                        std::index_sequence<Dimensions...>) const {
    return call_with_tag<Backend, typename Policy::work_tag>(f.function,
                                                             index<Dimensions>(place)...);
  }
};

/// The placement of an output that has just the input's kept extents. That of one under
/// `at_indices` is its `Origin`.
struct InOrder {};

/// Calls `reduce(axes)` with the `SortedAxes` for the part of `out` that the input reaches.
template <class A, class Choice, class Exec, class Input, class Out, std::size_t Kept,
          class Placement, class Reduce>
void with_sorted_axes(Call const& call, [[maybe_unused]] Exec const& exec, Input const& input,
                      Strided<Out, Kept> const& out, [[maybe_unused]] Placement const& placement,
                      Reduce const& reduce) {
  if constexpr (std::is_same_v<Placement, InOrder>) {
    reduce(SortedAxes<Choice, Out>(call, input, out));
  } else {
    Kokkos::Array<InputAxis, Kept> kept{};
    for (std::size_t k = 0; k != Choice::rank; ++k) {
      if (!input(k).reduced) kept[Choice::number(input(k).dimension)] = input(k);
    }
    OutputWindow<A, Out, Kept> const window(call, out, placement, kept);
    // The reduction goes first, since it may still throw.
    reduce(SortedAxes<Choice, Out>(call, input, window.inside()));
    window.empty_outside(exec);
  }
}

/// Queues `reduce_axes` of a View whose indices start at `origin`, into memory that `exec` can
/// write.
template <class A, std::size_t... Reduced, class Exec, class In, class Out, std::size_t Kept,
          class Placement>
void view_axes_into(Call const& call, Exec const& exec, In const& in, Origin const& origin,
                    Strided<Out, Kept> const& out, Placement const& placement) {
  using Choice = AxisChoice<In::rank(), Reduced...>;
  require_readable<Exec, In>();
  require_memory(call, in);
  auto const elements = readable_elements(in);
  auto const order = elements.memory_order();
  auto const input = [&](std::size_t k) {
    auto const dimension = static_cast<std::size_t>(order[k]);
    return InputAxis{dimension, Choice::reduces(dimension), origin[dimension],
                     elements.extent[dimension]};
  };
  with_sorted_axes<A, Choice>(call, exec, input, out, placement, [&](auto const& axes) {
    Strided<typename In::const_value_type, Choice::places> items{elements.data, {}, {}};
    for (std::size_t place = 0; place < Choice::places; ++place) {
      items.extent[place] = axes.places[place].extent;
      items.stride[place] = elements.stride[axes.places[place].dimension];
    }
    axes.template reduce<A>(call, exec, items);
  });
}

/// The same for a function over an MDRangePolicy.
template <class A, std::size_t... Reduced, class Policy, class Function, class Out,
          std::size_t Kept, class Placement>
void policy_axes_into(Call const& call, Policy const& policy, Function const& f,
                      Strided<Out, Kept> const& out, Placement const& placement) {
  using Choice = AxisChoice<Policy::rank, Reduced...>;
  auto const box = domain_of<Function>(call, policy);
  auto const input = [&](std::size_t k) {
    return InputAxis{box.axis(k), Choice::reduces(box.axis(k)), box.begin[k], box.extent[k]};
  };
  using Items = FunctionOfCoordinates<Choice, Policy, std::remove_const_t<decltype(box)>, Function>;
  with_sorted_axes<A, Choice>(call, policy.space(), input, out, placement, [&](auto const& axes) {
    axes.template reduce<A>(call, policy.space(), Items{box, {f}});
  });
}

}  // namespace sumac::detail
