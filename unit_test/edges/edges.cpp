// SPDX-License-Identifier: BSD-3-Clause

#include <algorithm>
#include <cmath>
#include <limits>
#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/thrown.hpp"

using namespace test;

namespace {

template <class Edges>
void check_edges(Edges const& edges) {
  for (int k = 0; k <= edges.size(); ++k) {
    CAPTURE(k, edges.edge(k));
    REQUIRE(edges(edges.edge(k)) == (k == edges.size() ? -1 : k));
    REQUIRE(edges(std::nextafter(edges.edge(k), -inf)) == k - 1);
  }
  CHECK((edges(quiet_nan) == -1 && edges(inf) == -1 && edges(-inf) == -1));
}

template <class Edges, class X>
struct FindBins {
  Edges edges;
  Kokkos::View<X*> coordinates;
  Kokkos::View<int*> bins;
  KOKKOS_FUNCTION void operator()(Index i) const { bins(i) = edges(coordinates(i)); }
};

template <class Edges, class X>
std::vector<int> bins_in_kernel(Edges const& edges, std::vector<X> const& coordinates) {
  Kokkos::View<int*> const bins("bins", coordinates.size());
  Kokkos::parallel_for(Range(0, bins.size()),
                       FindBins<Edges, X>{edges, to_device(coordinates), bins});
  return to_vector(bins);
}

using sumac::EdgeOptions;
using sumac::Outside;

/// The bin by the manual's words, from the edges as they are without options.
int bin_by_definition(std::vector<double> const& plain, EdgeOptions options, double x) {
  if (std::isnan(x)) return -1;
  auto const bins = static_cast<int>(plain.size()) - 1;
  auto bin = static_cast<int>(std::ranges::upper_bound(plain, x) - plain.begin()) - 1;
  if (options.closed && x == plain.back()) bin = bins - 1;
  if (options.outside == Outside::own_bins) return bin + 1;
  if (options.outside == Outside::clamp) return std::clamp(bin, 0, bins - 1);
  return bin == bins ? -1 : bin;
}

template <class Edges>
std::vector<double> table_of(Edges const& edges) {
  std::vector<double> table;
  for (int k = 0; k <= edges.size(); ++k) table.push_back(edges.edge(k));
  return table;
}

template <class Edges, class... Arguments>
void check_every_option(Arguments const&... arguments) {
  std::vector<double> const plain = table_of(Edges(arguments...));
  std::vector<double> coordinates{0.0, -0.0, 1e308, -1e308, inf, -inf, quiet_nan, -quiet_nan};
  for (double const x : plain)
    coordinates.insert(coordinates.end(), {std::nextafter(x, -inf), x, std::nextafter(x, inf)});
  for (Outside const outside : {Outside::skip, Outside::clamp, Outside::own_bins}) {
    for (bool const closed : {false, true}) {
      CAPTURE(plain, outside, closed);
      Edges edges;
      edges = Edges(arguments..., {.outside = outside, .closed = closed});
      std::vector<double> table = plain;
      if (outside == Outside::own_bins) {
        table.insert(table.begin(), -inf);
        table.push_back(inf);
      }
      CHECK(table_of(edges) == table);
      std::vector<int> expected;
      for (double const x : coordinates) {
        expected.push_back(bin_by_definition(plain, {outside, closed}, x));
        REQUIRE(edges(x) == expected.back());
        // A GPU gets here with -0 turned into 0.
        if constexpr (std::is_same_v<Edges, sumac::UniformEdges>)
          REQUIRE(sumac::detail::Internals::bin_without_branches(edges, x + 0.0) ==
                  expected.back());
      }
      CHECK(bins_in_kernel(edges, coordinates) == expected);
    }
  }
}

}  // namespace

TEST_CASE("An edge is the double nearest to the true one") {
  CHECK(bins_in_kernel(sumac::UniformEdges(0, 100, 22), std::vector{50.0}) == std::vector{11});
  CHECK(bins_in_kernel(sumac::UniformEdges(2, 2280, 8296), std::vector{337}) == std::vector{1220});
  CHECK(bins_in_kernel(sumac::UniformEdges(0, 1, 10), std::vector{0.3}) == std::vector{3});

  // With whole ends, one correctly rounded division gives it.
  auto random = seeded(2);
  for (int round = 0; round < 40; ++round) {
    Index const lowest = pick(random, -1000, 1000);
    Index const highest = lowest + pick(random, 1, 3000);
    Index const bins = pick(random, 1, 500);
    CAPTURE(lowest, highest, bins);
    std::vector<double> coordinates;
    std::vector<int> expected;
    for (int k = 0; k < bins; ++k) {
      double const edge =
          static_cast<double>(lowest * (bins - k) + highest * k) / static_cast<double>(bins);
      coordinates.insert(coordinates.end(), {std::nextafter(edge, -inf), edge});
      expected.insert(expected.end(), {k - 1, k});
    }
    sumac::UniformEdges const edges(static_cast<double>(lowest), static_cast<double>(highest),
                                    bins);
    REQUIRE(bins_in_kernel(edges, coordinates) == expected);
  }
}

TEST_CASE("A coordinate that no double holds still finds its bin") {
  constexpr Index start = 1'700'000'000'000'000'000;
  std::vector<Index> const times{start - 1, start, start + 999'999'999'999'999,
                                 start + 1'000'000'000'000'000, INT64_MAX};
  std::vector const expected{-1, 0, 0, 1, -1};
  CHECK(bins_in_kernel(sumac::UniformEdges(1.7e18, 1.702e18, 2), times) == expected);
  CHECK(bins_in_kernel(sumac::ExplicitEdges({1.7e18, 1.701e18, 1.702e18}), times) == expected);
  constexpr Index first = start + 200;
  CHECK(sumac::UniformEdges(first, first + 1'000'000'000, 10)(first) == 0);
  CHECK(sumac::ExplicitEdges(to_device<Index>({start, first + 1000, 2 * start}))(first + 1000) ==
        1);
  CHECK(sumac::LogEdges(1, 0x1p64, 64)(UINT64_MAX) == 63);
  CHECK(sumac::UniformEdges(0, 2, 2)(std::nextafter(1.0L, 0.0L)) == 0);
  CHECK(sumac::UniformEdges(0, 2, 2)(-std::numeric_limits<long double>::min()) == -1);
}

TEST_CASE("A bin is closed on the left, to the last bit") {
  auto random = seeded(10);
  for (double const x : random_reals(11, 40)) {
    check_edges(sumac::UniformEdges(x * 1e3, x * 1e3 + std::exp(8 * x), pick(random, 1, 300)));
    check_edges(sumac::LogEdges(std::exp(x), 50, pick(random, 1, 30)));
  }
  check_edges(sumac::ExplicitEdges({-2, 0.5, 0.75, 1e9}));
  check_edges(sumac::ExplicitEdges(to_device<float>({1, 2})));
  CHECK(sumac::LogEdges(1e-3, 1e5, 8).edge(6) == 1000);
}

TEST_CASE("Logarithmic edges find the bins that a search of their table does") {
  constexpr double largest = std::numeric_limits<double>::max();
  for (sumac::LogEdges const& edges :
       {sumac::LogEdges(1e-3, 1e3, 256), sumac::LogEdges(0x1p-1022, largest, 1),
        sumac::LogEdges(1e-300, 1e300, 5000), sumac::LogEdges(1e-320, 1, 100),
        sumac::LogEdges(5e-324, largest, 1), sumac::LogEdges(5e-324, largest, 2000),
        sumac::LogEdges(1, 0x1p64, 64), sumac::LogEdges(1.9, 500, 30000),
        sumac::LogEdges(1, 1 + 0x1p-46, 50), sumac::LogEdges(1, 1 + 1e-12, 100)}) {
    std::vector<double> coordinates{0.0, -0.0, -1,        5e-324,    largest,
                                    inf, -inf, quiet_nan, -quiet_nan};
    for (int k = 0; k <= edges.size(); ++k) {
      double const edge = edges.edge(k);
      coordinates.insert(coordinates.end(),
                         {edge, std::nextafter(edge, 0), -edge, edge / 2 + edges.edge(k / 2) / 2});
    }
    auto const expected = bins_in_kernel<sumac::ExplicitEdges>(edges, coordinates);
    CAPTURE(edges.edge(0), edges.size());
    CHECK(std::ranges::equal(bins_in_kernel(edges, coordinates), expected));
    CHECK(std::ranges::equal(coordinates, expected, {}, edges));
  }
}

TEST_CASE("Options decide the bins at and beyond the ends, and no others") {
  constexpr double largest = std::numeric_limits<double>::max();
  for (int const bins : {1, 2, 7, 100}) {
    for (auto const& [lowest, highest] :
         {std::pair(0.0, 1.0), {-3.0, 0.0}, {-0.7, 0.1}, {-0.1, 1e9}, {1.0, largest}})
      check_every_option<sumac::UniformEdges>(lowest, highest, bins);
    for (auto const& [lowest, highest] :
         {std::pair(1.0, 4.0), {1e-3, 1e3}, {5e-324, largest}, {1e-320, 1e-310}})
      check_every_option<sumac::LogEdges>(lowest, highest, bins);
  }
  check_every_option<sumac::ExplicitEdges>(std::vector{-2.0, 0.0});
  check_every_option<sumac::ExplicitEdges>(std::vector{-inf, 0.5, 0.75, inf});
  check_every_option<sumac::ExplicitEdges>(to_device<float>({1, 2, 5}));
}

TEST_CASE("A closed top ends at the number that was given, though no double holds it") {
  constexpr Index start = 1'700'000'000'000'000'000;
  constexpr EdgeOptions options{.outside = Outside::own_bins, .closed = true};
  for (Index const top : {start + 1'024'000'000, start + 1'024'000'100}) {
    std::vector<Index> const times{start - 1, top - 1, top, top + 1, top + 256, INT64_MAX};
    std::vector const expected{0, 2, 2, 3, 3, 3};
    CHECK(bins_in_kernel(sumac::UniformEdges(start, top, 2, options), times) == expected);
    CHECK(bins_in_kernel(sumac::LogEdges(start, top, 2, options), times) == expected);
    CHECK(bins_in_kernel(sumac::ExplicitEdges(to_device<Index>({start, start + 256, top}), options),
                         times) == expected);
  }
  sumac::UniformEdges const to_zero(-2, 0, 2, {.closed = true});
  CHECK(to_zero(0.0L) == 1);
  CHECK(to_zero(std::numeric_limits<long double>::min()) == -1);
  CHECK(sumac::UniformEdges(0, UINT64_MAX, 4, {.closed = true})(UINT64_MAX) == 3);
  CHECK(sumac::ExplicitEdges({0, 1}, {.closed = true})(1) == 0);
}

TEMPLATE_TEST_CASE("Default edges have no bins", "", sumac::UniformEdges, sumac::LogEdges,
                   sumac::ExplicitEdges) {
  TestType const edges;
  std::vector const coordinates{0.0, -0.0, 1.0, -1.0, -2.0, inf, -inf, quiet_nan};
  CHECK(edges.size() == 0);
  CHECK(edges.edge(0) == 0);
  CHECK(edges(INT64_MAX) == -1);
  CHECK(std::ranges::count(coordinates, -1, edges) == std::ssize(coordinates));
  CHECK(bins_in_kernel(edges, coordinates) == std::vector(coordinates.size(), -1));
}

TEST_CASE("Edges that do not increase are refused") {
  CHECK_THAT(error_of([] { return sumac::UniformEdges(1, 1, 5); }), ContainsSubstring("increase"));
  CHECK_THAT(error_of([] { return sumac::UniformEdges(0, inf, 5); }), ContainsSubstring("finite"));
  CHECK_THAT(error_of([] { return sumac::UniformEdges(0, 1, 0); }), ContainsSubstring("0 bins"));
  CHECK_THAT(error_of([] { return sumac::UniformEdges(0, 1, INT32_MAX - 1, {Outside::own_bins}); }),
             ContainsSubstring("1 to 2147483644"));
  CHECK_THAT(error_of([] { return sumac::UniformEdges(1e16, 1e16 + 4, 100); }),
             ContainsSubstring("too narrow"));
  CHECK_THAT(error_of([] { return sumac::LogEdges(0, 1, 5); }), ContainsSubstring("positive"));
  CHECK_THAT(error_of([] { return sumac::ExplicitEdges({0, 2, 2, 3}); }),
             ContainsSubstring("edge 1 is 2 and the next is 2"));
  CHECK_THAT(error_of([] { return sumac::ExplicitEdges({0, quiet_nan, 3}); }),
             ContainsSubstring("increase"));
}
