// SPDX-License-Identifier: BSD-3-Clause

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/nist.hpp"

using namespace test;
using Moments = sumac::Moments<double>;

namespace {

struct Sample {
  double x;
  double weight;
};

/// Compares with separate passes in long double.
void check_against_passes(Moments const& moments, std::vector<Sample> const& samples) {
  long double const origin = samples.back().x;
  auto const weighted_sum = [&](long double offset, int power) {
    long double sum = 0;
    for (auto const [x, weight] : samples) sum += weight * std::pow((x - origin) - offset, power);
    return sum;
  };
  long double const weight = weighted_sum(0, 0);
  long double const offset = weighted_sum(0, 1) / weight;
  long double const variance = weighted_sum(offset, 2) / weight;
  auto const near = [](long double expected, long double scale) {
    return WithinAbs(static_cast<double>(expected), static_cast<double>(scale));
  };
  long double const kurtosis = weighted_sum(offset, 4) / weight / (variance * variance);

  REQUIRE(moments.count() == std::ssize(samples));
  REQUIRE_THAT(moments.weight(), near(weight, 1e-14 * weight));
  REQUIRE_THAT(moments.mean(), near(origin + offset, 3e-16 * std::abs(origin + offset) +
                                                         1e-14 * std::sqrt(variance)));
  REQUIRE_THAT(moments.variance(), near(variance, 1e-14 * variance));
  REQUIRE_THAT(moments.skewness(), near(weighted_sum(offset, 3) / weight / std::pow(variance, 1.5L),
                                        1e-12 * std::sqrt(kurtosis)));
  REQUIRE_THAT(moments.kurtosis(), near(kurtosis, 1e-12 * kurtosis));
}

}  // namespace

TEST_CASE("Moments are accurate far from zero, in any order, with any weights and split") {
  auto random = seeded(2);
  for (int trial = 0; trial < 300; ++trial) {
    double const centre = std::pow(10.0, pick(random, 0, 12));
    Index const weight_decades = pick(random, 0, 1) * 12;
    std::vector<Sample> samples(pick(random, 3, 300));
    for (Sample& sample : samples) {
      sample = {centre + std::exponential_distribution<double>()(random),
                std::pow(10.0, -pick(random, 0, weight_decades))};
    }
    if (trial % 3 == 1)
      std::sort(samples.begin(), samples.end(), [](Sample a, Sample b) { return a.x < b.x; });
    if (trial % 3 == 2) samples.front() = {-1e6 * centre, 1e-40};

    std::vector<Moments> parts(pick(random, 1, 9));
    for (auto const [x, weight] : samples)
      parts[pick(random, 0, std::ssize(parts) - 1)].add(x, weight);
    Moments all;
    for (Moments const& part : parts) all.merge(part);
    CAPTURE(trial);
    check_against_passes(all, samples);
  }
}

TEST_CASE("The variance of three large floats does not cancel") {
  auto const moments =
      sumac::reduce<sumac::Moments<float>>(Exec(), to_device<float>({10000, 10001, 10002}));
  CHECK(moments.variance() == 2.0F / 3);
  CHECK(moments.sample_variance() == 1);
}

TEST_CASE("Moments of floats keep counting past 2^24 samples") {
  sumac::Moments<float> moments;
  for (int i = 0; i < 20000000; ++i) moments.add(i < 10000000 ? 1 : 3);
  CHECK(moments.weight() == 2e7F);
  CHECK(moments.mean() == 2);
  CHECK(moments.variance() == 1);
}

TEST_CASE("A weight counts as that many samples") {
  Moments moments;
  moments.add(1, 3);
  moments.add(5);
  moments.add(100, 0);
  CHECK(moments.count() == 3);
  CHECK(moments.mean() == 2);
  CHECK(moments.variance() == 3);
  CHECK(moments.sample_variance() == 4);
}

TEST_CASE("Equal samples have exactly no variance") {
  auto const moments = sumac::reduce<Moments>(Exec(), to_device(std::vector(100000, 0.1)));
  CHECK(moments.mean() == 0.1);
  CHECK(moments.variance() == 0);
}

TEST_CASE("No samples, no weight and one sample raise no floating-point exception") {
  auto const none = to_device<double>({});
  auto const one = to_device<double>({4.5});
  std::feclearexcept(FE_ALL_EXCEPT);
  Moments const empty = sumac::reduce<Moments>(Exec(), none);
  Moments single = sumac::reduce<Moments>(Exec(), one);
  Moments weightless;
  weightless.add(3, 0);
  weightless.merge(empty);
  single.merge(weightless);
  double const undefined[] = {
      empty.mean(),     empty.variance(),  empty.sample_variance(),  empty.skewness(),
      empty.kurtosis(), weightless.mean(), single.sample_variance(), single.skewness(),
      single.kurtosis()};
  double const defined[] = {single.mean(), single.variance()};
  CHECK(std::fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW) == 0);
  CHECK(empty.count() == 0);
  for (double const statistic : undefined) CHECK(std::isnan(statistic));
  CHECK(defined[0] == 4.5);
  CHECK(defined[1] == 0);
}

TEST_CASE("A non-finite sample or a negative weight shows in every statistic, wherever it comes") {
  for (Sample const bad :
       {Sample{quiet_nan, 1}, {inf, 1}, {1, -1}, {1, -100}, {1, quiet_nan}, {1, inf}}) {
    for (int place = 0; place < 6; ++place) {
      Moments part;
      for (int i = 0; i < 6; ++i) i == place ? part.add(bad.x, bad.weight) : part.add(i);
      Moments all;
      all.add(2);
      all.merge(part);
      CAPTURE(bad.x, bad.weight, place);
      for (Moments const& m : {part, all}) {
        CHECK((std::isnan(m.mean()) && std::isnan(m.variance()) && std::isnan(m.skewness()) &&
               std::isnan(m.kurtosis())));
      }
    }
  }
}

TEST_CASE("Moments give NIST's certified values", "[reference]") {
  for (Dataset const& dataset : nist_datasets()) {
    check_certified(dataset, sumac::reduce<Moments>(Exec(), to_device(dataset.values)));
  }
}

TEST_CASE("Weights of any size leave the statistics as they are") {
  for (double const weight : {5e-324, 1e-305, 1e-100, 1e200, 1e308}) {
    CAPTURE(weight);
    sumac::Moments<double> moments[2];
    sumac::Covariance<double, 1> covariances[2];
    auto const add = [&](int part, double x, double w) {
      moments[part].add(x, w);
      covariances[part].add({x}, w);
    };
    // Too light to count, but it comes first.
    add(0, 5e-9, weight * 1e-200);
    add(0, 1e-9, weight);
    add(1, 2e-9, weight);
    add(1, 3e-9, weight);
    moments[0].merge(moments[1]);
    covariances[0].merge(covariances[1]);
    CHECK(moments[0].weight() == 3 * weight);
    CHECK_THAT(moments[0].mean(), WithinRel(2e-9, 1e-14));
    CHECK_THAT(moments[0].variance(), WithinRel(2e-18 / 3, 1e-14));
    CHECK_THAT(moments[0].kurtosis(), WithinRel(1.5, 1e-14));
    CHECK_THAT(covariances[0].mean(0), WithinRel(2e-9, 1e-14));
    CHECK_THAT(covariances[0].covariance(0, 0), WithinRel(2e-18 / 3, 1e-14));
  }
}

TEST_CASE("Weights that are far apart merge in either order") {
  sumac::Moments<double> light;
  sumac::Moments<double> heavy;
  light.add(7, 1e-300);
  heavy.add(1, 1e300);
  heavy.add(3, 1e300);
  for (auto [into, from] : {std::pair(light, heavy), std::pair(heavy, light)}) {
    into.merge(from);
    into.merge({});
    CHECK(into.mean() == 2);
    CHECK_THAT(into.variance(), WithinRel(1, 1e-15));
  }
}

TEST_CASE("A weight of 0 masks a sample, whatever that is") {
  for (double const masked : {quiet_nan, inf, 1e300}) {
    for (int place = 0; place < 3; ++place) {
      sumac::Moments<double> moments;
      sumac::Covariance<double, 1> single;
      double next = 1;
      for (int k = 0; k < 3; ++k) {
        double const x = k == place ? masked : std::exchange(next, 3);
        moments.add(x, k == place ? 0 : 1);
        single.add({x}, k == place ? 0 : 1);
      }
      CHECK((moments.count() == 3 && moments.mean() == 2 && moments.variance() == 1));
      CHECK((single.mean(0) == 2 && single.covariance(0, 0) == 1));
    }
  }
}

TEST_CASE("A sample variance needs the weight of two samples") {
  sumac::Moments<double> normalised;
  for (int k = 0; k < 18; ++k) normalised.add(k % 2, 1.0 / 18);
  CHECK_THAT(normalised.variance(), WithinRel(0.25, 1e-14));
  CHECK(std::isnan(normalised.sample_variance()));

  sumac::Moments<double> two;
  two.add(0, 0.5);
  two.add(4, 1.5);
  CHECK(two.sample_variance() == 6);
}
