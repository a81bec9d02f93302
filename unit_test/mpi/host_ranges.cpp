// SPDX-License-Identifier: BSD-3-Clause

// Contiguous host ranges, and structs with +=.

#include <array>
#include <span>
#include <string>

#include "../support/thrown.hpp"
#include "../support/tools.hpp"
#include "common.hpp"

using namespace test;
namespace mpi = sumac::mpi;

namespace {

using Numbers = std::vector<double>;
using Count = sumac::Sum<Index>;

/// With its own copying, as applications write such structs.
struct Virial {
  Index xx = 0;
  Index xy = 0;

  Virial() = default;
  KOKKOS_FUNCTION Virial(Index xx, Index xy) : xx(xx), xy(xy) {}
  // NOLINTNEXTLINE(modernize-use-equals-default)
  KOKKOS_FUNCTION Virial(Virial const& other) : xx(other.xx), xy(other.xy) {}
  Virial& operator=(Virial const&) = default;
  bool operator==(Virial const&) const = default;

  KOKKOS_FUNCTION void operator+=(Virial const& other) { *this = {xx + other.xx, xy + other.xy}; }
};

/// It looks like a range of numbers, and does not merge like one.
struct Interval {
  double ends[2];

  double* begin() { return ends; }
  double* data() { return ends; }
  static std::size_t size() { return 2; }

  KOKKOS_FUNCTION void merge(Interval const& other) {
    *this = {{Kokkos::min(ends[0], other.ends[0]), Kokkos::max(ends[1], other.ends[1])}};
  }
};
static_assert(sumac::detail::HasContiguousIterators<Interval>);

struct Ones {
  KOKKOS_FUNCTION auto operator()(Index i) const { return Kokkos::pair{i % 3, 1.0}; }
  KOKKOS_FUNCTION double operator()(Index, Index) const { return 1; }
};

struct OnesAndIndices {
  using value_type = double[];
  int value_count = 2;

  KOKKOS_FUNCTION void operator()(Index i, double* sums) const {
    sums[0] += 1;
    sums[1] += static_cast<double>(i);
  }
};

/// Element `i` is `i + 1` times `factor`.
Numbers multiples(Index factor, std::size_t size = 3) {
  Numbers numbers(size);
  for (std::size_t i = 0; i < size; ++i) numbers[i] = static_cast<double>(factor * (i + 1));
  return numbers;
}

/// Runs `check(call, ranks)` for every reduction. This rank then holds the merge of the first
/// `ranks`, or what it had if that is -1.
template <class Check>
void for_every_reduction(Communicator const& world, Check const& check) {
  MPI_Comm comm = world.comm;
  int const root = world.size - 1;
  int const at_root = world.rank == root ? world.size : -1;
  check([=](auto&&... data) { mpi::allreduce(comm, data...); }, world.size);
  check([=](auto&&... data) { mpi::reduce(comm, "label", root, data...); }, at_root);
  check([=](auto&&... data) { mpi::scan(comm, "label", data...); }, world.rank + 1);
  check([=](auto&&... data) { mpi::exscan(comm, data...); }, world.rank);
  check([=](auto&&... data) { mpi::ireduce(comm, root, data...).wait(); }, at_root);
  check(
      [=](auto&&... data) {
        mpi::Request request = mpi::iallreduce(comm, data...);
        while (!request.test()) {
        }
      },
      world.size);
}

}  // namespace

TEST_CASE("Every reduction takes a range of numbers and an op") {
  Communicator const world;
  Index const mine = world.rank + 1;
  for_every_reduction(world, [&](auto const& call, int ranks) {
    Index const factor = ranks < 0 ? mine : triangle(ranks);
    // The largest takes three chunks.
    for (std::size_t const size : {0, 3, 300'000}) {
      CAPTURE(ranks, size);
      Numbers in_place = multiples(mine, size);
      call(in_place, MPI_SUM);
      CHECK((in_place == multiples(factor, size)));

      Numbers const send = multiples(mine, size);
      Numbers recv(ranks < 0 ? 0 : size, -1);
      call(send, recv, sumac::CompensatedSum<double>());
      CHECK((recv == multiples(factor, recv.size())));
    }
  });
}

TEST_CASE("Every reduction takes any mix of values, structs and ranges of them") {
  Communicator const world;
  Index const mine = world.rank + 1;
  for_every_reduction(world, [&](auto const& call, int ranks) {
    Index const sum = ranks < 0 ? mine : triangle(ranks);
    Virial virial{mine, -mine};
    std::vector<Count> counts(2);
    counts[1].add(mine);
    Index number = mine;
    Kokkos::Array<sumac::ExactSum<double>, 2> totals;
    totals[1].add(static_cast<double>(mine));
    Virial per_type[2] = {{0, mine}, {2 * mine, 0}};
    call(virial, counts, Kokkos::Sum<Index>(number), totals, per_type);
    CAPTURE(ranks);
    CHECK(virial == Virial{sum, -sum});
    CHECK((counts[0].value() == 0 && counts[1].value() == sum && number == sum));
    CHECK((totals[0].value() == 0 && totals[1].value() == static_cast<double>(sum)));
    CHECK((per_type[0] == Virial{0, sum} && per_type[1] == Virial{2 * sum, 0}));
  });
}

TEST_CASE("Arrays and spans are ranges, and an accumulator is not") {
  Communicator const world;
  MPI_Comm comm = world.comm;
  double const sum = static_cast<double>(triangle(world.size));
  double const mine = world.rank + 1;
  std::array const from{mine, -mine};
  double stress[2][2] = {{0, 0}, {0, mine}};
  Kokkos::Array<double, 2> largest{};
  Numbers three(3, mine);
  mpi::allreduce(comm, stress, MPI_SUM);
  mpi::allreduce(comm, from, largest, MPI_MAX);
  mpi::iallreduce(comm, std::span(three).first(2), MPI_SUM).wait();
  CHECK(stress[1][1] == sum);
  CHECK((largest[0] == world.size && largest[1] == -1));
  CHECK(three == Numbers{sum, sum, mine});

  Interval interval{{mine, mine}};
  Virial virial{1, 2};
  mpi::allreduce(comm, interval);
  mpi::allreduce(comm, virial);
  CHECK((interval.ends[0] == 1 && interval.ends[1] == world.size));
  CHECK(virial == Virial{world.size, 2 * Index{world.size}});
}

TEST_CASE("A broadcast takes ranges of anything, beside values") {
  Communicator const world;
  int const root = world.size - 1;
  struct Particle {
    int id;
  };
  Numbers numbers = multiples(world.rank);
  std::vector<Particle> particles(2, {world.rank});
  Virial virial{world.rank, 0};
  std::string name(40, world.rank == root ? 'r' : '-');
  mpi::broadcast(world.comm, root, numbers, virial, particles, name);
  CHECK(name == std::string(40, 'r'));
  CHECK(numbers == multiples(root));
  CHECK((particles[1].id == root && virial.xx == root));
}

TEST_CASE("Failures in ranges and arrays learn their ranks") {
  Communicator const world;
  std::vector<sumac::Failures> failures(2);
  SUMAC_CHECK(failures[1], world.rank != world.size - 1, 5, "the last rank");
  using Pair = Kokkos::Array<sumac::Failures, 2>;
  Pair pair{{failures[0], failures[1]}};
  std::vector<Pair> pairs(1, pair);
  auto const seen = collectives_of([&] { mpi::allreduce(world.comm, failures, pair, pairs); });
  CHECK(seen.size() == 1 + 3);
  CHECK((pair[1].first().rank == world.size - 1 && pairs[0][1].first().rank == world.size - 1));
  CHECK(failures[0].count() == 0);
  CHECK(failures[1].first().rank == world.size - 1);
}

TEST_CASE("Bad ranges are refused before anything is written") {
  Communicator const world;
  MPI_Comm comm = world.comm;
  Numbers numbers = multiples(1);
  Numbers two(2);
  std::span const all(numbers);
  std::vector<Virial> virials(2, {1, 1});
  CHECK_THAT(error_of([&] { mpi::allreduce(comm, numbers, two, MPI_SUM); }),
             ContainsSubstring("3 in send and 2 in recv"));
  CHECK_THAT(error_of([&] { mpi::allreduce(comm, all.first(2), all.last(2), MPI_SUM); }),
             ContainsSubstring("overlap in part"));
  CHECK_THAT(error_of([&] { mpi::allreduce(comm, virials, virials[1]); }),
             ContainsSubstring("same memory"));
  if (world.size > 1) {
    std::vector<Count> counts(world.rank == 1 ? 3 : 2);
    CHECK_THAT(error_of([&] { mpi::allreduce(comm, virials, counts); }),
               ContainsSubstring("disagree on the number of values"));
  }
  collectives_fail = true;
  Virial virial{1, 1};
  CHECK_THAT(error_of([&] { mpi::allreduce(comm, virial, virials); }),
             ContainsSubstring("MPI reports"));
  collectives_fail = false;
  CHECK((numbers == multiples(1) && virials[0] == Virial{1, 1} && virial == Virial{1, 1}));
}

TEST_CASE("A range receives bins, axes, segments and the array of a functor") {
  Communicator const world;
  MPI_Comm comm = world.comm;
  double const ranks = world.size;
  using Exact = sumac::ExactSum<double>;

  Numbers bins(3, 7);
  mpi::reduce_bins<Exact>(comm, 5, Ones{}, bins);
  CHECK(bins == Numbers{2 * ranks, 2 * ranks, ranks});
  mpi::reduce_bins<Exact>(comm, "bins", 2, Ones{}, sumac::into(std::span(bins)));
  CHECK(bins == Numbers{3 * ranks, 3 * ranks, ranks});

  Kokkos::MDRangePolicy<Kokkos::Rank<2>> const mine({0, world.rank}, {4, world.rank + 1});
  Numbers profile(world.size, 7);
  mpi::reduce_axes<Exact, 0>(comm, mine, Ones{}, sumac::at_indices(profile));
  mpi::reduce_axes<Exact, 0>(comm, mine, Ones{}, sumac::into(sumac::at_indices(profile)));
  mpi::reduce_axes<Exact, 0>(comm, mine, Ones{}, sumac::at_indices(sumac::into(profile)));
  CHECK(profile == Numbers(world.size, 12));

  Kokkos::DefaultHostExecutionSpace const host;
  Kokkos::View<double, Kokkos::HostSpace> const total("total");
  mpi::reduce_axes<sumac::Sum<double>, 0>(host, comm, bins, total);
  CHECK(total() == 7 * ranks * ranks);
  Count segments[2];
  mpi::reduce_segments<Count>(host, comm, std::array{0, 1, 4}, [](Index i) { return i; }, segments);
  CHECK((segments[0].value() == 0 && segments[1].value() == 6 * world.size));

  Numbers sums(2, 7);
  mpi::parallel_reduce(comm, 4, OnesAndIndices{}, sums);
  mpi::iparallel_reduce(comm, 3, OnesAndIndices{}, sumac::into(sums)).wait();
  CHECK(sums == Numbers{7 * ranks, 9 * ranks});
  sums.pop_back();
  CHECK_THAT(error_of([&] { mpi::parallel_reduce(comm, 4, OnesAndIndices{}, sums); }),
             ContainsSubstring("its result holds 1"));
}

TEST_CASE("Scans across ranks read and write ranges") {
  Communicator const world;
  double const before = 3.0 * world.rank;
  Numbers numbers{1, 2};
  mpi::exclusive_scan<sumac::Sum<double>>(Kokkos::DefaultHostExecutionSpace(), world.comm, numbers,
                                          numbers);
  CHECK(numbers == Numbers{before, before + 1});
  mpi::inclusive_scan<sumac::Sum<double>>(
      world.comm, 2, KOKKOS_LAMBDA(Index i) { return 1.0 + static_cast<double>(i); },
      sumac::into(numbers));
  CHECK(numbers == Numbers{2 * before + 1, 2 * before + 4});
}

TEST_CASE("A warm call on ranges allocates nothing, and MPI gets plain numbers where they lie") {
  MPI_Comm comm = MPI_COMM_WORLD;
  Numbers numbers(100);
  std::vector<Count> counts(2);
  Virial virial;
  auto const call = [&] {
    mpi::allreduce(comm, numbers, sumac::CompensatedSum<double>());
    mpi::iallreduce(comm, counts, virial).wait();
  };
  call();
  auto const before = heap_allocations();
  call();
  auto const after = heap_allocations();
  CHECK(after == before);
  auto const seen = collectives_of([&] { mpi::allreduce(comm, numbers, MPI_SUM); });
  CHECK((seen.size() == 2 && seen[1].recv == numbers.data()));
}
