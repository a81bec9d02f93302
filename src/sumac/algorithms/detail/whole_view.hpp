// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Reduces all elements of a View, in the order in which they lie in memory.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/algorithms/detail/locations.hpp>
#include <sumac/algorithms/detail/packed_items.hpp>
#include <sumac/core/combiner.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/destinations.hpp>
#include <sumac/core/domain.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/invokers.hpp>
#include <sumac/core/profiling.hpp>
#include <sumac/core/views.hpp>
#include <sumac/engine/range/dispatch.hpp>
#include <type_traits>

namespace sumac::detail {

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
  require_memory(call, view);
  constexpr std::size_t rank = axes_for(View::rank());
  auto const order = elements_of(view).memory_order();
  auto const elements = readable_elements(view).permuted(order);

  A result{};
  auto const reduce_items = [&](auto const& domain, auto const& items) {
    KernelEvent const event(call.name(), exec);
    reduce_domain<AddReturned<void>>(call, exec, StaticSchedule{}, domain, items,
                                     SingleCombiner<A>{},
                                     make_destinations(Destination<A>{&result}));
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
    for (std::size_t k = 0; k < rank; ++k)
      axes[k] = {static_cast<std::size_t>(order[k]), true, 0, elements.extent[k]};
    [[maybe_unused]] auto const located = with_locations<A, rank, rank>(call, axes, elements);
    if constexpr (dense_vector) {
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
  return result;
}

}  // namespace sumac::detail
