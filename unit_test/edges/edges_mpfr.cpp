// SPDX-License-Identifier: BSD-3-Clause

// Edges against exact rational arithmetic, and logarithmic ones against MPFR at 600 bits.

#include <mpfr.h>

#include <cmath>
#include <sumac/sumac.hpp>

#include "../support/common.hpp"

using namespace test;

namespace {

/// The numerator is exact at this precision, and a quotient that is not lies far from any tie.
double uniform_edge(double lowest, double highest, Index bins, Index k) {
  MPFR_DECL_INIT(a, 2400);
  MPFR_DECL_INIT(b, 2400);
  mpfr_set_d(a, lowest, MPFR_RNDN);
  mpfr_mul_si(a, a, bins - k, MPFR_RNDN);
  mpfr_set_d(b, highest, MPFR_RNDN);
  mpfr_mul_si(b, b, k, MPFR_RNDN);
  mpfr_add(a, a, b, MPFR_RNDN);
  mpfr_div_si(a, a, bins, MPFR_RNDN);
  return mpfr_get_d(a, MPFR_RNDN);
}

double logarithmic_edge(double lowest, double highest, Index bins, Index k) {
  MPFR_DECL_INIT(a, 600);
  mpfr_set_d(a, highest, MPFR_RNDN);
  mpfr_div_d(a, a, lowest, MPFR_RNDN);
  mpfr_pow_si(a, a, k, MPFR_RNDN);
  mpfr_rootn_ui(a, a, bins, MPFR_RNDN);
  mpfr_mul_d(a, a, lowest, MPFR_RNDN);
  return mpfr_get_d(a, MPFR_RNDN);
}

/// With few bits as often as with many, which makes ties common.
double random_end(std::mt19937_64& random, Index power) {
  auto const bits = static_cast<int>(pick(random, 0, 1) == 0 ? 53 : pick(random, 1, 53));
  return std::ldexp(static_cast<double>(random() >> (64 - bits) | 1U),
                    static_cast<int>(power) - bits);
}

}  // namespace

TEST_CASE("Uniform edges are the doubles nearest to the true ones, and bins end exactly there") {
  auto random = seeded(3);
  for (int round = 0; round < 6000; ++round) {
    Index const power = round % 7 == 0 ? pick(random, 970, 1022) : pick(random, -960, 1020);
    double const sign = round % 2 == 0 ? 1 : -1;
    double const far = sign * random_end(random, power);
    Index const gap = pick(random, 0, std::array{4, 40, 130, 2000}[pick(random, 0, 3)]);
    double const near = static_cast<double>(pick(random, -1, 1)) * random_end(random, power - gap);
    auto const [lowest, highest] = std::minmax(far, near);
    Index const bins = round % 3 == 0 ? pick(random, 1, (Index{1} << pick(random, 2, 31)) - 2)
                                      : pick(random, 1, 24);
    if (!((highest - lowest) / static_cast<double>(bins) > 0x1p-48 * std::max(-lowest, highest)))
      continue;
    sumac::UniformEdges const edges(lowest, highest, bins);
    auto const at_zero = std::llround(std::clamp(-lowest / (highest - lowest), 0.0, 1.0) *
                                      static_cast<double>(bins));
    for (Index const k :
         {Index{0}, Index{1}, pick(random, 0, bins), bins / 2, Index{at_zero},
          std::min<Index>(at_zero + 1, bins), std::max<Index>(at_zero - 1, 0), bins - 1, bins}) {
      CAPTURE(lowest, highest, bins, k);
      double const edge = uniform_edge(lowest, highest, bins, k);
      REQUIRE(edges.edge(static_cast<int>(k)) == edge);
      for (auto const& [x, bin] : {std::pair(edge, k < bins ? k : -1),
                                   {std::nextafter(edge, -inf), k - 1},
                                   {std::nextafter(edge, inf), k < bins ? k : -1}}) {
        REQUIRE(edges(x) == bin);
        REQUIRE(sumac::detail::Internals::bin_without_branches(edges, x) == bin);
      }
    }
  }
}

TEST_CASE("Logarithmic edges are the doubles nearest to the true ones") {
  auto random = seeded(4);
  for (int round = 0; round < 60; ++round) {
    double const lowest = random_end(random, round == 0 ? -1060 : pick(random, -1000, 100));
    double const highest = std::ldexp(lowest, 2) + random_end(random, pick(random, -100, 1020));
    Index const bins = pick(random, 1, 200);
    sumac::LogEdges const edges(lowest, highest, bins);
    for (int k = 0; k <= bins; ++k) {
      CAPTURE(lowest, highest, bins, k);
      REQUIRE(edges.edge(k) == logarithmic_edge(lowest, highest, bins, k));
    }
  }
}
