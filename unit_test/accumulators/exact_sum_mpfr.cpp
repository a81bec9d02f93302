// SPDX-License-Identifier: BSD-3-Clause

// Property tests against MPFR.

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/exact_cases.hpp"
#include "../support/mpfr_sum.hpp"
#include "../support/team_work.hpp"

using namespace test;

namespace {

/// With few significant bits as often as with many, which makes ties common.
template <class T>
T random_number(std::mt19937_64& random, Index power) {
  constexpr int digits = std::numeric_limits<T>::digits;
  int const kept = pick(random, 0, 1) == 0 ? digits : static_cast<int>(pick(random, 1, 3));
  auto const significand = static_cast<T>(random() >> (64 - kept) | 1ULL << (kept - 1));
  power = std::min<Index>(power, std::numeric_limits<T>::max_exponent);
  return std::ldexp(pick(random, 0, 1) == 0 ? significand : -significand,
                    static_cast<int>(power - kept));
}

struct ScanInTeam {
  ExactCase known;
  Kokkos::View<double*> out;

  KOKKOS_FUNCTION void operator()(Member const& team) const {
    sumac::parallel_scan(Kokkos::TeamVectorRange(team, known.terms.count),
                         [&](Index i, sumac::ExactSum<double>& partial, bool final) {
                           partial += known.terms(i);
                           if (final) out(i) = partial.value();
                         });
  }
};

}  // namespace

TEST_CASE("The committed sums are MPFR's") {
  for (ExactCase const& known : exact_cases) {
    Oracle oracle;
    for (Index i = 0; i < known.terms.count; ++i) oracle.add_product(known.terms(i), 1);
    CHECK(bits(oracle.value<double>()) == bits(known.sum));
  }
}

TEST_CASE("Each prefix of an exact scan is MPFR's, in a team too") {
  for (ExactCase const& known : exact_cases) {
    if (known.terms.count > 100000) continue;
    Kokkos::View<double*> const out("out", known.terms.count);
    sumac::inclusive_scan<sumac::ExactSum<double>>(out.size(), known.terms, out);
    Oracle oracle;
    std::vector<double> expected;
    for (Index i = 0; i < known.terms.count; ++i) {
      oracle.add_product(known.terms(i), 1);
      expected.push_back(oracle.value<double>());
    }
    CHECK(std::ranges::equal(to_vector(out), expected, {}, bits, bits));

    Kokkos::deep_copy(out, 0);
    Kokkos::parallel_for(team_shapes().back().policy(1), ScanInTeam{known, out});
    CHECK(std::ranges::equal(to_vector(out), expected, {}, bits, bits));
  }
}

TEMPLATE_TEST_CASE("Sums and products are MPFR's, in any order and partition", "", float, double) {
  using T = TestType;
  using Limits = std::numeric_limits<T>;
  auto random = seeded(6);
  for (int trial = 0; trial < 20000; ++trial) {
    Index const lowest = pick(random, Limits::min_exponent - Limits::digits, Limits::max_exponent);
    Index const spread = std::array{0, Limits::digits + 2, 130, 2100}[trial % 4];
    bool const products = trial % 3 == 0;
    std::vector<std::pair<T, T>> terms(pick(random, 1, 12));
    for (auto& [a, b] : terms) {
      a = random_number<T>(random, lowest + pick(random, 0, spread));
      b = products ? random_number<T>(random, pick(random, -120, 120)) : 1;
      long double const size = std::abs(static_cast<long double>(a) * b);
      if (size < 0x1p-969L || size >= 0x1p1024L) b = 1;
    }
    for (Index k = pick(random, 0, std::ssize(terms) - 1); k > 0; --k)
      terms.emplace_back(-terms[k].first, terms[k].second);

    Oracle oracle;
    for (auto const& [a, b] : terms) oracle.add_product(a, b);
    std::shuffle(terms.begin(), terms.end(), random);
    sumac::ExactSum<T> parts[3];
    for (auto const& [a, b] : terms) {
      auto& part = parts[pick(random, 0, 2)];
      products ? part.add_product(a, b) : part.add(a);
    }
    parts[1].merge(parts[2]);
    parts[0].merge(parts[1]);
    CAPTURE(trial);
    if (!products) {
      auto const term = [&](Index i) { return terms[i].first; };
      Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace> const all(0, terms.size());
      REQUIRE(bits(sumac::transform_reduce<sumac::ExactSum<T>>(all, term).value()) ==
              bits(oracle.value<T>()));
    }
    REQUIRE(bits(parts[0].value()) == bits(oracle.value<T>()));
  }
}

TEMPLATE_TEST_CASE("An exact sum is rounded once to any output type", "", float, double) {
  auto random = seeded(11);
  Kokkos::DefaultHostExecutionSpace const host;
  Kokkos::View<TestType*, Kokkos::HostSpace> const items("items", 4);
  for (int round = 0; round < 3000; ++round) {
    Oracle oracle;
    Index const power = pick(random, -160, 120);
    for (int i = 0; i < 4; ++i) {
      items(i) = random_number<TestType>(random, power - pick(random, 0, 70) * i);
      oracle.add_product(items(i), 1);
    }
    auto const check = [&]<class Out>(Out out) {
      sumac::reduce_axes<sumac::ExactSum<TestType>, 0>(host, items,
                                                       Kokkos::View<Out, Kokkos::HostSpace>(&out));
      REQUIRE(out == oracle.value<Out>());
    };
    check(0.0F);
    check(0.0);
    check(0.0L);
  }
}

TEMPLATE_TEST_CASE("Long sums are MPFR's after every item, in every rounding mode", "", float,
                   double) {
  using T = TestType;
  auto random = seeded(12);
  for (int trial = 0; trial < 400; ++trial) {
    CAPTURE(trial);
    Index const lowest = sizeof(T) == 4 ? pick(random, -150, 0) : pick(random, -860, 780);
    Index const spread = std::array{0, 40, 100, 125, 220}[trial % 5];
    Oracle oracle;
    sumac::ExactSum<T> sum;
    for (int k = 0; k < 150; ++k) {
      T const a = random_number<T>(
          random, std::min<Index>(lowest + pick(random, 0, spread), sizeof(T) == 4 ? 110 : 1000));
      T const b = trial % 3 == 0 ? random_number<T>(random, 1) : 1;
      oracle.add_product(a, b);
      T const expected = oracle.value<T>();
      // Some trials change the mode while the sum is under way.
      int const modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
      std::fesetround(modes[trial % 2 == 0 && k > trial % 100 ? random() % 4 : 0]);
      if (k % 7 == 6) {
        sumac::ExactSum<T> other;
        other.add_product(a, b);
        sum += other;
      } else {
        trial % 3 == 0 ? sum.add_product(a, b) : sum.add(a);
      }
      T const found = sum.value();
      std::fesetround(FE_TONEAREST);
      REQUIRE(bits(found) == bits(expected));
    }
  }
}
