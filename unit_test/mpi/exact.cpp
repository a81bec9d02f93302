// SPDX-License-Identifier: BSD-3-Clause

#include "../support/exact_cases.hpp"
#include "common.hpp"
#include "device_space.hpp"

using namespace test;
using Exact = sumac::ExactSum<double>;

namespace {

struct AddTerms {
  Terms terms;
  KOKKOS_FUNCTION void operator()(Index i, Exact& sum) const { sum.add(terms(i)); }
};

}  // namespace

TEST_CASE("An exact sum has the same bits at every rank count") {
  Communicator const world;
  for (ExactCase const& known : exact_cases) {
    Exact sum;
    sumac::mpi::parallel_reduce(world.comm, world.share_of(known.terms.count),
                                AddTerms{known.terms}, sum);
    CHECK(bits(sum.value()) == bits(known.sum));
  }
  double const terms[] = {0x1p120, 0x1p60, 1, -0x1p120, -0x1p60};
  for (int first = 0; first < 5; ++first) {
    Exact sum;
    for (int i = world.rank; i < 5; i += world.size) sum.add(terms[(first + i) % 5]);
    sumac::mpi::allreduce(world.comm, sum);
    CHECK(sum.value() == 1);
  }
}

TEMPLATE_TEST_CASE("Views are summed exactly, element by element", "", float, double) {
  using T = TestType;
  Communicator const world;
  // Two ranks, which differ from element to element, cancel. The rest give 1 each.
  std::vector<T> mine(12000, 1);
  for (Index i = 0; i < std::ssize(mine) && world.size > 1; ++i) {
    if (world.rank == i % world.size) mine[i] = 0x1p100;
    if (world.rank == (i + 1) % world.size) mine[i] = -0x1p100;
  }
  CHECK((allreduced(mine, sumac::ExactSum<T>()) ==
         std::vector<T>(12000, world.size == 1 ? 1 : world.size - 2)));
}
