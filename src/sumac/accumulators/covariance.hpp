// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/accumulators/detail/centring.hpp>
#include <sumac/accumulators/detail/subscript.hpp>
#include <sumac/base/half.hpp>
#include <sumac/base/strict_math.hpp>
#include <sumac/base/unroll.hpp>

namespace sumac {

/// Weighted means and covariances of `N` quantities in one pass. As `Moments` does, it sums around
/// a centre that follows the mean, and gives NaN for what the samples do not define. `T` is float,
/// double or a half type. It does not compile under -ffast-math. It has the limits of `Moments`,
/// but a quantity that is not finite spoils only its own statistics.
template <class T, std::size_t N>
class Covariance {
  static_assert(detail::check_strict_real<T>());
  static_assert(N >= 1, "Sumac: Covariance needs at least one quantity.");
  static constexpr int n = N;
  /// Unrolled loops keep the sums in registers, where there can be room for them.
  static constexpr int unroll = n <= 10 ? n : 1;
  using Point = Kokkos::Array<double, N>;

 public:
  /// A sample with weight 0 counts in no statistic but `count()`.
  template <class Item = double, detail::ItemFor<double> Weight = double>
  KOKKOS_FUNCTION void add(Kokkos::Array<Item, N> const& sample, Weight const& sample_weight = 1) {
    SUMAC_DETAIL_AS_WRITTEN
    auto const weight = detail::item_as<double>(sample_weight);
    Point x;
    each([&](int i) { x[i] = detail::rounded(detail::item_as<double>(sample[i])); });
    ++count_;
    if (!weight_.admits(weight)) {
      rescale(weight_.scale_for(weight));
      recentre_for(x, weight * weight_.scale);
    }
    double const w = weight * weight_.scale;
    weight_.sum += w;
    each([&](int i) { x[i] = detail::deviation(sample[i], centre_[i], weight); });
    each([&](int i) { s1_[i] += w * x[i]; });
    each_pair([&](int i, int j) { s2_[pair(i, j)] += w * x[i] * x[j]; });
  }

  KOKKOS_FUNCTION void merge(Covariance const& other) {
    SUMAC_DETAIL_AS_WRITTEN
    Point shift{};
    if (weight_.scale != other.weight_.scale) rescale(weight_.scale_for(other.weight_));
    detail::TotalWeight incoming = other.weight_;
    double const factor = incoming.rescale(weight_.scale);
    double const w = incoming.sum;
    if (w != 0) {
      Point other_mean;
      each([&](int i) {
        other_mean[i] = other.centre_[i] + detail::quotient(other.s1_[i], other.weight_.sum);
      });
      recentre_for(other_mean, w);
      each([&](int i) { shift[i] = other.centre_[i] - centre_[i]; });
    }
    each_pair([&](int i, int j) {
      s2_[pair(i, j)] += factor * other.shifted_s2(i, j, shift[i], shift[j]);
    });
    each([&](int i) { s1_[i] += factor * other.s1_[i] + w * shift[i]; });
    count_ += other.count_;
    weight_.sum += w;
  }

  /// The number of samples, whatever their weights.
  [[nodiscard]] KOKKOS_FUNCTION std::int64_t count() const { return count_; }
  /// The sum of the weights.
  [[nodiscard]] KOKKOS_FUNCTION T weight() const {
    return static_cast<T>(weight_.sum / weight_.scale);
  }

  /// The mean of quantity `i`. An index outside [0, N) throws `sumac::Error`, or aborts on a
  /// device.
  [[nodiscard]] KOKKOS_FUNCTION T mean(int i) const {
    i = detail::checked_subscript("sumac::Covariance", i, n);
    return static_cast<T>(Kokkos::isfinite(s1_[i]) ? centre_[i] + offset(i) : detail::quiet_nan);
  }

  /// The mean product of the deviations of two quantities.
  [[nodiscard]] KOKKOS_FUNCTION T covariance(int i, int j) const {
    i = detail::checked_subscript("sumac::Covariance", i, n);
    j = detail::checked_subscript("sumac::Covariance", j, n);
    if (i < j) Kokkos::kokkos_swap(i, j);
    if (!Kokkos::isfinite(s1_[i]) || !Kokkos::isfinite(s1_[j]))
      return static_cast<T>(detail::quiet_nan);
    return static_cast<T>(detail::ratio(shifted_s2(i, j, -offset(i), -offset(j)), weight_.sum));
  }

 private:
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void each(Visit const& visit) {
    SUMAC_DETAIL_UNROLL(unroll)
    for (int i = 0; i < n; ++i) visit(i);
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void each_pair(Visit const& visit) {
    each([&](int i) {
      each([&](int j) {
        if (j <= i) visit(i, j);
      });
    });
  }

  /// The place of `(i, j)`, for `j <= i`, in the packed lower triangle.
  KOKKOS_FUNCTION static constexpr int pair(int i, int j) { return i * (i + 1) / 2 + j; }

  /// The mean's distance from the centre.
  [[nodiscard]] KOKKOS_FUNCTION double offset(int i) const {
    return detail::ratio(s1_[i], weight_.sum);
  }

  /// The sum of products if the deviations were larger by `a` and `b`.
  [[nodiscard]] KOKKOS_FUNCTION double shifted_s2(int i, int j, double a, double b) const {
    SUMAC_DETAIL_AS_WRITTEN
    return s2_[pair(i, j)] + (a * s1_[j] + b * (s1_[i] + weight_.sum * a));
  }

  KOKKOS_FUNCTION void rescale(double scale) {
    double const factor = weight_.rescale(scale);
    each([&](int i) { s1_[i] *= factor; });
    each_pair([&](int i, int j) { s2_[pair(i, j)] *= factor; });
  }

  /// Moves the centre to where the mean will be once weight `w` has arrived at `x`.
  KOKKOS_FUNCTION void recentre_for(Point const& x, double w) {
    SUMAC_DETAIL_AS_WRITTEN
    double const total = weight_.sum + w;
    weight_.limit = 2 * total;
    if (!(w > 0)) return each([&](int i) { s1_[i] = detail::quiet_nan; });
    if (weight_.sum == 0) return each([&](int i) { centre_[i] = x[i]; });
    Point shift;
    each([&](int i) {
      double const centre = detail::mean_after(centre_[i], s1_[i], weight_.sum, x[i], w);
      shift[i] = centre_[i] - centre;
      centre_[i] = centre;
    });
    each_pair([&](int i, int j) { s2_[pair(i, j)] = shifted_s2(i, j, shift[i], shift[j]); });
    each([&](int i) { s1_[i] += weight_.sum * shift[i]; });
  }

  std::int64_t count_ = 0;
  detail::TotalWeight weight_;
  double centre_[N] = {};
  // Weighted sums of the deviations from the centre, and of their products.
  double s1_[N] = {};
  double s2_[N * (N + 1) / 2] = {};
};

}  // namespace sumac
