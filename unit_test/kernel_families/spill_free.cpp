// SPDX-License-Identifier: BSD-3-Clause

// Sums, extrema, exact sums and scans, for compilers whose GPUs are not at hand. None of their
// kernels may spill registers, which scripts/check-hip-compiles checks.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/sumac.hpp>

namespace test {

using Exec = Kokkos::DefaultExecutionSpace;
using Values = Kokkos::View<double*>;
using Exact = sumac::ExactSum<double>;

void sums_and_extrema(Values const& x, Kokkos::View<double***> const& cube, double& sum,
                      sumac::MinLoc<double>& least, sumac::Max<double>& most) {
  most = sumac::reduce<sumac::Max<double>>(Exec(), x);
  sumac::parallel_reduce(
      x.size(),
      KOKKOS_LAMBDA(std::int64_t i, double& s, sumac::MinLoc<double>& l) {
        s += x(i);
        l.add(x(i), i);
      },
      sum, least);
  sumac::parallel_reduce(
      Kokkos::MDRangePolicy<Kokkos::Rank<3>>({0, 0, 0}, {64, 64, 64}),
      KOKKOS_LAMBDA(int i, int j, int k, double& s) { s += cube(i, j, k); }, sum);
}

void exact_sums(Values const& x, Exact& sum) {
  sum = sumac::reduce<Exact>(Exec(), x);
  sumac::parallel_reduce(x.size(), KOKKOS_LAMBDA(std::int64_t i, Exact& s) { s += x(i); }, sum);
}

void scans(Values const& x, Values const& out, Kokkos::View<sumac::MinLoc<double>*> const& least) {
  sumac::parallel_scan(
      x.size(), KOKKOS_LAMBDA(std::int64_t i, double& partial, bool final) {
        if (final) out(i) = partial;
        partial += x(i);
      });
  sumac::inclusive_scan<sumac::MinLoc<double>>(Exec(), x, least);
}

}  // namespace test
