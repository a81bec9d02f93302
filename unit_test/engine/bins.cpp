// SPDX-License-Identifier: BSD-3-Clause

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/exact_cases.hpp"
#include "../support/reducers.hpp"
#include "../support/thrown.hpp"
#include "../support/tools.hpp"

using namespace test;
using Sum = sumac::Sum<double>;

namespace {

enum class Order : std::uint8_t { random, sorted, same, peaked };

/// Some bins lie just outside either end.
struct Items {
  Index size;
  Index bins;
  Order order;

  KOKKOS_FUNCTION Kokkos::pair<Index, double> operator()(Index i) const {
    auto const spread = static_cast<Index>(Terms::mix(i + 1) % (bins + 2));
    Index bin = spread;
    if (order == Order::sorted) bin = i * (bins + 2) / size;
    if (order == Order::same) bin = bins;
    if (order == Order::peaked && item(i) % 3 != 0) bin = i / 700 % (bins + 2);
    return {bin - 1, static_cast<double>(item(i))};
  }
};

/// Sums of these depend on the order.
struct Fractions {
  Items items;
  KOKKOS_FUNCTION Kokkos::pair<Index, double> operator()(Index i) const {
    return {items(i).first, items(i).second / static_cast<double>(i + 3)};
  }
};

/// A user's accumulator, which has no traits.
template <int Powers>
struct PowerSums {
  double sums[Powers] = {};

  KOKKOS_FUNCTION void add(double x) {
    double power = 1;
    for (double& sum : sums) sum += power *= x;
  }
  KOKKOS_FUNCTION void merge(PowerSums const& other) {
    for (int k = 0; k < Powers; ++k) sums[k] += other.sums[k];
  }
  [[nodiscard]] KOKKOS_FUNCTION double value() const { return sums[0]; }
};

/// Notes each call, and gives each bin its least item in several places.
struct Visits {
  Kokkos::View<int***> calls;
  int bins;

  KOKKOS_FUNCTION Kokkos::pair<int, double> operator()(int i, int j, int k) const {
    Kokkos::atomic_add(&calls(i - 1, j, k - 2), 1);
    return at(i, j, k);
  }
  [[nodiscard]] KOKKOS_FUNCTION Kokkos::pair<int, double> at(int i, int j, int k) const {
    return {(i * 7919 + j * 31 + k) % bins, static_cast<double>(item(i + j + k) % 5)};
  }
};

struct Cells {
  sumac::UniformEdges rows;
  sumac::LogEdges columns;

  KOKKOS_FUNCTION auto operator()(int i, int j) const {
    return Kokkos::pair{Kokkos::Array<int, 2>{rows(i), columns(j)}, 1};
  }
};

struct HardTerms {
  Terms terms;
  KOKKOS_FUNCTION Kokkos::pair<int, double> operator()(Index i) const {
    return {i == terms.count ? 1 : 0, i == terms.count ? inf : terms(i)};
  }
};

struct Magnitudes {
  Terms terms;
  KOKKOS_FUNCTION Kokkos::pair<Index, double> operator()(Index i) const {
    return {i % 100, Kokkos::abs(terms(i))};
  }
};

struct FullDigits {
  KOKKOS_FUNCTION Kokkos::pair<int, double> operator()(Index i) const {
    return {static_cast<int>(i % 2), i % 2 == 0 ? 0x1.fffffffffffffp16 : -0x1.fffffffffffffp17};
  }
};

template <class A>
auto summary(A const& found) {
  if constexpr (sumac::detail::Locating<A>) {
    return found.location();
  } else {
    return found.value();
  }
}

/// For values of a few hundred bytes.
template <class Space>
constexpr Index most_owned_bins() {
  if constexpr (sumac::detail::runs_on_host<Space>) {
    return INT64_MAX;
  } else {
    return sumac::detail::backend_for<Space>::lanes > 1 ? 100 : 1;
  }
}

/// Shares each item between two bins, as cloud-in-cell deposition does.
template <bool Weighted>
struct TwoBins {
  Items items;

  KOKKOS_FUNCTION auto operator()(Index i) const {
    auto const found = items(i);
    auto const share = [&](double weight) {
      if constexpr (Weighted) {
        return sumac::weighted(found.second, weight);
      } else {
        return found.second * weight;
      }
    };
    return Kokkos::Array<decltype(Kokkos::pair{found.first, share(0)}), 2>{
        {{found.first, share(0.25)}, {found.first + 1, share(0.75)}}};
  }
};

struct WeightedSum {
  double sum = 0;
  double weights = 0;

  KOKKOS_FUNCTION void add(double x, double weight) { merge({x * weight, weight}); }
  KOKKOS_FUNCTION void merge(WeightedSum const& other) {
    sum += other.sum;
    weights += other.weights;
  }
  [[nodiscard]] KOKKOS_FUNCTION double value() const { return sum; }
};

/// Few of these fill a batch that is sorted by bin.
struct WideItems {
  Items items;
  KOKKOS_FUNCTION Kokkos::pair<Index, PowerSums<40>> operator()(Index i) const {
    return {items(i).first, {{items(i).second}}};
  }
};

/// Terms that cancel so far that even a compensated sum shows their order.
struct IllConditioned {
  KOKKOS_FUNCTION Kokkos::pair<Index, double> operator()(Index i) const {
    Index const twin = i / 128 * 64 + i % 64;
    double const size =
        (1 + item(twin) / 1001.0) * Kokkos::exp2(static_cast<double>(item(twin + 1) % 90));
    return {i % 64, i % 128 < 64 ? size : -size};
  }
};

struct FromNextBin {
  Kokkos::View<double*> weights;

  KOKKOS_FUNCTION auto operator()(Index i) const {
    auto const bins = static_cast<Index>(weights.size());
    return Kokkos::pair{i % bins, weights((i + 1) % bins)};
  }
};

}  // namespace

TEMPLATE_TEST_CASE("Any number of bins takes any accumulator", "", Sum, sumac::Max<double>,
                   sumac::MinLoc<double>, sumac::ExactSum<double>, PowerSums<2>) {
  using A = TestType;
  for (Index const bins : {0, 1, 16, 40, 151, 600, 5000, 20000, 60000}) {
    // Emulated lanes are slow to take turns.
    Index const most = few_teams() || (!on_gpu && bins < 5000) ? 3000 : 150001;
    for (Items const items : {Items{most, bins, Order::random}, Items{most, bins, Order::sorted},
                              Items{1000, bins, Order::same}, Items{1501, bins, Order::peaked},
                              Items{0, bins, Order::same}}) {
      if (bins > 5000 && (few_teams() || items.size != most)) continue;
      std::vector<A> expected(bins);
      Index outside = 0;
      for (Index i = 0; i < items.size; ++i) {
        auto const found = items(i);
        if (found.first < 0 || found.first >= bins) {
          ++outside;
        } else if constexpr (sumac::detail::Locating<A>) {
          expected[found.first].add(found.second, i);
        } else {
          expected[found.first].add(found.second);
        }
      }
      Kokkos::View<A*> const out("out", bins);
      Index skipped = -1;
      for (int twice = 0; twice < 2; ++twice)
        sumac::reduce_bins<A>(items.size, items, out, skipped);
      CAPTURE(bins, items.size, items.order);
      CHECK(skipped == outside);
      CHECK(std::ranges::equal(to_vector(out), expected, {}, summary<A>, summary<A>));
    }
  }
}

TEMPLATE_TEST_CASE("Bins that warps or host threads own have the same bits every run", "[threads]",
                   PowerSums<1>, PowerSums<3>, PowerSums<40>) {
  for (Index const bins : {1, 7, 100, 30000}) {
    if (bins > most_owned_bins<Exec>()) continue;
    for (Order const order : {Order::random, Order::sorted, Order::peaked}) {
      Fractions const fractions{{on_gpu && !few_teams() ? 200003 : 2003, bins, order}};
      std::vector<double> expected(bins);
      for (Index i = 0; i < fractions.items.size; ++i) {
        auto const found = fractions(i);
        if (found.first >= 0 && found.first < bins) expected[found.first] += found.second;
      }
      Kokkos::View<double*> const out("out", bins);
      sumac::reduce_bins<TestType>(fractions.items.size, fractions, out, std::ignore);
      auto const first = to_vector(out);
      CAPTURE(bins, order);
      CHECK(std::ranges::equal(first, expected,
                               [](double a, double b) { return std::abs(a - b) < 1e-9; }));
      for (int run = 0; run < 2; ++run) {
        sumac::reduce_bins<TestType>(fractions.items.size, fractions, out, std::ignore);
        CHECK(std::ranges::equal(to_vector(out), first, {}, bits, bits));
      }
    }
  }
}

TEMPLATE_TEST_CASE("An index may give several bins, and weights", "[threads]", Sum, WeightedSum) {
  for (Index const bins : {9, 40000}) {
    Items const items{3001, bins, Order::peaked};
    std::vector<double> expected(bins);
    Index outside = 0;
    for (Index i = 0; i < items.size; ++i) {
      for (auto const& [bin, weight] :
           {std::pair{items(i).first, 0.25}, {items(i).first + 1, 0.75}}) {
        if (bin >= 0 && bin < bins) expected[bin] += weight * items(i).second;
        outside += bin >= 0 && bin < bins ? 0 : 1;
      }
    }
    Kokkos::View<double*> const out("out", bins);
    Index skipped = -1;
    sumac::reduce_bins<TestType>(items.size, TwoBins<!std::is_same_v<TestType, Sum>>{items}, out,
                                 skipped);
    CAPTURE(bins);
    CHECK((to_vector(out) == expected && skipped == outside));
  }
}

TEST_CASE("Bins that are sorted take their items in several rounds") {
  Items const items{few_teams() ? 2000 : 80000, 900, Order::peaked};
  std::vector<double> expected(items.bins);
  for (Index i = 0; i < items.size; ++i) {
    if (items(i).first >= 0 && items(i).first < items.bins)
      expected[items(i).first] += items(i).second;
  }
  Kokkos::View<double*> const out("out", items.bins);
  sumac::reduce_bins<PowerSums<40>>(items.size, WideItems{items}, out, std::ignore);
  CHECK(to_vector(out) == expected);
}

TEST_CASE("Of the sums that round, only those of float and double prefer atomics") {
  STATIC_CHECK(sumac::detail::suits_atomics<sumac::Sum<float>>);
  STATIC_CHECK(sumac::detail::suits_atomics<sumac::ExactSum<double>>);
  STATIC_CHECK_FALSE(sumac::detail::suits_atomics<sumac::Sum<Kokkos::complex<float>>>);
  STATIC_CHECK_FALSE(sumac::detail::suits_atomics<sumac::CompensatedSum<float>>);
  STATIC_CHECK_FALSE(sumac::detail::suits_atomics<PowerSums<1>>);
}

TEST_CASE("Each index of a box reaches its bin once, with its location", "[threads]") {
  using A = sumac::MinLoc<double, Kokkos::Array<int, 3>>;
  for (int const bins : {3, 100, 50000}) {
    Visits const visits{Kokkos::View<int***>("calls", 13, 5, 37), bins};
    Kokkos::View<A*> const out("out", bins);
    sumac::reduce_bins<A>(MDRange<3>({1, 0, 2}, {14, 5, 39}, {4, 2, 8}), visits, out);
    std::vector<A> expected(bins);
    for (int i = 1; i < 14; ++i)
      for (int j = 0; j < 5; ++j)
        for (int k = 2; k < 39; ++k)
          expected[visits.at(i, j, k).first].add(visits.at(i, j, k).second, {i, j, k});
    auto const place = [](A const& a) {
      return std::array{a.location()[0], a.location()[1], a.location()[2]};
    };
    CAPTURE(bins);
    CHECK(std::ranges::equal(to_vector(out), expected, {}, place, place));
    CHECK(std::ranges::count(to_vector(visits.calls), 1) == 13 * 5 * 37);
  }
}

TEST_CASE("Very many bins overwrite an output, whether or not it has gaps", "[threads]") {
  Items const items{few_teams() ? 3000 : 200003, 1 << 20, Order::random};
  std::vector<double> expected(items.bins);
  for (Index i = 0; i < items.size; ++i) {
    auto const found = items(i);
    if (found.first >= 0 && found.first < items.bins) expected[found.first] += found.second;
  }
  Kokkos::View<double*> const dense("dense", items.bins);
  Kokkos::deep_copy(dense, 7);
  sumac::reduce_bins<Sum>(items.size, items, dense, std::ignore);
  CHECK(std::ranges::equal(to_vector(dense), expected));

  Kokkos::View<double* [2], Kokkos::LayoutRight> const pairs("pairs", items.bins);
  Kokkos::deep_copy(pairs, 7);
  sumac::reduce_bins<Sum>(items.size, items, Kokkos::subview(pairs, Kokkos::ALL, 1), std::ignore);
  std::vector<double> interleaved;
  for (double const sum : expected) interleaved.insert(interleaved.end(), {7, sum});
  CHECK(std::ranges::equal(to_vector(pairs), interleaved));
}

TEST_CASE("Bins that are sorted take launch bounds that are no multiple of a warp") {
  Items const items{1501, 40000, Order::peaked};
  std::vector<double> expected(items.bins);
  for (Index i = 0; i < items.size; ++i) {
    if (items(i).first >= 0 && items(i).first < items.bins)
      expected[items(i).first] += items(i).second;
  }
  Kokkos::View<double*> const out("out", items.bins);
  sumac::reduce_bins<PowerSums<2>>(
      Kokkos::RangePolicy<Exec, Kokkos::LaunchBounds<48>>(0, items.size), items, out, std::ignore);
  CHECK(to_vector(out) == expected);
}

TEST_CASE("Bins keep their bits under launch bounds of less than a warp") {
  Kokkos::View<double*> const out("out", 64);
  auto const bits_of_a_run = [&] {
    sumac::reduce_bins<sumac::CompensatedSum<double>>(
        Kokkos::RangePolicy<Exec, Kokkos::LaunchBounds<16>>(0, few_teams() ? 2000 : 50000),
        IllConditioned{}, out);
    return to_vector(out);
  };
  auto const first = bits_of_a_run();
  for (int run = 0; run < 4; ++run)
    CHECK(std::ranges::equal(bits_of_a_run(), first, {}, bits, bits));
}

TEST_CASE("The function of a reduction into bins may read the output", "[threads]") {
  for (auto const& [items, bins] :
       {std::pair{8, 4}, {1000, 100000}, {200000, 100000}, {700000, 3000000}}) {
    if (few_teams() && items > 1000) continue;
    Kokkos::View<double*> const weights("weights", bins);
    Kokkos::deep_copy(weights, 3);
    sumac::reduce_bins<Sum>(items, FromNextBin{weights}, weights);
    std::vector<double> expected(bins);
    for (int i = 0; i < items; ++i) expected[i % bins] += 3;
    CAPTURE(items, bins);
    CHECK(std::ranges::equal(to_vector(weights), expected));
  }
}

TEST_CASE("Exact bins have the bits of an exact sum, even when their digits wrap") {
  Kokkos::View<double*, Kokkos::HostSpace> const out("out", 2);
  for (ExactCase const& known : exact_cases) {
    if (few_teams() && known.terms.count > 5000) continue;
    sumac::reduce_bins<sumac::ExactSum<double>>(known.terms.count + 1, HardTerms{known.terms}, out);
    CHECK((bits(out(0)) == bits(known.sum) && out(1) == inf));
  }
  if (few_teams()) return;
  sumac::reduce_bins<sumac::ExactSum<double>>(1 << 21, FullDigits{}, out);
  CHECK((out(0) == 0x1.fffffffffffffp36 && out(1) == -0x1.fffffffffffffp37));
}

TEST_CASE("Many host threads may share a copy of exact bins", "[threads]") {
  Kokkos::View<double*> const out("out", 30000);
  Terms const terms{1, few_teams() ? 1000 : 1 << 22, 1030, 1039, false};
  sumac::reduce_bins<sumac::ExactSum<double>>(terms.count, Magnitudes{terms}, out);
  sumac::ExactSum<double> expected[100];
  for (Index i = 0; i < terms.count; ++i) expected[i % 100].add(std::abs(terms(i)));
  CHECK(std::ranges::equal(std::span(to_vector(out).data(), 100), expected, {}, {},
                           &sumac::ExactSum<double>::value));
}

TEST_CASE(
    "Bins may have two dimensions and any strides, and a warm call neither allocates nor waits") {
  Cells const cells{{0, 147, 3}, {1, 1000, 3}};
  Kokkos::View<int***> const memory("memory", 3, 2, 3);
  Kokkos::View<Index> const skipped("skipped");
  auto const call = [&] {
    sumac::reduce_bins<sumac::Sum<int>>("cells", MDRange<2>({0, 0}, {150, 1001}), cells,
                                        Kokkos::subview(memory, Kokkos::ALL, 1, Kokkos::ALL),
                                        skipped);
  };
  call();
  Events const seen = events_of(call);
  auto const found = to_host(memory);
  for (int row = 0; row < 3; ++row) {
    CHECK((found(row, 1, 0) == 49 * 9 && found(row, 1, 1) == 49 * 90 &&
           found(row, 1, 2) == 49 * 900 && found(row, 0, 1) == 0));
  }
  CHECK(to_host(skipped)() == 150 * 1001 - 147 * 999);
  CHECK(seen.kernels == std::vector<std::string>{"cells"});
  CHECK((seen.allocations == 0 && (!on_gpu || seen.fenced_instances.empty())));
}
