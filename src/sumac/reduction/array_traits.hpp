// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The traits of a `Kokkos::Array` of accumulators, which follow from those of its elements.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/base/concepts.hpp>
#include <sumac/reduction/accumulator_traits.hpp>
#include <sumac/reduction/array_forms.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

template <class A, std::size_t N>
struct accumulator_traits<Kokkos::Array<A, N>> : default_accumulator_traits<Kokkos::Array<A, N>> {
  static constexpr AccessPattern access = accumulator_traits<A>::access;
  static constexpr bool order_free = accumulator_traits<A>::order_free;
  using short_form = short_form_around<A, ArrayShortForm<A, N>>;
  using team_form =
      std::conditional_t<has_team_form<A>, ArrayTeamForm<Kokkos::Array<A, N>, A, N>, void>;
  /// A longer array is seldom indexed by constants alone, and then lies in memory anyway.
  using register_form = std::conditional_t<
      std::is_void_v<typename accumulator_traits<A>::register_form> || (accumulators_in<A> * N > 8),
      void, ArrayRegisterForm<Kokkos::Array<A, N>, A, std::make_index_sequence<N>>>;

  using scan_form =
      std::conditional_t<std::is_void_v<typename accumulator_traits<A>::scan_form> ||
                             (accumulators_in<A> * N > 8),
                         void, ArrayScanForm<Kokkos::Array<A, N>, A, std::make_index_sequence<N>>>;

  /// More thread forms than four would not stay in registers.
  using thread_form =
      std::conditional_t<std::is_void_v<typename accumulator_traits<A>::thread_form> ||
                             (accumulators_in<A> * N > 4),
                         void, ArrayThreadForm<A, std::make_index_sequence<N>>>;

  template <class Items, class Item = std::remove_cvref_t<std::invoke_result_t<Items const&, int>>>
    requires(is_kokkos_array<Item> && Item::size() == N &&
             TakesBatches<A, typename Item::value_type>)
  static void add_batch(Kokkos::Array<A, N>& array, std::int64_t first, int count,
                        Items const& items) {
    for (std::size_t k = 0; k != N; ++k)
      accumulator_traits<A>::add_batch(
          array[k], first, count, [&](int i) { return typename Item::value_type(items(i)[k]); });
  }

  template <int Copies, class Atomics,
            class Form = typename accumulator_traits<A>::template block_form<Copies, Atomics>>
  using block_form = std::conditional_t<std::is_void_v<Form>, void,
                                        ArrayBlockForm<A, Form, std::make_index_sequence<N>>>;
};

/// Makes and tests a value whose access is sparse.
template <class A>
struct Sparse {
  KOKKOS_FORCEINLINE_FUNCTION static A unfilled() { return A(Unfilled{}); }
  KOKKOS_FORCEINLINE_FUNCTION static bool is_filled(A const& a) { return static_cast<bool>(a); }
};

template <class A, class Indices>
struct SparseArray;

template <class A, std::size_t... Ks>
struct SparseArray<A, std::index_sequence<Ks...>> {
  using Array = Kokkos::Array<A, sizeof...(Ks)>;

  KOKKOS_FORCEINLINE_FUNCTION static Array unfilled() {
    return {{(static_cast<void>(Ks), Sparse<A>::unfilled())...}};
  }
  KOKKOS_FORCEINLINE_FUNCTION static bool is_filled(Array const& array) {
    return (Sparse<A>::is_filled(array[Ks]) || ...);
  }
};

template <class A, std::size_t N>
struct Sparse<Kokkos::Array<A, N>> : SparseArray<A, std::make_index_sequence<N>> {};

}  // namespace sumac::detail
