// SPDX-License-Identifier: BSD-3-Clause

// `into`, `at_indices`, arrays of accumulators and `transform_reduce`, across ranks.

#include <Kokkos_OffsetView.hpp>
#include <vector>

#include "../support/thrown.hpp"
#include "common.hpp"

using namespace test;
using sumac::into;
namespace mpi = sumac::mpi;

namespace {

using Sum = sumac::Sum<double>;
using Exact = sumac::ExactSum<double>;

struct Item {
  KOKKOS_FUNCTION double operator()(Index i) const { return static_cast<double>(item(i)); }
  KOKKOS_FUNCTION double operator()(Index i, Index k) const { return (*this)(100 * k + i); }
};

struct Add {
  KOKKOS_FUNCTION void operator()(Index i, double& sum) const { sum += Item{}(i); }
};

struct Diagnose {
  KOKKOS_FUNCTION void operator()(Index i, Kokkos::Array<Exact, 2>& totals,
                                  Kokkos::Array<sumac::Failures, 1>& failures) const {
    totals[0] += Item{}(i);
    totals[1] += 1;
    SUMAC_CHECK(failures[0], i != 999, i, "the last");
  }
};

struct Binned {
  KOKKOS_FUNCTION auto operator()(Index i) const { return Kokkos::pair{i % 3 - 1, 1.0}; }
};

double sum_of(Index begin, Index end) { return static_cast<double>(item_sum(begin, end)); }

}  // namespace

TEST_CASE("The global result is merged once with what this rank holds") {
  Communicator const world;
  double variable = world.rank;
  auto const view = Kokkos::subview(to_device<double>({variable}), 0);
  mpi::parallel_reduce(world.comm, world.share_of(1000), Add{}, into(variable));
  CHECK(variable == world.rank + sum_of(0, 1000));

  auto first = mpi::iparallel_reduce(world.comm, world.share_of(1000), Add{}, into(view));
  auto second = mpi::iparallel_reduce(world.comm, world.share_of(1), Add{}, into(view));
  first.wait();
  second.wait();
  CHECK(to_host(view)() == variable + sum_of(0, 1));
}

TEST_CASE("A request keeps the View in into alive") {
  Communicator const world;
  Kokkos::View<double> const view("sum");
  auto request = mpi::iparallel_reduce(world.comm, world.share_of(9), Add{}, into(view));
  CHECK(view.use_count() > 1);
  request.wait();
  CHECK(view.use_count() == 1);
}

TEST_CASE("mpi::transform_reduce returns or stores the global result") {
  Communicator const world;
  Range const mine = world.share_of(1000);
  CHECK(mpi::transform_reduce<Exact>(world.comm, mine, Item{}).value() == sum_of(0, 1000));
  CHECK(mpi::transform_reduce<Exact>(world.comm, "one", world.share_of(1), Item{}).value() ==
        sum_of(0, 1));

  Kokkos::View<double> const view("sum");
  Kokkos::deep_copy(view, 7.0);
  mpi::transform_reduce<Exact>(world.comm, mine, Item{}, view);
  mpi::transform_reduce<Exact>(world.comm, "again", mine, Item{}, into(view));
  CHECK(to_host(view)() == 2 * sum_of(0, 1000));
}

TEST_CASE("Arrays of accumulators cross ranks") {
  Communicator const world;
  Kokkos::Array<Exact, 2> totals;
  Kokkos::Array<sumac::Failures, 1> failures;
  totals[1] += world.rank;
  mpi::parallel_reduce(world.comm, world.share_of(1000), Diagnose{}, into(totals), failures);
  CHECK(totals[0].value() == sum_of(0, 1000));
  CHECK(totals[1].value() == 1000 + world.rank);
  CHECK(failures[0].first().rank == world.size - 1);
}

TEST_CASE("An accumulator of floats is an op on halves") {
  using Kokkos::Experimental::half_t;
  Communicator const world;
  auto const view = to_device<half_t>({static_cast<half_t>(static_cast<float>(world.rank))});
  mpi::allreduce(Exec(), world.comm, view, sumac::Max<float>());
  CHECK(static_cast<int>(to_vector(view)[0]) == world.size - 1);
}

TEST_CASE("Ranks that split a kept axis get the global profile") {
  Communicator const world;
  Range const mine = world.share_of(2);
  MDRange<2> const cells({0, 1 + mine.begin()}, {100, 1 + mine.end()});
  auto const profile = to_device(std::vector(4, 7.0));
  mpi::reduce_axes<Sum, 0>(world.comm, cells, Item{}, sumac::at_indices(profile));
  CHECK(to_vector(profile) == std::vector<double>{0, sum_of(100, 200), sum_of(200, 300), 0});

  Kokkos::Experimental::OffsetView<double**> const slab("slab", {0, 4},
                                                        {world.rank % 2, world.rank % 2});
  Kokkos::deep_copy(slab, 1.0);
  mpi::reduce_axes<Sum, 0>(Exec(), world.comm, slab, into(sumac::at_indices(profile)));
  int const odd = world.size / 2;
  CHECK(to_vector(profile) == std::vector<double>{5.0 * (world.size - odd),
                                                  sum_of(100, 200) + 5.0 * odd, sum_of(200, 300),
                                                  0});
}

TEST_CASE("Segments and bins of all ranks are merged once with the output") {
  Communicator const world;
  auto const out = to_device<double>({1, 2});
  std::int64_t skipped = 5;
  mpi::reduce_bins<Sum>(world.comm, world.share_of(30), Binned{}, into(out), into(skipped));
  CHECK(to_vector(out) == std::vector<double>{11, 12});
  CHECK(skipped == 15);

  mpi::reduce_segments<Sum>(Exec(), world.comm, to_device<int>({0, 0, 4}), Item{}, into(out));
  CHECK(to_vector(out) == std::vector<double>{11, 12 + world.size * sum_of(0, 4)});
}

TEST_CASE("Ranks whose outputs start at different indices throw") {
  Communicator const world;
  if (world.size == 1) return;
  Kokkos::Experimental::OffsetView<double*> const out("out",
                                                      {-world.rank, world.size - world.rank});
  MDRange<2> const cells({0, 0}, {1, 1});
  CHECK_THAT(error_of([&] {
               mpi::reduce_axes<Sum, 0>(world.comm, cells, Item{}, sumac::at_indices(out));
             }),
             ContainsSubstring("disagree on the first indices"));
  CHECK_THAT(
      error_of([&] { mpi::reduce_bins<Sum>(world.comm, 3, Binned{}, sumac::at_indices(out)); }),
      ContainsSubstring("disagree on the first indices"));
}
