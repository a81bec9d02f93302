// SPDX-License-Identifier: BSD-3-Clause

// Every kind of element and op in a View.

#include <cmath>
#include <complex>
#include <functional>

#include "../support/reducers.hpp"
#include "common.hpp"
#include "device_space.hpp"

using namespace test;

namespace {

/// Checks an exscan, whose rank 0 shows the identity, and an allreduce against a loop over ranks.
template <class T, class Value, class Join>
void check_op(MPI_Op op, T identity, Value const& value_on, Join const& join) {
  Communicator const world;
  // Long enough for an MPI's vector code.
  constexpr int size = 100;
  Kokkos::View<T*, Kokkos::HostSpace> const mine("mine", size);
  Kokkos::View<T*, Kokkos::HostSpace> const before("before", size);
  std::fill_n(mine.data(), size, value_on(world.rank));
  Kokkos::DefaultHostExecutionSpace const host;
  sumac::mpi::exscan(host, world.comm, mine, before, op);
  sumac::mpi::allreduce(host, world.comm, mine, op);

  auto const all_are = [&](auto const& view, int ranks) {
    T expected = ranks == 0 ? identity : value_on(0);
    for (int rank = 1; rank < ranks; ++rank)
      expected = static_cast<T>(join(expected, value_on(rank)));
    return std::count(view.data(), view.data() + size, expected) == size;
  };
  CHECK(all_are(before, world.rank));
  CHECK(all_are(mine, world.size));
}

template <class T>
void check_integer_ops() {
  using Limits = std::numeric_limits<T>;
  auto const extreme = [](int rank) {
    return static_cast<T>(rank % 2 == 0 ? 1 : Limits::max() - rank);
  };
  auto const small = [](int rank) {
    return static_cast<T>(sizeof(T) > 2 ? rank + 2 : Limits::max() - rank);
  };
  check_op<T>(MPI_SUM, 0, small, std::plus<std::uint64_t>());
  check_op<T>(MPI_PROD, 1, small, std::multiplies<std::uint64_t>());
  check_op<T>(MPI_MIN, Limits::max(), extreme, std::ranges::min);
  check_op<T>(MPI_MAX, Limits::min(), extreme, std::ranges::max);
}

}  // namespace

TEMPLATE_TEST_CASE("Integers wrap and compare as in C++, also where an MPI gets that wrong", "",
                   char, unsigned char, short, char16_t, unsigned, long long, unsigned long) {
  check_integer_ops<TestType>();
}

TEST_CASE("Logical and bitwise ops work on integers, and every op on bool") {
  auto const number = [](int rank) { return (Index{1} << (40 + rank)) | 1; };
  check_op<Index>(MPI_BAND, -1, number, std::bit_and());
  check_op<Index>(MPI_BOR, 0, number, std::bit_or());
  check_op<Index>(MPI_BXOR, 0, number, std::bit_xor());
  auto const odd = [](int rank) { return rank % 2 == 1; };
  check_op<int>(MPI_LAND, 1, odd, std::logical_and());
  check_op<bool>(MPI_LXOR, false, odd, std::not_equal_to());
  for (MPI_Op op : {MPI_LOR, MPI_SUM, MPI_MAX, MPI_BOR})
    check_op<bool>(op, false, odd, std::logical_or());
  for (MPI_Op op : {MPI_LAND, MPI_PROD, MPI_MIN}) check_op<bool>(op, true, odd, std::logical_and());
}

TEMPLATE_TEST_CASE("Real numbers of every width have the four arithmetic ops", "", float,
                   long double, Kokkos::Experimental::half_t, Kokkos::Experimental::bhalf_t) {
  using T = TestType;
  auto const value = [](int rank) { return T(rank % 2 == 0 ? 0.5F : -2.0F); };
  auto const infinity = static_cast<float>(inf);
  check_op<T>(MPI_SUM, T(0.0F), value, std::plus());
  check_op<T>(MPI_PROD, T(1.0F), value, std::multiplies());
  check_op<T>(MPI_MIN, T(infinity), value, [](T a, T b) { return a < b ? a : b; });
  check_op<T>(MPI_MAX, T(-infinity), value, [](T a, T b) { return a < b ? b : a; });
}

TEMPLATE_TEST_CASE("Complex numbers add and multiply", "", Kokkos::complex<float>,
                   Kokkos::complex<double>, std::complex<long double>) {
  // Small, so that the product of many ranks is exact in any order.
  auto const value = [](int rank) { return TestType(1, static_cast<float>(-(rank % 3))); };
  check_op(MPI_SUM, TestType(0), value, std::plus());
  check_op(MPI_PROD, TestType(1), value, std::multiplies());
}

TEST_CASE("Device Views of halves and unsigned numbers are reduced") {
  Communicator const world;
  using Half = Kokkos::Experimental::half_t;
  CHECK(static_cast<float>(allreduced<Half>({Half(1.5F)}, MPI_SUM)[0]) == 1.5 * world.size);
  CHECK(allreduced<unsigned>({world.rank == world.size - 1 ? 4000000000U : 1}, MPI_MAX)[0] ==
        4000000000U);
}

TEST_CASE("Views take Kokkos reducers, with their state and their 64-bit locations") {
  Communicator const world;
  Imitation const awkward(Awareness::none);
  Index unused = 0;
  CHECK(allreduced(std::vector<Index>(1000, 5), ModularSum{&unused, 7}) ==
        std::vector<Index>(1000, 5 * world.size % 7 + ModularSum::final_mark));

  using MinLoc = Kokkos::MinLoc<double, Index>;
  MinLoc::value_type mine{-1.0 * world.rank, (Index{1} << 40) + world.rank};
  CHECK(allreduced(std::vector(3, mine), MinLoc(mine))[2].loc == (Index{1} << 40) + world.size - 1);
}

TEST_CASE("Views of accumulators are staged even for a GPU-aware MPI") {
  Communicator const world;
  Setting const on(sumac::mpi::GpuAware::on);
  constexpr Index size = 50000;
  std::vector<sumac::MaxLoc<double>> mine(size);
  for (Index i = 0; i < size; ++i)
    mine[i].add(i % world.size == world.rank ? quiet_nan : 1, world.rank);
  auto const view = to_device(mine);
  CHECK(!touches(
      collectives_of([&] { sumac::mpi::allreduce(Exec(), world.comm, as_device(view)); }), view));
  Index right = 0;
  for (Index i = 0; auto const& found : to_vector(view))
    right += found.location() == i++ % world.size ? 1 : 0;
  CHECK(right == size);
}

TEST_CASE("An accumulator as the op brings its rules to plain elements") {
  Communicator const world;
  std::vector<double> mine(world.size + 1, 1);
  mine[world.rank] = quiet_nan;
  mine.back() = world.rank == 0 ? -0.0 : 0.0;
  auto const least = allreduced(mine, sumac::Min<double>());
  CHECK(std::ranges::count_if(least, [](double x) { return std::isnan(x); }) == world.size);
  CHECK(bits(least.back()) == bits(-0.0));

  auto const view = to_device(std::vector(300000, 1.5F));
  sumac::mpi::iallreduce(Exec(), world.comm, as_device(view), sumac::Sum<double>()).wait();
  sumac::mpi::exscan(Exec(), world.comm, as_device(view), sumac::Sum<double>());
  CHECK((to_vector(view) == std::vector(300000, 1.5F * world.size * world.rank)));
}
