// SPDX-License-Identifier: BSD-3-Clause

#include <algorithm>
#include <sumac/sumac.hpp>

#include "../support/common.hpp"

using namespace test;

namespace {

struct Tag {};

/// Counts visits to each cell by its row-major number, and sums the items of those numbers.
template <std::size_t Rank>
struct Visit {
  Kokkos::Array<Index, Rank> lower{};
  Kokkos::Array<Index, Rank> upper{};
  Kokkos::View<int*> visits;

  KOKKOS_FUNCTION void at(Kokkos::Array<Index, Rank> const& cell, Index& sum) const {
    Index number = 0;
    for (std::size_t d = 0; d < Rank; ++d)
      number = number * (upper[d] - lower[d]) + cell[d] - lower[d];
    Kokkos::atomic_inc(&visits(number));
    sum += item(number);
  }

  KOKKOS_FUNCTION void operator()(Index i, Index& sum) const { at({i}, sum); }
  KOKKOS_FUNCTION void operator()(Index i, Index j, Index& sum) const { at({i, j}, sum); }
  KOKKOS_FUNCTION void operator()(Tag, Index i, Index j, Index k, Index& sum) const {
    at({i, j, k}, sum);
  }
  KOKKOS_FUNCTION void operator()(Index i, Index j, Index k, Index l, Index m, Index n,
                                  Index& sum) const {
    at({i, j, k, l, m, n}, sum);
  }
};

template <class Policy>
void check_random_boxes(std::vector<Index> const& extents) {
  auto random = seeded(3);
  for (int trial = 0; trial < 40; ++trial) {
    Visit<Policy::rank> visit;
    Index size = 1;
    for (int d = 0; d < Policy::rank; ++d) {
      Index const extent = extents[pick(random, 0, std::ssize(extents) - 1)];
      visit.lower[d] = pick(random, -9, 9);
      visit.upper[d] = visit.lower[d] + extent;
      size *= extent;
    }
    visit.visits = Kokkos::View<int*>("visits", size);
    Index sum = -1;
    sumac::parallel_reduce(Policy(visit.lower, visit.upper), visit, sum);
    CAPTURE(trial, size);
    REQUIRE(sum == item_sum(0, size));
    REQUIRE(std::ranges::count(to_vector(visit.visits), 1) == size);
  }
}

template <unsigned Rank, Kokkos::Iterate direction, class... Traits>
using Directed = Kokkos::MDRangePolicy<Kokkos::Rank<Rank, direction, direction>, Traits...>;

}  // namespace

TEST_CASE("The functor runs exactly once for each cell of a box") {
  using Kokkos::Iterate;
  using Wide = Kokkos::IndexType<Index>;
#if KOKKOS_VERSION >= 50200
  check_random_boxes<Directed<1, Iterate::Left, Wide>>({1, 2, 31, 1777, 100003});
#endif
  check_random_boxes<Directed<2, Iterate::Left, Wide>>({1, 2, 31, 32, 100, 1777});
  check_random_boxes<Directed<2, Iterate::Right, Wide, Kokkos::Schedule<Kokkos::Dynamic>>>(
      {1, 3, 64, 257});
  check_random_boxes<Directed<3, Iterate::Right, Kokkos::IndexType<int>, Tag>>({1, 2, 7, 33, 70});
  check_random_boxes<Directed<6, Iterate::Default, Wide>>({1, 2, 3, 7});
}

TEST_CASE("A box with tiles and int indices gives the same sum as Kokkos") {
  MDRange<3> const policy({1, 2, 3}, {20, 50, 70}, {2, 4, 8});
  auto const functor = KOKKOS_LAMBDA(int i, int j, int k, Index& sum) {
    sum += item(10000 * i + 100 * j + k);
  };
  Index ours = 0;
  Index theirs = 1;
  sumac::parallel_reduce(policy, functor, ours);
  Kokkos::parallel_reduce(policy, functor, theirs);
  CHECK(ours == theirs);
}

TEST_CASE("The functor runs exactly once for each cell of a box that is walked in tiles") {
  Index const side = on_gpu && !few_teams() ? 250 : 40;
  for (auto const& [upper, tile] : {std::pair<Kokkos::Array<Index, 3>, Kokkos::Array<Index, 3>>{
                                        {253, side, side + 7}, {2, 4, 8}},
                                    {{side - 1, side + 1, 253}, {32, 1, 3}}}) {
    Visit<3> visit{{-1, 0, 2}, upper, {}};
    Index const size = (upper[0] + 1) * upper[1] * (upper[2] - 2);
    visit.visits = Kokkos::View<int*>("visits", size);
    Index sum = -1;
    sumac::parallel_reduce(
        Directed<3, Kokkos::Iterate::Right, Kokkos::IndexType<int>, Tag>(visit.lower, upper, tile),
        visit, sum);
    REQUIRE(sum == item_sum(0, size));
    REQUIRE(std::ranges::count(to_vector(visit.visits), 1) == size);
  }
}

TEST_CASE("An empty box leaves the empty value in a device result") {
  Kokkos::View<double> const least("least");
  for (MDRange<2> const& policy :
       {MDRange<2>({0, 0}, {0, 5}, {1, 1}), MDRange<2>({0, 4}, {5, 4}, {1, 1})}) {
    Kokkos::deep_copy(least, 1);
    sumac::parallel_reduce(
        policy, KOKKOS_LAMBDA(int, int, double& value) { value = 0; },
        Kokkos::Min<double, Exec::memory_space>(least));
    CHECK(to_host(least)() == Kokkos::reduction_identity<double>::min());
  }
}

TEST_CASE("A box may have an extent beyond 32 bits", "[long]") {
  Index const extent = (Index{1} << 32) + 3;
  using Policy = Directed<2, Kokkos::Iterate::Right, Kokkos::IndexType<Index>>;
  std::uint64_t sum = 0;
  sumac::parallel_reduce(
      Policy({Index{7}, Index{0}}, {Index{8}, extent}),
      KOKKOS_LAMBDA(Index i, Index j, std::uint64_t& s) { s += i + j; }, sum);
  CHECK(sum == std::uint64_t{extent} * ((extent - 1) / 2 + 7));
}
