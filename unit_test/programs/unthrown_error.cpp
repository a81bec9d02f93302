// SPDX-License-Identifier: BSD-3-Clause

// A late error that no call throws must still be seen. On the host only the portable back end has
// such errors.

#include <Kokkos_Core.hpp>
#include <sumac/sumac.hpp>

struct BeyondTheLast {
  KOKKOS_FUNCTION Kokkos::pair<int, double> operator()(int) const { return {3, 1.0}; }
};

// NOLINTNEXTLINE(bugprone-exception-escape): an error fails the test
int main() {
  Kokkos::ScopeGuard const kokkos;
  sumac::reduce_bins<sumac::Sum<double>>("forgotten", 2, BeyondTheLast{},
                                         Kokkos::View<double*>("bins", 3));
}
