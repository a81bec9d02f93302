// SPDX-License-Identifier: BSD-3-Clause

// transform_reduce and reduce.

#include <algorithm>
#include <numeric>
#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/reducers.hpp"

using namespace test;

namespace {

using Cell = Kokkos::Array<Index, 3>;

/// Checks a rank-3 View against loops over a copy of it, in which ties abound.
template <class View>
void check_view(View const& view) {
  Kokkos::View<int***, Kokkos::LayoutRight> const copy("copy", view.extent(0), view.extent(1),
                                                       view.extent(2));
  Kokkos::deep_copy(copy, view);
  auto const row_major = to_vector(copy);
  Index const first_max = std::ranges::max_element(row_major) - row_major.begin();

  Exec const exec;
  auto const flat = sumac::reduce<sumac::MaxLoc<int>>(exec, view);
  auto const cell = sumac::reduce<sumac::MaxLoc<int, Cell>>("cell", exec, view);
  REQUIRE(sumac::reduce<sumac::Sum<Index>>(exec, view).value() ==
          std::accumulate(row_major.begin(), row_major.end(), Index{0}));
  REQUIRE(flat.empty() == row_major.empty());
  if (row_major.empty()) return;
  auto const [i, j, k] = cell.location();
  REQUIRE(flat.location() == first_max);
  REQUIRE((i * view.extent_int(1) + j) * view.extent_int(2) + k == first_max);
}

}  // namespace

TEST_CASE("transform_reduce adds what the function returns") {
  auto const sum = sumac::transform_reduce<sumac::Sum<Index>>(
      "items", 10000, KOKKOS_LAMBDA(Index i) { return item(i); });
  CHECK(sum.value() == item_sum(0, 10000));
  auto const interval = sumac::transform_reduce<Interval>(
      MDRange<2>({1, 1}, {4, 9}), KOKKOS_LAMBDA(int i, int j) { return i * j; });
  CHECK((interval.lo == 1 && interval.hi == 24));
}

TEST_CASE("transform_reduce gives the index only to accumulators that locate") {
  auto const line = sumac::transform_reduce<sumac::MinLoc<Index>>(
      Range(1000, 2000), KOKKOS_LAMBDA(Index i) { return (i - 1234) * (i - 1234); });
  CHECK(line.location() == 1234);

  using Located = sumac::MaxLoc<int, Kokkos::Array<int, 2>>;
  auto const box = sumac::transform_reduce<Located>(
      MDRange<2>({3, 5}, {50, 60}), KOKKOS_LAMBDA(int i, int j) { return i + j >= 70 ? 1 : 0; });
  CHECK(box.location() == Kokkos::Array<int, 2>{11, 59});

  // Moments::add takes a second argument too, but that is a weight.
  auto const moments =
      sumac::transform_reduce<sumac::Moments<double>>(100, KOKKOS_LAMBDA(Index) { return 1.0; });
  CHECK(moments.weight() == 100);
}

TEST_CASE("transform_reduce merges a returned accumulator") {
  auto const found = sumac::transform_reduce<sumac::MinLoc<double>>(
      100, KOKKOS_LAMBDA(Index i) {
        sumac::MinLoc<double> one;
        if (i % 2 == 1) one.add(Kokkos::abs(static_cast<double>(i) - 40), 5000 + i);
        return one;
      });
  CHECK(found.location() == 5039);
}

TEMPLATE_TEST_CASE("reduce takes any subview of any layout", "", Kokkos::LayoutLeft,
                   Kokkos::LayoutRight) {
  auto random = seeded(4);
  Kokkos::View<int***, TestType> const whole("whole", 40, 9, 70);
  auto const host = Kokkos::create_mirror_view(whole);
  std::generate_n(host.data(), host.size(), [&] { return pick(random, 0, 50); });
  Kokkos::deep_copy(whole, host);

  check_view(whole);
  for (int trial = 0; trial < 40; ++trial) {
    auto const part = [&](int d) {
      Index const begin = pick(random, 0, whole.extent_int(d) - 1);
      return pick(random, 0, 2) == 0 ? std::pair<Index, Index>(0, whole.extent(d))
                                     : std::pair(begin, pick(random, begin, whole.extent_int(d)));
    };
    CAPTURE(trial);
    check_view(Kokkos::subview(whole, part(0), part(1), part(2)));
  }
  check_view(Kokkos::View<int const***, Kokkos::LayoutStride>(
      whole.data(), Kokkos::LayoutStride(5, 7, 11, 35, 7, 1)));
  // As many elements as its span, though some coincide and others are skipped.
  check_view(Kokkos::View<int const***, Kokkos::LayoutStride>(
      whole.data(), Kokkos::LayoutStride(2, 1, 2, 1, 2, 5)));
}

TEST_CASE("reduce takes Views of rank 0, 1 and 8, and Views of accumulators") {
  Exec const exec;
  Kokkos::View<int********> const wide("wide", 2, 3, 2, 2, 1, 2, 3, 4);
  Kokkos::deep_copy(wide, 2);
  CHECK(sumac::reduce<sumac::Sum<int>>(exec, wide).value() == 2 * 576);

  auto const values = to_device<int>({5, 100, 3, 100, 4, 100});
  CHECK(sumac::reduce<sumac::Sum<int>>(exec, Kokkos::subview(values, 2)).value() == 3);
  Kokkos::View<int*, Kokkos::LayoutStride> const every_other(values.data(),
                                                             Kokkos::LayoutStride(3, 2));
  CHECK(sumac::reduce<sumac::Sum<int>>(exec, every_other).value() == 12);
  CHECK(sumac::reduce<sumac::MinLoc<int>>(exec, every_other).location() == 1);
  CHECK(sumac::reduce<sumac::Sum<int>>(exec, Kokkos::View<int*>()).value() == 0);

  auto const merged = sumac::reduce<Interval>(exec, to_device<Interval>({{1, 2}, {}, {-3, 0}}));
  CHECK((merged.lo == -3 && merged.hi == 2));
}
