// SPDX-License-Identifier: BSD-3-Clause

// `into`, `at_indices`, and the results of `reduce` and `transform_reduce`.

#include <algorithm>
#include <cmath>
#include <string>
#include <sumac/sumac.hpp>
#include <vector>

#include "../support/common.hpp"
#include "../support/thrown.hpp"
#include "../support/tools.hpp"

using namespace test;
using sumac::into;

namespace {

using Sum = sumac::Sum<double>;
using Exact = sumac::ExactSum<double>;
using Host = Kokkos::HostSpace;

struct Item {
  KOKKOS_FUNCTION double operator()(Index i) const { return static_cast<double>(item(i)); }
  KOKKOS_FUNCTION double operator()(Index i, Index k) const { return (*this)(100 * k + i); }
};

struct Add {
  KOKKOS_FUNCTION void operator()(Index i, double& sum) const { sum += Item{}(i); }
  KOKKOS_FUNCTION void operator()(Index i, Index k, double& sum) const { sum += Item{}(i, k); }
  KOKKOS_FUNCTION void operator()(Member const& team, double& sum) const {
    if (team.team_rank() == 0) sum += Item{}(team.league_rank());
  }
};

struct Survey {
  KOKKOS_FUNCTION void operator()(Index i, Index& count, double& least, Exact& sum) const {
    ++count;
    least = Kokkos::min(least, Item{}(i));
    sum += Item{}(i);
  }
};

struct Residues {
  using value_type = Index[];
  unsigned value_count = 3;

  KOKKOS_FUNCTION void operator()(Index i, Index* counts) const { ++counts[i % 3]; }
};

/// Its join sees the whole array.
struct LastResidues {
  using value_type = Index[];
  unsigned value_count = 3;

  KOKKOS_FUNCTION void operator()(Index i, Index* last) const {
    last[i % 3] = Kokkos::max(last[i % 3], i);
  }
  KOKKOS_FUNCTION static void join(Index* last, Index const* other) {
    for (int k = 0; k < 3; ++k) last[k] = Kokkos::max(last[k], other[k]);
  }
};

struct Binned {
  KOKKOS_FUNCTION auto operator()(Index i) const { return Kokkos::pair{i % 4, Item{}(i)}; }
};

double sum_of(Index begin, Index end) { return static_cast<double>(item_sum(begin, end)); }

template <class T>
Kokkos::View<T> holding(T const& value) {
  Kokkos::View<T> const view("result");
  Kokkos::deep_copy(view, value);
  return view;
}

}  // namespace

TEST_CASE("into adds to a variable or a View under every policy") {
  double variable = 0.5;
  auto const view = holding(0.5);
  auto const check = [&](auto const& policy, double expected) {
    double const before = variable;
    sumac::parallel_reduce(policy, Add{}, into(variable));
    sumac::parallel_reduce(policy, Add{}, into(view));
    CHECK(variable == before + expected);
    CHECK(to_host(view)() == variable);
  };
  for (Index const count : {0, 1, 70000}) check(Range(0, count), sum_of(0, count));
  check(MDRange<2>({0, 0}, {100, 7}), sum_of(0, 700));
  for (int const league : {0, 50}) check(Teams(league, Kokkos::AUTO), sum_of(0, league));
  CHECK(sumac::team_size_max(Teams(1, 1), Add{}, into(view)) > 0);
}

TEST_CASE("into takes each of several results on its own") {
  Index count = 7;
  auto const least = holding(-5000.0);
  auto const sum = holding(Exact() += 0x1p60);
  for (Index const begin : {0, 1000}) {
    sumac::parallel_reduce(Range(begin, begin + 1000), Survey{}, count,
                           into(Kokkos::Min<double, Exec::memory_space>(least)), into(sum));
  }
  CHECK(count == 1000);
  CHECK(to_host(least)() == -5000);
  CHECK((to_host(sum)() += -0x1p60).value() == sum_of(0, 2000));
}

TEST_CASE("into merges arrays, also through the functor's join") {
  Index counts[3] = {1, 2, 3};
  sumac::parallel_reduce(Range(0, 3000), Residues{}, into(counts));
  CHECK(std::vector(counts, counts + 3) == std::vector<Index>{1001, 1002, 1003});

  auto const view = to_device<Index>({1, 2000, 3});
  sumac::parallel_reduce(Range(0, 3000), Residues{}, into(view));
  CHECK(to_vector(view) == std::vector<Index>{1001, 3000, 1003});
  sumac::parallel_reduce(Range(0, 2001), LastResidues{}, into(view));
  CHECK(to_vector(view) == std::vector<Index>{1998, 3000, 2000});
}

TEST_CASE("reduce and transform_reduce store an accumulator or its value") {
  auto const data = to_device<double>({0x1p60, 1, -0x1p60});
  Exact sum;
  double value = 9;
  auto const sum_view = holding(Exact() += 9);
  auto const value_view = holding(9.0);
  sumac::reduce<Exact>(Exec(), data, sum);
  sumac::reduce<Exact>("value", Exec(), data, value_view);
  sumac::transform_reduce<Exact>(Range(0, 500), Item{}, value);
  sumac::transform_reduce<Exact>("sum", Range(0, 500), Item{}, sum_view);
  CHECK(sum.value() == 1);
  CHECK(to_host(value_view)() == 1);
  CHECK(value == sum_of(0, 500));
  CHECK(to_host(sum_view)().value() == sum_of(0, 500));

  sumac::reduce<Exact>(Exec(), data, into(sum));
  sumac::transform_reduce<Exact>(Range(0, 500), Item{}, into(value_view));
  CHECK(sum.value() == 2);
  CHECK(to_host(value_view)() == 1 + sum_of(0, 500));

  // The stored value joins the sum before that is rounded.
  value = -0x1p60;
  sumac::reduce<Exact>(Exec(), Kokkos::subview(data, std::pair(0, 2)), into(value));
  CHECK(value == 1);

  Kokkos::View<double> const missing;
  CHECK_THAT(error_of([&] { sumac::reduce<Exact>(Exec(), data, into(missing)); }),
             ContainsSubstring("has no memory"));
}

TEST_CASE("A stored maximum is an item, and a host kernel merges into a device's View") {
  using HostRange = Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>;
  auto const peak = holding(0.5);
  for (Index const i : {3, 4, 5})
    sumac::transform_reduce<sumac::Max<double>>(HostRange(i, i + 1), Item{}, into(peak));
  CHECK(to_host(peak)() == std::max({0.5, Item{}(3), Item{}(4), Item{}(5)}));

  Kokkos::deep_copy(peak, quiet_nan);
  sumac::transform_reduce<sumac::Max<double>>(HostRange(0, 9), Item{}, into(peak));
  CHECK(std::isnan(to_host(peak)()));
}

TEST_CASE("Warm calls into a device's View neither wait nor allocate") {
  auto const data = to_device<double>({1, 2});
  auto const value = holding(0.0);
  auto const calls = [&] {
    sumac::parallel_reduce(Range(0, 9), Add{}, into(value));
    sumac::reduce<Exact>(Exec(), data, value);
    sumac::transform_reduce<Exact>(Range(0, 9), Item{}, into(value));
  };
  calls();
  Events const events = events_of(calls);
  CHECK(events.kernels.size() == 3);
  CHECK(events.allocations == 0);
  if (on_gpu) CHECK(events.fenced_instances.empty());
  CHECK(to_host(value)() == 3 + sum_of(0, 9));
}

TEST_CASE("Many outputs merge into what they hold") {
  auto const out = to_device<double>({1, 2, 3});
  std::vector<double> expected{1, 2, 3};

  SECTION("axes, into the host's memory too") {
    auto const on_host = Kokkos::create_mirror(Host(), out);
    Kokkos::deep_copy(on_host, out);
    MDRange<2> const cells({0, 0}, {5000, 3});
    sumac::reduce_axes<Sum, 0>(cells, Item{}, into(out));
    sumac::reduce_axes<Sum, 0>(cells, Item{}, into(on_host));
    for (Index k = 0; k < 3; ++k) expected[k] += sum_of(100 * k, 100 * k + 5000);
    CHECK(to_vector(on_host) == expected);
  }
  SECTION("segments") {
    sumac::reduce_segments<Sum>(Exec(), to_device<int>({0, 2, 2, 9000}), Item{}, into(out));
    expected[0] += sum_of(0, 2);
    expected[2] += sum_of(2, 9000);
  }
  SECTION("bins, with the count of skipped items") {
    std::int64_t skipped = 0;
    for (Index const begin : {0, 2000})
      sumac::reduce_bins<Sum>(Range(begin, begin + 2000), Binned{}, into(out), into(skipped));
    for (Index i = 0; i < 4000; ++i) {
      if (i % 4 < 3) expected[i % 4] += Item{}(i);
    }
    CHECK(skipped == 1000);
  }
  CHECK(to_vector(out) == expected);
}

TEST_CASE("Bad offsets leave the totals as they were") {
  auto const out = to_device<double>({1, 2});
  std::string const error = eventual_error_of(
      [&] { sumac::reduce_segments<Sum>(Exec(), to_device<int>({0, 900, 5}), Item{}, into(out)); });
  CHECK_THAT(error, ContainsSubstring("offsets"));
  CHECK(to_vector(out) == std::vector<double>{1, 2});
}

TEST_CASE("at_indices puts each plane at its own index") {
  auto const out = to_device(std::vector(6, 7.0));
  auto const planes = [](Index begin, Index end) {
    return MDRange<2, Kokkos::IndexType<int>>({0, begin}, {100, end});
  };
  sumac::reduce_axes<Sum, 0>(planes(2, 4), Item{}, sumac::at_indices(out));
  CHECK(to_vector(out) == std::vector<double>{0, 0, sum_of(200, 300), sum_of(300, 400), 0, 0});

  sumac::reduce_axes<Sum, 0>(planes(3, 5), Item{}, into(sumac::at_indices(out)));
  sumac::reduce_axes<Sum, 0>(planes(0, 1), Item{}, sumac::at_indices(into(out)));
  std::vector<double> const expected{sum_of(0, 100),   0, sum_of(200, 300), 2 * sum_of(300, 400),
                                     sum_of(400, 500), 0};
  CHECK(to_vector(out) == expected);

  for (auto const& beyond : {planes(-1, 2), planes(5, 7)}) {
    CHECK_THAT(
        error_of([&] { sumac::reduce_axes<Sum, 0>(beyond, Item{}, sumac::at_indices(out)); }),
        ContainsSubstring("of the output only [0, 6)"));
  }
  CHECK(to_vector(out) == expected);

  sumac::reduce_axes<Sum, 0>(planes(9, 9), Item{}, sumac::at_indices(out));
  CHECK(to_vector(out) == std::vector(6, 0.0));
}
