// SPDX-License-Identifier: BSD-3-Clause

// The cells of a Scatter across ranks.

#include <sumac/mpi.hpp>

#include "../support/common.hpp"
#include "../support/fixed_point.hpp"

using namespace test;

TEST_CASE("FixedSums give the same cells however the ranks split the items") {
  constexpr Index count = 5000;
  constexpr Index cells = 37;
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  std::vector<FixedOracle> expected(cells);
  for (Index i = 0; i < count; ++i) expected[i * i % cells].add(spread_item(i, -70, 5));

  sumac::Scatter const scatter(Kokkos::View<double*>("shape", cells), 1.0);
  Kokkos::parallel_for(
      Range(count * rank / ranks, count * (rank + 1) / ranks),
      KOKKOS_LAMBDA(Index i) { scatter.access()(i * i % cells) += spread_item(i, -70, 5); });
  Kokkos::View<sumac::FixedSum<double>*> const sums("sums", cells);
  scatter.collect(sums);
  sumac::mpi::allreduce(Exec(), MPI_COMM_WORLD, sums);
  auto const found = to_vector(sums);
  for (Index cell = 0; cell < cells; ++cell)
    CHECK(bits(found[cell].value()) == bits(expected[cell].value()));
}
