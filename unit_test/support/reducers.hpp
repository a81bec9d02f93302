// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Accumulators, reducers and functors as users write them.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "common.hpp"

namespace test {

struct Interval {
  double lo = inf;
  double hi = -inf;

  KOKKOS_FUNCTION void add(double x) { merge({x, x}); }
  KOKKOS_FUNCTION void merge(Interval const& other) {
    lo = Kokkos::min(lo, other.lo);
    hi = Kokkos::max(hi, other.hi);
  }
};

/// A reducer with state, and with a `final` that shows if it runs twice or never.
struct ModularSum {
  using reducer = ModularSum;
  using value_type = Index;
  using result_view_type = Kokkos::View<Index, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;
  static constexpr Index final_mark = 1000000;

  Index* result;
  Index modulus;

  KOKKOS_FUNCTION void init(Index& value) const { value = 0; }
  KOKKOS_FUNCTION void join(Index& into, Index const& from) const {
    into = (into + from) % modulus;
  }
  KOKKOS_FUNCTION void final(Index& value) const { value = value % modulus + final_mark; }
  [[nodiscard]] KOKKOS_FUNCTION Index& reference() const { return *result; }
  [[nodiscard]] result_view_type view() const { return result_view_type(result); }
};

/// A Kokkos array reduction under any policy: bin `i % value_count` gains `item(i)`.
struct Histogram {
  using value_type = double[];
  Index value_count;

  KOKKOS_FUNCTION void operator()(Index i, double* bins) const {
    bins[i % value_count] += static_cast<double>(item(i));
  }
  /// For rows of 100.
  KOKKOS_FUNCTION void operator()(Index row, Index column, double* bins) const {
    (*this)(100 * row + column, bins);
  }
  KOKKOS_FUNCTION void operator()(Member const& team, double* bins) const {
    Kokkos::single(Kokkos::PerTeam(team), [&] { (*this)(team.league_rank(), bins); });
  }

  [[nodiscard]] std::vector<double> expected(Index items) const {
    std::vector<double> bins(value_count);
    for (Index i = 0; i < items; ++i) (*this)(i, bins.data());
    return bins;
  }
};

}  // namespace test
