// SPDX-License-Identifier: BSD-3-Clause

// What a GPU puts in an accumulator's place, or between it and its items.

#include <algorithm>
#include <catch2/generators/catch_generators.hpp>
#include <numeric>
#include <sumac/linalg/blas.hpp>
#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/exact_cases.hpp"

using namespace test;

namespace {

enum class Order : std::uint8_t { random, rising, falling, equal, worst };

std::vector<double> items_in(Order order, Index count) {
  std::vector<double> items(count, order == Order::worst ? -inf : 1);
  if (order == Order::equal || order == Order::worst) return items;
  for (Index i = 0; i < count; ++i) items[i] = static_cast<double>(item(i));
  if (order != Order::random) std::ranges::sort(items);
  if (order == Order::falling) std::ranges::reverse(items);
  return items;
}

template <std::size_t K>
void check_top(std::vector<double> const& items) {
  std::vector<Index> best(items.size());
  std::iota(best.begin(), best.end(), 0);
  std::ranges::sort(best, {}, [&](Index i) { return std::pair(-items[i], i); });
  best.resize(std::min(K, best.size()));

  auto const top = sumac::reduce<sumac::TopK<double, K>>(Exec(), to_device(items));
  std::vector<Index> found;
  for (int k = 0; k < top.size(); ++k) {
    found.push_back(top.location(k));
    REQUIRE(top.value(k) == items.at(top.location(k)));
  }
  REQUIRE(found == best);
}

struct Cell {
  KOKKOS_FUNCTION int operator()(Index i, Index j) const {
    return static_cast<int>(item(1000 * i + j));
  }
};

struct InRows {
  Terms terms;
  Index row;

  KOKKOS_FUNCTION double operator()(Index i, Index j) const { return terms(i * row + j); }
};

template <class T>
std::vector<T> terms_of(Terms const& terms) {
  std::vector<T> all(terms.count);
  for (Index i = 0; i < terms.count; ++i) all[i] = static_cast<T>(terms(i));
  return all;
}

}  // namespace

TEST_CASE("TopK finds the first of the best items, however they are sorted") {
  Order const order =
      GENERATE(Order::random, Order::rising, Order::falling, Order::equal, Order::worst);
  for (Index const count : {0, 1, 63, 257, on_gpu && !few_teams() ? 5000011 : 9001}) {
    CAPTURE(order, count);
    auto const items = items_in(order, count);
    check_top<1>(items);
    check_top<8>(items);
    // Emulated lanes take long over each item that enters.
    if (count < 1000 || on_gpu || order == Order::random) check_top<100>(items);
  }
  // Several steps of the grid, between which the warps of a block raise their floor.
  check_top<20>(items_in(order, 50021));
}

TEST_CASE("A large value reaches a View on the device whole") {
  using Top = sumac::TopK<double, 40>;
  auto const items = items_in(Order::rising, 1000);
  Kokkos::View<Top, Exec> const result("result");
  sumac::reduce<Top>(Exec(), to_device(items), result);
  Top const top = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), result)();
  REQUIRE(top.size() == 40);
  for (int k = 0; k < 40; ++k) CHECK(top.value(k) == items[999 - k]);
}

TEST_CASE("TopK over a box gives the cells of the best items") {
  using Location = Kokkos::Array<Index, 2>;
  std::vector<std::array<Index, 3>> cells;
  for (Index i = -3; i < 97; ++i) {
    for (Index j = 5; j < 136; ++j) cells.push_back({-Cell{}(i, j), i, j});
  }
  std::ranges::sort(cells);
  auto const top = sumac::transform_reduce<sumac::TopK<int, 40, Location>>(
      MDRange<2, Kokkos::IndexType<Index>>({-3, 5}, {97, 136}), Cell{});
  REQUIRE(top.size() == 40);
  for (int k = 0; k < 40; ++k)
    REQUIRE(std::array<Index, 3>{-top.value(k), top.location(k)[0], top.location(k)[1]} ==
            cells[k]);
}

TEMPLATE_TEST_CASE("Narrow elements count once, wherever they start and end", "", std::int8_t,
                   std::uint16_t) {
  std::vector<TestType> items(100003);
  for (std::size_t i = 0; i < items.size(); ++i)
    items[i] = static_cast<TestType>(item(static_cast<Index>(i)));
  auto const all = to_device(items);
  auto random = seeded(15);
  for (int trial = 0; trial < 60; ++trial) {
    Index const first = pick(random, 0, 40);
    Index const end = trial < 3 ? std::ssize(items) - trial : first + pick(random, 0, 100);
    CAPTURE(first, end);
    auto const part = Kokkos::subview(all, std::pair(first, end));
    REQUIRE(sumac::reduce<sumac::Sum<Index>>(Exec(), part).value() ==
            std::accumulate(items.begin() + first, items.begin() + end, Index{0}));
  }
}

// The host's plain `add`, which the tests against MPFR vouch for, is the oracle.
TEST_CASE("Exact sums of floats, rows, columns and products keep every bit") {
  auto const [lowest, highest] =
      GENERATE(std::pair(1020, 1025), std::pair(870, 1140), std::pair(0, 2000));
  constexpr Index row = 1201;
  constexpr Index rows = 37;
  Terms const terms{3, row * rows, static_cast<std::uint64_t>(lowest),
                    static_cast<std::uint64_t>(highest), true};
  CAPTURE(lowest, highest);
  using Exact = sumac::ExactSum<double>;
  std::vector<Exact> by_row(rows);
  std::vector<Exact> by_column(row);
  for (Index i = 0; i < terms.count; ++i) {
    by_row[i / row].add(terms(i));
    by_column[i % row].add(terms(i));
  }
  auto const check = [](Kokkos::View<double*> const& out, std::vector<Exact> const& expected) {
    CHECK(std::ranges::equal(to_vector(out), expected, {}, {}, &Exact::value));
    Kokkos::deep_copy(out, 0);
  };
  MDRange<2> const box({0, 0}, {rows, row});
  Kokkos::View<double*> const few("few", rows);
  Kokkos::View<double*> const many("many", row);
  sumac::reduce_axes<Exact, 1>(box, InRows{terms, row}, few);
  check(few, by_row);
  sumac::reduce_axes<Exact, 0>(box, InRows{terms, row}, many);
  check(many, by_column);
  std::vector<Index> offsets;
  for (Index i = 0; i <= rows; ++i) offsets.push_back(i * row);
  sumac::reduce_segments<Exact>(Exec(), to_device(offsets), terms, few);
  check(few, by_row);
  if (lowest == 0) return;

  auto const floats = terms_of<float>(terms);
  auto const doubles = terms_of<double>(terms);
  std::vector const reversed(doubles.rbegin(), doubles.rend());
  sumac::ExactSum<float> of_floats;
  Exact products;
  Exact squares;
  for (Index i = 0; i < terms.count; ++i) {
    of_floats.add(floats[i]);
    products.add_product(doubles[i], reversed[i]);
    squares.add_product(doubles[i], doubles[i]);
  }
  namespace blas = sumac::blas::reproducible;
  CHECK(sumac::reduce<sumac::ExactSum<float>>(Exec(), to_device(floats)).value() ==
        of_floats.value());
  CHECK(blas::dot(to_device(doubles), to_device(reversed)) == products.value());
  CHECK(blas::nrm2(to_device(doubles)) == std::sqrt(squares.value()));
}
