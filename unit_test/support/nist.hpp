// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// NIST's Statistical Reference Datasets for univariate statistics.

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>
#include <sumac/accumulators/moments.hpp>
#include <vector>

#include "common.hpp"

namespace test {

struct Dataset {
  std::string name;
  long double certified_mean = 0;
  long double certified_deviation = 0;
  std::vector<double> values;
};

inline Dataset read_dataset(std::filesystem::path const& path) {
  Dataset dataset;
  dataset.name = path.filename();
  std::ifstream file(path);
  std::string line;
  for (int number = 1; number <= 60 && std::getline(file, line); ++number) {
    if (number == 41) dataset.certified_mean = std::stold(line.substr(line.find(':') + 1));
    if (number == 42) dataset.certified_deviation = std::stold(line.substr(line.find(':') + 1));
  }
  for (double value = 0; file >> value;) dataset.values.push_back(value);
  return dataset;
}

/// Skips the test if the build was given no reference data.
inline std::vector<Dataset> nist_datasets() {
  char const* const named = std::getenv("SUMAC_REFERENCE_DATA");
  std::filesystem::path const folder = named == nullptr ? "" : named;
  if (folder.empty()) SKIP("Sumac_REFERENCE_DATA is not set");
  std::vector<std::filesystem::path> paths(std::filesystem::directory_iterator(folder / "nist"),
                                           {});
  std::sort(paths.begin(), paths.end());
  std::vector<Dataset> datasets(paths.size());
  std::transform(paths.begin(), paths.end(), datasets.begin(), read_dataset);
  REQUIRE(!datasets.empty());
  return datasets;
}

/// Two passes in long double tell how far the data's rounding to double has moved the statistics
/// from the certified ones. Moments may be off by that, and by two roundings more.
inline void check_certified(Dataset const& dataset, sumac::Moments<double> const& moments) {
  auto const n = static_cast<long double>(dataset.values.size());
  long double offset = 0;
  for (double const x : dataset.values) offset += x - dataset.certified_mean;
  long double const mean = dataset.certified_mean + offset / n;
  long double squares = 0;
  for (double const x : dataset.values) squares += (x - mean) * (x - mean);
  long double const deviation = std::sqrt(squares / (n - 1));

  auto const check = [](double found, long double best, long double certified) {
    long double const allowed = std::abs(best - certified) +
                                2 * std::numeric_limits<double>::epsilon() * std::abs(certified);
    CHECK(std::abs(found - certified) <= allowed);
    CHECK(std::abs(best / certified - 1) < 1e-8);
  };
  INFO(dataset.name);
  CHECK(moments.count() == static_cast<Index>(dataset.values.size()));
  check(moments.mean(), mean, dataset.certified_mean);
  check(std::sqrt(moments.sample_variance()), deviation, dataset.certified_deviation);
}

}  // namespace test
