// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Reduces all elements of a View, in the order in which they lie in memory.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/algorithms/detail/fill_output.hpp>
#include <sumac/algorithms/detail/packed_items.hpp>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/destinations.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/locations.hpp>
#include <sumac/arguments/detail/views.hpp>
#include <sumac/backend/late_errors.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/profiling.hpp>
#include <sumac/engine/range/dispatch.hpp>
#include <sumac/reduction/combiner.hpp>
#include <sumac/reduction/invokers.hpp>
#include <type_traits>

namespace sumac::detail {

/// The rank that the location of `A` asks of a container, or `any_rank`.
template <class A, class In>
constexpr std::size_t located_rank() {
  using T = typename PlainView<Kokkos::DefaultExecutionSpace, In>::value_type;
  if constexpr (Locating<A> && !std::is_same_v<std::remove_const_t<T>, A>) {
    using Location = location_of<A>;
    return is_kokkos_array<Location> ? entries_in<Location> : any_rank;
  } else {
    return any_rank;
  }
}

template <class A, class In>
constexpr bool check_view_location() {
  constexpr std::size_t wanted = located_rank<A, In>();
  constexpr bool matches =
      wanted == any_rank ||
      (rank_of<In> == any_rank ? wanted <= most_dynamic_axes : wanted == axes_for(rank_of<In>));
  static_assert(matches,
                "Sumac: the location type does not match the View. Use an integer, or a "
                "Kokkos::Array with one entry for each dimension.");
  return matches;
}

template <class A, class Exec, Container In, class Destinations>
void reduce_view(Call const& call, Exec const& exec, In const& in,
                 Destinations const& destinations) {
  auto const& view = input_view<located_rank<A, In>()>(call, exec, in);
  using View = std::remove_cvref_t<decltype(view)>;
  require_readable<Exec, View>();
  require_memory(call, view);
  constexpr std::size_t rank = axes_for(View::rank());
  auto const order = elements_of(view).memory_order();
  auto const elements = readable_elements(view).permuted(order);

  auto const reduce_items = [&](auto const& domain, auto const& items) {
    auto const event = begin_kernels(call, exec);
    reduce_domain<AddReturned<void>>(call, exec, StaticSchedule{}, domain, items,
                                     SingleCombiner<A>{}, destinations);
  };
  Line<std::int64_t> const line{0, elements.size()};
  auto const coordinates = [&] {
    if constexpr (rank == 1) {
      return line;
    } else {
      return Box<std::int64_t, rank, false>{{}, elements.extent, elements.size()};
    }
  }();

  constexpr bool dense_vector =
      rank == 1 && !std::is_same_v<typename View::array_layout, Kokkos::LayoutStride>;
  if constexpr (Locating<A> && !std::is_same_v<typename View::non_const_value_type, A>) {
    Kokkos::Array<InputAxis, rank> axes{};
    Origin const origin = origin_of(in);
    for (std::size_t k = 0; k < rank; ++k)
      axes[k] = {static_cast<std::size_t>(order[k]), true, origin[order[k]], elements.extent[k]};
    [[maybe_unused]] auto const located = with_locations<A, rank, rank>(call, axes, elements);
    if constexpr (dense_vector && !HasOwnIndices<In>) {
      reduce_items(line, dense(elements.data, line.count));
    } else {
      reduce_items(coordinates, located);
    }
  } else if (dense_vector || elements.contiguous()) {
    using T = typename View::non_const_value_type;
    if constexpr (suits_packs<A, T> && !runs_on_host<Exec>) {
      PackedItems<backend_for<Exec>, A, T> const packed(elements.data, line.count);
      reduce_items(Line<std::int64_t>{0, packed.packs()}, packed);
    } else {
      reduce_items(line, dense(elements.data, line.count));
    }
  } else if constexpr (!dense_vector) {
    reduce_items(coordinates, elements);
  }
}

template <class A, class Exec, Container In>
A reduce_view(Call const& call, Exec const& exec, In const& in) {
  A result{};
  reduce_view<A>(call, exec, in, make_destinations(Destination<A>{&result}));
  return result;
}

}  // namespace sumac::detail
