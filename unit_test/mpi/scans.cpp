// SPDX-License-Identifier: BSD-3-Clause

#include "../support/exact_cases.hpp"
#include "../support/scan_work.hpp"
#include "../support/thrown.hpp"
#include "common.hpp"

using namespace test;

namespace {

/// Rank 1 has no items, and rank 0 its share too.
Range uneven_share(Communicator const& world, Index count) {
  auto const start = [&](Index rank) {
    return count * (rank == 1 && world.size > 2 ? 2 : rank) / world.size;
  };
  return {start(world.rank), start(world.rank + 1)};
}

}  // namespace

TEST_CASE("A scan across ranks keeps the order, in one collective after the heading") {
  Communicator const world;
  for (Index const size : {0, 2, 30011}) {
    Range const mine = uneven_share(world, size);
    Index const count = mine.end() - mine.begin();
    auto const expected = serial_scan<MatrixProduct<2>>(0, size);
    Kokkos::View<std::uint64_t*> const out("out", count);
    MatrixProduct<2> total;
    auto const with_total = [&] {
      sumac::mpi::exclusive_scan<MatrixProduct<2>>(world.comm, mine, ItemAt{}, out, total);
    };
    CHECK(collectives_of(with_total).size() == 2);
    CHECK((to_vector(out) == slice(expected, mine.begin(), count) &&
           total.value() == expected.back()));
    auto const without = [&] {
      sumac::mpi::inclusive_scan<MatrixProduct<2>>(world.comm, "products", mine, ItemAt{}, out);
    };
    CHECK(collectives_of(without).size() == 2);
    CHECK((to_vector(out) == slice(expected, mine.begin() + 1, count)));
  }
}

TEST_CASE("A functor's partial value includes the lower ranks, however wide it is") {
  Communicator const world;
  Range const mine = uneven_share(world, 90);
  Index const count = mine.end() - mine.begin();
  auto const expected = serial_scan<sumac::Sum<Index>>(0, 90);

  AddPrefixes<Index> const functor{Kokkos::View<Index*>("out", count), mine.begin()};
  Kokkos::View<Index> const total("total");
  sumac::mpi::parallel_scan(world.comm, mine, functor, total);
  CHECK((to_vector(functor.out) == slice(expected, mine.begin(), count) &&
         to_host(total)() == expected.back()));

  // Too wide to be gathered.
  ArrayPrefixes const wide{10000, Kokkos::View<Index*>("out", count), mine.begin()};
  std::vector<Index> totals(wide.value_count);
  sumac::mpi::parallel_scan(world.comm, "wide", mine, wide, totals.data());
  CHECK((to_vector(wide.out) == slice(expected, mine.begin(), count) &&
         totals.back() == 9999 * expected.back()));
}

TEST_CASE("Exact prefixes have the same bits at any rank count") {
  Communicator const world;
  ExactCase const& known = exact_cases[4];
  Range const mine = uneven_share(world, known.terms.count);
  std::vector<double> items;
  std::vector<double> expected;
  sumac::ExactSum<double> running;
  for (Index i = 0; i < mine.end(); ++i) {
    running.add(known.terms(i));
    if (i < mine.begin()) continue;
    items.push_back(known.terms(i));
    expected.push_back(running.value());
  }
  auto const x = to_device(items);
  sumac::ExactSum<double> total;
  sumac::mpi::inclusive_scan<sumac::ExactSum<double>>(Exec(), world.comm, x, x, total);
  CHECK((to_vector(x) == expected && bits(total.value()) == bits(known.sum)));
}

TEST_CASE("Exact prefixes take the lower ranks' total, whether or not it is of like size") {
  Communicator const world;
  for (double const first : {-3.0, 0x1p80, 0x1p400}) {
    // The last item undoes the first, and leaves only what a rounding sum would have lost.
    std::vector<double> all(40, 0x1p-10);
    all.front() = first;
    all.back() = -first;
    Range const mine = uneven_share(world, std::ssize(all));
    std::vector<double> expected;
    for (Index i = mine.begin(); i < mine.end(); ++i)
      expected.push_back(i == 39 ? 38 * 0x1p-10 : first + static_cast<double>(i) * 0x1p-10);
    auto const x = to_device(std::vector(all.begin() + mine.begin(), all.begin() + mine.end()));
    sumac::mpi::inclusive_scan<sumac::ExactSum<double>>(Exec(), world.comm, x, x);
    CHECK(to_vector(x) == expected);
  }
}

TEST_CASE("With checks on, a total on only some ranks is an error on all") {
  Communicator const world;
  if (world.size == 1) return;
  AddPrefixes<Index> const functor{Kokkos::View<Index*>("out", 3)};
  Index total = 0;
  std::string const error = error_of([&] {
    world.rank == 0 ? sumac::mpi::parallel_scan(world.comm, 3, functor, total)
                    : sumac::mpi::parallel_scan(world.comm, 3, functor);
  });
  CHECK_THAT(error, ContainsSubstring("the ranks disagree"));
  CHECK(to_vector(functor.out) == std::vector<Index>(3));
}
