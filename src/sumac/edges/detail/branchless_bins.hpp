// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <sumac/base/strict_math.hpp>

namespace sumac::detail {

/// Finds a coordinate's uniform bin on a GPU, where a branch would hold up the loads of the next
/// items. It gets the sign that `reaches_uniform_edge` does, from operations that lose nothing.
///
/// Call the end that is farther from zero `far`, and the other `near`. An edge is then `(p * far +
/// q * near) / bins`, with `p + q = bins`. Measured from `origin_`, far is the double `span_`, and
/// near is `rest_`, which is below an ulp of that. So the terms that cancel fit one double, and one
/// fused multiply-add brings in the last. That holds for up to 2^24 bins; beyond, an edge close to
/// zero can round the wrong way if it is within 2^-100 of the range from a tie.
class BranchlessBins {
 public:
  BranchlessBins() = default;

  /// Bins and edges are numbered from `first`. The edge number `central` is the one nearest to
  /// zero. Its bits may lie far below all others.
  BranchlessBins(double lowest, double highest, int bins, int first, int central,
                 double central_edge)
      : bins_(bins), central_edge_(central_edge), central_(central) {
    bool const rising = std::fabs(highest) >= std::fabs(lowest);
    double const far = rising ? highest : lowest;
    double const near = rising ? lowest : highest;
    // Volatile, against -ffast-math.
    double const volatile span = far - near;
    double const volatile origin = far - span;
    double const scale = std::fabs(far) > 0x1p980 ? 0x1p-40 : 1;
    origin_ = origin;
    per_width_ = bins / span;
    scaled_bins_ = scale * bins;
    span_ = scale * span;
    rest_ = near - origin;
    // A rest that is too small to scale can only break ties.
    if (scale != 1 && rest_ != 0)
      rest_ = scale * std::copysign(std::max(std::fabs(rest_), 1.0), rest_);
    near_edge_ = rising ? first : first + bins;
    direction_ = rising ? 1 : -1;
  }

  /// For a coordinate within the edges; any other gives nonsense.
  KOKKOS_FORCEINLINE_FUNCTION int operator()(double x) const {
    SUMAC_DETAIL_AS_WRITTEN
    double const offset = x - origin_;
    double const offset_error = x - (offset + origin_);

    // Adding this rounds to a whole number, and leaves it in the low bits.
    constexpr double shift = 0x1.8p52;
    double const shifted = Kokkos::fma(offset, per_width_, shift);
    double const p = shifted - shift;
    auto const nearest =
        static_cast<int>(near_edge_ + direction_ * static_cast<std::uint32_t>(
                                                       Kokkos::bit_cast<std::uint64_t>(shifted)));

    // `bins` times the distance from the nearest edge up to halfway between x and the next double.
    auto const bits = Kokkos::bit_cast<std::int64_t>(x);
    // Unsigned, since it wraps for -0, which the central edge decides.
    auto const next = static_cast<std::uint64_t>(bits) + static_cast<std::uint64_t>(bits >> 63 | 1);
    double const gap = Kokkos::bit_cast<double>(next) - x;
    double const product = Kokkos::fma(scaled_bins_, offset, 0.0);
    double const low_part = Kokkos::fma(scaled_bins_, Kokkos::fma(0.5, gap, offset_error),
                                        Kokkos::fma(scaled_bins_, offset, -product));
    double const distance =
        Kokkos::fma(p - bins_, rest_, Kokkos::fma(-p, span_, product) + low_part);

    // At a tie the edge is x if x is even.
    bool const below = Kokkos::bit_cast<std::int64_t>(distance) < (bits & 1);
    return nearest - static_cast<int>(nearest == central_ ? x < central_edge_ : below);
  }

 private:
  double origin_ = 0;
  double per_width_ = 0;
  double bins_ = 0;
  /// These three are scaled down where their products would overflow.
  double scaled_bins_ = 0;
  double span_ = 0;
  double rest_ = 0;
  double central_edge_ = 0;
  int central_ = 0;
  std::uint32_t near_edge_ = 0;
  std::uint32_t direction_ = 0;
};

}  // namespace sumac::detail
