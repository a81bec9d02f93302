// SPDX-License-Identifier: BSD-3-Clause

#include <algorithm>
#include <array>
#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/reducers.hpp"
#include "../support/thrown.hpp"
#include "../support/tools.hpp"

using namespace test;

namespace {

using Cells = MDRange<2, Kokkos::IndexType<Index>>;
using Extents = std::array<Index, 3>;
using Cube = Kokkos::View<double***, Kokkos::LayoutStride>;

/// Small, medium and long axes in any combination, up to a few hundred thousand items.
Extents random_extents(std::mt19937_64& random) {
  for (;;) {
    Extents extents{};
    for (Index& extent : extents)
      extent = pick(random, 0, std::array{2, 9, 70, 300, 40000}[pick(random, 0, 4)]) +
               pick(random, 0, 9) / 9;
    Index bound = 1;
    for (Index const extent : extents) bound *= extent + 1;
    if (bound < 400000) return extents;
  }
}

Kokkos::LayoutStride random_layout(std::mt19937_64& random, Extents const& extents, Index& span) {
  int order[] = {0, 1, 2};
  std::shuffle(order, order + 3, random);
  Index strides[3];
  span = 1;
  for (int const d : order) {
    strides[d] = span;
    span = span * std::max<Index>(extents[d], 1) + pick(random, 0, 1);
  }
  return Kokkos::LayoutStride(extents[0], strides[0], extents[1], strides[1], extents[2],
                              strides[2]);
}

template <class T, std::size_t Rank>
struct Stars : std::type_identity<typename Stars<T, Rank - 1>::type*> {};
template <class T>
struct Stars<T, 0> : std::type_identity<T> {};

/// Compares the sums along `Axes` with those of a loop.
template <class A, std::size_t... Axes>
void check_sums(Cube const& cube, std::vector<double> const& memory) {
  constexpr std::size_t rank = 3 - sizeof...(Axes);
  Kokkos::LayoutRight layout;
  Index weights[3] = {};
  Index count = 1;
  for (std::size_t d = 3, kept = rank; d-- > 0;) {
    if (std::ranges::count(std::vector<std::size_t>{Axes...}, d) > 0) continue;
    weights[d] = count;
    count *= layout.dimension[--kept] = cube.extent(d);
  }
  std::vector<double> expected(count);
  for (std::size_t i = 0; i < cube.extent(0); ++i)
    for (std::size_t j = 0; j < cube.extent(1); ++j)
      for (std::size_t k = 0; k < cube.extent(2); ++k)
        expected[i * weights[0] + j * weights[1] + k * weights[2]] +=
            memory[i * cube.stride(0) + j * cube.stride(1) + k * cube.stride(2)];

  auto const found = to_device(std::vector<double>(count + 1, 99));
  sumac::reduce_axes<A, Axes...>(
      Exec(), cube,
      Kokkos::View<typename Stars<double, rank>::type, Kokkos::LayoutRight>(found.data(), layout));
  expected.push_back(99);
  CAPTURE(std::vector<std::size_t>{Axes...});
  CHECK((to_vector(found) == expected));
}

struct Items {
  Kokkos::View<int**> visits;

  KOKKOS_FUNCTION static double at(Index i, Index j) {
    return static_cast<double>(item(100003 * i + j));
  }
  KOKKOS_FUNCTION double operator()(Index i, Index j) const {
    Kokkos::atomic_inc(&visits(i - 5, j + 3));
    return at(i, j);
  }
};

/// Too large for shared memory.
struct Wide {
  double sums[1500] = {};

  KOKKOS_FUNCTION void add(double x) { sums[static_cast<int>(x + 1000) % 1500] += x; }
  KOKKOS_FUNCTION void merge(Wide const& other) {
    SUMAC_DETAIL_UNROLL(1)
    for (int k = 0; k < 1500; ++k) sums[k] += other.sums[k];
  }
  [[nodiscard]] KOKKOS_FUNCTION double value() const {
    double total = 0;
    SUMAC_DETAIL_UNROLL(1)
    for (double const sum : sums) total += sum;
    return total;
  }
};

}  // namespace

TEST_CASE("Every subset of axes is summed, for random shapes and strides", "[threads]") {
  using Plain = sumac::Sum<double>;
  auto random = seeded(7);
  for (int trial = 0; trial < (few_teams() ? 6 : 60); ++trial) {
    Extents const extents = random_extents(random);
    Index span = 0;
    auto const layout = random_layout(random, extents, span);
    std::vector<double> memory(span);
    for (Index i = 0; i < span; ++i) memory[i] = static_cast<double>(item(i));
    auto const data = to_device(memory);
    Cube const cube(data.data(), layout);
    CAPTURE(trial, extents);
    check_sums<Plain>(cube, memory);
    check_sums<Plain, 0>(cube, memory);
    check_sums<Plain, 1>(cube, memory);
    check_sums<Plain, 2>(cube, memory);
    check_sums<Plain, 0, 1>(cube, memory);
    check_sums<Plain, 2, 0>(cube, memory);
    check_sums<Plain, 1, 2>(cube, memory);
    check_sums<Plain, 0, 1, 2>(cube, memory);
    // The host takes long rows one by one where their order is free.
    check_sums<sumac::ExactSum<double>, 0, 1, 2>(cube, memory);
  }
}

TEMPLATE_TEST_CASE("A function is called once for each index, for any accumulator", "",
                   sumac::ExactSum<double>, sumac::MinLoc<double>, Wide) {
  using A = TestType;
  for (auto const& [rows, columns] : {std::pair<Index, Index>{300, 3}, {3, 3000}, {70, 0}}) {
    Items const items{Kokkos::View<int**>("visits", rows, columns)};
    Cells const policy({5, -3}, {5 + rows, columns - 3});
    Kokkos::View<double*, Kokkos::HostSpace> const by_row("by row", rows);
    Kokkos::View<double*, Kokkos::HostSpace> const by_column("by column", columns);
    sumac::reduce_axes<A, 1>(policy, items, by_row);
    sumac::reduce_axes<A, 0>("columns", policy, items, by_column);

    constexpr bool least = sumac::detail::Locating<A>;
    std::vector<double> row_values(rows, least ? inf : 0);
    std::vector<double> column_values(columns, least ? inf : 0);
    for (Index i = 0; i < rows; ++i) {
      for (Index j = 0; j < columns; ++j) {
        for (double* value : {&row_values[i], &column_values[j]})
          *value =
              least ? std::min(*value, Items::at(i + 5, j - 3)) : *value + Items::at(i + 5, j - 3);
      }
    }
    CHECK((to_vector(by_row) == row_values));
    CHECK((to_vector(by_column) == column_values));
    CHECK((to_vector(items.visits) == std::vector(rows * columns, 2)));
  }
}

TEST_CASE("A location holds the reduced indices, all indices, or a position") {
  Kokkos::View<float***> const field("field", 4, 50, 60);
  Kokkos::deep_copy(Kokkos::subview(field, 2, 7, 9), -1.0F);
  auto const locations = [&]<class Loc>(Loc) {
    Kokkos::View<sumac::MinLoc<float, Loc>*> const found("found", 50);
    sumac::reduce_axes<sumac::MinLoc<float, Loc>, 0, 2>(Exec(), field, found);
    return std::pair(to_host(found)(7).location(), to_host(found)(8).location());
  };
  CHECK(locations(0) == std::pair(2 * 60 + 9, 0));
  auto const all = locations(Kokkos::Array<int, 3>());
  CHECK((all.first[0] == 2 && all.first[1] == 7 && all.first[2] == 9 && all.second[1] == 8));

  Items const items{Kokkos::View<int**>("visits", 1, 50)};
  Kokkos::View<sumac::MaxLoc<double>*> const most("most", 1);
  sumac::reduce_axes<sumac::MaxLoc<double>, 1>(Cells({5, -3}, {6, 47}), items, most);
  Kokkos::View<double> const one("one");
  CHECK_THAT(error_of([&] {
               sumac::reduce_axes<sumac::MaxLoc<double>, 0, 1>(Cells({5, 0}, {6, 9}), items, one);
             }),
             ContainsSubstring("make the location a Kokkos::Array"));
  CHECK(Items::at(5, to_host(most)(0).location()) == to_host(most)(0).value());
}

TEST_CASE("Wrong extents and overlaps are refused, and a warm call neither allocates nor waits") {
  using Sum = sumac::Sum<double>;
  Kokkos::View<double**> const matrix("matrix", 3, 30000);
  Kokkos::View<double*> const three("three", 3);
  CHECK_THAT(error_of([&] { sumac::reduce_axes<Sum, 0>("profile", Exec(), matrix, three); }),
             ContainsSubstring("\"profile\": extent 0 of the output is 3, but axis 1"));
  CHECK_THAT(error_of([&] {
               sumac::reduce_axes<Sum, 1>(Exec(), matrix, Kokkos::View<double*>(matrix.data(), 3));
             }),
             ContainsSubstring("overlaps"));

  auto const call = [&] { sumac::reduce_axes<Sum, 1>("rows", Exec(), matrix, three); };
  call();
  Events const seen = events_of(call);
  CHECK(seen.kernels == std::vector<std::string>{"rows"});
  CHECK((seen.allocations == 0 && (!on_gpu || seen.fenced_instances.empty())));
}
