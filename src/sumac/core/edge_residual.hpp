#pragma once

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>
#include <sumac/core/float_format.hpp>
#include <sumac/core/strict_math.hpp>

namespace sumac::detail {

/// `reaches_uniform_edge` for GPUs, where a branch would hold up the loads of the next items. It
/// finds the same sign in floating point, from products and sums that keep their rounding errors.
///
/// It does not serve the edge nearest to zero, whose bits may lie far below those of both ends.
class EdgeResidual {
 public:
  EdgeResidual() = default;

  EdgeResidual(double lowest, double highest, int bins) {
    bool const rising = std::fabs(highest) >= std::fabs(lowest);
    far_ = rising ? highest : lowest;
    near_ = rising ? lowest : highest;
    direction_ = rising ? 1 : -1;
    far_share_of_edge_0_ = rising ? 0 : bins;
    near_is_fine_ = std::fabs(near_) < 0x1p-18 * std::fabs(far_) ? 1 : 0;
    bins_ = scaled_bins_ = bins;
    if (std::fabs(far_) > 0x1p980) {
      // The products would overflow. An end that is too small to scale can only break ties.
      if (near_ != 0 && std::fabs(near_) < 1) near_ = std::copysign(1, near_);
      far_ *= 0x1p-40;
      near_ *= 0x1p-40;
      scaled_bins_ *= 0x1p-40;
    }
  }

  /// Whether `x` is at least the edge number `k`.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool reaches(double x, double k) const {
    SUMAC_DETAIL_AS_WRITTEN
    double const far_share = Kokkos::fma(direction_, k, far_share_of_edge_0_);
    auto const far = product(far_share, far_);
    auto const near = product(bins_ - far_share, near_);
    auto const own = product(scaled_bins_, x);

    double const edge = far.rounded + near.rounded;
    double const taken = edge - far.rounded;
    double const edge_error = (far.rounded - (edge - taken)) + (near.rounded - taken);

    auto const bits = Kokkos::bit_cast<std::int64_t>(x);
    double const gap = Kokkos::bit_cast<double>(bits + (bits < 0 ? -1 : 1)) - x;
    double const halfway = Kokkos::fma(0.5 * scaled_bins_, gap, own.error);

    // Where the sign is in doubt, each step but the last is exact. That takes adding the term with
    // the finest bits last: the near end's error if that end is small, and else `halfway`.
    double sum = (own.rounded - edge) - far.error;
    sum = Kokkos::fma(near_is_fine_, halfway, sum);
    sum = (sum - edge_error) - near.error;
    sum = Kokkos::fma(1 - near_is_fine_, halfway, sum);
    return (sum > 0) | ((sum == 0) & (bits % 2 == 0));
  }

 private:
  struct Product {
    double rounded;
    double error;
  };

  KOKKOS_FORCEINLINE_FUNCTION static Product product(double a, double b) {
    // A plain product could be fused into the sum that it goes to.
    double const rounded = Kokkos::fma(a, b, 0.0);
    return {rounded, Kokkos::fma(a, b, -rounded)};
  }

  /// The ends of the range that are farther from zero and nearer to it.
  double far_ = 0;
  double near_ = 0;
  /// `bins` times an edge is the sum of the ends, each taken a whole number of times: its share.
  double far_share_of_edge_0_ = 0;
  double direction_ = 0;
  double bins_ = 0;
  double scaled_bins_ = 0;
  /// 1 or 0.
  double near_is_fine_ = 0;
};

}  // namespace sumac::detail
