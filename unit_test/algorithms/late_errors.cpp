// SPDX-License-Identifier: BSD-3-Clause

// Misuse that only a kernel can find: skipped items, too many runs, bad offsets and overflow.

#include <Kokkos_OffsetView.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/thrown.hpp"
#include "../support/tools.hpp"

using namespace test;

namespace {

using Sum = sumac::Sum<double>;
constexpr bool throws_at_once = sumac::detail::runs_on_host<Exec>;

struct Modulo {
  Index period;
  KOKKOS_FUNCTION Kokkos::pair<Index, double> operator()(Index i) const { return {i % period, 1}; }
};

struct ThroughEdges {
  Kokkos::View<double*> x;
  sumac::UniformEdges edges;
  KOKKOS_FUNCTION Kokkos::pair<int, double> operator()(Index i) const { return {edges(x(i)), 1}; }
};

struct One {
  KOKKOS_FUNCTION double operator()(Index) const { return 1; }
};

struct Count {
  KOKKOS_FUNCTION void operator()(Index, Index& count) const { ++count; }
};

Kokkos::View<double*> sevens(Index size) { return to_device(std::vector(size, 7.0)); }

/// A call that waits leaves its outputs alone, and any other makes them NaN.
bool has_no_result(Kokkos::View<double*> const& out) {
  return std::ranges::all_of(to_vector(out),
                             [](double x) { return throws_at_once ? x == 7 : std::isnan(x); });
}

}  // namespace

TEMPLATE_TEST_CASE("An item outside the bins is an error, unless the caller expects some", "", Sum,
                   sumac::CompensatedSum<double>, sumac::ExactSum<double>) {
  Index const bins = GENERATE(0, 10, 9000);
  Index const items = 3 * (bins + 1);
  Modulo const one_too_many{bins + 1};
  auto const out = sevens(bins);

  CHECK_THAT(eventual_error_of([&] {
               sumac::reduce_bins<TestType>("tally", items, one_too_many, sumac::into(out));
             }),
             ContainsSubstring("reduce_bins \"tally\": 3 items lie outside") &&
                 ContainsSubstring("closed") && ContainsSubstring("std::ignore"));
  CHECK(to_vector(out) == std::vector(bins, 7.0));

  CHECK_THAT(eventual_error_of([&] { sumac::reduce_bins<TestType>(items, one_too_many, out); }),
             ContainsSubstring("3 items lie outside"));
  CHECK(has_no_result(out));

  sumac::reduce_bins<TestType>(items, one_too_many, out, std::ignore);
  CHECK(to_vector(out) == std::vector(bins, 3.0));
  Index skipped = 0;
  sumac::reduce_bins<TestType>(items, one_too_many, sumac::into(out), skipped);
  CHECK((skipped == 3 && to_vector(out) == std::vector(bins, 6.0)));
  sumac::fence(Exec());
}

TEST_CASE("Neither the top of open edges nor a NaN vanishes") {
  std::vector<double> tenths(11);
  for (int k = 0; k <= 10; ++k) tenths[k] = k / 10.0;
  Kokkos::View<double*, Kokkos::HostSpace> const out("out", 5);
  auto const bin = [&](std::vector<double> const& x, sumac::EdgeOptions options) {
    return error_of([&] {
      sumac::reduce_bins<Sum>(x.size(), ThroughEdges{to_device(x), {0, 1, 5, options}}, out);
      if (!on_gpu) sumac::fence(Exec());
    });
  };

  CHECK_THAT(bin(tenths, {}), ContainsSubstring("1 item lies outside"));
  CHECK_THAT(bin({0.5, quiet_nan}, {sumac::Outside::clamp}), ContainsSubstring("1 item lies"));
  CHECK(bin(tenths, {.closed = true}) == "nothing was thrown");
  CHECK(to_vector(out) == std::vector<double>{2, 2, 2, 2, 3});
}

TEST_CASE("The index -1 is a bin only if the caller says so") {
  Kokkos::Experimental::OffsetView<double*> const ghosted("ghosted", {-1, 5});
  ThroughEdges const strays{to_device<double>({99, -50, quiet_nan}), {0, 1, 5}};
  CHECK_THAT(error_of([&] { sumac::reduce_bins<Sum>(3, strays, ghosted); }),
             ContainsSubstring("has the index -1") && ContainsSubstring("at_indices"));
  CHECK(to_vector(ghosted.view()) == std::vector(7, 0.0));

  Index skipped = 0;
  sumac::reduce_bins<Sum>(3, strays, Kokkos::subview(ghosted.view(), std::pair(1, 6)), skipped);
  CHECK(skipped == 3);
  sumac::reduce_bins<Sum>(Range(-1, 2), Modulo{6}, sumac::at_indices(ghosted));
  CHECK(to_vector(ghosted.view()) == std::vector<double>{1, 1, 1, 0, 0, 0, 0});
}

TEMPLATE_TEST_CASE("More runs than entries are an error, wherever the count lies", "", Sum,
                   sumac::ExactSum<double>) {
  auto const keys = to_device<int>({4, 4, 1, 2, 2, 3, 9});
  Index const room = GENERATE(0, 3, 4);
  Kokkos::View<int*> const run_keys("run_keys", room);
  Kokkos::View<Index> const count("count");
  auto const out = sevens(room);
  auto const reduce = [&](auto const& sums, auto const& runs) {
    return eventual_error_of(
        [&] { sumac::reduce_by_key<TestType>(Exec(), keys, One{}, run_keys, sums, runs); });
  };
  auto const is_refusal =
      ContainsSubstring("there are 5 runs, and room for " + std::to_string(room));

  CHECK_THAT(reduce(sumac::into(out), sumac::into(count)), is_refusal);
  CHECK((to_vector(out) == std::vector(room, 7.0) && to_host(count)() == 0));
  CHECK_THAT(reduce(out, count), is_refusal);
  CHECK(has_no_result(out));
}

TEMPLATE_TEST_CASE("Offsets that decrease leave the totals of into intact", "", Sum,
                   sumac::ExactSum<double>) {
  std::vector<Index> offsets(3001);
  for (Index s = 0; s <= 3000; ++s) offsets[s] = 3 * s;
  auto const sound = to_device(offsets);
  offsets[GENERATE(1, 1500, 2999)] = 1 << 20;
  auto const totals = sevens(3000);

  CHECK_THAT(eventual_error_of([&] {
               sumac::reduce_segments<TestType>("rows", Exec(), to_device(offsets), One{},
                                                sumac::into(totals));
             }),
             ContainsSubstring("\"rows\"") && ContainsSubstring("decrease"));
  CHECK(to_vector(totals) == std::vector(3000, 7.0));
  sumac::reduce_segments<TestType>(Exec(), sound, One{}, sumac::into(totals));
  CHECK(to_vector(totals) == std::vector(3000, 10.0));
}

TEST_CASE("The next call on the instance throws a late error, once, under the label at fault") {
  if (throws_at_once) return;
  auto const out = sevens(10);
  for (char const* label : {"first", "second"}) {
    sumac::reduce_bins<Sum>(std::string(label), 11, Modulo{11}, out);
    Exec().fence();
    Index count = -1;
    CHECK_THAT(error_of([&] { sumac::parallel_reduce("innocent", 5, Count{}, count); }),
               ContainsSubstring("reduce_bins \"" + std::string(label) + '"'));
    CHECK(count == -1);
    sumac::parallel_reduce(5, Count{}, count);
    CHECK(count == 5);
  }

  // A call that waits does not hand over a result that may rest on the faulty one.
  CHECK_THAT(error_of([&] {
               sumac::reduce_bins<Sum>("queued", 11, Modulo{11}, out);
               return sumac::reduce<Sum>(Exec(), out);
             }),
             ContainsSubstring("\"queued\""));
}

TEST_CASE("A late error stays with its instance") {
  if (!on_gpu) return;
  auto const instances = Kokkos::Experimental::partition_space(Exec(), std::vector{1, 1});
  auto const out = sevens(10);
  sumac::reduce_bins<Sum>(Range(instances[0], 0, 11), Modulo{11}, out);
  Kokkos::fence();
  sumac::fence(instances[1]);
  CHECK_THAT(error_of([&] { sumac::fence(instances[0]); }), ContainsSubstring("1 item lies"));
}

TEST_CASE("Calls under ever new labels keep their errors, and a warm one does not wait") {
  auto const out = sevens(10);
  for (int step = 0; step < 300; ++step)
    sumac::reduce_bins<Sum>("step " + std::to_string(step), 10, Modulo{10}, out);
  CHECK_THAT(eventual_error_of([&] { sumac::reduce_bins<Sum>("last", 11, Modulo{11}, out); }),
             ContainsSubstring("\"last\""));

  auto const warm = [&] {
    sumac::reduce_bins<Sum>("a label too long for a small string", 10, Modulo{10}, out);
  };
  warm();
  Events const seen = events_of(warm, false);
  CHECK(seen.allocations == 0);
  if (on_gpu) CHECK(seen.fenced_instances.empty());
}
