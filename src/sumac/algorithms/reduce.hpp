// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <sumac/algorithms/detail/narrowing.hpp>
#include <sumac/core/combiner.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/destinations.hpp>
#include <sumac/core/domain.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/invokers.hpp>
#include <sumac/core/outputs.hpp>
#include <sumac/core/profiling.hpp>
#include <sumac/core/view_shape.hpp>
#include <sumac/engine/range/dispatch.hpp>
#include <type_traits>

namespace sumac {
namespace detail {

template <class T>
struct ContiguousItems {
  T const* data;

  KOKKOS_FORCEINLINE_FUNCTION T const& operator()(std::int64_t i) const { return data[i]; }
};

/// Takes coordinates in memory order.
template <class T, std::size_t Rank>
struct StridedItems {
  T const* data;
  Kokkos::Array<std::int64_t, Rank> stride;

  template <class... Coordinates>
  KOKKOS_FORCEINLINE_FUNCTION T const& operator()(Coordinates... coordinates) const {
    std::int64_t offset = 0;
    std::size_t axis = 0;
    ((offset += coordinates * stride[axis++]), ...);
    return data[offset];
  }
};

/// Pairs each element with its place in the View's own order of dimensions: the indices if the
/// location is an array, and otherwise the position in row-major order, whatever the layout.
template <class A, class T, std::size_t Rank>
struct LocatedItems {
  using Location = typename A::location_type;

  StridedItems<T, Rank> items;
  Kokkos::Array<int, Rank> dimension;
  Kokkos::Array<std::int64_t, Rank> row_major_stride;

  template <class... Coordinates>
  KOKKOS_FORCEINLINE_FUNCTION Located<T, Location> operator()(Coordinates... coordinates) const {
    Kokkos::Array<std::int64_t, Rank> const place{coordinates...};
    Location location{};
    for (std::size_t axis = 0; axis < Rank; ++axis) {
      if constexpr (is_kokkos_array<Location>) {
        // Constant subscripts keep the location in registers.
        for (std::size_t d = 0; d < Rank; ++d) {
          if (dimension[axis] == static_cast<int>(d))
            location[d] = static_cast<coordinate_of<A>>(place[axis]);
        }
      } else {
        location += static_cast<Location>(place[axis] * row_major_stride[axis]);
      }
    }
    return {items(coordinates...), location};
  }
};

template <class A, class T, std::size_t Rank>
LocatedItems<A, T, Rank> located_items(Call const& call, T const* data,
                                       ViewShape<Rank> const& shape) {
  using Location = typename A::location_type;

  LocatedItems<A, T, Rank> located{{data, shape.stride}, shape.dimension, {}};
  for (std::size_t axis = 0; axis < Rank; ++axis) {
    require_indices_fit<coordinate_of<A>>(
        call, "the accumulator's location type", std::uint64_t{0},
        is_kokkos_array<Location> ? shape.extent[axis] : shape.size());
    located.row_major_stride[axis] = 1;
    for (std::size_t other = 0; other < Rank; ++other) {
      if (shape.dimension[other] > shape.dimension[axis]) {
        located.row_major_stride[axis] *= static_cast<std::int64_t>(shape.extent[other]);
      }
    }
  }
  return located;
}

template <class A, class View>
constexpr bool check_view_location() {
  if constexpr (Locating<A> && !std::is_same_v<typename View::non_const_value_type, A>) {
    if constexpr (is_kokkos_array<typename A::location_type>) {
      constexpr bool matches = A::location_type::size() == axes_for(View::rank());
      static_assert(matches,
                    "Sumac: the location type does not match the View. Use an integer, or a "
                    "Kokkos::Array with one entry for each dimension.");
      return matches;
    } else {
      return true;
    }
  } else {
    return true;
  }
}

template <class A, class Exec, class View>
A reduce_view(Call const& call, Exec const& exec, View const& view) {
  require_readable<Exec, View>();
  using T = typename View::non_const_value_type;
  constexpr std::size_t rank = axes_for(View::rank());
  auto const shape = shape_of(view);
  require_memory(call, view);

  A result{};
  auto const reduce_items = [&](auto const& domain, auto const& items) {
    KernelEvent const event(call.name(), exec);
    reduce_domain<AddReturned<void>>(call, exec, StaticSchedule{}, domain, items,
                                     SingleCombiner<A>{},
                                     make_destinations(Destination<A>{&result}));
  };
  Line<std::int64_t> const line{0, shape.size()};
  auto const coordinates = [&] {
    if constexpr (rank == 1) {
      return line;
    } else {
      return Box<std::int64_t, rank, false>{{}, shape.extent, shape.size()};
    }
  }();

  constexpr bool dense_vector =
      rank == 1 && !std::is_same_v<typename View::array_layout, Kokkos::LayoutStride>;
  if constexpr (Locating<A> && !std::is_same_v<T, A>) {
    [[maybe_unused]] auto const located = located_items<A, T>(call, view.data(), shape);
    if constexpr (dense_vector) {
      reduce_items(line, ContiguousItems<T>{view.data()});
    } else {
      reduce_items(coordinates, located);
    }
  } else if constexpr (dense_vector) {
    reduce_items(line, ContiguousItems<T>{view.data()});
  } else if (shape.contiguous()) {
    reduce_items(line, ContiguousItems<T>{view.data()});
  } else {
    reduce_items(coordinates, StridedItems<T, rank>{view.data(), shape.stride});
  }
  return result;
}

}  // namespace detail

/// Reduces every element of a View of any rank and layout. Elements of type `A` are merged.
template <class A, detail::ExecutionSpace Exec, detail::KokkosView View>
[[nodiscard]] A reduce(detail::Label<A, typename View::value_type> label, Exec const& exec,
                       View const& view) {
  if constexpr (detail::check_accumulator<A>() && detail::check_view_location<A, View>()) {
    detail::Call const call{"sumac::reduce", label};
    detail::require_kokkos_running(call);
    return detail::reduce_view<A>(call, exec, view);
  } else {
    return {};
  }
}

template <class A, detail::ExecutionSpace Exec, detail::KokkosView View>
[[nodiscard]] A reduce(Exec const& exec, View const& view) {
  return sumac::reduce<A>(std::string_view(), exec, view);
}

template <class A, detail::ExecutionSpace Exec, detail::KokkosView View>
  requires detail::Narrows<A, typename View::value_type>
SUMAC_DETAIL_NARROWS [[nodiscard]] A reduce(Exec const& exec, View const& view) {
  return sumac::reduce<A>(std::string_view(), exec, view);
}

}  // namespace sumac
