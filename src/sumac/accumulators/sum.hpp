// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <sumac/core/accumulator_traits.hpp>
#include <type_traits>

namespace sumac {

/// A plain sum, in `T`'s own arithmetic.
template <class T>
class Sum {
 public:
  KOKKOS_FUNCTION constexpr void add(T const& x) { sum_ += x; }
  KOKKOS_FUNCTION constexpr void merge(Sum const& other) { sum_ += other.sum_; }

  [[nodiscard]] KOKKOS_FUNCTION constexpr T value() const { return sum_; }

 private:
  T sum_{};
};

template <class T>
struct detail::accumulator_traits<Sum<T>> : default_accumulator_traits<Sum<T>> {
  static constexpr bool order_free = std::is_integral_v<T>;
  using summand = T;
};

}  // namespace sumac
