// SPDX-License-Identifier: BSD-3-Clause

// A Kokkos::Array of accumulators in each shape of work, and outputs with columns or with a total.

#include <sumac/sumac.hpp>
#include <vector>

#include "../support/common.hpp"
#include "../support/thrown.hpp"

using namespace test;

namespace {

using Pair = Kokkos::Array<double, 2>;

struct ItemAndOne {
  KOKKOS_FUNCTION Pair operator()(Index i) const { return {static_cast<double>(item(i)), 1}; }
};

struct ItemInColumn {
  KOKKOS_FUNCTION Index operator()(Index i, int column) const { return item(i) * column; }
};

struct InTurn {
  Index bins;
  KOKKOS_FUNCTION auto operator()(Index i) const { return Kokkos::pair{i % bins, ItemAndOne{}(i)}; }
};

}  // namespace

TEMPLATE_TEST_CASE("An array of sums gives what each would alone", "", sumac::Sum<double>,
                   sumac::CompensatedSum<double>, sumac::ExactSum<double>) {
  using A = Kokkos::Array<TestType, 2>;
  constexpr Index count = 5000;
  A const total = sumac::transform_reduce<A>(count, ItemAndOne{});
  REQUIRE(total[0].value() == static_cast<double>(item_sum(0, count)));
  REQUIRE(total[1].value() == count);

  Kokkos::View<Pair*> const halves("halves", 2);
  sumac::reduce_segments<A>(Exec(), to_device<Index>({0, 3, count}), ItemAndOne{}, halves);
  REQUIRE(to_vector(halves)[1][0] == static_cast<double>(item_sum(3, count)));
  REQUIRE(to_vector(halves)[1][1] == count - 3);

  for (Index const bins : {4, 20000}) {
    std::vector<Pair> expected(bins);
    for (Index i = 0; i < count; ++i) {
      expected[i % bins][0] += static_cast<double>(item(i));
      expected[i % bins][1] += 1;
    }
    Kokkos::View<Pair*> const out("out", bins);
    sumac::reduce_bins<A>(count, InTurn{bins}, out);
    auto const found = to_vector(out);
    REQUIRE(std::equal(found.begin(), found.end(), expected.begin(),
                       [](Pair a, Pair b) { return a[0] == b[0] && a[1] == b[1]; }));
  }
}

TEST_CASE("Each accumulator of an array gets the location, or the weight") {
  auto const in = to_device<Pair>({{1, 9}, {7, 2}, {3, 3}});
  auto const peaks = sumac::reduce<Kokkos::Array<sumac::MaxLoc<double>, 2>>(Exec(), in);
  REQUIRE(peaks[0].location() == 1);
  REQUIRE(peaks[1].location() == 0);

  auto const moments = sumac::transform_reduce<Kokkos::Array<sumac::Moments<double>, 2>>(
      2, KOKKOS_LAMBDA(Index i) { return sumac::weighted(in(i), 1.0 + static_cast<double>(i)); });
  REQUIRE_THAT(moments[0].mean(), WithinRel(5.0, 1e-15));
  REQUIRE_THAT(moments[1].mean(), WithinRel(13.0 / 3, 1e-15));
}

TEST_CASE("A total in an array that does not fit its output is an error") {
  using Bytes = Kokkos::Array<std::int8_t, 2>;
  auto const in = to_device<Bytes>({{1, 100}, {1, 100}});
  REQUIRE_THAT(eventual_error_of([&] {
                 sumac::reduce<Kokkos::Array<sumac::Sum<std::int8_t>, 2>>(
                     Exec(), in, Kokkos::View<Bytes>("total"));
               }),
               ContainsSubstring("200"));
}

TEST_CASE("Segments fill each column of an output") {
  std::vector<Index> const offsets{0, 0, 5, 700, 701};
  Kokkos::View<Index**> const out("out", 4, 3);
  sumac::reduce_segments<sumac::Sum<Index>>(Exec(), to_device(offsets), ItemInColumn{}, out);
  auto const found = to_host(out);
  for (int s = 0; s < 4; ++s) {
    for (int k = 0; k < 3; ++k) REQUIRE(found(s, k) == k * item_sum(offsets[s], offsets[s + 1]));
  }
  REQUIRE_THAT(eventual_error_of([&] {
                 sumac::reduce_segments<sumac::Sum<Index>>(
                     Exec(), to_device<Index>({0, 9, 5, 9, 9}), ItemInColumn{}, out);
               }),
               ContainsSubstring("offsets"));
  REQUIRE_NOTHROW(sumac::fence(Exec()));
}

TEST_CASE("An exclusive scan leaves its total in one more output, also in place") {
  for (Index const count : {0, 1, 33, 10000}) {
    std::vector<int> items(count + 1, -1);
    std::vector<int> expected(count + 1);
    for (Index i = 0; i < count; ++i)
      expected[i + 1] = expected[i] + (items[i] = static_cast<int>(item(i)));
    auto const offsets = to_device(items);
    int total = -1;
    sumac::exclusive_scan<sumac::Sum<int>>(
        Exec(), Kokkos::subview(offsets, std::pair{Index{0}, count}), offsets, total);
    REQUIRE(to_vector(offsets) == expected);
    REQUIRE(total == expected.back());
  }
  auto const large = to_device<int>({2'000'000'000, 2'000'000'000});
  REQUIRE_THAT(eventual_error_of([&] {
                 sumac::exclusive_scan<sumac::Sum<int>>(Exec(), large,
                                                        Kokkos::View<int*>("offsets", 3));
               }),
               ContainsSubstring("2147483647"));
  REQUIRE_THAT(error_of([&] {
                 sumac::exclusive_scan<sumac::Sum<int>>(Exec(), large,
                                                        Kokkos::View<int*>("offsets", 4));
               }),
               ContainsSubstring("2 items and 4 outputs"));
}
