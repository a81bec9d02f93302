// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/backend/allocation.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/half.hpp>
#include <sumac/edges/detail/coordinates.hpp>
#include <sumac/edges/detail/edge_ends.hpp>
#include <sumac/edges/edge_options.hpp>
#include <type_traits>
#include <vector>

namespace sumac {

/// Keeps a copy of the edges, so like a View it must go before `Kokkos::finalize`.
class ExplicitEdges {
 public:
  ExplicitEdges() = default;

  // The constructors are templates, so that only files that use them compile a View's allocation
  // and copy.
  template <class Real = double>
  explicit ExplicitEdges(std::vector<std::type_identity_t<Real>> const& edges,
                         EdgeOptions options = {})
      : ExplicitEdges(call, edges, edges.empty() ? 0 : edges.back(), options) {}

  template <detail::Container Edges>
    requires((detail::rank_of<Edges> == 1 || detail::rank_of<Edges> == detail::any_rank) &&
             !std::is_same_v<Edges, std::vector<double>>)
  explicit ExplicitEdges(Edges const& edges, EdgeOptions options = {}) {
    detail::require_kokkos_running(call);
    auto const host = Kokkos::create_mirror_view_and_copy(
        Kokkos::HostSpace(), detail::plain_view<Kokkos::DefaultExecutionSpace, 1>(call, edges));
    std::vector<double> copy(host.size());
    detail::Edge latest;
    for (std::size_t k = 0; k < copy.size(); ++k) copy[k] = latest = detail::Edge(host(k));
    *this = ExplicitEdges(call, copy, latest, options);
  }

  [[nodiscard]] KOKKOS_FUNCTION int size() const { return ends_.size(); }

  [[nodiscard]] KOKKOS_FUNCTION double edge(int k) const {
    return ends_.is_inner_edge(k) ? edges_(k - ends_.first_inner()) : ends_.outer_edge(k);
  }

  KOKKOS_FUNCTION int operator()(double x) const {
    int bin = 0;
    for (int left = static_cast<int>(edges_.size()) - 1; left > 1; left -= left / 2)
      bin += x >= edges_(bin + left / 2) ? left / 2 : 0;
    return ends_.bin_of(x, ends_.first_inner() + bin);
  }

  template <detail::ItemFor<double> X>
  KOKKOS_FUNCTION int operator()(X const& x) const {
    return (*this)(ends_.coordinate(x));
  }

 protected:
  /// `highest` is the last edge as it was given.
  template <class Real>
  ExplicitEdges(detail::Call const& caller, std::vector<Real> const& edges, detail::Edge highest,
                EdgeOptions options) {
    detail::require_kokkos_running(caller);
    detail::require_bins(caller, std::ssize(edges) - 1, options);
    for (std::size_t k = 1; k < edges.size(); ++k) {
      if (!(edges[k - 1] < edges[k]))
        caller.fail("edge ", k - 1, " is ", edges[k - 1], " and the next is ", edges[k],
                    "; edges must increase");
    }
    edges_ = detail::allocating(caller, edges.size() * sizeof(double), "shared", [&] {
      return decltype(edges_)(Kokkos::view_alloc("sumac::edges", Kokkos::WithoutInitializing),
                              edges.size());
    });
    Kokkos::deep_copy(edges_,
                      Kokkos::View<Real const*, Kokkos::HostSpace>(edges.data(), edges.size()));
    ends_ = {edges.front(), highest, static_cast<int>(edges.size()) - 1, options};
  }

  [[nodiscard]] KOKKOS_FUNCTION detail::EdgeEnds const& ends() const { return ends_; }

 private:
  static constexpr detail::Call call{"sumac::ExplicitEdges", {}};

  Kokkos::View<double*, Kokkos::SharedSpace> edges_;
  detail::EdgeEnds ends_;
};

}  // namespace sumac
