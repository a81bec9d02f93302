// SPDX-License-Identifier: BSD-3-Clause

// Also built with -ffast-math, which lets a compiler treat the two zeros as one.

#include <cstdint>
#include <sumac/sumac.hpp>
#include <vector>

#include "../support/common.hpp"

using namespace test;

TEST_CASE("A kernel puts both zeros in the bin that holds zero") {
  // The bins are 0.008 wide, so zero lies in the middle of number 87.
  sumac::UniformEdges const edges(-0.7, 0.1, 100);
  auto const zeros = to_device<std::uint64_t>({0, std::uint64_t{1} << 63});
  Kokkos::View<int*> const bins("bins", 2);
  Kokkos::parallel_for(
      Range(0, 2), KOKKOS_LAMBDA(Index i) { bins(i) = edges(Kokkos::bit_cast<double>(zeros(i))); });
  CHECK(to_vector(bins) == std::vector{87, 87});
}
