// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/backend/allocation.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/half.hpp>
#include <sumac/edges/detail/coordinates.hpp>
#include <sumac/edges/detail/edge_ends.hpp>
#include <sumac/edges/detail/exact_edges.hpp>
#include <sumac/edges/detail/log_cells.hpp>
#include <sumac/edges/edge_options.hpp>
#include <sumac/edges/explicit_edges.hpp>
#include <vector>

namespace sumac {

/// Edges in a constant ratio, each the double nearest to the true one. They are tabulated, since
/// logarithms differ between back ends.
class LogEdges : public ExplicitEdges {
 public:
  LogEdges() = default;

  template <class Real = double>
  LogEdges(detail::Edge lowest, detail::Edge highest, std::int64_t bins, EdgeOptions options = {})
      : LogEdges(std::vector<Real>(table(lowest, highest, bins, options)), highest, options) {}

  KOKKOS_FUNCTION int operator()(double x) const {
    return ends().bin_of(x, cells_.bin_of(x, ends().enclose(x)));
  }

  template <detail::ItemFor<double> X>
  KOKKOS_FUNCTION int operator()(X const& x) const {
    return (*this)(ends().coordinate(x));
  }

 private:
  template <class Real>
  LogEdges(std::vector<Real> const& edges, detail::Edge highest, EdgeOptions options)
      : ExplicitEdges(call, edges, highest, options), cells_(call, edges, ends().first_inner()) {}

  static constexpr detail::Call call{"sumac::LogEdges", {}};

  static std::vector<double> table(double lowest, double highest, std::int64_t bins,
                                   EdgeOptions options) {
    detail::require_bins(call, bins, options);
    detail::require_range(call, lowest, highest);
    if (lowest <= 0) call.fail("the lowest edge is ", lowest, "; it must be positive");
    return detail::allocating(call, (bins + 1) * sizeof(double), "host",
                              [&] { return detail::logarithmic_edges(lowest, highest, bins); });
  }

  detail::LogCells cells_;
};

}  // namespace sumac
