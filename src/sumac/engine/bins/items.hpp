// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Turns what the function of a reduction into bins returns into items with the numbers of their
// bins.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/arguments/detail/item_of.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/kokkos_compat.hpp>
#include <sumac/engine/axes/domain.hpp>
#include <sumac/reduction/invokers.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// Numbers the bins in row-major order.
template <std::size_t Rank>
struct BinNumbers {
  static constexpr std::uint64_t outside = ~std::uint64_t{0};

  /// The last dimension first.
  Axes<Rank> box;

  template <class Bin>
  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t operator()(Bin const& bin) const {
    // A negative bin becomes too large.
    if constexpr (std::is_integral_v<Bin> && Rank == 1) {
      return static_cast<std::uint64_t>(bin) < box.count ? static_cast<std::uint64_t>(bin)
                                                         : outside;
    } else if constexpr (is_kokkos_array<Bin> && requires {
                           requires Bin::size() ==
                                        Rank&& std::is_integral_v<typename Bin::value_type>;
                         }) {
      std::uint64_t number = 0;
      bool inside = true;
      for (std::size_t d = 0; d < Rank; ++d) {
        inside &= static_cast<std::uint64_t>(bin[d]) < box.extent[Rank - 1 - d];
        number = number * box.extent[Rank - 1 - d] + static_cast<std::uint64_t>(bin[d]);
      }
      return inside ? number : outside;
    } else {
      static_assert(never<Bin>,
                    "Sumac: a bin is an integer, or a Kokkos::Array with one for each dimension of "
                    "the output. Turn a coordinate into one with UniformEdges or its kin.");
      return outside;
    }
  }
};

/// What the function returned, as an array of pairs of a bin and an item.
template <class A, std::size_t Rank, class Returned>
KOKKOS_FORCEINLINE_FUNCTION auto as_pairs([[maybe_unused]] Returned const& returned) {
  if constexpr (BinAndItem<Returned>) {
    return Kokkos::Array<Returned, 1>{returned};
  } else if constexpr (is_kokkos_array<Returned> &&
                       requires { requires BinAndItem<typename Returned::value_type>; }) {
    return returned;
  } else {
    static_assert(never<Returned>,
                  "Sumac: the function of reduce_bins must return Kokkos::pair{bin, what to add}, "
                  "or a Kokkos::Array of such pairs.");
    return Kokkos::Array<Kokkos::pair<Kokkos::Array<int, Rank>, A>, 1>();
  }
}

/// An item with the number of its bin.
template <class Bin, class Item>
struct Binned {
  Bin bin;
  Item item;
};

/// Whether an item must keep its location between its fetch and its add.
template <class A, class Item>
inline constexpr bool keeps_location = Locating<A> && !std::is_same_v<Item, A> && !is_located<Item>;

template <class A, class Item>
struct FetchedItem : std::type_identity<Item> {};

template <class A, class Item>
  requires keeps_location<A, Item>
struct FetchedItem<A, Item> : std::type_identity<Located<Item, location_of<A>>> {};

template <class A, class Bin, class Item, class... Indices>
KOKKOS_FORCEINLINE_FUNCTION Binned<Bin, typename FetchedItem<A, Item>::type> binned(
    Bin bin, Item const& item, [[maybe_unused]] Indices... indices) {
  if constexpr (keeps_location<A, Item>) {
    return {bin, {item, location_at<location_of<A>>(indices...)}};
  } else {
    return {bin, item};
  }
}

template <class A, class Bin, std::size_t Rank, class Pairs, std::size_t... Ps, class... Indices>
KOKKOS_FORCEINLINE_FUNCTION auto number_pairs(BinNumbers<Rank> const& numbers, Pairs const& pairs,
                                              std::index_sequence<Ps...>, Indices... indices) {
  using Item = decltype(binned<A>(Bin{}, pairs[0].second, indices...));
  return Kokkos::Array<Item, sizeof...(Ps)>{
      binned<A>(static_cast<Bin>(numbers(pairs[Ps].first)), pairs[Ps].second, indices...)...};
}

/// An array of `Binned`, from what the function returned for these indices.
template <class A, class Bin, std::size_t Rank, class Returned, class... Indices>
KOKKOS_FORCEINLINE_FUNCTION auto binned_items(BinNumbers<Rank> const& numbers,
                                              Returned const& returned, Indices... indices) {
  auto const pairs = as_pairs<A, Rank>(returned);
  return number_pairs<A, Bin>(numbers, pairs, std::make_index_sequence<decltype(pairs)::size()>{},
                              indices...);
}

/// What the host knows of the items for one index: their type once fetched, and their number.
template <class A, class Tag, class Domain, class Function>
struct BinnedItemsOf {
  using Pairs = decltype(as_pairs<A, 1>(std::declval<item_in<Function, Tag, Domain>>()));
  using Item = typename FetchedItem<
      A, std::remove_cvref_t<decltype(std::declval<Pairs const&>()[0].second)>>::type;
  static constexpr std::size_t count = Pairs::size();
};

/// An item of a type that it cannot see is held in an accumulator.
template <class A, class Tag, class Domain, class Function>
  requires compat::hides_signature<Function>
struct BinnedItemsOf<A, Tag, Domain, Function> {
  using Item = A;
  static constexpr std::size_t count = 1;
};

}  // namespace sumac::detail
