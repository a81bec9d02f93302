// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Turns a View or an MDRange, with the axes to reduce, into the engine's two boxes and its items.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/algorithms/detail/outputs.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/domain.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/invokers.hpp>
#include <sumac/engine/axes/domain.hpp>
#include <utility>

namespace sumac::detail {

template <std::size_t Rank, std::size_t... Reduced>
struct AxisChoice {
  static constexpr std::size_t rank = Rank;
  static constexpr std::size_t reduced = sizeof...(Reduced);
  static constexpr std::size_t kept = Rank > reduced ? Rank - reduced : 0;

  KOKKOS_FUNCTION static constexpr bool reduces([[maybe_unused]] std::size_t dimension) {
    return (false || ... || (dimension == Reduced));
  }

  /// A dimension's number among those that share its fate.
  KOKKOS_FUNCTION static constexpr std::size_t number(std::size_t dimension) {
    std::size_t before = 0;
    for (std::size_t d = 0; d < dimension; ++d) before += reduces(d) == reduces(dimension) ? 1 : 0;
    return before;
  }

  template <std::size_t OutputRank>
  static constexpr bool check() {
    std::size_t distinct = 0;
    for (std::size_t d = 0; d < Rank; ++d) distinct += reduces(d) ? 1 : 0;
    return distinct == reduced && OutputRank == kept;
  }
};

/// A dimension of the input.
struct InputAxis {
  std::size_t dimension;
  std::int64_t begin;
  std::uint64_t extent;
  std::int64_t stride;
};

/// A number that is linear in the coordinates of both boxes.
template <std::size_t Kept, std::size_t Reduced>
struct Linear {
  std::int64_t base = 0;
  Kokkos::Array<std::int64_t, Kept> per_kept{};
  Kokkos::Array<std::int64_t, Reduced> per_reduced{};

  template <class Coordinate>
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t operator()(
      Kokkos::Array<Coordinate, Kept> const& kept,
      Kokkos::Array<Coordinate, Reduced> const& reduced) const {
    std::int64_t sum = base;
    for (std::size_t axis = 0; axis < Kept; ++axis)
      sum += static_cast<std::int64_t>(kept[axis]) * per_kept[axis];
    for (std::size_t axis = 0; axis < Reduced; ++axis)
      sum += static_cast<std::int64_t>(reduced[axis]) * per_reduced[axis];
    return sum;
  }
};

template <class Choice, class Out>
struct SortedAxes {
  static constexpr std::size_t kept = axes_for(Choice::kept);
  static constexpr std::size_t reduced = axes_for(Choice::reduced);
  using Form = Linear<kept, reduced>;

  /// Fastest first.
  Kokkos::Array<InputAxis, Choice::rank> input;
  AxesDomain<kept, reduced> domain{{{}, {1}, 1}, {{}, {1}, 1}, 1};
  Outputs<Out, kept> outputs;

  SortedAxes(Call const& call, Kokkos::Array<InputAxis, Choice::rank> const& axes,
             OutputArray<Out, Choice::kept> const& out)
      : input(axes), outputs{out.data, {}} {
    each([&](InputAxis const& axis, std::size_t place) {
      std::size_t const number = Choice::number(axis.dimension);
      if (Choice::reduces(axis.dimension)) {
        domain.reduced.count *= domain.reduced.extent[place] = axis.extent;
        return;
      }
      if (out.extent[number] != axis.extent) {
        call.fail("extent ", number, " of the output is ", out.extent[number], ", but axis ",
                  axis.dimension, " of the input, which it keeps, has ", axis.extent,
                  "; make them equal");
      }
      domain.kept.count *= domain.kept.extent[place] = axis.extent;
      outputs.stride[place] = out.stride[number];
      if (domain.reduced.count == 1) domain.neighbours *= axis.extent;
    });
  }

  /// The sum over all axes of the coordinate times `factor(axis)`.
  template <class Factor>
  [[nodiscard]] Form linear(Factor const& factor) const {
    Form form;
    each([&](InputAxis const& axis, std::size_t place) {
      (Choice::reduces(axis.dimension) ? form.per_reduced[place] : form.per_kept[place]) =
          factor(axis);
    });
    return form;
  }

 private:
  template <class Visit>
  void each(Visit const& visit) const {
    std::size_t places[2] = {};
    for (std::size_t k = 0; k < Choice::rank; ++k)
      visit(input[k], places[Choice::reduces(input[k].dimension) ? 1 : 0]++);
  }
};

template <class T, class Form>
struct ViewAxesItems {
  T const* data;
  Form offset;

  template <class Backend, class Kept, class Reduced>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T const& get(NoMembers, std::uint64_t, Kept const& kept,
                                                         Reduced const& reduced) const {
    return data[offset(kept, reduced)];
  }
};

template <class Choice, class Tag, class Domain>
struct FunctionAxesItems;

template <class Choice, class Tag, class Index, std::size_t Rank, bool Reversed>
struct FunctionAxesItems<Choice, Tag, Box<Index, Rank, Reversed>> {
  Box<Index, Rank, Reversed> box;

  template <class Backend, class Function, class Kept, class Reduced>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto get(Function const& f, std::uint64_t,
                                                     Kept const& kept,
                                                     Reduced const& reduced) const {
    return call<Backend>(f, kept, reduced, std::make_index_sequence<Rank>{});
  }

 private:
  template <std::size_t Dimension, class Kept, class Reduced>
  KOKKOS_FORCEINLINE_FUNCTION Index index(Kept const& kept, Reduced const& reduced) const {
    constexpr std::size_t fellows = Choice::reduces(Dimension) ? Choice::reduced : Choice::kept;
    constexpr std::size_t place =
        Reversed ? fellows - 1 - Choice::number(Dimension) : Choice::number(Dimension);
    if constexpr (Choice::reduces(Dimension)) {
      return static_cast<Index>(box.begin[box.axis(Dimension)] +
                                static_cast<std::int64_t>(reduced[place]));
    } else {
      return static_cast<Index>(box.begin[box.axis(Dimension)] +
                                static_cast<std::int64_t>(kept[place]));
    }
  }

  template <class Backend, class Function, class Kept, class Reduced, std::size_t... Each>
  KOKKOS_FORCEINLINE_FUNCTION auto call(Function const& f, Kept const& kept, Reduced const& reduced,
                                        std::index_sequence<Each...>) const {
    return call_with_tag<Backend, Tag>(f, index<Each>(kept, reduced)...);
  }
};

template <class Location>
inline constexpr std::size_t coordinates_in = 1;
template <class Index, std::size_t N>
inline constexpr std::size_t coordinates_in<Kokkos::Array<Index, N>> = N;

template <class A, class Items, class Form>
struct LocatedAxesItems {
  using Location = typename A::location_type;

  Items items;
  Kokkos::Array<Form, coordinates_in<Location>> coordinates;

  template <class Backend, class Function, class Kept, class Reduced>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto get(Function const& f, std::uint64_t output,
                                                     Kept const& kept,
                                                     Reduced const& reduced) const {
    using Item =
        std::remove_cvref_t<decltype(items.template get<Backend>(f, output, kept, reduced))>;
    Located<Item, Location> located{items.template get<Backend>(f, output, kept, reduced), {}};
    if constexpr (is_kokkos_array<Location>) {
      for (std::size_t c = 0; c < coordinates_in<Location>; ++c)
        located.location[c] = static_cast<coordinate_of<A>>(coordinates[c](kept, reduced));
    } else {
      located.location = static_cast<Location>(coordinates[0](kept, reduced));
    }
    return located;
  }
};

/// A location holds the indices along the reduced axes or along all, whichever it has room for. One
/// integer for several reduced axes holds the row-major position among them.
template <class A, class Choice, class Out, class Items>
auto with_locations([[maybe_unused]] Call const& call,
                    [[maybe_unused]] SortedAxes<Choice, Out> const& axes, Items const& items) {
  if constexpr (Locating<A>) {
    constexpr std::size_t size = coordinates_in<typename A::location_type>;
    constexpr bool flat = size == 1 && Choice::reduced > 1;
    static_assert(flat || size == Choice::reduced || size == Choice::rank,
                  "Sumac: the location type does not match the axes. Use an integer, or a "
                  "Kokkos::Array with one entry for each reduced axis or for every axis.");
    LocatedAxesItems<A, Items, typename SortedAxes<Choice, Out>::Form> located{items, {}};
    for (std::size_t c = 0; c < size; ++c) {
      std::int64_t base = 0;
      std::int64_t reach = 0;
      located.coordinates[c] = axes.linear([&](InputAxis const& axis) {
        bool const reduces = Choice::reduces(axis.dimension);
        std::int64_t factor = size == Choice::rank && !flat
                                  ? axis.dimension == c
                                  : reduces && (flat || Choice::number(axis.dimension) == c);
        for (std::size_t k = 0; flat && k < Choice::rank; ++k) {
          InputAxis const& other = axes.input[k];
          if (Choice::reduces(other.dimension) && other.dimension > axis.dimension)
            factor *= static_cast<std::int64_t>(other.extent);
        }
        if (flat && reduces && axis.begin != 0) {
          call.fail("axis ", axis.dimension, " starts at ", axis.begin,
                    ", which one integer for several axes cannot show; make the location a "
                    "Kokkos::Array");
        }
        base += factor * axis.begin;
        reach += factor * (static_cast<std::int64_t>(axis.extent) - 1);
        return factor;
      });
      located.coordinates[c].base = base;
      require_indices_fit<coordinate_of<A>>(call, "the accumulator's location type", base,
                                            base + reach + 1);
    }
    return located;
  } else {
    return items;
  }
}

}  // namespace sumac::detail
