// SPDX-License-Identifier: BSD-3-Clause

// Exact sums travel in a short form, and again whole if their total does not fit that.

#include <catch2/generators/catch_generators.hpp>
#include <cmath>
#include <random>
#include <sumac/mpi/blas.hpp>

#include "../support/thrown.hpp"
#include "common.hpp"

using namespace test;
using Exact = sumac::ExactSum<double>;
using Complex = Kokkos::complex<double>;
namespace mpi = sumac::mpi;

namespace {

/// A communicator on which no earlier total has failed to fit.
struct Fresh : Communicator {
  Fresh() { MPI_Comm_dup(MPI_COMM_WORLD, &comm); }
  Fresh(Fresh const&) = delete;
  Fresh& operator=(Fresh const&) = delete;
  ~Fresh() { MPI_Comm_free(&comm); }
};

std::vector<double> terms_of(int rank, int lowest, int binades) {
  auto random = seeded(90 + rank);
  std::vector<double> terms(rank % 3 == 2 ? 0 : 20);
  for (double& x : terms) {
    x = std::ldexp(std::uniform_real_distribution(-1.0, 1.0)(random),
                   lowest + static_cast<int>(random() % binades));
  }
  return terms;
}

Exact sum_of(std::vector<double> const& terms) {
  Exact sum;
  for (double const x : terms) sum.add(x);
  return sum;
}

/// Leaves zero only if `total` has every bit of the terms of so many ranks.
double rest_of(Exact total, int ranks, int lowest, int binades) {
  for (int rank = 0; rank < ranks; ++rank) {
    for (double const x : terms_of(rank, lowest, binades)) total.add(-x);
  }
  return total.value();
}

/// The size of each message of a call.
template <class Action>
std::vector<Index> bytes_of(Action const& action) {
  std::vector<Index> sizes;
  for (Collective const& made : collectives_of(action)) sizes.push_back(made.bytes);
  return sizes;
}

constexpr Index whole = sizeof(Exact);
constexpr Index brief = sizeof(sumac::detail::accumulator_traits<Exact>::short_form);

struct AddToEach {
  using value_type = Exact[];
  int value_count;
  double step;
  KOKKOS_FUNCTION void operator()(Index, Exact* sums) const {
    for (int k = 0; k < value_count; ++k) sums[k].add(k == 2 ? step : k);
  }
};

struct AddWithOwnJoin {
  KOKKOS_FUNCTION void operator()(Index, Exact& sum) const { sum.add(1); }
  KOKKOS_FUNCTION static void join(Exact& into, Exact const& from) {
    if (from.value() > into.value()) into = from;
  }
};

}  // namespace

TEST_CASE("An exact sum keeps every bit across ranks, wherever its terms lie") {
  int const binades = GENERATE(1, 100, 400, 520, 600, 2000);
  for (int lowest = -1074; lowest + binades <= 1025; lowest += binades == 1 ? 1049 : 149) {
    CAPTURE(lowest, binades);
    Fresh const world;
    Exact sum = sum_of(terms_of(world.rank, lowest, binades));
    auto const sizes = bytes_of([&] { mpi::allreduce(world.comm, sum); });
    CHECK(rest_of(sum, world.size, lowest, binades) == 0);
    if (world.size > 1 && binades <= 400) CHECK(sizes == std::vector{brief});
  }
}

TEST_CASE("Short forms carry infinities, overflow and cancellation") {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  constexpr double largest = std::numeric_limits<double>::max();
  Fresh const world;
  if (world.size == 1) return;
  auto const total = [&](double first, double second, int doublings = 0) {
    Exact sum = sum_of({world.rank == 0 ? first : 0, world.rank == 1 ? second : 0});
    for (int k = 0; k < doublings; ++k) sum.merge(Exact(sum));
    mpi::allreduce(world.comm, sum);
    return sum.value();
  };
  CHECK(total(1, -infinity) == -infinity);
  CHECK(std::isnan(total(infinity, -infinity)));
  CHECK(total(largest, largest) == infinity);
  CHECK(bits(total(-0.3, 0.3)) == bits(0.0));
  CHECK(total(-0.3, 0, 60) == -0.3 * 0x1p60);
  CHECK(total(largest, -largest, 60) == 0);
}

TEST_CASE("A total that does not fit is sent whole, and so are the next") {
  // The second communicator is likely to get the handle of the first.
  for (int round = 0; round < 2; ++round) {
    Fresh const world;
    if (world.size == 1) return;
    auto const sizes_for = [&](double first) {
      Exact sum = sum_of({world.rank == 0 ? first : 1});
      auto const sizes = bytes_of([&] { mpi::allreduce(world.comm, sum); });
      sum.add(1 - world.size);
      CHECK(sum.value() == first);
      return sizes;
    };
    CHECK(sizes_for(3) == std::vector{brief});
    CHECK(sizes_for(1e-300) == std::vector{brief, whole});
    for (int call = 0; call < sumac::detail::tuning::calls_without_short_forms; ++call)
      CHECK(sizes_for(1e-300) == std::vector{whole});
    CHECK(sizes_for(3) == std::vector{brief});
    CHECK(sizes_for(1e300) == std::vector{brief, whole});
  }
}

TEST_CASE("Exact sums are short in reducers, arrays, complex numbers and mixes") {
  double const first = GENERATE(3.0, 1e-300);
  Fresh const world;
  if (world.size == 1) return;
  double const mine = world.rank == 0 ? first : 1;
  auto const check = [&](int sums, auto const& call) {
    Fresh const fresh;
    auto const sizes = bytes_of([&] { call(fresh.comm); });
    CHECK(sizes.size() == (first == 3 ? 1 : 2));
    CHECK(sizes[0] <= sums * brief + 16);
  };
  auto const is_total = [&](Exact sum) {
    sum.add(1 - world.size);
    return sum.value() == first;
  };

  Exact wrapped = sum_of({mine});
  int count = 1;
  check(1, [&](MPI_Comm comm) {
    mpi::allreduce(comm, Kokkos::Sum<int>(count), sumac::reducer(wrapped));
  });
  CHECK(is_total(wrapped));
  CHECK(count == world.size);

  Kokkos::Array<Exact, 2> pair{sum_of({1}), sum_of({mine})};
  sumac::ExactSum<Complex> complex;
  complex.add(Complex(mine, 2));
  check(4, [&](MPI_Comm comm) { mpi::allreduce(comm, pair, complex); });
  CHECK(pair[0].value() == world.size);
  CHECK(is_total(pair[1]));
  complex.add(1 - world.size);
  CHECK(complex.value() == Complex(first, 2 * world.size));

  std::vector<Exact> three(3);
  check(3, [&](MPI_Comm comm) { mpi::parallel_reduce(comm, 1, AddToEach{3, mine}, three); });
  CHECK(three[1].value() == world.size);
  CHECK(is_total(three[2]));

  auto const x = to_device<double>({mine});
  auto const ones = to_device<double>({1});
  double found = 0;
  check(1, [&](MPI_Comm comm) { found = mpi::blas::reproducible::dot(comm, x, ones); });
  CHECK(found == first + (world.size - 1));
  check(1, [&](MPI_Comm comm) { found = mpi::blas::reproducible::nrm2(comm, x); });
  CHECK(found == std::sqrt(first * first + (world.size - 1)));
}

TEST_CASE("A functor's own join of exact sums sees them whole") {
  Fresh const world;
  Exact greatest;
  auto const with_own_join = [&] {
    mpi::parallel_reduce(world.comm, 1, AddWithOwnJoin{}, greatest);
  };
  CHECK(bytes_of(with_own_join) == std::vector{whole});
  CHECK(greatest.value() == 1);

  if (world.size == 1) return;
  mpi::set_check_collectives(true);
  CHECK_THAT(
      error_of([&] { world.rank == 0 ? with_own_join() : mpi::allreduce(world.comm, greatest); }),
      ContainsSubstring("the ranks disagree on the op"));
  mpi::set_check_collectives(false);
}

TEST_CASE("The short form holds the carries of any number of ranks") {
  using Short = sumac::detail::accumulator_traits<Exact>::short_form;
  for (int power = -1074; power <= 930; power += 3) {
    for (double const x : {std::ldexp(0x1p53 - 1, power), std::ldexp(1 - 0x1p53, power)}) {
      Short form(sum_of({x}));
      for (int k = 0; k < 31; ++k) form.merge(Short(form));
      form.merge(Short(sum_of({std::ldexp(1, std::max(power - 200, -1074))})));
      REQUIRE(form.is_complete());
      Exact total;
      form.restore(total);
      total.add(-x * 0x1p31);
      if (total.value() != std::ldexp(1, std::max(power - 200, -1074))) FAIL_CHECK(x);
    }
  }
}
