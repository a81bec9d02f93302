// SPDX-License-Identifier: BSD-3-Clause

// Exact sums travel in a short form, and again whole if their total does not fit that.

#include <catch2/catch_template_test_macros.hpp>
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

bool commutes(MPI_Op op) {
  int declared = 0;
  MPI_Op_commutative(op, &declared);
  return declared != 0;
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

struct AddOne {
  template <class T>
  KOKKOS_FUNCTION void operator()(Index, T& sum) const {
    sum += 1;
  }
};

struct AddOneWithInit : AddOne {
  KOKKOS_FUNCTION static void init(Exact& sum) { sum = Exact(); }
  KOKKOS_FUNCTION static void init(Index& sum) { sum = 0; }
};

struct AddOneWithJoin : AddOne {
  KOKKOS_FUNCTION static void join(Exact& into, Exact const& from) { into.merge(from); }
  KOKKOS_FUNCTION static void join(Index& into, Index const& from) { into += from; }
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
    Communicator const world;
    Exact sum = sum_of(terms_of(world.rank, lowest, binades));
    auto const sizes = bytes_of([&] { mpi::allreduce(world.comm, sum); });
    CHECK(rest_of(sum, world.size, lowest, binades) == 0);
    if (binades <= 400) CHECK(sizes == std::vector{first_message_bytes});
  }
}

TEST_CASE("Short forms carry infinities, overflow and cancellation") {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  constexpr double largest = std::numeric_limits<double>::max();
  Communicator const world;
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

TEST_CASE("A total that does not fit is sent whole, and leaves no trace") {
  Communicator const world;
  if (world.size == 1) return;
  for (double const first : {3.0, 1e-300, 3.0, 1e300}) {
    Exact sum = sum_of({world.rank == 0 ? first : 1});
    auto const sizes = bytes_of([&] { mpi::allreduce(world.comm, sum); });
    CHECK(sizes == (first == 3 ? std::vector{first_message_bytes}
                               : std::vector{first_message_bytes, whole}));
    sum.add(1 - world.size);
    CHECK(sum.value() == first);
  }
}

TEST_CASE("Exact sums are short in reducers, arrays, complex numbers and mixes") {
  double const first = GENERATE(3.0, 1e-300);
  Communicator const world;
  if (world.size == 1) return;
  double const mine = world.rank == 0 ? first : 1;
  auto const check = [&](Index bytes, auto const& call) {
    auto const sizes = bytes_of(call);
    // A single sum travels in the first message.
    std::size_t const with_sums = bytes <= brief ? 0 : 1;
    REQUIRE(sizes.size() == with_sums + (first == 3 ? 1 : 2));
    CHECK(sizes[with_sums] <= std::max(bytes, first_message_bytes));
  };
  auto const is_total = [&](Exact sum) {
    sum.add(1 - world.size);
    return sum.value() == first;
  };

  Exact wrapped = sum_of({mine});
  int count = 1;
  check(brief + 16,
        [&] { mpi::allreduce(world.comm, Kokkos::Sum<int>(count), sumac::reducer(wrapped)); });
  CHECK(is_total(wrapped));
  CHECK(count == world.size);

  Kokkos::Array<Exact, 2> pair{sum_of({1}), sum_of({mine})};
  sumac::ExactSum<Complex> complex;
  complex.add(Complex(mine, 2));
  check(4 * brief, [&] { mpi::allreduce(world.comm, pair, complex); });
  CHECK(pair[0].value() == world.size);
  CHECK(is_total(pair[1]));
  complex.add(1 - world.size);
  CHECK(complex.value() == Complex(first, 2 * world.size));

  std::vector<Exact> three(3);
  check(3 * brief, [&] { mpi::parallel_reduce(world.comm, 1, AddToEach{3, mine}, three); });
  CHECK(three[1].value() == world.size);
  CHECK(is_total(three[2]));

  auto const x = to_device<double>({mine});
  auto const ones = to_device<double>({1});
  double found = 0;
  check(brief, [&] { found = mpi::blas::reproducible::dot(world.comm, x, ones); });
  CHECK(found == first + (world.size - 1));
  check(brief, [&] { found = mpi::blas::reproducible::nrm2(world.comm, x); });
  CHECK(found == std::sqrt(first * first + (world.size - 1)));
}

TEST_CASE("A functor's own join of exact sums sees them whole") {
  Communicator const world;
  Exact greatest;
  auto const with_own_join = [&] {
    mpi::parallel_reduce(world.comm, 1, AddWithOwnJoin{}, greatest);
  };
  CHECK(bytes_of(with_own_join).back() == whole);
  CHECK(greatest.value() == 1);
}

TEST_CASE("Ranks make the same calls if only some have their own join of exact sums") {
  Communicator const world;
  Checks const checks(GENERATE(false, true));
  Exact total;
  auto const made = collectives_of([&] {
    if (world.rank == 0) return mpi::parallel_reduce(world.comm, 10, AddOneWithJoin{}, total);
    mpi::allreduce(world.comm, total);
  });
  CHECK(total.value() == 10);
  CHECK(made.back().bytes == whole);
  CHECK_FALSE(commutes(made.back().op));
}

TEST_CASE("Ranks get the sum if only some have their own join of integers") {
  Communicator const world;
  Checks const checks(GENERATE(false, true));
  Index total = 0;
  auto const made = collectives_of([&] {
    if (world.rank == 0) return mpi::parallel_reduce(world.comm, 10, AddOneWithJoin{}, total);
    mpi::parallel_reduce(world.comm, 10, AddOne{}, total);
  });
  CHECK(total == 10 * world.size);
  CHECK((made.size() == 1 && !commutes(made[0].op)));
}

TEMPLATE_TEST_CASE("Ranks make the same calls if only some of their functors have an init", "",
                   Exact, Index) {
  Communicator const world;
  Checks const checks(GENERATE(false, true));
  TestType total{};
  auto const made = collectives_of([&] {
    if (world.rank == 0) return mpi::parallel_reduce(world.comm, 10, AddOneWithInit{}, total);
    mpi::parallel_reduce(world.comm, 10, AddOne{}, total);
  });
  CHECK(made.size() == 1);
  Exact found;
  if constexpr (std::is_same_v<TestType, Exact>) {
    found = total;
  } else {
    found.add(static_cast<double>(total));
  }
  CHECK(found.value() == 10 * world.size);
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
