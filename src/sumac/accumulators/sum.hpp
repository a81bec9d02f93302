// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <sumac/core/accumulator_traits.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/half.hpp>
#include <type_traits>

namespace sumac {
namespace detail {

/// A struct that says what its zero is, which its default constructor need not give.
template <class T>
concept NamesItsZero = std::is_class_v<T> && !is_complex<T> && !Half<T> &&
                       requires { Kokkos::reduction_identity<T>::sum(); };

template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T zero() {
  if constexpr (NamesItsZero<T>) {
    return Kokkos::reduction_identity<T>::sum();
  } else {
    return T{};
  }
}

}  // namespace detail

/// A plain sum, in `T`'s own arithmetic. `T` is any type that `Kokkos::Sum` takes.
template <class T>
class Sum {
 public:
  KOKKOS_FUNCTION constexpr void add(T const& x) { sum_ += x; }
  KOKKOS_FUNCTION constexpr void merge(Sum const& other) { sum_ += other.sum_; }

  // As templates, these yield to a program's own +=, and do not slice a derived class.
  template <detail::ItemFor<T> Item = T>
  KOKKOS_FUNCTION constexpr Sum& operator+=(Item const& x) {
    add(detail::widened(x));
    return *this;
  }

  template <std::same_as<Sum> Other>
  KOKKOS_FUNCTION constexpr Sum& operator+=(Other const& other) {
    merge(other);
    return *this;
  }

  [[nodiscard]] KOKKOS_FUNCTION constexpr T value() const { return sum_; }

 private:
  T sum_ = detail::zero<T>();
};

template <class T>
inline constexpr bool detail::needs_no_trivial_copy<Sum<T>> = true;

template <class T>
struct detail::accumulator_traits<Sum<T>> : default_accumulator_traits<Sum<T>> {
  static constexpr bool order_free = std::is_integral_v<T>;
  static constexpr bool value_is_item = true;
  using summand = T;
};

}  // namespace sumac
