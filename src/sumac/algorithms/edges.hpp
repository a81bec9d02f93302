// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Function objects from a coordinate to a bin, for the host and the device. Bin k holds the x with
// edge(k) <= x < edge(k + 1), exactly, whatever the type of x. Any other x, or a NaN, gives -1.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <sumac/accumulators/detail/internals.hpp>
#include <sumac/algorithms/detail/branchless_bins.hpp>
#include <sumac/algorithms/detail/coordinates.hpp>
#include <sumac/algorithms/detail/exact_edges.hpp>
#include <sumac/algorithms/detail/log_cells.hpp>
#include <sumac/backend/allocation.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/conversions.hpp>
#include <sumac/core/domain.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/float_format.hpp>
#include <sumac/core/strict_math.hpp>
#include <vector>

namespace sumac {

/// Bins of equal width. Each edge is the double nearest to the true one.
class UniformEdges {
 public:
  UniformEdges(detail::Edge lowest_edge, detail::Edge highest_edge, std::int64_t bins)
      : lowest_(lowest_edge), highest_(highest_edge), bins_(static_cast<int>(bins)) {
    double const lowest = lowest_;
    double const highest = highest_;
    detail::Call const call{"sumac::UniformEdges", {}};
    detail::require_range(call, lowest, highest, bins);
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
    auto const central =
        static_cast<int>(std::lround(std::clamp(-lowest / width_, 0.0, 1.0 * bins_)));
    branchless_ = {lowest, highest, bins_, central, edge(central)};
  }

  [[nodiscard]] KOKKOS_FUNCTION int size() const { return bins_; }

  [[nodiscard]] KOKKOS_FUNCTION double edge(int k) const {
    using Format = detail::FloatFormat<double>;
    if (k == 0 || k == bins_) return k == 0 ? lowest_ : highest_;
    double const estimate = lowest_ + k * width_;
    if (edges_are_sums_ || k < 0 || k > bins_) return estimate;
    // Bisects for the first double that reaches the edge.
    std::int64_t below = Format::ordinal(estimate - 4 * doubt_ * width_) - 1;
    std::int64_t reaching = Format::ordinal(estimate + 4 * doubt_ * width_);
    while (below + 1 < reaching) {
      std::int64_t const middle = (below & reaching) + ((below ^ reaching) >> 1);
      (reaches(Format::from_ordinal(middle), k) ? reaching : below) = middle;
    }
    return Format::from_ordinal(reaching);
  }

  KOKKOS_FUNCTION int operator()(double x) const {
    KOKKOS_IF_ON_DEVICE((return bin_without_branches(detail::rounded(x));))
    KOKKOS_IF_ON_HOST((return bin_of(detail::rounded(x));))
  }

  template <std::convertible_to<double> X>
  KOKKOS_FUNCTION int operator()(X const& x) const {
    return (*this)(detail::coordinate(x));
  }

 private:
  friend detail::Internals;

  /// The same as `bin_of`, for GPUs.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int bin_without_branches(double x) const {
    return branchless_(x) | -static_cast<int>(!detail::within(x, lowest_, highest_));
  }

  /// Finds the nearest edge, and then which side of it `x` is on.
  [[nodiscard]] int bin_of(double x) const {
    if (!detail::within(x, lowest_, highest_)) return -1;
    double const position = (x - lowest_) * per_width_;
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative, and either neighbour will do
    int const nearest = static_cast<int>(position + 0.5);
    bool below = position < nearest;
    if (std::fabs(position - nearest) <= doubt_) [[unlikely]]
      below = edges_are_sums_ ? x < lowest_ + nearest * width_ : !reaches(x, nearest);
    return nearest - static_cast<int>(below);
  }

  [[nodiscard]] KOKKOS_FUNCTION bool reaches(double x, int k) const {
    return detail::reaches_uniform_edge(x, lowest_, highest_, bins_, k);
  }

  /// If so, and no number here reaches 2^53 such units, then sums and products of them are exact.
  [[nodiscard]] bool are_multiples_of_one_unit(double magnitude) const {
    int const unit = std::ilogb(magnitude) - 50;
    return std::ranges::all_of(std::array{lowest_, highest_, width_}, [unit](double x) {
      using Format = detail::FloatFormat<double>;
      int const lowest_bit = static_cast<int>(Format::exponent(x)) + Format::lowest_power - 1 +
                             std::countr_zero(static_cast<std::uint64_t>(Format::significand(x)));
      return Format::is_zero(x) || lowest_bit >= std::max(unit, -1022);
    });
  }

  double lowest_;
  double highest_;
  double width_ = 0;
  double per_width_ = 0;
  /// In widths, how near to an edge a coordinate must be for rounding errors to matter.
  double doubt_ = 0;
  detail::BranchlessBins branchless_;
  int bins_;
  /// Whether `lowest_ + k * width_` is exact, as it is for whole numbers.
  bool edges_are_sums_ = false;
};

/// Keeps a copy of the edges, so like a View it must go before `Kokkos::finalize`.
class ExplicitEdges {
 public:
  // The constructors are templates, so that only files that use them compile a View's allocation
  // and copy.
  template <class Real = double>
  explicit ExplicitEdges(std::vector<std::type_identity_t<Real>> const& edges)
      : ExplicitEdges({"sumac::ExplicitEdges", {}}, edges) {}

  template <detail::KokkosView View>
    requires(View::rank() == 1)
  explicit ExplicitEdges(View const& edges) : ExplicitEdges(on_host(edges)) {}

  [[nodiscard]] KOKKOS_FUNCTION int size() const { return static_cast<int>(edges_.size()) - 1; }
  [[nodiscard]] KOKKOS_FUNCTION double edge(int k) const { return edges_(k); }

  KOKKOS_FUNCTION int operator()(double x) const {
    int bin = 0;
    for (int left = size(); left > 1; left -= left / 2)
      bin += x >= edges_(bin + left / 2) ? left / 2 : 0;
    return detail::within(x, edges_(0), edges_(size())) ? bin : -1;
  }

  template <std::convertible_to<double> X>
  KOKKOS_FUNCTION int operator()(X const& x) const {
    return (*this)(detail::coordinate(x));
  }

 protected:
  template <class Real>
  ExplicitEdges(detail::Call const& call, std::vector<Real> const& edges) {
    detail::require_kokkos_running(call);
    detail::require_range(call, 0, 1, std::ssize(edges) - 1);
    for (std::size_t k = 1; k < edges.size(); ++k) {
      if (!(edges[k - 1] < edges[k]))
        call.fail("edge ", k - 1, " is ", edges[k - 1], " and the next is ", edges[k],
                  "; edges must increase");
    }
    edges_ = detail::allocating(call, edges.size() * sizeof(double), "shared", [&] {
      return decltype(edges_)(Kokkos::view_alloc("sumac::edges", Kokkos::WithoutInitializing),
                              edges.size());
    });
    Kokkos::deep_copy(edges_,
                      Kokkos::View<Real const*, Kokkos::HostSpace>(edges.data(), edges.size()));
  }

 private:
  template <class View>
  static std::vector<double> on_host(View const& edges) {
    auto const host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), edges);
    std::vector<double> copy(edges.size());
    for (std::size_t k = 0; k < copy.size(); ++k) copy[k] = detail::coordinate(host(k));
    return copy;
  }

  Kokkos::View<double*, Kokkos::SharedSpace> edges_;
};

/// Edges in a constant ratio, each the double nearest to the true one. They are tabulated, since
/// logarithms differ between back ends.
class LogEdges : public ExplicitEdges {
 public:
  template <class Real = double>
  LogEdges(detail::Edge lowest, detail::Edge highest, std::int64_t bins)
      : LogEdges(std::vector<Real>(table(lowest, highest, bins))) {}

  KOKKOS_FUNCTION int operator()(double x) const {
    bool const inside = detail::within(x, lowest_, highest_);
    return cells_.bin_of(inside ? x : lowest_) | -static_cast<int>(!inside);
  }

  template <std::convertible_to<double> X>
  KOKKOS_FUNCTION int operator()(X const& x) const {
    return (*this)(detail::coordinate(x));
  }

 private:
  template <class Real>
  explicit LogEdges(std::vector<Real> const& edges)
      : ExplicitEdges(call, edges),
        cells_(call, edges),
        lowest_(edges.front()),
        highest_(edges.back()) {}

  static constexpr detail::Call call{"sumac::LogEdges", {}};

  static std::vector<double> table(double lowest, double highest, std::int64_t bins) {
    detail::require_range(call, lowest, highest, bins);
    if (lowest <= 0) call.fail("the lowest edge is ", lowest, "; it must be positive");
    return detail::allocating(call, (bins + 1) * sizeof(double), "host",
                              [&] { return detail::logarithmic_edges(lowest, highest, bins); });
  }

  detail::LogCells cells_;
  double lowest_;
  double highest_;
};

}  // namespace sumac
