// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Finds the potential of a charge density by conjugate gradients.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <stdexcept>
#include <sumac/mpi.hpp>

#include "slab.hpp"

namespace two_stream {

/// Minus the Laplacian, times the square of the spacing.
KOKKOS_INLINE_FUNCTION double stencil(Slab const& slab, Nodes<double> const& u, int i, int j) {
  return 4 * u(i, j) - u(i - 1, j) - u(i + 1, j) - u(i, slab.below(j)) - u(i, slab.above(j));
}

/// With an exact `Sum`, every rank count takes the same steps, and stops after the same one.
template <class Sum>
struct Poisson {
  MPI_Comm comm;
  Slab slab;
  /// Each solve starts from the last.
  Nodes<double> potential = slab.field<double>("potential");
  Nodes<double> residual = slab.field<double>("residual");
  Nodes<double> direction = slab.field<double>("direction");

  /// It leaves the ghost columns of the potential filled.
  void solve(Nodes<double> const& density) const {
    constexpr double tolerance = 1e-5;
    // Copies for the kernels, which must not capture `this`.
    Slab const grid = slab;
    auto const u = potential;
    auto const r = residual;
    auto const p = direction;

    Sum source;
    Sum left;
    sumac::mpi::parallel_reduce(
        comm, "first residual", grid.own_nodes(),
        KOKKOS_LAMBDA(int i, int j, Sum& sources, Sum& squares) {
          double const b = density(i, j) * grid.spacing() * grid.spacing();
          p(i, j) = r(i, j) = b - stencil(grid, u, i, j);
          sources += b * b;
          squares += r(i, j) * r(i, j);
        },
        source, left);

    for (int iteration = 0; left.value() > tolerance * tolerance * source.value(); ++iteration) {
      if (iteration > 100 * (grid.columns + grid.rows))
        throw std::runtime_error("the potential does not converge");
      fill_ghosts(comm, grid, p);
      Sum curvature;
      sumac::mpi::parallel_reduce(
          comm, "curvature", grid.own_nodes(),
          KOKKOS_LAMBDA(int i, int j, Sum& sum) { sum += p(i, j) * stencil(grid, p, i, j); },
          curvature);

      double const before = left.value();
      double const step = before / curvature.value();
      sumac::mpi::parallel_reduce(
          comm, "residual", grid.own_nodes(),
          KOKKOS_LAMBDA(int i, int j, Sum& squares) {
            u(i, j) += step * p(i, j);
            r(i, j) -= step * stencil(grid, p, i, j);
            squares += r(i, j) * r(i, j);
          },
          left);

      double const kept = left.value() / before;
      Kokkos::parallel_for(
          "direction", grid.own_nodes(),
          KOKKOS_LAMBDA(int i, int j) { p(i, j) = r(i, j) + kept * p(i, j); });
    }
    fill_ghosts(comm, grid, u);
  }
};

}  // namespace two_stream
