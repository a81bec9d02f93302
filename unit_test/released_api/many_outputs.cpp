// SPDX-License-Identifier: BSD-3-Clause

// Axes, segments, runs, bins and their edges.

#include <sumac/sumac.hpp>

#include "common.hpp"

using namespace released;

namespace {

using Sum = sumac::Sum<double>;

/// A user's own, which an output holds through `value()`.
struct Squares {
  double sum = 0;

  KOKKOS_FUNCTION void add(double x) { sum += x * x; }
  KOKKOS_FUNCTION void merge(Squares const& other) { sum += other.sum; }
  [[nodiscard]] KOKKOS_FUNCTION double value() const { return sum; }
};

static_assert(std::is_trivially_copyable_v<sumac::UniformEdges>);

template <class Edges>
struct UseEdges {
  Edges edges;
  Vector out;

  KOKKOS_FUNCTION void operator()(int) const {
    out(0) = edges.size();
    out(1) = edges.edge(1);
    out(2) = edges(edges.edge(1));
  }
};

template <class Edges>
void check_edges(Edges const& original, Numbers const& expected) {
  Edges edges = original;
  edges = original;
  int const bins = static_cast<int>(expected.size()) - 1;
  REQUIRE(typed<int>(edges.size()) == bins);
  for (int k = 0; k <= bins; ++k) {
    CHECK(typed<double>(original.edge(k)) == expected[k]);
    CHECK(typed<int>(original(expected[k])) == (k < bins ? k : -1));
    CHECK(edges(std::nextafter(expected[k], -1e9)) == k - 1);
  }
  CHECK(edges(static_cast<float>(expected[1])) == 1);
  CHECK(edges(static_cast<int>(expected[1])) == 1);
  CHECK(edges(std::nan("")) == -1);

  Vector const out("out", 3);
  Kokkos::parallel_for(1, UseEdges<Edges>{edges, out});
  CHECK(contents(out) == Numbers{static_cast<double>(bins), expected[1], 1});
}

}  // namespace

TEST_CASE("reduce_axes") {
  Table const in = table_of({{1, 2, 3}, {4, 5, 6}});
  Cells const cells({1, 1}, {3, 4});
  Vector const two("two", 2);
  Vector const three("three", 3);
  Scalar const all("all");
  CHECK_LEAVES(three, (Numbers{5, 7, 9}), sumac::reduce_axes<Sum, 0>(Exec(), in, three));
  CHECK_LEAVES(three, (Numbers{5, 7, 9}), sumac::reduce_axes<Sum, 0>("label", Exec(), in, three));
  CHECK_LEAVES(all, 21, sumac::reduce_axes<Sum, 0, 1>(Exec(), in, all));
  CHECK_LEAVES(two, (Numbers{36, 66}), sumac::reduce_axes<Sum, 1>(cells, IndexItem(), two));
  CHECK_LEAVES(two, (Numbers{36, 66}),
               sumac::reduce_axes<Sum, 1>("label", cells, IndexItem(), two));
  CHECK_THROWS_AS((sumac::reduce_axes<Sum, 0>(Exec(), in, two)), sumac::Error);

  Kokkos::View<sumac::MaxLoc<double>*, Kokkos::HostSpace> const peaks("peaks", 2);
  sumac::reduce_axes<sumac::MaxLoc<double>, 1>(Exec(), in, peaks);
  CHECK((peaks(1).value() == 6 && peaks(1).location() == 2));
}

TEST_CASE("reduce_segments") {
  auto const offsets = vector_of<Integers>({1, 3, 3, 6});
  Vector const out("out", 3);
  CHECK_LEAVES(out, (Numbers{5, 0, 50}),
               sumac::reduce_segments<Squares>(Exec(), offsets, IndexItem(), out));
  CHECK_LEAVES(out, (Numbers{5, 0, 50}),
               sumac::reduce_segments<Squares>("label", Exec(), offsets, IndexItem(), out));
}

TEST_CASE("reduce_by_key") {
  auto const keys = vector_of<Integers>({7, 7, 4, 7, 7});
  Integers const run_keys("run keys", 4);
  Vector const out("out", 4);
  Numbers const sums{1, 2, 7, 0};
  Index count = stale;
  CHECK_LEAVES(out, sums,
               sumac::reduce_by_key<Sum>(Exec(), keys, IndexItem(), run_keys, out, count));
  CHECK((count == 3 && take(run_keys) == Numbers{7, 4, 7, 0}));
  Kokkos::View<Index> const count_view("count");
  CHECK_LEAVES(
      out, sums,
      sumac::reduce_by_key<Sum>("label", Exec(), keys, IndexItem(), run_keys, out, count_view));
  CHECK((take(count_view) == 3 && take(run_keys) == Numbers{7, 4, 7, 0}));
}

TEST_CASE("reduce_bins") {
  Vector const out("out", 2);
  Numbers const sums{9, 5};
  Index skipped = stale;
  Kokkos::View<Index> const skipped_view("skipped");
  CHECK_LEAVES(out, sums, sumac::reduce_bins<Sum>(7, ToBin(), out));
  CHECK_LEAVES(out, sums, sumac::reduce_bins<Sum>("label", 7, ToBin(), out));
  CHECK_LEAVES(out, sums, sumac::reduce_bins<Sum>(7, ToBin(), out, skipped));
  CHECK_LEAVES(out, sums,
               sumac::reduce_bins<Sum>("label", Range(0, 7), ToBin(), out, skipped_view));
  CHECK((skipped == 2 && take(skipped_view) == 2));

  Table const grid("grid", 2, 2);
  CHECK_LEAVES(grid, (Numbers{2, 1, 2, 1}),
               sumac::reduce_bins<Sum>(Cells({0, 0}, {3, 3}), ToBin(), grid, skipped));
  CHECK(skipped == 3);
}

TEST_CASE("Edges") {
  check_edges(sumac::UniformEdges(-1, 5, 3), {-1, 1, 3, 5});
  check_edges<sumac::UniformEdges>({0.0, 4.0, 2}, {0, 2, 4});
  check_edges(sumac::UniformEdges(0.0F, 4.0F, std::size_t{2}), {0, 2, 4});
  check_edges(sumac::LogEdges(1, 1000, 3), {1, 10, 100, 1000});
  check_edges<sumac::LogEdges>({1.0, 100.0, 2}, {1, 10, 100});
  check_edges(sumac::ExplicitEdges(Numbers{0, 1, 5}), {0, 1, 5});
  check_edges(sumac::ExplicitEdges({0.0, 1.0, 5.0}), {0, 1, 5});
  check_edges(sumac::ExplicitEdges(vector_of({0, 1, 5})), {0, 1, 5});
  check_edges<sumac::ExplicitEdges>(sumac::LogEdges(1, 100, 2), {1, 10, 100});
  CHECK_THROWS_AS(sumac::UniformEdges(1, 0, 2), sumac::Error);
  CHECK_THROWS_AS(sumac::LogEdges(0, 1, 2), sumac::Error);
  CHECK_THROWS_AS(sumac::ExplicitEdges(Numbers{1, 1}), sumac::Error);
}
