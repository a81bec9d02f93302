// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Translates between the indices of an OffsetView, in which a user's function deals, and the
// engine's, which start at 0.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/kernel_copy.hpp>
#include <sumac/base/kokkos_compat.hpp>
#include <sumac/reduction/invokers.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// The function of `reduce_by_key`, as one of the positions among the keys.
template <class Backend, class A, class Function>
struct ItemsFromOrigin {
  KernelCopy<Backend, Function> f;
  std::int64_t origin;

  /// A template, so that asking for its parameter's type does not compile a call of `f`.
  template <class Position>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(Position position) const {
    std::int64_t const index = origin + static_cast<std::int64_t>(position);
    auto const item = call_with_tag<Backend, void>(f.function, index);
    if constexpr (Locating<A>) {
      return Located<std::remove_const_t<decltype(item)>, std::int64_t>{item, index};
    } else {
      return item;
    }
  }
};

/// The function of `reduce_bins`, with its bins counted from the first of the output. What is no
/// bin passes unchanged, for the engine to refuse.
template <class Backend, class Function>
struct BinsFromOrigin {
  KernelCopy<Backend, Function> f;
  Origin origin;

  template <class... Arguments>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(Arguments const&... arguments) const {
    return shifted(call_with_tag<Backend, void>(f.function, arguments...), 0);
  }

 private:
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION auto shifted(T const& x, [[maybe_unused]] std::size_t axis) const {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<std::int64_t>(static_cast<std::uint64_t>(x) -
                                       static_cast<std::uint64_t>(origin[axis]));
    } else if constexpr (is_kokkos_array<T>) {
      return shifted_each(x, std::make_index_sequence<T::size()>{});
    } else if constexpr (BinAndItem<T>) {
      return Kokkos::pair{shifted(x.first, 0), x.second};
    } else {
      return x;
    }
  }

  /// The coordinates of one bin, or several bins with their items.
  template <class Array, std::size_t... Ks>
  KOKKOS_FORCEINLINE_FUNCTION auto shifted_each(Array const& array,
                                                std::index_sequence<Ks...>) const {
    return Kokkos::Array<decltype(shifted(array[0], 0)), sizeof...(Ks)>{
        {shifted(array[Ks], Ks)...}};
  }
};

/// `f`, or for bins with their own indices a function whose bins start at 0.
template <class Backend, class Function, class Bins>
decltype(auto) from_first_bin(Function const& f, [[maybe_unused]] Bins const& bins) {
  if constexpr (HasOwnIndices<Bins>) {
    return BinsFromOrigin<Backend, Function>{{f}, origin_of(bins)};
  } else {
    return f;
  }
}

/// `f`, or for keys with their own indices a function of the position among them.
template <class Backend, class A, class Function, class Keys>
decltype(auto) from_first_key(Function const& f, [[maybe_unused]] Keys const& keys) {
  if constexpr (HasOwnIndices<Keys>) {
    return ItemsFromOrigin<Backend, A, Function>{{f}, origin_of(keys)[0]};
  } else {
    return f;
  }
}

// The host must not ask what these return if it cannot call the function within.
template <class Backend, class A, class Function>
inline constexpr bool compat::hides_signature<ItemsFromOrigin<Backend, A, Function>> =
    compat::hides_signature<Function>;
template <class Backend, class Function>
inline constexpr bool compat::hides_signature<BinsFromOrigin<Backend, Function>> =
    compat::hides_signature<Function>;

}  // namespace sumac::detail
