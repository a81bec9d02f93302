// SPDX-License-Identifier: BSD-3-Clause

// A kernel that faults must give an error, not a host that polls for ever.

#include <Kokkos_Core.hpp>
#include <cstdlib>
#include <iostream>
#include <sumac/sumac.hpp>

#include "../support/thrown.hpp"

struct ReadThrough {
  double const* address;
  KOKKOS_FUNCTION void operator()(int i, double& sum) const { sum += address[i]; }
  /// One tile faults, for which all later ones wait.
  KOKKOS_FUNCTION void operator()(int i, double& sum, bool) const {
    sum += i == 500000 ? address[i] : 1;
  }
};

/// With an argument, the kernel is a scan.
int main(int argc, char**) {
  Kokkos::initialize();
  double sum = 7;
  std::cout << test::error_of([&] {
    if (argc > 1) sumac::parallel_scan("faulty", 1 << 26, ReadThrough{nullptr}, sum);
    sumac::parallel_reduce(argc > 1 ? "too late" : "faulty", 1000, ReadThrough{nullptr}, sum);
  }) << "; sum "
            << sum << '\n'
            << std::flush;
  // The device is lost, so Kokkos could not finalize.
  std::_Exit(0);
}
