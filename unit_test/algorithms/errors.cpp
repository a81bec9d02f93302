// SPDX-License-Identifier: BSD-3-Clause

// Misuse is an error in every build type, and leaves the results as they were.

#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/reducers.hpp"
#include "../support/thrown.hpp"

using namespace test;

namespace {

struct CountWithInt {
  KOKKOS_FUNCTION void operator()(int, Index& count) const { ++count; }
};

struct CountWithShortColumn {
  KOKKOS_FUNCTION void operator()(int, short, Index& count) const { ++count; }
};

struct Identity {
  KOKKOS_FUNCTION Index operator()(Index i) const { return i; }
};

}  // namespace

TEST_CASE("An index that the functor would narrow is refused") {
  Index count = 7;
  CHECK_THAT(
      error_of([&] { sumac::parallel_reduce("cells", 3'000'000'000, CountWithInt{}, count); }),
      ContainsSubstring("\"cells\"") && ContainsSubstring("2999999999") &&
          ContainsSubstring("2147483647") && ContainsSubstring("std::int64_t"));
  CHECK_THAT(error_of([&] {
               sumac::parallel_reduce(MDRange<2>({0, 0}, {2, 40000}), CountWithShortColumn{},
                                      count);
             }),
             ContainsSubstring("32767"));
  CHECK(count == 7);
}

TEST_CASE("A location that the accumulator would narrow is refused") {
  using Narrow = sumac::MaxLoc<Index, std::int8_t>;
  CHECK(sumac::transform_reduce<Narrow>(128, Identity{}).location() == 127);
  CHECK_THAT(error_of([] { return sumac::transform_reduce<Narrow>(129, Identity{}); }),
             ContainsSubstring("location type"));
  CHECK_THAT(
      error_of([] { return sumac::reduce<Narrow>(Exec(), Kokkos::View<Index**>("v", 12, 12)); }),
      ContainsSubstring("143"));
}

TEST_CASE("A function that makes its own locations may have any number of indices") {
  using Narrow = sumac::MaxLoc<Index, std::int8_t>;
  auto const found = sumac::transform_reduce<Narrow>(
      1000, KOKKOS_LAMBDA(Index i) {
        Narrow one;
        one.add(i, static_cast<std::int8_t>(i % 4));
        return one;
      });
  CHECK(found.location() == 3);
}

TEST_CASE("A negative count or length is refused") {
  Index count = 7;
  double bins[2] = {7, 7};
  CHECK_THAT(error_of([&] { sumac::parallel_reduce(-1, CountWithInt{}, count); }),
             ContainsSubstring("count is -1"));
  CHECK_THAT(error_of([&] { sumac::parallel_reduce(5, Histogram{-2}, bins); }),
             ContainsSubstring("value_count is -2"));
  CHECK((count == 7 && bins[0] == 7));
}

TEST_CASE("A result that cannot hold the value is refused") {
  Kokkos::View<double*> const too_short("short", 4);
  Kokkos::View<double*, Kokkos::LayoutStride> const strided("strided", Kokkos::LayoutStride(5, 2));
  double array[4] = {};
  CHECK_THAT(error_of([&] { sumac::parallel_reduce(9, Histogram{5}, too_short); }),
             ContainsSubstring("5 values but its result holds 4"));
  CHECK_THAT(error_of([&] { sumac::parallel_reduce(9, Histogram{5}, array); }),
             ContainsSubstring("holds 4"));
  CHECK_THAT(error_of([&] { sumac::parallel_reduce(9, Histogram{5}, strided); }),
             ContainsSubstring("contiguous"));
  CHECK_THAT(error_of([&] { sumac::parallel_reduce(9, CountWithInt{}, Kokkos::View<Index>()); }),
             ContainsSubstring("no memory"));
  CHECK_THAT(
      error_of([] { return sumac::reduce<sumac::Sum<int>>(Exec(), Kokkos::View<int[3]>()); }),
      ContainsSubstring("no memory"));
  CHECK(to_vector(too_short) == std::vector<double>(4));
}
