// SPDX-License-Identifier: BSD-3-Clause

// Ranks that differ, or of which one refuses, all throw, and can then go on.

#include <Kokkos_OffsetView.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "../support/thrown.hpp"
#include "common.hpp"

using namespace test;
namespace mpi = sumac::mpi;

namespace {

using Sum = sumac::Sum<double>;

struct CountInInt {
  KOKKOS_FUNCTION void operator()(int, Index& count) const { ++count; }
  KOKKOS_FUNCTION void operator()(int, Index& count, bool) const { ++count; }
};

struct One {
  KOKKOS_FUNCTION double operator()(Index) const { return 1; }
  KOKKOS_FUNCTION double operator()(Index, Index) const { return 1; }
};

struct OneInt {
  KOKKOS_FUNCTION int operator()(Index) const { return 1; }
};

struct CountInArray {
  using value_type = double[];
  int value_count = 1000;
  KOKKOS_FUNCTION void operator()(Index i, double* counts) const { counts[i] += 1; }
};

struct InOwnBin {
  KOKKOS_FUNCTION Kokkos::pair<Index, double> operator()(Index i) const { return {i, 1}; }
};

/// Sumac's collectives and MPI's own, blocking or not, still match.
void check_still_usable(Communicator const& world) {
  std::vector<Index> ones(300, 1);
  mpi::iallreduce(world.comm, ones, MPI_SUM).wait();
  mpi::allreduce(world.comm, ones, MPI_SUM);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, ones.data(), 1, MPI_INT64_T, MPI_SUM, world.comm, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  Index const ranks = world.size;
  CHECK((ones[0] == ranks * ranks * ranks && ones[299] == ranks * ranks));
}

template <class Call>
void check_disagreement(std::string const& what, Call const& call) {
  CHECK_THAT(error_of(call), ContainsSubstring("the ranks disagree on " + what));
  check_still_usable(Communicator());
}

/// The last rank gets `reason`, and the others hear of that.
template <class Call>
void check_refusal(std::string const& reason, Call const& call) {
  Communicator const world;
  int const last = world.size - 1;
  CHECK_THAT(
      error_of(call),
      ContainsSubstring(world.rank == last ? reason : "rank " + std::to_string(last) + " refused"));
  check_still_usable(world);
}

}  // namespace

TEST_CASE("A disagreement on the call or its values is the same error on every rank") {
  Communicator const world;
  if (world.size == 1) return;
  MPI_Comm comm = world.comm;
  bool const odd_one = world.rank == 1;
  Sum real;
  sumac::Sum<Index> whole;
  sumac::ExactSum<double> exact;
  Kokkos::Array<sumac::TopK<double, 40>, 2> wide;
  double x = 1;
  // Values that fit beside the heading are compared even with the checks off.
  Checks const checks(GENERATE(true, false));

  check_disagreement("the root, from 0 to 1", [&] { mpi::reduce(comm, odd_one ? 1 : 0, real); });
  check_disagreement("which collective",
                     [&] { odd_one ? mpi::broadcast(comm, 0, real) : mpi::allreduce(comm, real); });
  check_disagreement("the type",
                     [&] { odd_one ? mpi::allreduce(comm, exact) : mpi::allreduce(comm, whole); });
  check_disagreement("the type of the values or reducers", [&] {
    odd_one ? mpi::allreduce(comm, Kokkos::Max<double>(x))
            : mpi::allreduce(comm, Kokkos::Sum<double>(x));
  });
  std::vector<double> numbers(world.rank == 0 ? 3 : 0);
  check_disagreement("the number of values, from 0 to 3",
                     [&] { mpi::broadcast(comm, 0, numbers); });

  Checks const on(true);
  check_disagreement("which collective",
                     [&] { odd_one ? mpi::scan(comm, real) : mpi::allreduce(comm, real); });
  check_disagreement("the type",
                     [&] { odd_one ? mpi::allreduce(comm, wide) : mpi::allreduce(comm, real); });
  check_disagreement("the type", [&] {
    (odd_one ? mpi::iallreduce(comm, wide) : mpi::iallreduce(comm, real)).wait();
  });
  check_disagreement("which collective", [&] {
    (odd_one ? mpi::ireduce(comm, 0, wide) : mpi::iallreduce(comm, wide)).wait();
  });
  CHECK(x == 1);
}

TEST_CASE("Ranks with Views of any two sizes disagree, blocking or not") {
  Communicator const world;
  if (world.size == 1) return;
  auto const [most, odd] =
      GENERATE(table<int, int>({{5, 7}, {5, 0}, {13, 14}, {20000, 3}, {150, 9000}}));
  auto const view = to_device(std::vector(world.rank == 1 ? odd : most, 1.0));
  std::string const counts = "the number of values, from " + std::to_string(std::min(most, odd)) +
                             " to " + std::to_string(std::max(most, odd));

  check_disagreement(counts, [&] { mpi::allreduce(Exec(), world.comm, view, MPI_SUM); });
  check_disagreement(counts, [&] { mpi::iallreduce(Exec(), world.comm, view, MPI_SUM).wait(); });
  std::vector<Sum> sums(view.size());
  Sum more;
  check_disagreement("the number", [&] {
    for (auto request = mpi::ireduce(world.comm, 0, sums, more); !request.test();) {
    }
  });
  CHECK(to_vector(view) == std::vector(view.size(), 1.0));
}

TEST_CASE("Ranks disagree on a View's extents, layout or op") {
  Communicator const world;
  if (world.size == 1) return;
  MPI_Comm comm = world.comm;
  bool const odd_one = world.rank == 1;
  int const rows = GENERATE(2, 200);
  Kokkos::View<double**> const matrix("matrix", odd_one ? rows : 3, odd_one ? 3 : rows);
  Kokkos::View<double**, Kokkos::LayoutRight> const right("right", rows, 3);
  Kokkos::View<double**, Kokkos::LayoutLeft> const left("left", rows, 3);

  check_disagreement("the View's extents", [&] { mpi::allreduce(Exec(), comm, matrix, MPI_SUM); });
  check_disagreement("the View's extents or layout", [&] {
    odd_one ? mpi::broadcast(Exec(), comm, 0, left) : mpi::broadcast(Exec(), comm, 0, right);
  });
  check_disagreement("the op", [&] { mpi::scan(Exec(), comm, left, odd_one ? MPI_MAX : MPI_SUM); });
}

TEST_CASE("Ranks disagree on a total, a count of skipped items, or the planes that they keep") {
  Communicator const world;
  if (world.size == 1) return;
  MPI_Comm comm = world.comm;
  bool const odd_one = world.rank == 1;
  Kokkos::View<double*> const out("out", 4);
  Index count = 0;

  check_disagreement("whether there is a total", [&] {
    odd_one ? mpi::reduce_bins<Sum>(comm, 4, InOwnBin{}, out, count)
            : mpi::reduce_bins<Sum>(comm, 4, InOwnBin{}, out);
  });
  check_disagreement("whether there is a total", [&] {
    double total = 0;
    odd_one ? mpi::inclusive_scan<Sum>(comm, 4, One{}, out, total)
            : mpi::inclusive_scan<Sum>(comm, 4, One{}, out);
  });
  check_disagreement("which collective", [&] {
    odd_one ? mpi::inclusive_scan<Sum>(comm, 4, One{}, out)
            : mpi::exclusive_scan<Sum>(comm, 4, One{}, out);
  });

  int const first = 4 * world.rank;
  MDRange<2> const slab({0, first}, {3, first + 4});
  Kokkos::Experimental::OffsetView<double**> const cells("cells", {0, 2}, {first, first + 3});
  auto const names_remedy =
      ContainsSubstring("axes that are kept; ranks that split such an axis must pass at_indices");
  CHECK_THAT(error_of([&] { mpi::reduce_axes<Sum, 0>(comm, slab, One{}, out); }), names_remedy);
  CHECK_THAT(error_of([&] { mpi::reduce_axes<Sum, 0>(Exec(), comm, cells, out); }), names_remedy);

  // Along a reduced axis they may differ.
  auto const three = Kokkos::subview(out, std::pair(0, 3));
  mpi::reduce_axes<Sum, 1>(comm, slab, One{}, three);
  CHECK(to_vector(three) == std::vector<double>(3, 4 * world.size));
}

TEST_CASE("All ranks throw when one refuses the call, and the next step is right") {
  Communicator const world;
  MPI_Comm comm = world.comm;
  bool const last = world.rank == world.size - 1;

  Index const first = last ? Index{1} << 40 : 0;
  Index count = -1;
  Range const items(first, first + 5);
  check_refusal("index type", [&] { mpi::parallel_reduce(comm, items, CountInInt{}, count); });
  check_refusal("index type",
                [&] { mpi::iparallel_reduce(comm, items, CountInInt{}, count).wait(); });
  check_refusal("index type", [&] { mpi::parallel_scan(comm, items, CountInInt{}, count); });
  CHECK(count == -1);

  Kokkos::View<double*> const out("out", 2);
  auto const sum_rows = [&](std::vector<int> const& offsets) {
    mpi::reduce_segments<Sum>(Exec(), comm, to_device(offsets), One{}, out);
  };
  check_refusal("must not decrease", [&] { sum_rows({0, last ? 9 : 2, 5}); });
  sum_rows({0, 2, 5});
  CHECK(to_vector(out) == std::vector{2.0 * world.size, 3.0 * world.size});
}

TEST_CASE("A refused request waits for nobody, and leaves those beside it alone") {
  Communicator const world;
  bool const last = world.rank == world.size - 1;
  std::vector<Index> before(5000, 1);
  std::vector<Index> const sent(9000, 1);
  std::vector<Index> received(last ? 10 : 9000);
  std::vector<Index> after(700, 1);

  if (!last && world.rank == 0)
    MPI_Recv(nullptr, 0, MPI_INT, world.size - 1, 0, world.comm, MPI_STATUS_IGNORE);
  auto earlier = mpi::iallreduce(world.comm, before, MPI_SUM);
  auto refused = mpi::iallreduce(world.comm, sent, received, MPI_SUM);
  auto later = mpi::iallreduce(world.comm, after, MPI_SUM);
  if (last && world.rank != 0) MPI_Send(nullptr, 0, MPI_INT, 0, 0, world.comm);

  later.wait();
  check_refusal("make them equal", [&] { refused.wait(); });
  earlier.wait();
  CHECK(before == std::vector<Index>(5000, world.size));
  CHECK(after == std::vector<Index>(700, world.size));
  CHECK(received == std::vector<Index>(received.size(), 0));
}

TEST_CASE("A large request that one rank refuses at once leaves the next one alone") {
  Communicator const world;
  bool const last = world.rank == world.size - 1;
  std::vector<double> values(1000, 1.0);
  Kokkos::View<double*> const result("result", last ? 999 : 1000);
  auto const start = [&](int way) {
    return way == 0 ? mpi::iparallel_reduce(world.comm, 5, CountInArray{}, result)
                    : mpi::ireduce(world.comm, last ? -1 : 0, values, MPI_SUM);
  };
  int const way = GENERATE(0, 1);
  Index count = 1;
  mpi::Request refused = start(way);
  mpi::Request next = mpi::iallreduce(world.comm, Kokkos::Sum<Index>(count));
  check_refusal(way == 0 ? "its result holds 999" : "the root is -1", [&] { refused.wait(); });
  next.wait();
  CHECK(count == world.size);
}

TEST_CASE("A total that outgrows what one rank merges it into is an error on all") {
  Communicator const world;
  using Ints = sumac::Sum<int>;
  int const held = world.rank == world.size - 1 ? std::numeric_limits<int>::max() - 1 : 0;
  int total = held;
  auto const out = to_device<int>({held, 0});
  Kokkos::View<int*> const prefixes("prefixes", 5);
  Kokkos::View<int**> const ones("ones", 5, 2);
  Kokkos::deep_copy(ones, 1);
  check_refusal("does not fit",
                [&] { mpi::transform_reduce<Ints>(world.comm, 5, OneInt{}, sumac::into(total)); });
  total = held;
  check_refusal("does not fit", [&] {
    mpi::inclusive_scan<Ints>(world.comm, 5, OneInt{}, prefixes, sumac::into(total));
  });
  check_refusal("does not fit",
                [&] { mpi::reduce_axes<Ints, 0>(Exec(), world.comm, ones, sumac::into(out)); });
}

TEST_CASE("Ranks disagree on the axes that they reduce") {
  Communicator const world;
  if (world.size == 1) return;
  Kokkos::View<double**> const square("square", 3, 3);
  Kokkos::View<double*> const out("out", 3);
  check_disagreement("which collective this is, or the axes", [&] {
    if (world.rank == 0) return mpi::reduce_axes<Sum, 0>(Exec(), world.comm, square, out);
    mpi::reduce_axes<Sum, 1>(Exec(), world.comm, square, out);
  });
}

TEST_CASE("A request ends on one rank while the others are busy in MPI") {
  Communicator const world;
  std::vector<Index> ones(30000, 1);
  auto request = mpi::iallreduce(world.comm, ones, MPI_SUM);
  if (world.rank == 0) request.wait();
  MPI_Barrier(world.comm);
  request.wait();
  CHECK(ones == std::vector<Index>(30000, world.size));
}

TEST_CASE("An item that one rank skips, and a late error there, are errors on all") {
  Communicator const world;
  bool const last = world.rank == world.size - 1;
  auto const out = to_device<double>({7, 7});
  {
    Checks const checks(GENERATE(true, false));
    CHECK_THAT(error_of([&] { mpi::reduce_bins<Sum>(world.comm, last ? 5 : 2, InOwnBin{}, out); }),
               ContainsSubstring("3 items lie outside"));
    CHECK(to_vector(out) == std::vector<double>{7, 7});
  }
  mpi::reduce_bins<Sum>(world.comm, last ? 5 : 2, InOwnBin{}, out, std::ignore);
  CHECK(to_vector(out) == std::vector<double>(2, world.size));

  if (!on_gpu) return;
  sumac::reduce_bins<Sum>("local", last ? 5 : 2, InOwnBin{}, out);
  check_refusal("\"local\": 3 items", [&] { mpi::allreduce(Exec(), world.comm, out, MPI_SUM); });
}

TEST_CASE("A sum that outgrows an int is an error on every rank") {
  Communicator const world;
  if (world.size == 1) return;
  MPI_Comm comm = world.comm;
  using Ints = sumac::Sum<int>;
  Ints sum;
  sum += 1'200'000'000;
  mpi::allreduce(comm, sum);
  CHECK_THAT(error_of([&] { return sum.value(); }),
             ContainsSubstring("a total of " + std::to_string(Index{1'200'000'000} * world.size)));

  // Only the last rank has a prefix that is too large.
  int const mine = world.rank + 2 >= world.size ? 1'200'000'000 : 0;
  for (int const size : {1, 500}) {
    std::vector<int> counts(size, mine);
    CHECK_THAT(error_of([&] { mpi::allreduce(comm, counts, Ints()); }),
               ContainsSubstring("2400000000"));
    counts.assign(size, mine);
    check_refusal("2400000000", [&] { mpi::scan(comm, counts, Ints()); });
    counts.assign(size, mine);
    check_refusal("2400000000", [&] { mpi::reduce(comm, world.size - 1, counts, Ints()); });
  }
  auto const counts = to_device<int>({mine});
  check_refusal("2400000000", [&] { mpi::inclusive_scan<Ints>(Exec(), comm, counts, counts); });
}

TEST_CASE("A few numbers take one collective, and switching checks off saves one for the rest") {
  Communicator const world;
  bool const checked = GENERATE(true, false);
  Checks const checks(checked);
  auto const made_for = [&](auto&&... data) {
    return collectives_of([&] { mpi::allreduce(world.comm, data...); }).size();
  };
  sumac::ExactSum<double> exact;
  std::vector<double> few(13);
  std::vector<double> many(14);
  Sum sum;

  CHECK(made_for(exact) == 1);
  CHECK(made_for(few, MPI_SUM) == 1);
  CHECK(collectives_of([&] { mpi::reduce(world.comm, 0, exact); }).size() == 1);
  CHECK(collectives_of([&] { mpi::broadcast(world.comm, world.size - 1, sum); }).size() == 1);
  CHECK(made_for(many, MPI_SUM) == (checked ? 2 : 1));
  CHECK(collectives_of([&] { mpi::iallreduce(world.comm, many, MPI_SUM).wait(); }).size() ==
        (checked ? 2 : 1));
}
