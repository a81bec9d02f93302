// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The little of std::tuple that Sumac needs, usable on a device and trivially copyable.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <utility>

namespace sumac::detail {

template <std::size_t I, class T>
struct Element {
  T held;
};

template <class Indices, class... Ts>
struct Elements;

template <std::size_t... Is, class... Ts>
struct Elements<std::index_sequence<Is...>, Ts...> : Element<Is, Ts>... {};

template <class... Ts>
using Tuple = Elements<std::index_sequence_for<Ts...>, Ts...>;

template <std::size_t I, class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T& element(Element<I, T>& tuple) {
  return tuple.held;
}

template <std::size_t I, class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T const& element(Element<I, T> const& tuple) {
  return tuple.held;
}

}  // namespace sumac::detail
