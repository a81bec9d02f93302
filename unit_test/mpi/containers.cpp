// SPDX-License-Identifier: BSD-3-Clause

// What applications hold in place of a plain View, in the collectives on Views.

#include <Kokkos_DynRankView.hpp>
#include <Kokkos_OffsetView.hpp>

#include "../support/thrown.hpp"
#include "common.hpp"

using namespace test;
namespace mpi = sumac::mpi;

namespace {

using Matrix = Kokkos::View<int**>;

struct Field : Matrix {
  explicit Field(Matrix const& matrix) : Matrix(matrix) {}
};

struct Momentum {
  int x = 0;
  KOKKOS_FUNCTION void operator+=(Momentum const& other) { x += other.x; }
};

Matrix multiples(Index factor) {
  Matrix const matrix("matrix", 2, 3);
  auto const host = Kokkos::create_mirror_view(matrix);
  for (int i = 0; i < 6; ++i) host(i / 3, i % 3) = static_cast<int>(factor * (i + 1));
  Kokkos::deep_copy(matrix, host);
  return matrix;
}

bool holds_multiples(Matrix const& matrix, Index factor) {
  return to_vector(matrix) == to_vector(multiples(factor));
}

/// `wrap(matrix)` is another container of the same elements.
template <class Wrap>
void check_container(Wrap const& wrap) {
  Communicator const world;
  Exec const exec;
  Index const sum = triangle(world.size);
  Matrix const mine = multiples(world.rank + 1);
  Matrix const result = multiples(0);
  mpi::scan(exec, world.comm, wrap(mine), result, MPI_SUM);
  CHECK(holds_multiples(result, triangle(world.rank + 1)));
  mpi::iallreduce(exec, world.comm, mine, wrap(result), MPI_SUM).wait();
  CHECK(holds_multiples(result, sum));
  mpi::allreduce(exec, world.comm, wrap(result), MPI_SUM);
  CHECK(holds_multiples(result, sum * world.size));
  mpi::broadcast(exec, world.comm, world.size - 1, wrap(mine));
  CHECK(holds_multiples(mine, world.size));
}

}  // namespace

TEST_CASE("Collectives take an OffsetView, a DynRankView, an mdspan and a derived class") {
  check_container([](Matrix const& m) {
    return Kokkos::Experimental::OffsetView<int**>(m, Kokkos::Array<Index, 2>{-1, 5});
  });
  check_container([](Matrix const& m) { return Kokkos::DynRankView<int>(m); });
  check_container([](Matrix const& m) { return Field(m); });
#ifdef KOKKOS_ENABLE_IMPL_MDSPAN
  check_container([](Matrix const& m) { return Matrix(m).to_mdspan(); });
#endif
}

TEST_CASE("A DynRankView needs the rank of its partner, on the ranks that receive") {
  Communicator const world;
  Exec const exec;
  Matrix const mine = multiples(world.rank + 1);
  Kokkos::DynRankView<int> const flat("flat", 6);
  CHECK_THAT(error_of([&] { mpi::allreduce(exec, world.comm, mine, flat, MPI_SUM); }),
             ContainsSubstring("has rank 1 where the call needs 2"));
  Matrix const result = multiples(0);
  Kokkos::DynRankView<int> const recv = world.rank == 0 ? Kokkos::DynRankView<int>(result) : flat;
  mpi::reduce(exec, world.comm, 0, mine, recv, MPI_SUM);
  CHECK(holds_multiples(result, world.rank == 0 ? triangle(world.size) : 0));
}

TEST_CASE("A host range stands for a View, and can receive one from the device") {
  Communicator const world;
  Exec const exec;
  std::vector<int> sums(2);
  mpi::allreduce(exec, world.comm, to_device(std::vector{1, world.rank + 1}), sums, MPI_SUM);
  CHECK((sums[0] == world.size && sums[1] == triangle(world.size)));
  sums[0] = world.rank;
  mpi::broadcast(exec, world.comm, 0, sums);
  CHECK(sums[0] == 0);
}

TEST_CASE("A View of structs with += needs no op") {
  Communicator const world;
  auto const view = to_device(std::vector<Momentum>(2, {world.rank + 1}));
  mpi::exscan(Exec(), world.comm, view);
  CHECK(to_host(view)(1).x == triangle(world.rank));
}
