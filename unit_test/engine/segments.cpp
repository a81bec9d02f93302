// SPDX-License-Identifier: BSD-3-Clause

#include <algorithm>
#include <cmath>
#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/thrown.hpp"
#include "../support/tools.hpp"

using namespace test;
using Sum = sumac::Sum<double>;

namespace {

struct Items {
  Kokkos::View<int*> visits;

  KOKKOS_FUNCTION double operator()(Index i) const {
    Kokkos::atomic_inc(&visits(i));
    return static_cast<double>(item(i));
  }
};

struct ComplexItems {
  KOKKOS_FUNCTION Kokkos::complex<double> operator()(Index i) const {
    return {static_cast<double>(item(i)), 1.0};
  }
};

struct NarrowItems {
  KOKKOS_FUNCTION double operator()(short i) const { return i; }
};

/// Lengths that are all 0, tiny, even, of a power law, or nearly all in one segment.
std::vector<std::size_t> random_offsets(std::mt19937_64& random, int kind) {
  std::vector<std::size_t> offsets{static_cast<std::size_t>(pick(random, 0, 9))};
  Index const segments = pick(random, 0, std::array{1, 40, 6000}[pick(random, 0, 2)]);
  Index const giant = pick(random, 0, segments);
  for (Index s = 0; s < segments && offsets.back() < (few_teams() ? 9000 : 700000); ++s) {
    Index const lengths[] = {0, pick(random, 0, 3), pick(random, 20, 200),
                             50000 / pick(random, 1, 20000) - 2,
                             s == giant ? (few_teams() ? 5000 : 600000) : s % 2};
    offsets.push_back(offsets.back() + lengths[kind]);
  }
  return offsets;
}

struct OneToFour {
  KOKKOS_FUNCTION Kokkos::Array<double, 4> operator()(Index) const { return {1, 2, 3, 4}; }
};

}  // namespace

TEMPLATE_TEST_CASE("Segments of any lengths are reduced, each item once", "[threads]", Sum,
                   sumac::ExactSum<double>, sumac::MaxLoc<double>) {
  auto random = seeded(8);
  for (int trial = 0; trial < (few_teams() ? 5 : 40); ++trial) {
    auto const offsets = random_offsets(random, trial % 5);
    std::size_t const segments = offsets.size() - 1;
    Items const items{Kokkos::View<int*>("visits", offsets.back() + 1)};
    TestType spoiled;
    spoiled.merge(sumac::transform_reduce<TestType>(1, NarrowItems{}));
    auto const out = to_device(std::vector(segments, spoiled));
    sumac::reduce_segments<TestType>(Exec(), to_device(offsets), items, out);

    Index wrong = 0;
    std::vector<int> visits(offsets.back() + 1);
    for (std::size_t s = 0; TestType const& found : to_vector(out)) {
      auto const first = static_cast<Index>(offsets[s]);
      auto const end = static_cast<Index>(offsets[++s]);
      Index best = first;
      for (Index i = first; i < end; visits[i++] = 1) best = item(i) > item(best) ? i : best;
      if constexpr (sumac::detail::Locating<TestType>) {
        wrong += (first == end ? found.empty() : found.location() == best) ? 0 : 1;
      } else {
        wrong += found.value() == item_sum(first, end) ? 0 : 1;
      }
    }
    CAPTURE(trial, segments);
    CHECK(wrong == 0);
    CHECK((to_vector(items.visits) == visits));
  }
}

TEST_CASE("Segments take items too wide for a tile", "[threads]") {
  using Complex = Kokkos::complex<double>;
  auto random = seeded(10);
  for (int trial = 0; trial < (few_teams() ? 5 : 20); ++trial) {
    auto const offsets = random_offsets(random, trial % 5);
    auto const out = to_device(std::vector(offsets.size() - 1, Complex(7, 7)));
    sumac::reduce_segments<sumac::Sum<Complex>>(Exec(), to_device(offsets), ComplexItems{}, out);
    std::vector<Complex> expected;
    for (std::size_t s = 0; s + 1 < offsets.size(); ++s)
      expected.emplace_back(item_sum(offsets[s], offsets[s + 1]), offsets[s + 1] - offsets[s]);
    CAPTURE(trial);
    CHECK((to_vector(out) == expected));
  }
}

TEST_CASE("Bad offsets are an error, and void every output where the call does not wait") {
  auto const out = to_device<double>({7, 7, 7, 7});
  auto const three = Kokkos::subview(out, std::pair(0, 3));
  Kokkos::View<double*, Kokkos::HostSpace> const on_host("on host", 3);
  auto const refusal = [](std::vector<int> const& offsets, auto const& into) {
    return eventual_error_of(
        [&] { sumac::reduce_segments<Sum>(Exec(), to_device(offsets), NarrowItems{}, into); });
  };
  CHECK_THAT(refusal({0, 1, 2}, three), ContainsSubstring("3 offsets for 3 outputs"));
  CHECK_THAT(refusal({0, 900, 5, 1000}, on_host),
             ContainsSubstring("offsets(1) is 900 and the next is 5"));
  CHECK_THAT(refusal({0, 1, 2, 40000}, on_host), ContainsSubstring("holds only -32768 to 32767"));
  for (auto const& offsets : {std::vector{0, 30000, 5, 1000}, {9, 5, 3, 0}, {0, 1, 2, 40000}}) {
    CHECK(refusal(offsets, three) != "nothing was thrown");
    auto const found = to_vector(out);
    CHECK((on_gpu ? std::isnan(found[0]) && std::isnan(found[2]) : found[0] == 7));
    CHECK(found[3] == 7);
  }

  auto const offsets = to_device<int>({-2, 0, 0, 4});
  auto const call = [&] {
    sumac::reduce_segments<Sum>("rows", Exec(), offsets, NarrowItems{}, three);
  };
  call();
  Events const seen = events_of(call);
  CHECK(to_vector(out) == std::vector<double>{-3, 0, 6, 7});
  CHECK(seen.kernels == std::vector<std::string>{"rows"});
  CHECK((seen.allocations == 0 && (!on_gpu || seen.fenced_instances.empty())));
}

TEST_CASE("Runs of equal keys are reduced") {
  auto random = seeded(9);
  for (Index const size : {0, 1, 20000, on_gpu && !few_teams() ? 1 << 21 : 4096}) {
    std::vector<int> keys;
    std::vector<int> run_keys;
    std::vector<double> sums;
    for (Index i = 0; i < size; ++i) {
      keys.push_back(i > 0 && pick(random, 0, 9) > 0 ? keys.back()
                                                     : static_cast<int>(pick(random, 1, 3)));
      if (i == 0 || keys[i] != keys[i - 1]) {
        run_keys.push_back(keys[i]);
        sums.push_back(0);
      }
      sums.back() += static_cast<double>(item(i));
    }
    Index const runs = std::ssize(sums);
    Items const items{Kokkos::View<int*>("visits", size)};
    auto const found_keys = to_device(std::vector(runs + 2, 9));
    auto const found = to_device(std::vector(runs + 2, 9.0));
    Index count = -1;
    sumac::reduce_by_key<Sum>(Exec(), to_device(keys), items, found_keys, found, count);
    run_keys.resize(runs + 2);
    sums.resize(runs + 2);
    CHECK((count == runs && to_vector(found_keys) == run_keys && to_vector(found) == sums));
    if (runs < 2) continue;

    auto const two_keys = to_device<int>({9, 9});
    auto const two = to_device<double>({9, 9});
    CHECK_THAT(error_of([&] {
                 sumac::reduce_by_key<Sum>(Exec(), to_device(keys), items, two_keys, two, count);
               }),
               ContainsSubstring("room for 2"));
    CHECK(to_vector(two) == std::vector<double>{9, 9});
    CHECK_THAT(error_of([&] {
                 sumac::reduce_by_key<Sum>(Exec(), found, items, two,
                                           Kokkos::subview(found, std::pair(0, 2)), count);
               }),
               ContainsSubstring("overlaps"));
    Kokkos::View<Index> const on_device("count");
    sumac::reduce_by_key<Sum>("runs", Exec(), to_device(keys), items, found_keys, found, on_device);
    CHECK((to_host(on_device)() == runs && to_vector(found) == sums));
    sumac::reduce_by_key<Sum>(Exec(), to_device(keys), items, found_keys, found,
                              sumac::into(on_device));
    CHECK(to_host(on_device)() == 2 * runs);
  }
}

TEST_CASE("Runs of keys take an accumulator whose cells need more alignment than it does") {
  using Four = Kokkos::Array<double, 4>;
  std::vector<int> keys(2500);
  for (int i = 0; i < 2500; ++i) keys[i] = i / 1000;
  Kokkos::View<int*> const run_keys("run keys", 3);
  Kokkos::View<Four*> const out("out", 3);
  Index count = 0;
  sumac::reduce_by_key<Kokkos::Array<Sum, 4>>(Exec(), to_device(keys), OneToFour{}, run_keys, out,
                                              count);
  auto const found = to_vector(out);
  CHECK((count == 3 && found[0][0] == 1000 && found[1][2] == 3000 && found[2][3] == 2000));
}

TEST_CASE("A run's key is the first of its equal keys") {
  auto const keys = to_device<double>({-0.0, 0.0, 0.0, 1, 0.0, -0.0});
  Items const items{Kokkos::View<int*>("visits", 6)};
  Kokkos::View<double*> const run_keys("run keys", 3);
  Kokkos::View<double*> const sums("sums", 3);
  Index count = 0;
  sumac::reduce_by_key<Sum>(Exec(), keys, items, run_keys, sumac::into(sums), count);
  CHECK(std::ranges::equal(to_vector(run_keys), std::vector{-0.0, 1.0, 0.0}, {}, bits, bits));
  CHECK(std::ranges::equal(to_vector(sums),
                           std::vector{item_sum(0, 3), item_sum(3, 4), item_sum(4, 6)}));
}
