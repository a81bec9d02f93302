// SPDX-License-Identifier: BSD-3-Clause

#include "../support/thrown.hpp"
#include "common.hpp"
#include "device_space.hpp"

using namespace test;
namespace mpi = sumac::mpi;

namespace {

struct Items {
  KOKKOS_FUNCTION double operator()(Index row, Index column) const {
    return static_cast<double>(item(7 * row + column));
  }
};

struct Ones {
  KOKKOS_FUNCTION double operator()(Index) const { return 1; }
};

struct Binned {
  KOKKOS_FUNCTION Kokkos::pair<Index, double> operator()(Index i) const {
    return {i % 152, static_cast<double>(item(i))};
  }
};

}  // namespace

TEST_CASE("Axes are reduced across ranks, with global locations") {
  Communicator const world;
  auto const rows = world.share_of(5);
  Kokkos::View<sumac::MinLoc<double>*> const least("least", 7);
  mpi::reduce_axes<sumac::MinLoc<double>, 0>(
      world.comm, MDRange<2>({rows.begin(), Index{0}}, {rows.end(), Index{7}}), Items{}, least);
  for (Index column = 0; auto const& found : to_vector(least)) {
    Index best = 0;
    for (Index row = 1; row < 5; ++row)
      best = Items()(row, column) < Items()(best, column) ? row : best;
    CHECK(found.location() == best);
    ++column;
  }

  Kokkos::View<int**> const ones("ones", world.rank, 3);
  Kokkos::deep_copy(ones, 1);
  Kokkos::View<int*, Kokkos::HostSpace> const sums("sums", 3);
  CHECK(collectives_of([&] {
          mpi::reduce_axes<sumac::Sum<int>, 0>(Exec(), world.comm, ones, sums);
        }).size() == 1);
  CHECK(to_vector(sums) == std::vector<int>(3, triangle(world.size - 1)));
}

TEST_CASE("Segments are reduced across ranks, and bad offsets are always an error") {
  Communicator const world;
  Kokkos::View<double*> const out("out", 3);
  mpi::reduce_segments<sumac::Sum<double>>(Exec(), world.comm,
                                           to_device<int>({0, 2, 2, 2 + world.rank}), Ones{}, out);
  CHECK_THAT(error_of([&] {
               mpi::reduce_segments<sumac::Sum<double>>(Exec(), world.comm,
                                                        to_device<int>({0, 2, 1, 2}), Ones{}, out);
             }),
             ContainsSubstring("must not decrease"));
  CHECK(to_vector(out) == std::vector{2.0 * world.size, 0.0, 1.0 * triangle(world.size - 1)});
}

TEST_CASE("Bins and their skipped items are reduced across ranks") {
  Communicator const world;
  Kokkos::View<double*> const profile("profile", 151);
  Index skipped = 0;
  mpi::reduce_bins<sumac::ExactSum<double>>(world.comm, world.share_of(15200), Binned{}, profile,
                                            skipped);
  std::vector<double> expected(152);
  for (Index i = 0; i < 15200; ++i) expected[i % 152] += static_cast<double>(item(i));
  expected.pop_back();
  CHECK((to_vector(profile) == expected && skipped == 100));
}
