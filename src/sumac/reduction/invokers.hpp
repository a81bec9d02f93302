// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// An invoker says how one index reaches the functor, and how the functor's work reaches the value.
// It has no state, so the functor goes to the kernel without being copied into a wrapper.

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <sumac/base/concepts.hpp>
#include <sumac/base/conversions.hpp>
#include <sumac/base/half.hpp>
#include <sumac/base/parameters.hpp>
#include <sumac/base/tuple.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/reduction/accumulator_traits.hpp>
#include <sumac/reduction/combiner.hpp>
#include <sumac/reduction/working_forms.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

template <class Functor, class Tag, class... Args>
concept CallableWithTag =
    (std::is_void_v<Tag> && std::is_invocable_v<Functor const&, Args...>) ||
    (!std::is_void_v<Tag> && std::is_invocable_v<Functor const&, Tag const&, Args...>);

// The members of `Backend` that these use are compiled for their own side alone. So nvcc rejects a
// functor or accumulator that a GPU cannot run, which it would otherwise skip with a warning, and
// accepts a plain lambda on the host.
#ifdef __NVCC__
#define SUMAC_DETAIL_CALLS_EITHER_SIDE _Pragma("nv_exec_check_disable")
#else
#define SUMAC_DETAIL_CALLS_EITHER_SIDE
#endif

SUMAC_DETAIL_CALLS_EITHER_SIDE
template <class Backend, class Tag, class Functor, class... Args>
KOKKOS_FORCEINLINE_FUNCTION decltype(auto) call_with_tag(Functor const& functor, Args&&... args) {
  if constexpr (std::is_void_v<Tag>) {
    return Backend::invoke(functor, args...);
  } else {
    Tag const tag{};
    return Backend::invoke(functor, tag, args...);
  }
}

SUMAC_DETAIL_CALLS_EITHER_SIDE
template <class Backend, class Value>
KOKKOS_FORCEINLINE_FUNCTION void require_merge_on([[maybe_unused]] Value& value) {
  if constexpr (Accumulator<Value>) {
    // NOLINTNEXTLINE(readability-simplify-boolean-expr): only compiled
    if (false) Backend::merge(value, value);
  } else if constexpr (Accumulates<Value>) {
    require_merge_on<Backend>(value[0]);
  }
}

template <class A, class Result, class Parameter, class... Rest>
std::remove_cvref_t<Parameter> first_parameter(Result (A::*)(Parameter, Rest...));

/// Whether the one `add` of a user's accumulator takes a number that would cut an `Item` short.
/// Sumac's own accumulators take any type, and check it themselves.
template <class A, class Item>
concept AddTruncates =
    Number<decltype(first_parameter(&A::add))> &&
    WiderThan<Item, decltype(first_parameter(&A::add))> &&
    (std::is_floating_point_v<number_of<Item>> ||
     (std::is_integral_v<decltype(first_parameter(&A::add))> &&
      Precision<number_of<Item>>::digits > Precision<decltype(first_parameter(&A::add))>::digits));

template <class A, class Item>
concept Adds = requires(A& accumulator, Item const& item) { accumulator.add(item); } ||
               requires(A& accumulator, Item const& item, typename A::location_type location) {
                 accumulator.add(item, location);
               };

/// Does `fetch()`, and then the continuation that it returns, if any.
template <class Fetch>
KOKKOS_FORCEINLINE_FUNCTION void complete(Fetch const& fetch) {
  if constexpr (std::is_void_v<decltype(fetch())>) {
    fetch();
  } else {
    fetch()();
  }
}

/// Kokkos's convention: `functor(indices..., values...)` updates the values.
template <class Tag>
struct UpdateInPlace {
  /// Leaves no work for later.
  template <class Backend, class Functor, class Values, class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION static void fetch(Functor const& functor, Values values,
                                                Indices... indices) {
    apply<Backend>(functor, values, indices...);
  }

  template <class Backend, class Functor, std::size_t... Is, class... Values, class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(
      Functor const& functor, Elements<std::index_sequence<Is...>, Values...> values,
      Indices&&... indices) {
    if constexpr (CallableWithTag<Functor, Tag, Indices&..., Values&...>) {
      using Arguments = TaggedArguments<Tag, Indices&..., Values...>;
      static_assert(
          CheckTakesReferences<Functor, Arguments, std::tuple_size_v<Arguments> - sizeof...(Values),
                               std::index_sequence<Is...>>::value);
      (require_merge_on<Backend>(element<Is>(values)), ...);
      call_with_tag<Backend, Tag>(functor, indices..., element<Is>(values)...);
    } else {
      static_assert(
          never<Functor>,
          "Sumac: the functor does not match the call. Its const operator() must take the "
          "work tag if any, the indices, and a reference to each result's value type. "
          "For an accumulator, the result and the parameter both have its type.");
    }
  }
};

/// The location of the item at these indices.
template <class Location, class... Indices>
KOKKOS_FORCEINLINE_FUNCTION Location location_at(Indices const&... indices) {
  if constexpr (sizeof...(Indices) == 1 && (std::is_same_v<Indices, Location> && ...)) {
    return (indices, ...);
  } else if constexpr (is_kokkos_array<Location> &&
                       requires { requires Location::size() == sizeof...(Indices); }) {
    return {static_cast<typename Location::value_type>(indices)...};
  } else if constexpr (!is_kokkos_array<Location> && sizeof...(Indices) == 1) {
    return (static_cast<Location>(indices), ...);
  } else {
    static_assert(never<Location>,
                  "Sumac: the location type does not match the indices. Use a Kokkos::Array with "
                  "one entry for each index, or return an accumulator to merge.");
    return {};
  }
}

/// An item that brings its own location.
template <class T, class Location>
struct Located {
  T item;
  Location location;
};

template <class T>
inline constexpr bool is_located = false;
template <class T, class Location>
inline constexpr bool is_located<Located<T, Location>> = true;

template <class Item, class Weight>
struct Weighted {
  Item item;
  Weight weight;
};

template <class T>
inline constexpr bool is_weighted = false;
template <class Item, class Weight>
inline constexpr bool is_weighted<Weighted<Item, Weight>> = true;

/// What the function of a reduction into bins returns.
template <class T>
concept BinAndItem = requires(T const& pair) {
  pair.first;
  pair.second;
};

/// An item in memory that is too large to copy on its way to the accumulator.
template <class T>
struct Stored {
  T const* value;
};

template <class T>
inline constexpr bool is_stored = false;
template <class T>
inline constexpr bool is_stored<Stored<T>> = true;

/// An item, as it is held between its fetch and its add. A large one is held by its address.
template <class Item>
KOKKOS_FORCEINLINE_FUNCTION auto carried(Item&& item) {
  if constexpr (std::is_lvalue_reference_v<Item> && sizeof(Item) > 64) {
    return Stored<std::remove_cvref_t<Item>>{&item};
  } else {
    return item;
  }
}

/// Several items that the host adds at once, through `accumulator_traits<A>::add_batch`.
template <class Items>
struct Batch {
  std::int64_t first;
  int count;
  Items items;
};

template <class T>
inline constexpr bool is_batch = false;
template <class Items>
inline constexpr bool is_batch<Batch<Items>> = true;

template <class A>
concept ArrayOrItsForm = is_kokkos_array<A> || is_kokkos_array<typename A::stands_for>;

/// `functor(indices...)` returns an accumulator to merge, or an item to add.
template <class Tag>
struct AddReturned {
  using work_tag = Tag;

  template <class Backend, class Functor, class... Indices>
    requires CallableWithTag<Functor, Tag, Indices&...>
  KOKKOS_FORCEINLINE_FUNCTION static auto item(Functor const& functor, Indices... indices) {
    return call_with_tag<Backend, Tag>(functor, indices...);
  }

  /// Calls the functor, and returns a continuation that adds its item. A kernel can so start the
  /// loads of many items before an `add` that branches: compilers move no load ahead of a branch.
  template <class Backend, class Functor, class A, class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION static auto fetch(Functor const& functor, Tuple<A&> value,
                                                Indices... indices) {
    if constexpr (CallableWithTag<Functor, Tag, Indices&...>) {
      A& accumulator = element<0>(value);
      require_merge_on<Backend>(accumulator);
      auto const item = call_with_tag<Backend, Tag>(functor, indices...);
      return [&accumulator, item, indices...] { add<Backend>(accumulator, item, indices...); };
    } else {
      static_assert(never<Functor>,
                    "Sumac: the function does not match the policy. It must take the work tag if "
                    "any and the indices, and return what to add.");
    }
  }

  template <class Backend, class Functor, class A, class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(Functor const& functor, Tuple<A&> value,
                                                Indices&&... indices) {
    complete([&] { return fetch<Backend>(functor, value, indices...); });
  }

  SUMAC_DETAIL_CALLS_EITHER_SIDE
  template <class Backend, class A, class Item, class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION static void add(A& accumulator, Item const& item,
                                              [[maybe_unused]] Indices const&... indices) {
    if constexpr (ArrayOrItsForm<A> && is_kokkos_array<Item>) {
      static_assert(A::size() == Item::size(),
                    "Sumac: an array of accumulators takes an array of as many items.");
      SUMAC_DETAIL_UNROLL()
      for (std::size_t k = 0; k != A::size(); ++k)
        add<Backend>(accumulator[k], item[k], indices...);
    } else if constexpr (std::is_same_v<Item, A> || StandsFor<A, Item>) {
      Backend::merge(accumulator, item);
    } else if constexpr (is_stored<Item>) {
      add<Backend>(accumulator, *item.value, indices...);
    } else if constexpr (is_batch<Item>) {
      accumulator_traits<A>::add_batch(accumulator, item.first, item.count, item.items);
    } else if constexpr (is_located<Item>) {
      add<Backend>(accumulator, item.item, item.location);

    } else if constexpr (is_weighted<Item>) {
      add_weighted<Backend>(accumulator, item.item, item.weight);
    } else if constexpr (Half<Item> && !Adds<A, Item>) {
      add<Backend>(accumulator, widened(item), indices...);
    } else if constexpr (AddTruncates<A, Item>) {
      static_assert(CheckItem<Item, false>::value);
    } else if constexpr (Locating<A> && !is_kokkos_array<A>) {
      Backend::add(accumulator, item, location_at<location_of<A>>(indices...));
    } else if constexpr (requires { accumulator.add(item); }) {
      Backend::add(accumulator, item);
    } else {
      static_assert(
          never<A>,
          "Sumac: the accumulator has no add() for this item. Give it one, or return an "
          "accumulator to merge. An array of accumulators takes a Kokkos::Array of items.");
    }
  }

 private:
  template <class Backend, class A, class Item, class Weight>
  KOKKOS_FORCEINLINE_FUNCTION static void add_weighted([[maybe_unused]] A& accumulator,
                                                       [[maybe_unused]] Item const& item,
                                                       [[maybe_unused]] Weight const& weight) {
    // A locating accumulator would take the weight for the location.
    if constexpr (!Locating<A> && requires { accumulator.add(item, weight); }) {
      Backend::add(accumulator, item, weight);
    } else if constexpr (is_kokkos_array<A> && requires { requires A::size() == Item::size(); }) {
      for (std::size_t k = 0; k != A::size(); ++k)
        add_weighted<Backend>(accumulator[k], item[k], weight);
    } else if constexpr (Half<Item> || Half<Weight>) {
      add_weighted<Backend>(accumulator, widened(item), widened(weight));
    } else {
      static_assert(never<A>,
                    "Sumac: this accumulator takes no weights. Return the product for a sum, the "
                    "item alone for an extremum, or use Moments or Covariance.");
    }
  }
};

/// Whether the engine calls `add` itself, so that no functor needs to see a true accumulator.
template <class Invoker>
inline constexpr bool engine_adds = false;
template <class Tag>
inline constexpr bool engine_adds<AddReturned<Tag>> = true;

}  // namespace sumac::detail

#undef SUMAC_DETAIL_CALLS_EITHER_SIDE
