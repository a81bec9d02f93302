#pragma once

// Function objects from a coordinate to a bin, for the host and the device. Bin k holds the x with
// edge(k) <= x < edge(k + 1), exactly. Any other x, or a NaN, gives -1.

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <sumac/core/concepts.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/float_format.hpp>
#include <sumac/core/index_space.hpp>
#include <sumac/core/strict_math.hpp>
#include <vector>

namespace sumac {
namespace detail {

inline void require_range(Call const& call, double lowest, double highest, std::int64_t bins) {
  constexpr int most = std::numeric_limits<int>::max() - 1;
  if (bins < 1 || bins > most) call.fail("there are ", bins, " bins; there must be 1 to ", most);
  if (!FloatFormat<double>::is_finite(highest - lowest) || !(lowest < highest))
    call.fail("the edges run from ", lowest, " to ", highest,
              "; they must be finite, and increase");
}

/// Under -ffast-math a comparison may let a NaN through.
KOKKOS_FORCEINLINE_FUNCTION bool within(double x, double lowest, double highest) {
#if __FINITE_MATH_ONLY__
  if (FloatFormat<double>::is_nan(x)) return false;
#endif
  return (x >= lowest) & (x < highest);
}

}  // namespace detail

class UniformEdges {
 public:
  UniformEdges(double lowest, double highest, std::int64_t bins)
      : lowest_(lowest), highest_(highest), bins_(static_cast<int>(bins)) {
    detail::Call const call{"sumac::UniformEdges", {}};
    detail::require_range(call, lowest, highest, bins);
    width_ = (highest - lowest) / bins_;
    per_width_ = bins_ / (highest - lowest);
    // The first guess at a bin is then wrong by one at most.
    if (!(width_ > 0x1p-49 * std::fmax(std::fabs(lowest), std::fabs(highest)) &&
          width_ > 0x1p-1000))
      call.fail("bins of width ", width_, " are too narrow for doubles near ", highest,
                "; use fewer");
  }

  [[nodiscard]] KOKKOS_FUNCTION int size() const { return bins_; }
  [[nodiscard]] KOKKOS_FUNCTION double edge(int k) const {
    return k == bins_ ? highest_ : inner_edge(k);
  }

  KOKKOS_FUNCTION int operator()(double coordinate) const {
    double const x = detail::rounded(coordinate);
    bool const inside = detail::within(x, lowest_, highest_);
    // The nearest edge, and then which side of it. A branch here would hold up the next loads.
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative, and either neighbour will do
    int const nearest = static_cast<int>(((inside ? x : lowest_) - lowest_) * per_width_ + 0.5);
    int const bin = Kokkos::min(nearest - static_cast<int>(x < inner_edge(nearest)), bins_ - 1);
    return bin | -static_cast<int>(!inside);
  }

 private:
  /// Not fused, so that every back end has the same edges.
  [[nodiscard]] KOKKOS_FUNCTION double inner_edge(int k) const {
    return lowest_ + detail::rounded(k * width_);
  }

  double lowest_;
  double highest_;
  double width_ = 0;
  double per_width_ = 0;
  int bins_;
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
    edges_ = decltype(edges_)(Kokkos::view_alloc("sumac::edges", Kokkos::WithoutInitializing),
                              edges.size());
    Kokkos::deep_copy(edges_,
                      Kokkos::View<Real const*, Kokkos::HostSpace>(edges.data(), edges.size()));
  }

 private:
  template <class View>
  static std::vector<double> on_host(View const& edges) {
    auto const host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), edges);
    std::vector<double> copy(edges.size());
    for (std::size_t k = 0; k < copy.size(); ++k) copy[k] = static_cast<double>(host(k));
    return copy;
  }

  Kokkos::View<double*, Kokkos::SharedSpace> edges_;
};

/// Edges in a constant ratio. They are tabulated, since logarithms differ between back ends.
class LogEdges : public ExplicitEdges {
 public:
  template <class Real = double>
  LogEdges(double lowest, double highest, std::int64_t bins)
      : ExplicitEdges(call, std::vector<Real>(table(lowest, highest, bins))) {}

 private:
  static constexpr detail::Call call{"sumac::LogEdges", {}};

  static std::vector<double> table(double lowest, double highest, std::int64_t bins) {
    detail::require_range(call, lowest, highest, bins);
    if (lowest <= 0) call.fail("the lowest edge is ", lowest, "; it must be positive");
    // In the widest type, so that edges such as powers of ten come out exactly.
    long double const first = std::log10(static_cast<long double>(lowest));
    long double const decades = std::log10(static_cast<long double>(highest)) - first;
    std::vector<double> edges(bins + 1, lowest);
    for (std::int64_t k = 1; k < bins; ++k)
      edges[k] = static_cast<double>(std::pow(10.0L, first + decades * k / bins));
    edges.back() = highest;
    return edges;
  }
};

}  // namespace sumac
