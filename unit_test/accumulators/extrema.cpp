// SPDX-License-Identifier: BSD-3-Clause

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <sumac/sumac.hpp>

#include "../support/common.hpp"

using namespace test;

namespace {

static_assert(sumac::Accumulator<sumac::Sum<Kokkos::complex<double>>>);
static_assert(sumac::Accumulator<sumac::MinLoc<float, Kokkos::Array<int, 3>>>);
static_assert(!sumac::Accumulator<double>);

/// The order that the manual promises, written with plain comparisons.
template <class T>
bool wins(T a, T b, bool least) {
  if (std::isnan(a) || std::isnan(b)) return !std::isnan(b);
  if (a != b) return (a < b) == least;
  return std::signbit(a) != std::signbit(b) && std::signbit(a) == least;
}

template <class T>
bool same(T a, T b) {
  return !wins(a, b, true) && !wins(b, a, true);
}

template <class T>
std::vector<T> awkward_values() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values{T(0), T(1), T(2), Limits::max(), Limits::min(), Limits::lowest()};
  if constexpr (std::is_floating_point_v<T>) {
    values.insert(values.end(), {Limits::infinity(), Limits::denorm_min(), Limits::quiet_NaN(),
                                 T(std::nan("0xfffffffffffff"))});
    for (T const x : std::vector(values)) values.push_back(-x);
  }
  return values;
}

/// Deals the items among three accumulators in reverse, and merges those.
template <class A, class T>
A scattered(std::vector<T> const& items, std::mt19937_64& random) {
  A parts[3];
  for (auto i = static_cast<Index>(items.size()); i-- > 0;) {
    A& part = parts[pick(random, 0, 2)];
    if constexpr (requires { part.location(); }) {
      part.add(items[i], i);
    } else {
      part.add(items[i]);
    }
  }
  parts[1].merge(parts[2]);
  parts[0].merge(parts[1]);
  return parts[0];
}

}  // namespace

TEMPLATE_TEST_CASE("Extrema follow the stated order, however the items are split", "", float,
                   double, std::int8_t, unsigned, std::int64_t, std::uint64_t) {
  using T = TestType;
  auto random = seeded(1);
  auto const pool = awkward_values<T>();
  for (int trial = 0; trial < 1000; ++trial) {
    std::vector<T> items(pick(random, 1, 5));
    for (T& x : items) x = pool[pick(random, 0, std::ssize(pool) - 1)];
    auto const first_winner = [&](bool least) {
      return std::min_element(items.begin(), items.end(),
                              [=](T a, T b) { return wins(a, b, least); }) -
             items.begin();
    };
    Index const least = first_winner(true);
    Index const greatest = first_winner(false);
    auto const min = scattered<sumac::MinLoc<T>>(items, random);
    auto const max = scattered<sumac::MaxLoc<T>>(items, random);

    CAPTURE(items);
    REQUIRE(same(scattered<sumac::Min<T>>(items, random).value(), items[least]));
    REQUIRE(same(scattered<sumac::Max<T>>(items, random).value(), items[greatest]));
    REQUIRE((same(min.value(), items[least]) && min.location() == least && !min.empty()));
    REQUIRE((same(max.value(), items[greatest]) && max.location() == greatest && !max.empty()));
  }
}

TEST_CASE("Every kind of NaN wins, and its neighbours do not") {
  for (std::uint32_t const sign : {0U, 0x80000000U}) {
    for (std::uint32_t const pattern :
         {0x7F7FFFFFU, 0x7F800000U, 0x7F800001U, 0x7FC00000U, 0x7FFFFFFFU}) {
      sumac::Min<float> min;
      sumac::Max<float> max;
      for (float const x : {1.0F, std::bit_cast<float>(sign | pattern), -1.0F}) {
        min.add(x);
        max.add(x);
      }
      CHECK(std::isnan(min.value()) == (pattern > 0x7F800000U));
      CHECK(std::isnan(max.value()) == (pattern > 0x7F800000U));
    }
  }
}

TEST_CASE("Empty extrema have the losing value, and raise no exception") {
  std::feclearexcept(FE_ALL_EXCEPT);
  sumac::MinLoc<double> located;
  located.merge({});
  bool const right = located.empty() && located.value() == inf &&
                     sumac::Max<double>().value() == -inf &&
                     sumac::Min<int>().value() == std::numeric_limits<int>::max();
  CHECK(std::fetestexcept(FE_ALL_EXCEPT) == 0);
  CHECK(right);
}

TEST_CASE("The worst value at the last location is still an item") {
  sumac::MinLoc<std::uint8_t, std::uint8_t> found;
  found.add(std::uint8_t{255}, std::uint8_t{255});
  sumac::MinLoc<std::uint8_t, std::uint8_t> merged;
  merged.merge(found);
  CHECK(!merged.empty());
  CHECK(merged.location() == 255);
}

TEST_CASE("Ties between array locations go to the first in lexicographic order") {
  sumac::MaxLoc<double, Kokkos::Array<int, 3>> found;
  found.add(1, {2, 0, 0});
  found.add(1, {1, 5, 0});
  found.add(1, {1, 4, 9});
  found.add(1, {1, 5, -1});
  found.add(0, {0, 0, 0});
  CHECK(found.location() == Kokkos::Array<int, 3>{1, 4, 9});
}

TEST_CASE("Infinities, NaN, signed zeros and ties survive a kernel") {
  Exec const exec;
  CHECK(sumac::reduce<sumac::Min<double>>(exec, to_device(std::vector(10, inf))).value() == inf);
  CHECK(sumac::reduce<sumac::Max<double>>(exec, to_device(std::vector(10, -inf))).value() == -inf);
  CHECK(sumac::reduce<sumac::MaxLoc<double>>(exec, to_device(std::vector(10, -inf))).location() ==
        0);
  CHECK(std::isnan(
      sumac::reduce<sumac::Max<double>>(exec, to_device<double>({1, quiet_nan, 2})).value()));
  CHECK(
      bits(sumac::reduce<sumac::Min<double>>(exec, to_device<double>({0.0, -0.0, 0.0})).value()) ==
      bits(-0.0));
  CHECK(
      bits(sumac::reduce<sumac::Max<double>>(exec, to_device<double>({-0.0, 0.0, -0.0})).value()) ==
      bits(0.0));
  for (Index const size : {20, 300000}) {
    CHECK(
        sumac::reduce<sumac::MaxLoc<double>>(exec, to_device(std::vector(size, 7.0))).location() ==
        0);
  }
}

TEMPLATE_TEST_CASE_SIG("A TopK of any length is the start of the sorted items, in any partition",
                       "", ((int K), K), 1, 3, 7, 12, 13) {
  auto random = seeded(K);
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<std::pair<double, Index>> items(pick(random, 0, 30));
    sumac::TopK<double, K> parts[2];
    for (Index i = 0; i < std::ssize(items); ++i) {
      items[i] = {static_cast<double>(pick(random, 1, 9)), i};
      parts[pick(random, 0, 1)].add(-items[i].first, i);
    }
    parts[0].merge(parts[1]);
    std::ranges::sort(items);
    items.resize(std::min<std::size_t>(K, items.size()));
    std::vector<std::pair<double, Index>> found(parts[0].size());
    for (int k = 0; k < parts[0].size(); ++k) found[k] = {-parts[0].value(k), parts[0].location(k)};
    REQUIRE(found == items);
  }
}
