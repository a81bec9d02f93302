// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <limits>
#include <sumac/base/conversions.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/float_format.hpp>
#include <sumac/edges/detail/coordinates.hpp>
#include <sumac/edges/edge_options.hpp>

namespace sumac::detail {

inline void require_bins(Call const& call, std::int64_t bins, EdgeOptions options) {
  int const most = std::numeric_limits<int>::max() - (options.outside == Outside::own_bins ? 3 : 1);
  if (bins < 1 || bins > most) call.fail("there are ", bins, " bins; there must be 1 to ", most);
}

inline void require_range(Call const& call, double lowest, double highest) {
  if (!FloatFormat<double>::is_finite(highest - lowest) || !(lowest < highest))
    call.fail("the edges run from ", lowest, " to ", highest,
              "; they must be finite, and increase");
}

/// What happens at and beyond the two ends, for every kind of edges. The bins between the ends are
/// the inner ones.
class EdgeEnds {
  using Format = FloatFormat<double>;

 public:
  EdgeEnds() = default;

  EdgeEnds(Edge lowest, Edge highest, int inner_bins, EdgeOptions options)
      : lowest_(lowest),
        highest_(highest),
        last_inside_(options.closed ? highest_
                                    : Format::from_ordinal(Format::ordinal(highest_) - 1)),
        highest_excess_(highest.excess),
        first_inner_(options.outside == Outside::own_bins ? 1 : 0),
        last_inner_(first_inner_ + inner_bins - 1),
        bin_below_(options.outside == Outside::skip ? -1 : 0),
        bin_above_(options.outside == Outside::skip ? -1 : size() - 1),
        closed_(options.closed) {}

  [[nodiscard]] KOKKOS_FUNCTION double lowest() const { return lowest_; }
  [[nodiscard]] KOKKOS_FUNCTION double highest() const { return highest_; }
  [[nodiscard]] KOKKOS_FUNCTION int first_inner() const { return first_inner_; }
  [[nodiscard]] KOKKOS_FUNCTION int last_inner() const { return last_inner_; }
  [[nodiscard]] KOKKOS_FUNCTION int size() const { return last_inner_ + 1 + first_inner_; }

  /// Whether edge `k` lies between two inner bins.
  [[nodiscard]] KOKKOS_FUNCTION bool is_inner_edge(int k) const {
    return k > first_inner_ && k <= last_inner_;
  }

  /// Any other edge.
  [[nodiscard]] KOKKOS_FUNCTION double outer_edge(int k) const {
    if (k == first_inner_) return lowest_;
    if (k == last_inner_ + 1) return highest_;
    auto const infinity = Kokkos::bit_cast<double>(Format::Bits{Format::infinity});
    return k < first_inner_ ? Format::negated(infinity) : infinity;
  }

  /// A double in the same bin as `x`. Rounding down keeps it so, except just above a closed top.
  template <class X>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double coordinate(X const& x) const {
    if constexpr (WiderThan<X, double>) {
      auto const wide = static_cast<number_of<X>>(x);
      double const rounded = rounded_down(wide);
      bool const beyond = rounded == highest_ && excess_over(rounded, wide) > highest_excess_;
      return beyond ? Format::from_ordinal(Format::ordinal(highest_) + 1) : rounded;
    } else {
      return converted<double>(x);
    }
  }

  /// Whether `x` is in an inner bin.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool enclose(double x) const {
    return !slips_through(x) && not_below(x) && not_above(x);
  }

  /// The bin of `x`, which is `inner` if the ends enclose it. It takes no branch, and only two
  /// comparisons, since a NaN alone fails both.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int bin_of(double x, int inner) const {
    if (slips_through(x)) return -1;
    bool const up_to_top = not_above(x);
    int const from_lowest = up_to_top ? inner : bin_above_;
    int const otherwise = up_to_top ? bin_below_ : -1;
    return not_below(x) ? from_lowest : otherwise;
  }

 private:
  /// Under -ffast-math a comparison may let a NaN through.
  KOKKOS_FORCEINLINE_FUNCTION static bool slips_through([[maybe_unused]] double x) {
#if __FINITE_MATH_ONLY__
    return Format::is_nan(x);
#else
    return false;
#endif
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool not_below(double x) const { return x >= lowest_; }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool not_above(double x) const {
    KOKKOS_IF_ON_DEVICE((return x <= last_inside_;))
    // A host may be set to take subnormals for zero, and so the last double below a top of 0.
    KOKKOS_IF_ON_HOST((return (x < highest_) | (closed_ & (x == highest_));))
  }

  double lowest_ = 0;
  double highest_ = 0;
  double last_inside_ = -1;
  double highest_excess_ = 0;
  int first_inner_ = 0;
  int last_inner_ = -1;
  int bin_below_ = -1;
  int bin_above_ = -1;
  /// Only the host reads it.
  [[maybe_unused]] bool closed_ = false;
};

}  // namespace sumac::detail
