// SPDX-License-Identifier: BSD-3-Clause

// Compiled once for each library, with only the namespace and the header changed.

#ifdef WITH_SUMAC
#include <sumac/sumac.hpp>
namespace library = sumac;
#else
#include <Kokkos_Core.hpp>
namespace library = Kokkos;
#endif

double total(Kokkos::View<double const*> const& x) {
  double sum = 0;
  library::parallel_reduce(
      "total", x.size(), KOKKOS_LAMBDA(std::int64_t i, double& s) { s += x(i); }, sum);
  return sum;
}
