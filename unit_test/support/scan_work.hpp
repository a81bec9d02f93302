// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Work for the tests of scans, and the serial scan that they are held to.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <vector>

#include "common.hpp"

namespace test {

/// A product of invertible matrices, in wrapping integers. Any change of order shows in it.
template <int N>
struct MatrixProduct {
  std::uint32_t at[N][N] = {};

  KOKKOS_FUNCTION MatrixProduct() {
    for (int k = 0; k < N; ++k) at[k][k] = 1;
  }

  /// Multiplies by two shears, which the item chooses.
  KOKKOS_FUNCTION void add(Index x) {
    for (int step = 0; step < 2; ++step) {
      auto const to = static_cast<int>((x + 1000 + step) % N);
      for (auto& row : at) row[to] += row[(to + 1) % N] * static_cast<std::uint32_t>(2 * x + 1);
    }
  }

  KOKKOS_FUNCTION void merge(MatrixProduct const& right) {
    MatrixProduct const left = *this;
    for (int cell = 0; cell < N * N; ++cell) {
      at[cell / N][cell % N] = 0;
      for (int k = 0; k < N; ++k)
        at[cell / N][cell % N] += left.at[cell / N][k] * right.at[k][cell % N];
    }
  }

  [[nodiscard]] KOKKOS_FUNCTION std::uint64_t value() const {
    std::uint64_t digest = 0;
    for (int cell = 0; cell < N * N; ++cell) digest = digest * 1000003 + at[cell / N][cell % N];
    return digest;
  }
};

struct ItemAt {
  KOKKOS_FUNCTION Index operator()(Index i) const { return item(i); }
};

/// The value before each item of [begin, end), and last that of all.
template <class A>
auto serial_scan(Index begin, Index end) {
  A running;
  std::vector prefixes{running.value()};
  for (Index i = begin; i < end; ++i) {
    running.add(item(i));
    prefixes.push_back(running.value());
  }
  return prefixes;
}

/// A Kokkos functor that adds each prefix to its element, so that a second final call shows.
template <class T>
struct AddPrefixes {
  Kokkos::View<T*> out;
  Index begin = 0;

  KOKKOS_FUNCTION void operator()(Index i, T& partial, bool final) const {
    if (final) out(i - begin) += partial;
    partial += static_cast<T>(item(i));
  }
};

/// The same for an array of run-time length, of which element k sums k times the items.
struct ArrayPrefixes {
  using value_type = Index[];
  unsigned value_count;
  Kokkos::View<Index*> out;
  Index begin = 0;

  KOKKOS_FUNCTION void operator()(Index i, Index* partial, bool final) const {
    if (final) out(i - begin) += partial[value_count - 1] / (value_count - 1);
    for (unsigned k = 0; k < value_count; ++k) partial[k] += k * item(i);
  }
};

template <class T>
std::vector<T> slice(std::vector<T> const& all, Index first, Index count) {
  return {all.begin() + first, all.begin() + first + count};
}

}  // namespace test
