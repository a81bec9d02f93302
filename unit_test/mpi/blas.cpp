// SPDX-License-Identifier: BSD-3-Clause

#include <sumac/mpi/blas.hpp>

#include "../support/blas_cases.hpp"
#include "../support/exact_cases.hpp"
#include "../support/thrown.hpp"
#include "common.hpp"

using namespace test;
namespace blas = sumac::mpi::blas;

TEMPLATE_TEST_CASE("BLAS calls reduce the rows of all ranks, some of which have none", "", double,
                   Kokkos::complex<float>) {
  using T = TestType;
  Communicator const world;
  for (Index const rows : {0, 2, 9000}) {
    CAPTURE(rows);
    Range const mine = world.share_of(rows);
    auto const both = gapped<T>(mine.begin(), mine.end(), 2, false);
    auto const x = Kokkos::subview(both, Kokkos::ALL, 0);
    auto const y = Kokkos::subview(both, Kokkos::ALL, 1);
    auto const expected = expected_blas<T>(rows, 0, 1);
    check_blas(SUMAC_TEST_BLAS_OF_VECTORS(T, blas, x, y, world.comm), expected);
    check_blas(SUMAC_TEST_BLAS_OF_VECTORS(T, blas::reproducible, x, y, "label", Exec(), world.comm),
               expected);
  }
}

TEST_CASE("The columns of a multivector travel together, and one fits beside the heading") {
  Communicator const world;
  constexpr Index rows = 5000;
  Range const mine = world.share_of(rows);
  for (Index const columns : {0, 1, 6}) {
    auto const x = gapped<double>(mine.begin(), mine.end(), columns, world.rank % 2 == 0);
    std::vector<double> dots;
    auto const call = [&](auto const& r) { blas::reproducible::dot(world.comm, "dots", r, x, x); };
    CHECK(collectives_of([&] { dots = results_of<double>(columns, call); }).size() ==
          (columns > 1 ? 2 : 1));
    Kokkos::View<int*, Kokkos::HostSpace> const places("places", columns);
    blas::iamax(Exec(), world.comm, places, x);
    for (Index j = 0; j < columns; ++j) {
      CHECK(dots[j] == expected_blas<double>(rows, j, j).dot);
      CHECK(places(j) == expected_blas<double>(rows, j, j).iamax);
    }
  }
}

TEST_CASE("A message of no bytes is not given an op in rank order, on which MVAPICH aborts") {
  auto const x = gapped<double>(0, 5, 0, false);
  Kokkos::View<double*> const none("none", 0);
  auto const seen = collectives_of([&] { blas::dot(MPI_COMM_WORLD, none, x, x); });
  REQUIRE(seen.size() == 1);
  CHECK(seen[0].bytes == first_message_bytes);
}

TEST_CASE("Reproducible BLAS calls give the bits of one rank") {
  Communicator const world;
  for (ExactCase const& known : exact_cases) {
    if (known.terms.count > 5000) continue;
    std::vector<double> values(known.terms.count);
    for (Index i = 0; i < known.terms.count; ++i) values[i] = known.terms(i);
    auto const all = to_device(values);
    Range const share = world.share_of(known.terms.count);
    auto const mine = Kokkos::subview(all, std::pair(share.begin(), share.end()));
    Kokkos::View<double> const norm("norm");
    blas::reproducible::nrm2(world.comm, norm, mine);
    CHECK(to_host(norm)() == blas::reproducible::nrm2(MPI_COMM_SELF, all));
    CHECK(blas::reproducible::sum(world.comm, mine) == known.sum);
    CHECK(world.all_have(blas::nrm2(world.comm, mine)));
  }
}

TEST_CASE("All ranks refuse a global place that the result cannot hold") {
  Communicator const world;
  if (world.size == 1) return;
  auto const place = to_device<std::int8_t>({7});
  CHECK_THAT(error_of([&] {
               blas::iamax(world.comm, Kokkos::subview(place, 0),
                           Kokkos::View<double*>("x", world.rank == 0 ? 1 : 200));
             }),
             ContainsSubstring("the result's type holds only"));
  CHECK(to_vector(place)[0] == 7);
}
