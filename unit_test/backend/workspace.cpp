// SPDX-License-Identifier: BSD-3-Clause

// The bound on the memory that Sumac keeps between calls.

#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/reducers.hpp"
#include "../support/tools.hpp"

using namespace test;

namespace {

constexpr Index mebibyte = 1 << 20;

struct Spread {
  Index bins;
  KOKKOS_FUNCTION Kokkos::pair<Index, double> operator()(Index i) const { return {i % bins, 1}; }
};

struct Position {
  KOKKOS_FUNCTION Index operator()(Index i) const { return i; }
};

struct RunsOfThree {
  Kokkos::View<int*> keys;
  KOKKOS_FUNCTION void operator()(Index i) const { keys(i) = static_cast<int>(i / 3); }
};

Exec new_instance() { return Kokkos::Experimental::partition_space(Exec(), std::vector{1})[0]; }

/// Does not wait, and leaves `items` in the first of `bins`.
void fill_bins(Exec const& exec, Kokkos::View<double*> const& bins, Index items) {
  sumac::reduce_bins<sumac::Sum<double>>(Range(exec, 0, items), Spread{1}, bins);
}

double first_of(Kokkos::View<double*> const& bins) { return to_host(Kokkos::subview(bins, 0))(); }

}  // namespace

TEST_CASE("Instances that come and go leave memory flat") {
  Kokkos::View<double*> const bins("bins", mebibyte);
  auto const churn = [&](int instances) {
    return events_of([&] {
      for (int k = 1; k <= instances; ++k) {
        Exec const exec = new_instance();
        fill_bins(exec, bins, k);
        exec.fence();
      }
    });
  };
  CHECK(churn(20).kept_workspace_bytes <= 64 * mebibyte);
  CHECK(churn(80).kept_workspace_bytes <= 0);
  CHECK(first_of(bins) == 80);
}

TEST_CASE("More instances than workspaces take turns, and then allocate nothing") {
  std::vector<std::pair<Exec, Kokkos::View<double*>>> instances;
  for (int k = 0; k < 12; ++k)
    instances.emplace_back(new_instance(),
                           Kokkos::View<double*>("bins", k % 3 == 0 ? 10 : mebibyte));
  Kokkos::fence();
  auto const round = [&] {
    Index items = 1000;
    for (auto const& [exec, bins] : instances) fill_bins(exec, bins, ++items);
  };
  for (int warming = 0; warming < 12; ++warming) round();
  CHECK(events_of(round).allocations == 0);
  Kokkos::fence();
  double items = 1000;
  for (auto const& [exec, bins] : instances) CHECK(first_of(bins) == ++items);
}

TEST_CASE("Any mix of sizes, types and instances stays within the bound", "[soak]") {
  auto random = seeded(8);
  std::vector<Exec> instances(24);
  Kokkos::View<double*> const bins("bins", mebibyte / 4);
  Kokkos::View<sumac::ExactSum<double>*> const sums("sums", 3000);
  std::vector<double> array(100);
  Events const seen = events_of([&] {
    for (int step = 0; step < (few_teams() ? 30 : 400); ++step) {
      Exec& exec = instances[pick(random, 0, 23)];
      if (pick(random, 0, 2) == 0) exec = new_instance();
      auto const size = pick(random, 1, 3000);
      if (step % 3 == 0) {
        fill_bins(exec, Kokkos::subview(bins, std::pair(Index{0}, 80 * size)), size);
        exec.fence();
        REQUIRE(first_of(bins) == static_cast<double>(size));
      } else if (step % 3 == 1) {
        sumac::reduce_bins<sumac::ExactSum<double>>(
            Range(exec, 0, 10), Spread{size}, Kokkos::subview(sums, std::pair(Index{0}, size)));
        exec.fence();
      } else {
        sumac::parallel_reduce(Range(exec, 0, size),
                               Histogram{static_cast<unsigned>(size % 100 + 1)}, array.data());
      }
    }
  });
  // No call here needs more than 6 MiB.
  CHECK(seen.kept_workspace_bytes <= (16 + 4 * 6) * mebibyte);
}

TEST_CASE("reduce_by_key needs at most an offset for each output", "[long]") {
  constexpr Index runs = 9'000'001;
  Kokkos::View<int*> const keys("keys", 3 * runs);
  Kokkos::View<int*> const run_keys("run keys", runs + 2'500'000);
  Kokkos::View<Index*> const sums("sums", run_keys.size());
  Kokkos::parallel_for(Range(0, 3 * runs), RunsOfThree{keys});
  Index count = 0;
  Events const seen = events_of([&] {
    sumac::reduce_by_key<sumac::Sum<Index>>(Exec(), keys, Position{}, run_keys, sums, count);
  });
  CHECK(seen.allocated_bytes <= 32 * mebibyte + 10 * sums.size());
  CHECK(count == runs);
  auto const found_keys = to_host(run_keys);
  auto const found_sums = to_host(sums);
  Index wrong = 0;
  for (Index run = 0; run < found_keys.extent_int(0); ++run)
    wrong += found_keys(run) != (run < runs ? run : 0) ||
             found_sums(run) != (run < runs ? 9 * run + 3 : 0);
  CHECK(wrong == 0);
}

TEST_CASE("A team does not wait for ever for one that has not begun") {
  std::int64_t states[2] = {};
  sumac::detail::Turnstile const turnstile{states, 1, 100};
  CHECK(turnstile.enter(0, 2) == 0);
  turnstile.leave(0);
  CHECK(turnstile.enter(0, 0) == 1);
}
