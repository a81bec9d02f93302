// SPDX-License-Identifier: BSD-3-Clause

#include <algorithm>
#include <sumac/sumac.hpp>

#include "../support/common.hpp"

using namespace test;

namespace {

struct Tag {};

struct SumItems {
  KOKKOS_FUNCTION void operator()(Index i, Index& sum) const { sum += item(i); }
  KOKKOS_FUNCTION void operator()(Tag, Index i, Index& sum) const { sum -= item(i); }
};

template <class Expected>
struct RequiresIndexType {
  template <class Given>
  KOKKOS_FUNCTION void operator()(Given, int& matches) const {
    matches += std::is_same_v<Given, Expected> ? 1 : 0;
  }
};

template <class Policy>
Index sum_under(Policy const& policy) {
  Index sum = -1;
  sumac::parallel_reduce(policy, SumItems{}, sum);
  return sum;
}

}  // namespace

TEST_CASE("The functor runs exactly once for each index of a range") {
  for (Index const size : edge_sizes()) {
    Index const begin = -size / 3;
    Kokkos::View<int*> const visits("visits", size);
    Index sum = -1;
    sumac::parallel_reduce(
        "visit", Range(begin, begin + size),
        KOKKOS_LAMBDA(Index i, Index & s) {
          Kokkos::atomic_inc(&visits(i - begin));
          s += item(i);
        },
        sum);
    CAPTURE(size);
    CHECK(sum == item_sum(begin, begin + size));
    CHECK(std::ranges::count(to_vector(visits), 1) == size);
  }
}

TEST_CASE("A range may have any traits") {
  using Kokkos::RangePolicy;
  Index const expected = item_sum(5, 100003);
  CHECK(sum_under(RangePolicy<>(5, 100003)) == expected);
  CHECK(sum_under(RangePolicy<Tag>(5, 100003)) == -expected);
  CHECK(sum_under(RangePolicy<Kokkos::IndexType<int>>(5, 100003)) == expected);
  CHECK(sum_under(RangePolicy<Kokkos::Schedule<Kokkos::Dynamic>>(
            5, 100003, Kokkos::ChunkSize(100))) == expected);
  CHECK(sum_under(RangePolicy<Kokkos::LaunchBounds<96, 2>>(5, 100003)) == expected);
  CHECK(sum_under(RangePolicy<Kokkos::LaunchBounds<8>>(5, 100003)) == expected);
  CHECK(sum_under(Kokkos::Experimental::prefer(
            RangePolicy<>(5, 100003), Kokkos::Experimental::DesiredOccupancy(50))) == expected);
  CHECK(sum_under(RangePolicy<Kokkos::DefaultHostExecutionSpace>(5, 100003)) == expected);
}

TEST_CASE("A policy keeps its index type, and a count has 64 bits") {
  int matches = 0;
  sumac::parallel_reduce(Kokkos::RangePolicy<Kokkos::IndexType<std::int16_t>>(0, 100),
                         RequiresIndexType<std::int16_t>{}, matches);
  CHECK(matches == 100);
  sumac::parallel_reduce(100U, RequiresIndexType<std::int64_t>{}, matches);
  CHECK(matches == 100);
}

TEST_CASE("A count of 10^10 ones is 10^10", "[long]") {
  Index ones = 0;
  Index last = 0;
  sumac::parallel_reduce(10'000'000'000, KOKKOS_LAMBDA(Index, Index & count) { ++count; }, ones);
  sumac::parallel_reduce(
      Range(Index{1} << 40, (Index{1} << 40) + 5000),
      KOKKOS_LAMBDA(Index i, Index & most) { most = Kokkos::max(most, i); },
      Kokkos::Max<Index>(last));
  CHECK(ones == 10'000'000'000);
  CHECK(last == (Index{1} << 40) + 4999);
}

TEST_CASE("A range may end at the last value of the functor's index type") {
  Index const end = Index{std::numeric_limits<int>::max()} + 1;
  for (Index const size : {64, 1001}) {
    Index sum = 0;
    sumac::parallel_reduce(
        Range(end - size, end), KOKKOS_LAMBDA(int i, Index& s) { s += item(i); }, sum);
    CHECK(sum == item_sum(end - size, end));
  }
}

#ifndef SUMAC_DETAIL_BACKEND
TEST_CASE("A host execution space takes a plain lambda") {
  std::vector<int> const values{1, 2, 3, 4};
  int sum = 0;
  sumac::parallel_reduce(
      Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(0, 4),
      [&](int i, auto& s) { s += values[i]; }, sum);
  CHECK(sum == 10);
}
#endif

#ifdef KOKKOS_ENABLE_CUDA
TEST_CASE("A lambda may be for the device alone") {
  Index sum = 0;
  sumac::parallel_reduce(1000, [=] __device__(int i, Index& s) { s += item(i); }, sum);
  CHECK(sum == item_sum(0, 1000));
}
#endif

TEST_CASE("A functor may be larger than a kernel's arguments, and may use wide atomics") {
  Kokkos::Array<Index, 1500> table{};
  for (Index i = 0; i < 1500; ++i) table[i] = item(i);
  Kokkos::View<Kokkos::complex<double>> const total("total");
  Index sum = 0;
  sumac::parallel_reduce(
      1500,
      KOKKOS_LAMBDA(Index i, Index & s) {
        s += table[i];
        Kokkos::atomic_add(&total(), Kokkos::complex<double>(1, 2));
      },
      sum);
  CHECK(sum == item_sum(0, 1500));
  CHECK(to_host(total)() == Kokkos::complex<double>(1500, 3000));
}
