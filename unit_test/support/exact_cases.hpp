// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Hard inputs for an exact sum, made from integers so that every back end gets the same bits.

#include <Kokkos_Core.hpp>
#include <cstdint>

namespace test {

/// `count` terms with random signs and fractions, and exponent fields from `lowest` to `highest`.
/// If they `cancel`, all but the last three come in opposite pairs, far apart.
struct Terms {
  std::uint64_t seed;
  std::int64_t count;
  std::uint64_t lowest;
  std::uint64_t highest;
  bool cancel;

  KOKKOS_FUNCTION static std::uint64_t mix(std::uint64_t x) {
    x *= 0x9E3779B97F4A7C15ULL;
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9ULL;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EBULL;
    return x ^ (x >> 31);
  }

  KOKKOS_FUNCTION double operator()(std::int64_t i) const {
    constexpr std::uint64_t sign = 1ULL << 63;
    std::int64_t const pairs = cancel ? (count - 3) / 2 : 0;
    bool const partner = i >= pairs && i < 2 * pairs;
    std::uint64_t const bits =
        mix((seed << 40) + static_cast<std::uint64_t>(partner ? i - pairs : i));
    std::uint64_t const span = cancel && i >= 2 * pairs ? 1 : highest - lowest + 1;
    std::uint64_t const exponent = lowest + mix(bits) % span;
    return Kokkos::bit_cast<double>(((bits & (sign | ((1ULL << 52) - 1))) | exponent << 52) ^
                                    (partner ? sign : 0));
  }
};

struct ExactCase {
  Terms terms;
  /// From exact integer arithmetic, and checked against MPFR where that is installed.
  double sum;
};

inline constexpr ExactCase exact_cases[] = {
    {{1, 1, 0, 2046, false}, -0x1.201baecc3eb77p-772},
    {{2, 1000, 0, 0, false}, -0x1.585104819fe58p-1020},
    {{3, 1000, 0, 3, false}, -0x1.823ac2b283630p-1018},
    {{4, 4099, 1023, 1023, false}, -0x1.3bb9e845aaf0ap+5},
    {{5, 70001, 1000, 1100, false}, -0x1.c41620e2b9bb1p+81},
    {{6, 70001, 0, 2030, false}, 0x1.0aa104e312fdep+1011},
    {{7, 70001, 0, 2046, true}, 0x1.ccba20491a7cbp-1022},
    {{8, 1001, 2040, 2046, true}, 0x1.2d36a5ba86aecp+1019},
    {{9, 1000003, 1039, 1040, false}, 0x1.6c6944a299d64p+26},
    {{10, 3000001, 500, 1500, true}, -0x1.5a529a649c354p-523},
};

}  // namespace test
