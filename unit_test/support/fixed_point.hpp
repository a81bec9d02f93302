// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The oracle for a Scatter, in the compiler's own 128-bit integers and long doubles.

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>

#include "common.hpp"
#include "exact_cases.hpp"

namespace test {

struct FixedOracle {
  double scale = 1;
  __int128 steps = 0;

  void add(double x) {
    steps += static_cast<__int128>(std::rint(std::ldexp(static_cast<long double>(x), -power())));
  }

  template <class T = double>
  [[nodiscard]] T value() const {
    return static_cast<T>(std::ldexp(static_cast<double>(static_cast<T>(steps)), power()));
  }

  [[nodiscard]] int power() const { return std::ilogb(scale) - 80; }
};

/// A number of either sign with all its bits in use, from 2^lowest up to 2^highest.
KOKKOS_INLINE_FUNCTION double spread_item(Index i, int lowest, int highest) {
  return Terms{26, 0, static_cast<std::uint64_t>(1023 + lowest),
               static_cast<std::uint64_t>(1022 + highest), false}(i);
}

}  // namespace test
