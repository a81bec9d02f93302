// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What each accumulator is fed, and what plain loops say that it must then hold.

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <string>
#include <sumac/sumac.hpp>
#include <type_traits>
#include <utility>
#include <vector>

#include "common.hpp"
#include "reducers.hpp"

namespace test {

using TopFive = sumac::TopK<double, 5>;
using Covariance2 = sumac::Covariance<double, 2>;

template <class A, class... Others>
inline constexpr bool is_one_of = (std::is_same_v<A, Others> || ...);

template <class A>
concept TakesLocation = requires { typename A::location_type; };

/// Even and odd items are scaled far apart, so that a plain sum of them rounds.
inline constexpr double even_scale = 0x1p40;
inline constexpr double odd_scale = 0x1p-10;

KOKKOS_INLINE_FUNCTION Index second_coordinate(Index i) { return item(i) / 2 + item(3 * i); }
KOKKOS_INLINE_FUNCTION bool is_faulty(Index i) { return item(i) % 7 == 0; }

/// What `A::add` takes for index `i`.
template <class A>
KOKKOS_FUNCTION auto addend(Index i) {
  auto const x = static_cast<double>(item(i));
  if constexpr (std::is_same_v<A, Covariance2>) {
    return Kokkos::Array<double, 2>{x, static_cast<double>(second_coordinate(i))};
  } else if constexpr (is_one_of<A, sumac::CompensatedSum<double>, sumac::ExactSum<double>>) {
    return i % 2 == 0 ? x * even_scale : x * odd_scale;
  } else {
    return x;
  }
}

template <class A>
KOKKOS_FUNCTION void feed(A& accumulator, Index i) {
  if constexpr (std::is_same_v<A, sumac::Failures>) {
    SUMAC_CHECK(accumulator, !is_faulty(i), i, "faulty", item(i));
  } else if constexpr (TakesLocation<A>) {
    accumulator.add(addend<A>(i), i);
  } else {
    accumulator.add(addend<A>(i));
  }
}

inline std::vector<Index> indices_between(Index begin, Index end) {
  std::vector<Index> indices(end - begin);
  std::iota(indices.begin(), indices.end(), begin);
  return indices;
}

/// An accumulator of the items from `begin` to `end`, filled on the host.
template <class A>
A fed_with(Index begin, Index end) {
  A accumulator;
  if constexpr (std::is_same_v<A, sumac::FailureSites>) {
    sumac::FailureLog const log("sites", Kokkos::DefaultHostExecutionSpace());
    for (Index i = begin; i < end; ++i) {
      SUMAC_CHECK(log, !is_faulty(i), i, "faulty");
      SUMAC_CHECK(log, item(i) >= 0, i, "negative");
    }
    static_cast<void>(log.collect(accumulator));
  } else {
    for (Index i = begin; i < end; ++i) feed(accumulator, i);
  }
  return accumulator;
}

/// Runs `checks`, whose failures name `what`. Templates call this in place of Catch2's macros, on
/// which nvcc's front end can loop for ever.
inline void during(std::string const& what, std::function<void()> const& checks) {
  INFO(what);
  checks();
}

/// What each accumulator holds after the items at some indices. It uses no accumulator itself.
class Expected {
 public:
  /// The indices increase. Locations are counted from `origin`.
  explicit Expected(std::vector<Index> indices, Index origin = 0)
      : indices_(std::move(indices)), descending_(indices_), origin_(origin) {
    std::ranges::sort(descending_, [](Index i, Index j) {
      return item(i) != item(j) ? item(i) > item(j) : i < j;
    });
  }
  explicit Expected(Index items) : Expected(indices_between(0, items)) {}

  /// The lowest indices of the extreme items, of which there must be some.
  [[nodiscard]] Index least() const { return *std::ranges::min_element(indices_, {}, item); }
  [[nodiscard]] Index greatest() const { return descending_.front(); }

  // Defined outside, because nvcc's front end can loop for ever on Catch2's macros in a class.
  void check(sumac::Sum<double> found) const;
  void check(sumac::CompensatedSum<double> found) const;
  void check(sumac::ExactSum<double> const& found) const;
  void check(sumac::Norm2<double> found) const;
  void check(sumac::Min<double> found) const;
  void check(sumac::Max<double> found) const;
  void check(Interval found) const;
  void check(sumac::MinLoc<double> found) const;
  void check(sumac::MaxLoc<double> found) const;
  void check(TopFive const& found) const;
  void check(sumac::Moments<double> const& found) const;
  void check(Covariance2 const& found) const;
  void check(sumac::Failures const& found) const;
  void check(sumac::FailureSites const& found) const;

 private:
  [[nodiscard]] Index size() const { return std::ssize(indices_); }
  [[nodiscard]] double lowest() const { return indices_.empty() ? inf : item(least()); }
  [[nodiscard]] double highest() const { return indices_.empty() ? -inf : item(greatest()); }

  template <class Term>
  [[nodiscard]] double sum_of(Term const& term) const {
    long double sum = 0;
    for (Index const i : indices_) sum += term(i);
    return static_cast<double>(sum);
  }

  template <class Term>
  [[nodiscard]] double mean_of(Term const& term) const {
    return sum_of(term) / size();
  }

  /// Both parts are exact, so this rounds once.
  [[nodiscard]] double scaled_sum() const {
    return even_scale * sum_of([](Index i) { return i % 2 == 0 ? item(i) : 0; }) +
           odd_scale * sum_of([](Index i) { return i % 2 == 0 ? 0 : item(i); });
  }

  std::vector<Index> indices_;
  /// By item, and in a tie by increasing index.
  std::vector<Index> descending_;
  Index origin_;
};

inline void Expected::check(sumac::Sum<double> found) const {
  CHECK(found.value() == sum_of(item));
}

inline void Expected::check(sumac::CompensatedSum<double> found) const {
  CHECK_THAT(found.value(), Catch::Matchers::WithinULP(scaled_sum(), 1));
}

inline void Expected::check(sumac::ExactSum<double> const& found) const {
  CHECK(found.value() == scaled_sum());
}

inline void Expected::check(sumac::Norm2<double> found) const {
  double const squares = sum_of([](Index i) { return item(i) * item(i); });
  CHECK_THAT(found.value(), WithinRel(std::sqrt(squares), 1e-14));
}

inline void Expected::check(sumac::Min<double> found) const { CHECK(found.value() == lowest()); }

inline void Expected::check(sumac::Max<double> found) const { CHECK(found.value() == highest()); }

inline void Expected::check(Interval found) const {
  CHECK(found.lo == lowest());
  CHECK(found.hi == highest());
}

inline void Expected::check(sumac::MinLoc<double> found) const {
  CHECK(found.empty() == indices_.empty());
  if (indices_.empty()) return;
  CHECK(found.value() == lowest());
  CHECK(found.location() == least() - origin_);
}

inline void Expected::check(sumac::MaxLoc<double> found) const {
  CHECK(found.empty() == indices_.empty());
  if (indices_.empty()) return;
  CHECK(found.value() == highest());
  CHECK(found.location() == greatest() - origin_);
}

inline void Expected::check(TopFive const& found) const {
  CHECK(found.size() == std::min<Index>(size(), 5));
  for (int k = 0; k < std::min<Index>(size(), found.size()); ++k) {
    CHECK(found.value(k) == item(descending_[k]));
    CHECK(found.location(k) == descending_[k] - origin_);
  }
}

inline void Expected::check(sumac::Moments<double> const& found) const {
  CHECK(found.count() == size());
  CHECK(found.weight() == size());
  if (indices_.empty()) return;
  double const mean = mean_of(item);
  auto const moment = [&](int power) {
    return mean_of([&](Index i) { return std::pow(item(i) - mean, power); });
  };
  CHECK_THAT(found.mean(), WithinAbs(mean, 1e-10));
  CHECK_THAT(found.variance(), WithinRel(moment(2), 1e-13));
  if (moment(2) == 0) return;
  CHECK_THAT(found.skewness(), WithinAbs(moment(3) / std::pow(moment(2), 1.5), 1e-11));
  CHECK_THAT(found.kurtosis(), WithinRel(moment(4) / std::pow(moment(2), 2), 1e-11));
}

inline void Expected::check(Covariance2 const& found) const {
  CHECK(found.count() == size());
  CHECK(found.weight() == size());
  if (indices_.empty()) return;
  double const means[] = {mean_of(item), mean_of(second_coordinate)};
  auto const deviation = [&](int axis, Index i) {
    return (axis == 0 ? item(i) : second_coordinate(i)) - means[axis];
  };
  for (int const a : {0, 1}) {
    CHECK_THAT(found.mean(a), WithinAbs(means[a], 1e-10));
    for (int const b : {0, 1}) {
      double const product = mean_of([&](Index i) { return deviation(a, i) * deviation(b, i); });
      CHECK_THAT(found.covariance(a, b), WithinAbs(product, 1e-6));
    }
  }
}

inline void Expected::check(sumac::Failures const& found) const {
  auto const first = std::ranges::find_if(indices_, is_faulty);
  CHECK(found.count() == sum_of(is_faulty));
  if (!found || first == indices_.end()) return;
  CHECK(found.first().index == *first);
  CHECK(found.first().message == "faulty");
  CHECK(found.first().values == std::vector{static_cast<double>(item(*first))});
}

inline void Expected::check(sumac::FailureSites const& found) const {
  std::map<std::string, Index> counts;
  for (Index const i : indices_) {
    if (is_faulty(i)) ++counts["faulty"];
    if (item(i) < 0) ++counts["negative"];
  }
  CHECK(found.other() == 0);
  CHECK(found.size() == std::ssize(counts));
  for (int k = 0; k < found.size(); ++k) CHECK(found[k].count == counts[found[k].message]);
}

template <class A>
void check_result(std::string const& call, A const& found, Expected const& expected) {
  during(call, [&] { expected.check(found); });
}

}  // namespace test
