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
};

int main() {
  Kokkos::initialize();
  double sum = 7;
  std::cout << test::error_of(
                   [&] { sumac::parallel_reduce("faulty", 1000, ReadThrough{nullptr}, sum); })
            << "; sum " << sum << '\n'
            << std::flush;
  // The device is lost, so Kokkos could not finalize.
  std::_Exit(0);
}
