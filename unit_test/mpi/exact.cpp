// SPDX-License-Identifier: BSD-3-Clause

#include <catch2/generators/catch_generators.hpp>
#include <cstring>
#include <random>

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

namespace {

/// Items of either sign within some binades, a few of them zero, and perhaps not finite.
template <class T>
std::vector<T> items_of(int rank, Index count, int lowest, int binades, bool finite) {
  auto random = seeded(70 + rank);
  T const special[] = {0, -T{0}, std::numeric_limits<T>::infinity(),
                       -std::numeric_limits<T>::infinity(), std::numeric_limits<T>::quiet_NaN()};
  std::vector<T> items(count);
  for (T& x : items) {
    x = std::ldexp(std::uniform_real_distribution<T>(-1, 1)(random),
                   lowest + static_cast<int>(random() % binades));
    if (random() % 8 == 0) x = special[random() % (finite ? 2 : 5)];
  }
  return items;
}

}  // namespace

// The sum on one rank, which is the oracle here, is itself tested against MPFR.
TEMPLATE_TEST_CASE("Exact sums of elements keep every bit, whatever digits they reach", "", float,
                   double) {
  using T = TestType;
  using Limits = std::numeric_limits<T>;
  constexpr int least = Limits::min_exponent - Limits::digits;
  constexpr int all = Limits::max_exponent - least + 1;
  Communicator const world;
  auto const [lowest, binades] = GENERATE_COPY(
      std::pair{-20, 40}, std::pair{least, 1}, std::pair{least - 9, 1}, std::pair{least, 60},
      std::pair{Limits::max_exponent, 1}, std::pair{least, all});
  bool const finite = GENERATE(true, false);
  Index const count = GENERATE(3, 4001);
  CAPTURE(lowest, binades, finite, count);

  std::vector<sumac::ExactSum<T>> sums(count);
  std::vector<T> before(count);
  for (int rank = 0; rank < world.size; ++rank) {
    auto const items = items_of<T>(rank, count, lowest, binades, finite);
    for (Index i = 0; i < count; ++i) {
      if (rank == world.rank) before[i] = sums[i].value();
      sums[i].add(items[i]);
    }
  }
  std::vector<T> totals(count);
  std::ranges::transform(sums, totals.begin(), [](auto const& sum) { return sum.value(); });
  auto const same = [](std::vector<T> const& a, std::vector<T> const& b) {
    return std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0;
  };

  auto const mine = items_of<T>(world.rank, count, lowest, binades, finite);
  std::vector<T> found(count);
  sumac::mpi::allreduce(world.comm, mine, found, sumac::ExactSum<T>());
  CHECK(same(found, totals));
  sumac::mpi::exscan(world.comm, mine, found, sumac::ExactSum<double>());
  CHECK(same(found, before));
  found = mine;
  sumac::mpi::reduce(world.comm, world.size - 1, found, sumac::ExactSum<T>());
  CHECK(same(found, world.rank == world.size - 1 ? totals : mine));
}

TEST_CASE("Accumulators as ops take ranges of several chunks, also in place") {
  Communicator const world;
  auto const wrong_with = [&](auto const& accumulator, double factor) {
    std::vector<double> numbers(300001);
    for (Index i = 0; i < std::ssize(numbers); ++i)
      numbers[i] = static_cast<double>(i * (world.rank + 1));
    sumac::mpi::allreduce(world.comm, numbers, accumulator);
    Index wrong = 0;
    for (Index i = 0; i < std::ssize(numbers); ++i)
      wrong += numbers[i] != static_cast<double>(i) * factor ? 1 : 0;
    return wrong;
  };
  CHECK(wrong_with(Exact(), world.size * (world.size + 1) / 2.0) == 0);
  CHECK(wrong_with(sumac::Max<double>(), world.size) == 0);
  CHECK(wrong_with(sumac::Min<double>(), 1) == 0);
}

TEST_CASE("The words of an exact sum hold the carries of any number of ranks") {
  using Words = sumac::detail::ExactWords<double>;
  int const ranks = GENERATE(1024, 1 << 20, std::numeric_limits<int>::max());
  for (int power = -1074; power <= 971; ++power) {
    for (double const x : {std::ldexp(0x1p53 - 1, power), std::ldexp(1 - 0x1p53, power)}) {
      Words const form(Words::reach_of(&x, 1), ranks);
      std::vector<std::int64_t> words(form.length());
      form.encode(x, words.data());
      for (std::int64_t& word : words) word *= ranks;
      // One multiplication rounds once too.
      if (form.decode<double>(words.data()) != x * ranks) FAIL_CHECK(x << " times " << ranks);
    }
  }
}

TEST_CASE("Only joins whose order can show keep MPI to rank order") {
  Communicator const world;
  auto const op_of = [&](auto&&... arguments) {
    return collectives_of([&] { sumac::mpi::allreduce(world.comm, arguments...); }).back().op;
  };
  auto const commutes = [&](auto&&... arguments) {
    int declared = 0;
    MPI_Op_commutative(op_of(arguments...), &declared);
    return declared != 0;
  };
  Exact exact;
  int count = 0;
  double plain = 0;
  sumac::MinLoc<double> least;
  sumac::CompensatedSum<double> compensated;
  // Too large to travel with the heading, which always keeps rank order.
  Kokkos::Array<sumac::TopK<float, 3>, 2> tops;
  CHECK(commutes(exact, least, tops, Kokkos::Sum<int>(count)));
  CHECK_FALSE(commutes(tops, compensated));
  CHECK_FALSE(commutes(tops, Kokkos::Sum<double>(plain)));
  CHECK_FALSE(commutes(tops, Kokkos::Max<double>(plain)));

  std::vector<double> numbers(1000, 1);
  std::vector<sumac::Sum<Index>> counts(30);
  CHECK(op_of(numbers, sumac::Max<double>()) == MPI_MAX);
  CHECK(op_of(numbers, sumac::Min<double>()) == MPI_MIN);
  CHECK(op_of(numbers, Exact()) == MPI_SUM);
  CHECK(op_of(counts) == MPI_SUM);
  CHECK_FALSE(commutes(numbers, sumac::Sum<double>()));
}
