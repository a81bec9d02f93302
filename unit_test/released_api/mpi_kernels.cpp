// SPDX-License-Identifier: BSD-3-Clause

// Kernels whose results are combined across ranks.

#include <sumac/mpi.hpp>

#include "common.hpp"
#include "ranks.hpp"

using namespace released;
namespace mpi = sumac::mpi;

namespace {

using Sum = sumac::Sum<double>;

struct CountAndCheck {
  KOKKOS_FUNCTION void operator()(Index i, double& count, sumac::Failures& found) const {
    count += 1;
    SUMAC_CHECK(found, i != 1, i, "one");
  }
};

Numbers times(int factor, Numbers numbers) {
  for (double& x : numbers) x *= factor;
  return numbers;
}

}  // namespace

TEST_CASE("mpi::parallel_reduce and iparallel_reduce") {
  World const world;
  MPI_Comm const comm = world.comm;
  int const n = world.size;
  double sum = stale;
  Scalar const view("view");
  CHECK_LEAVES(sum, 10 * n, mpi::parallel_reduce(comm, 5, AddIndex(), sum));
  CHECK_LEAVES(view, 9 * n, mpi::parallel_reduce(comm, "label", Range(2, 5), AddIndex(), view));
  CHECK_LEAVES(sum, 18 * n, mpi::parallel_reduce(comm, Cells({0, 0}, {3, 4}), AddIndex(), sum));
  CHECK_LEAVES(sum, 6 * n, mpi::parallel_reduce(comm, Teams(4, Kokkos::AUTO), AddIndex(), sum));
  CHECK_LEAVES(sum, 10 * n,
               typed<mpi::Request>(mpi::iparallel_reduce(comm, 5, AddIndex(), sum)).wait());
  CHECK_LEAVES(view, 9 * n,
               mpi::iparallel_reduce(comm, "label", Range(2, 5), AddIndex(), view).wait());

  sumac::Failures failures;
  CHECK_LEAVES(sum, 3 * n, mpi::parallel_reduce(comm, 3, CountAndCheck(), sum, failures));
  CHECK((failures.count() == n && failures.first().rank == 0));
  CHECK_LEAVES(sum, n, mpi::iparallel_reduce(comm, 1, CountAndCheck(), sum, failures).wait());
  CHECK(!failures);
}

TEST_CASE("mpi::reduce_axes") {
  World const world;
  Table const in = table_of({{1, 2, 3}, {4, 5, 6}});
  Cells const cells({1, 1}, {3, 4});
  Vector const out("out", 2);
  Numbers const of_view = times(world.size, {6, 15});
  Numbers const of_cells = times(world.size, {36, 66});
  CHECK_LEAVES(out, of_view, mpi::reduce_axes<Sum, 1>(Exec(), world.comm, in, out));
  CHECK_LEAVES(out, of_view, mpi::reduce_axes<Sum, 1>("label", Exec(), world.comm, in, out));
  CHECK_LEAVES(out, of_cells, mpi::reduce_axes<Sum, 1>(world.comm, cells, IndexItem(), out));
  CHECK_LEAVES(out, of_cells,
               mpi::reduce_axes<Sum, 1>(world.comm, "label", cells, IndexItem(), out));
}

TEST_CASE("mpi::reduce_segments") {
  World const world;
  auto const offsets = vector_of<Integers>({1, 3, 3, 6});
  Vector const out("out", 3);
  Numbers const sums = times(world.size, {3, 0, 12});
  CHECK_LEAVES(out, sums, mpi::reduce_segments<Sum>(Exec(), world.comm, offsets, IndexItem(), out));
  CHECK_LEAVES(out, sums,
               mpi::reduce_segments<Sum>("label", Exec(), world.comm, offsets, IndexItem(), out));
}

TEST_CASE("mpi::reduce_bins") {
  World const world;
  Vector const out("out", 2);
  Numbers const sums = times(world.size, {9, 5});
  Index skipped = stale;
  Kokkos::View<Index> const skipped_view("skipped");
  CHECK_LEAVES(out, sums, mpi::reduce_bins<Sum>(world.comm, 7, ToBin(), out));
  CHECK_LEAVES(out, sums, mpi::reduce_bins<Sum>(world.comm, "label", 7, ToBin(), out));
  CHECK_LEAVES(out, sums, mpi::reduce_bins<Sum>(world.comm, 7, ToBin(), out, skipped));
  CHECK_LEAVES(out, sums,
               mpi::reduce_bins<Sum>(world.comm, "label", 7, ToBin(), out, skipped_view));
  CHECK((skipped == 2 * world.size && take(skipped_view) == skipped));
}
