// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <sumac/accumulators/detail/internals.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/float_format.hpp>
#include <sumac/base/half.hpp>
#include <sumac/base/strict_math.hpp>
#include <sumac/edges/detail/branchless_bins.hpp>
#include <sumac/edges/detail/coordinates.hpp>
#include <sumac/edges/detail/edge_ends.hpp>
#include <sumac/edges/detail/exact_edges.hpp>
#include <sumac/edges/edge_options.hpp>

namespace sumac {

/// Bins of equal width. Each edge is the double nearest to the true one, on every back end. With
/// more than 2^24 bins, a GPU resolves a tie for an edge near zero only to 2^-100 of the range.
class UniformEdges {
 public:
  UniformEdges() = default;

  UniformEdges(detail::Edge lowest_edge, detail::Edge highest_edge, std::int64_t bins,
               EdgeOptions options = {})
      : bins_(static_cast<int>(bins)) {
    double const lowest = lowest_edge;
    double const highest = highest_edge;
    detail::Call const call{"sumac::UniformEdges", {}};
    detail::require_bins(call, bins, options);
    detail::require_range(call, lowest, highest);
    ends_ = {lowest_edge, highest_edge, bins_, options};
    width_ = (highest - lowest) / bins_;
    per_width_ = bins_ / (highest - lowest);
    // The first guess at a bin is then wrong by one at most.
    if (!(width_ > 0x1p-49 * std::fmax(std::fabs(lowest), std::fabs(highest)) &&
          width_ > 0x1p-1000))
      call.fail("bins of width ", width_, " are too narrow for doubles near ", highest,
                "; use fewer");
    double const magnitude = std::fmax(std::fabs(lowest), std::fabs(highest));
    doubt_ = 0x1p-50 * bins_ + (0x1p-52 * magnitude + 0x1p-1021) / width_;
    edges_are_sums_ = are_multiples_of_one_unit(magnitude) && width_ * bins_ == highest - lowest;
    int const central =
        ends_.first_inner() +
        static_cast<int>(std::lround(std::clamp(-lowest / width_, 0.0, 1.0 * bins_)));
    branchless_ = {lowest, highest, bins_, ends_.first_inner(), central, edge(central)};
  }

  [[nodiscard]] KOKKOS_FUNCTION int size() const { return ends_.size(); }

  [[nodiscard]] KOKKOS_FUNCTION double edge(int k) const {
    using Format = detail::FloatFormat<double>;
    if (!ends_.is_inner_edge(k)) return ends_.outer_edge(k);
    int const steps = k - ends_.first_inner();
    double const estimate = ends_.lowest() + steps * width_;
    if (edges_are_sums_) return estimate;
    // Bisects for the first double that reaches the edge.
    std::int64_t below = Format::ordinal(estimate - 4 * doubt_ * width_) - 1;
    std::int64_t reaching = Format::ordinal(estimate + 4 * doubt_ * width_);
    while (below + 1 < reaching) {
      std::int64_t const middle = (below & reaching) + ((below ^ reaching) >> 1);
      (reaches(Format::from_ordinal(middle), steps) ? reaching : below) = middle;
    }
    return Format::from_ordinal(reaching);
  }

  KOKKOS_FUNCTION int operator()(double x) const {
    KOKKOS_IF_ON_DEVICE((return bin_without_branches(detail::rounded(x));))
    KOKKOS_IF_ON_HOST((return bin_of(detail::rounded(x));))
  }

  template <detail::ItemFor<double> X>
  KOKKOS_FUNCTION int operator()(X const& x) const {
    return (*this)(ends_.coordinate(x));
  }

 private:
  friend detail::Internals;

  /// The same as `bin_of`, for GPUs.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int bin_without_branches(double x) const {
    // The minimum is for a closed top.
    return ends_.bin_of(x, Kokkos::min(branchless_(x), ends_.last_inner()));
  }

  /// Finds the nearest edge, and then which side of it `x` is on.
  [[nodiscard]] int bin_of(double x) const {
    if (!ends_.enclose(x) || x == ends_.highest()) return ends_.bin_of(x, ends_.last_inner());
    double const position = (x - ends_.lowest()) * per_width_;
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative, and either neighbour will do
    int const nearest = static_cast<int>(position + 0.5);
    bool below = position < nearest;
    if (std::fabs(position - nearest) <= doubt_) [[unlikely]]
      below = edges_are_sums_ ? x < ends_.lowest() + nearest * width_ : !reaches(x, nearest);
    return ends_.first_inner() + nearest - static_cast<int>(below);
  }

  [[nodiscard]] KOKKOS_FUNCTION bool reaches(double x, int k) const {
    return detail::reaches_uniform_edge(x, ends_.lowest(), ends_.highest(), bins_, k);
  }

  /// If so, and no number here reaches 2^53 such units, then sums and products of them are exact.
  [[nodiscard]] bool are_multiples_of_one_unit(double magnitude) const {
    int const unit = std::ilogb(magnitude) - 50;
    auto const is_multiple = [unit](double x) {
      using Format = detail::FloatFormat<double>;
      int const lowest_bit = static_cast<int>(Format::exponent(x)) + Format::lowest_power - 1 +
                             std::countr_zero(static_cast<std::uint64_t>(Format::significand(x)));
      return Format::is_zero(x) || lowest_bit >= std::max(unit, -1022);
    };
    return is_multiple(ends_.lowest()) && is_multiple(ends_.highest()) && is_multiple(width_);
  }

  detail::EdgeEnds ends_;
  double width_ = 0;
  double per_width_ = 0;
  /// In widths, how near to an edge a coordinate must be for rounding errors to matter.
  double doubt_ = 0;
  detail::BranchlessBins branchless_;
  /// The inner ones.
  int bins_ = 0;
  /// Whether `lowest + k * width_` is exact, as it is for whole numbers.
  bool edges_are_sums_ = false;
};

}  // namespace sumac
