// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/accumulators/detail/centring.hpp>
#include <sumac/base/half.hpp>
#include <sumac/base/strict_math.hpp>

namespace sumac {

/// Weighted mean, variance, skewness and kurtosis in one pass. A statistic that the samples do not
/// define is a NaN, and so is every statistic after a non-finite sample or a negative weight. `T`
/// is float, double or a half type. It does not compile under -ffast-math.
///
/// Weights may have any size, but one below 1e-290 of their total loses digits, and then counts as
/// 0. A variance needs deviations between 1e-140 and 1e140, and skewness and kurtosis between 1e-70
/// and 1e70; beyond that they lose digits, and then become 0, infinite or NaN. An undefined
/// statistic raises no floating-point exception.
///
/// It sums powers of the distance to a centre, and moves the centre to the mean whenever the weight
/// has doubled. The centre then stays within a standard deviation of the mean, so the variance
/// loses at most one bit to cancellation, and all but a few additions need no division.
template <class T>
class Moments {
  static_assert(detail::check_strict_real<T>());
  // Sums in float would stop growing at 2^24 samples.
  using Real = double;
  static constexpr Real nan = detail::quiet_nan;

 public:
  /// A sample with weight 2 counts in every statistic as two samples would, and one with weight 0
  /// in none but `count()`.
  template <detail::ItemFor<double> Item = double, detail::ItemFor<double> Weight = double>
  KOKKOS_FUNCTION void add(Item const& sample, Weight const& sample_weight = 1) {
    SUMAC_DETAIL_AS_WRITTEN
    Real const x = detail::rounded(detail::item_as<Real>(sample));
    auto const weight = detail::item_as<Real>(sample_weight);
    ++count_;
    if (!weight_.admits(weight)) {
      rescale(weight_.scale_for(weight));
      recentre_for(x, weight * weight_.scale);
    }
    Real const w = weight * weight_.scale;
    Real const d = detail::deviation(sample, centre_, weight);
    Real const wd2 = w * d * d;
    weight_.sum += w;
    s1_ += w * d;
    add_to_s2(wd2);
    s3_ += wd2 * d;
    s4_ += wd2 * d * d;
  }

  KOKKOS_FUNCTION void merge(Moments const& other) {
    SUMAC_DETAIL_AS_WRITTEN
    Moments incoming = other;
    if (weight_.scale != other.weight_.scale) {
      rescale(weight_.scale_for(other.weight_));
      incoming.rescale(weight_.scale);
    }
    if (incoming.weight_.sum != 0) {
      recentre_for(other.centre_ + detail::quotient(other.s1_, other.weight_.sum),
                   incoming.weight_.sum);
      incoming.move_centre(centre_);
    }
    count_ += incoming.count_;
    weight_.sum += incoming.weight_.sum;
    s1_ += incoming.s1_;
    s2_excess_ += incoming.s2_excess_;
    add_to_s2(incoming.s2_);
    s3_ += incoming.s3_;
    s4_ += incoming.s4_;
  }

  /// The number of samples, whatever their weights.
  [[nodiscard]] KOKKOS_FUNCTION std::int64_t count() const { return count_; }
  /// The sum of the weights.
  [[nodiscard]] KOKKOS_FUNCTION T weight() const {
    return static_cast<T>(weight_.sum / weight_.scale);
  }

  /// The weighted mean.
  [[nodiscard]] KOKKOS_FUNCTION T mean() const {
    return static_cast<T>(Kokkos::isfinite(s1_) ? centre_ + offset() : nan);
  }

  /// The mean squared deviation.
  [[nodiscard]] KOKKOS_FUNCTION T variance() const {
    return static_cast<T>(detail::ratio(central().s2(), weight_.sum));
  }

  /// The squared deviations over `weight() - 1`. It takes a weight of two samples or more.
  [[nodiscard]] KOKKOS_FUNCTION T sample_variance() const {
    Real const freedom = weight_.sum - weight_.scale;
    return static_cast<T>(detail::ratio(central().s2(), freedom >= weight_.scale ? freedom : 0));
  }

  /// The third central moment over the cube of the standard deviation.
  [[nodiscard]] KOKKOS_FUNCTION T skewness() const {
    Moments const c = central();
    return static_cast<T>(
        detail::ratio(c.s3_, c.s2() * Kokkos::sqrt(detail::ratio(c.s2(), weight_.sum))));
  }

  /// The fourth central moment over the squared variance: 3 for a normal distribution.
  [[nodiscard]] KOKKOS_FUNCTION T kurtosis() const {
    Moments const c = central();
    return static_cast<T>(detail::ratio(c.s4_, c.s2() * detail::ratio(c.s2(), weight_.sum)));
  }

 private:
  /// The mean's distance from the centre.
  [[nodiscard]] KOKKOS_FUNCTION Real offset() const { return detail::ratio(s1_, weight_.sum); }
  [[nodiscard]] KOKKOS_FUNCTION Real s2() const { return s2_ - s2_excess_; }

  /// Kahan's summation, without which long runs of like deviations cost the variance accuracy.
  KOKKOS_FUNCTION void add_to_s2(Real term) {
    SUMAC_DETAIL_AS_WRITTEN
    Real const corrected = term - s2_excess_;
    Real const sum = s2_ + corrected;
    s2_excess_ = (sum - s2_) - corrected;
    s2_ = sum;
  }

  KOKKOS_FUNCTION void rescale(Real scale) {
    Real const factor = weight_.rescale(scale);
    s1_ *= factor;
    s2_ *= factor;
    s2_excess_ *= factor;
    s3_ *= factor;
    s4_ *= factor;
  }

  /// Rewrites the sums for deviations that are all larger by `t`.
  KOKKOS_FUNCTION void shift_deviations(Real t) {
    SUMAC_DETAIL_AS_WRITTEN
    Real const wt = weight_.sum * t;
    s4_ += t * (4 * s3_ + t * (6 * s2_ + t * (4 * s1_ + wt)));
    s3_ += t * (3 * s2_ + t * (3 * s1_ + wt));
    add_to_s2(t * (2 * s1_ + wt));
    s1_ += wt;
  }

  KOKKOS_FUNCTION void move_centre(Real centre) {
    SUMAC_DETAIL_AS_WRITTEN
    shift_deviations(centre_ - centre);
    centre_ = centre;
  }

  /// Moves the centre to where the mean will be once weight `w` has arrived at `x`.
  KOKKOS_FUNCTION void recentre_for(Real x, Real w) {
    if (!(w > 0)) {
      s1_ = s2_ = s3_ = s4_ = nan;
    } else if (weight_.sum == 0) {
      centre_ = x;
    } else {
      move_centre(detail::mean_after(centre_, s1_, weight_.sum, x, w));
    }
    weight_.limit = 2 * (weight_.sum + w);
  }

  /// A copy whose sums are of deviations from the mean.
  [[nodiscard]] KOKKOS_FUNCTION Moments central() const {
    Moments about_mean = *this;
    about_mean.shift_deviations(-offset());
    return about_mean;
  }

  std::int64_t count_ = 0;
  detail::TotalWeight weight_;
  Real centre_ = 0;
  // sK_ sums weight * (x - centre_)^K.
  Real s1_ = 0;
  Real s2_ = 0;
  Real s2_excess_ = 0;
  Real s3_ = 0;
  Real s4_ = 0;
};

}  // namespace sumac
