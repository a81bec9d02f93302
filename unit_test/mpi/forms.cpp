// SPDX-License-Identifier: BSD-3-Clause

// Crosses every form of an argument with every call across ranks. Each rank has the items 0 to 5.

#include "../support/forms.hpp"

#include <sumac/mpi/blas.hpp>

#include "common.hpp"

using namespace test;

TEMPLATE_LIST_TEST_CASE("Every form serves every call across ranks", "", Forms) {
  using A = typename TestType::A;
  using Element = typename TestType::Element;
  Communicator const world;
  MPI_Comm const comm = world.comm;
  double const ranks = world.size;
  double const before = 6.0 * world.rank;
  std::vector<double> const in_pairs{ranks, 5 * ranks, 9 * ranks};
  auto const offsets = to_device<int>({0, 2, 4, 6});
  auto in = TestType::holding({0, 1, 2, 3});
  typename decltype(in)::Space const exec;

  TestType::require_output("reduce_axes", in_pairs, [&](auto&& out) {
    sumac::mpi::reduce_axes<A, 1>(comm, MDRange<2>({0, 0}, {3, 2}), ByRow<Element>{}, out);
  });
  TestType::require_output("reduce_segments", in_pairs, [&](auto&& out) {
    sumac::mpi::reduce_segments<A>(Exec(), comm, offsets, Numbers<Element>{}, out);
  });
  TestType::require_output("reduce_bins", in_pairs, [&](auto&& out) {
    sumac::mpi::reduce_bins<A>(comm, 6, InPairs<Element>{}, out);
  });
  TestType::require_output(
      "exclusive_scan", {before, before, before + 1, before + 3, before + 6},
      [&](auto&& out) { sumac::mpi::exclusive_scan<A>(exec, comm, in.get(), out); });

  if constexpr (TestType::arrays) {
    A const total = sumac::mpi::transform_reduce<A>(comm, 6, Numbers<Element>{});
    TestType::require_equal({total[0].value(), total[1].value()}, 15 * ranks);
  } else {
    TestType::require_output("iparallel_reduce", in_pairs, [&](auto&& out) {
      sumac::mpi::iparallel_reduce(comm, 6, AddInPairs{}, out).wait();
    });

    auto const numbers = to_device<double>({0, 1, 2, 3, 4, 5});
    Kokkos::View<double**, Kokkos::LayoutLeft> const columns(numbers.data(), 2, 3);
    TestType::require_output("blas::sum", in_pairs,
                             [&](auto&& out) { sumac::mpi::blas::sum(comm, out, columns); });
    REQUIRE(sumac::mpi::blas::dot(comm, "labelled", in.get(), in.get()) == 14 * ranks);

    sumac::mpi::allreduce(exec, comm, in.get(), MPI_SUM);
    REQUIRE(in.read() == std::vector{0.0, ranks, 2 * ranks, 3 * ranks});
  }
}
