// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The accumulators of `check_finite`: one counts infinities and NaNs, and one finds the first.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <limits>
#include <sumac/base/concepts.hpp>
#include <sumac/base/float_format.hpp>
#include <type_traits>

namespace sumac::detail {

template <class T>
struct NonFiniteCount {
  std::int64_t count = 0;

  KOKKOS_FUNCTION void add(T const& x) { count += is_finite_number(x) ? 0 : 1; }
  KOKKOS_FUNCTION void merge(NonFiniteCount const& other) { count += other.count; }
};

/// Keeps the infinity or NaN at the lowest row-major position.
template <class T>
struct FirstNonFinite {
  using location_type = std::int64_t;
  static constexpr std::int64_t nowhere = std::numeric_limits<std::int64_t>::max();

  std::int64_t position = nowhere;
  double parts[2] = {};

  KOKKOS_FUNCTION void add(T const& x, std::int64_t at) {
    if (is_finite_number(x)) return;
    if constexpr (is_complex<T>) {
      merge({at, {static_cast<double>(x.real()), static_cast<double>(x.imag())}});
    } else {
      merge({at, {static_cast<double>(x)}});
    }
  }

  KOKKOS_FUNCTION void merge(FirstNonFinite const& other) {
    if (other.position < position) *this = other;
  }
};

/// The file and line of a call, which a default argument captures.
struct Caller {
  explicit Caller(char const* file, int line) : file(file), line(line) {}

  char const* file;
  int line;
};

}  // namespace sumac::detail
