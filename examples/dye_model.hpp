// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The grid and the transport of the advection-diffusion example. None of it needs Sumac.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <numbers>

namespace dye_model {

using Exec = Kokkos::DefaultExecutionSpace;
using Index = std::int64_t;
using Cell = Kokkos::Array<Index, 2>;
using Field = Kokkos::View<double**, Kokkos::LayoutRight>;
using Cells = Kokkos::MDRangePolicy<Kokkos::Rank<2, Kokkos::Iterate::Right, Kokkos::Iterate::Right>,
                                    Kokkos::IndexType<Index>>;

inline constexpr double diffusivity = 2e-4;
inline constexpr double courant = 0.9;
inline constexpr double pi = std::numbers::pi;

/// This rank's rows of the grid. Cells have global indices everywhere but in a Field, which has a
/// halo row on each side.
struct Grid {
  Index side;
  Index first_row;
  Index end_row;

  [[nodiscard]] KOKKOS_FUNCTION double spacing() const { return 1.0 / static_cast<double>(side); }
  [[nodiscard]] KOKKOS_FUNCTION Index local(Index row) const { return row - first_row + 1; }
  [[nodiscard]] Cells cells(Exec const& exec) const {
    return {exec, {first_row, Index{0}}, {end_row, side}};
  }
};

/// Velocities across faces, as differences of a stream function, so that no cell has a divergence.
struct Flow {
  double spacing;
  double time;

  [[nodiscard]] KOKKOS_FUNCTION double stream(Index row, Index column) const {
    double const x = spacing * static_cast<double>(column);
    double const y = spacing * static_cast<double>(row);
    return (1 + time) * (0.2 + 0.2 * x + 0.1 * y) * Kokkos::sin(pi * x) * Kokkos::sin(pi * y);
  }
  [[nodiscard]] KOKKOS_FUNCTION double west(Index row, Index column) const {
    return (stream(row + 1, column) - stream(row, column)) / spacing;
  }
  [[nodiscard]] KOKKOS_FUNCTION double south(Index row, Index column) const {
    return (stream(row, column) - stream(row, column + 1)) / spacing;
  }

  /// The longest step after which the cell has not lost more than it held.
  [[nodiscard]] KOKKOS_FUNCTION double stable_step(Index row, Index column) const {
    double const outflow =
        0.5 * (Kokkos::abs(west(row, column)) + Kokkos::abs(west(row, column + 1)) +
               Kokkos::abs(south(row, column)) + Kokkos::abs(south(row + 1, column)));
    return spacing / (outflow + 4 * diffusivity / spacing);
  }

  [[nodiscard]] KOKKOS_FUNCTION double flux(double velocity, double behind, double ahead) const {
    return velocity * (velocity > 0 ? behind : ahead) - diffusivity * (ahead - behind) / spacing;
  }
};

inline void exchange_halos(MPI_Comm comm, Exec const& exec, Grid grid, Field const& dye,
                           Kokkos::View<double*, Kokkos::HostSpace> const& buffer) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  int const below = grid.first_row > 0 ? rank - 1 : MPI_PROC_NULL;
  int const above = grid.end_row < grid.side ? rank + 1 : MPI_PROC_NULL;
  auto const pass = [&](Index sent_row, int to, Index halo_row, int from) {
    Kokkos::deep_copy(exec, buffer, Kokkos::subview(dye, grid.local(sent_row), Kokkos::ALL));
    exec.fence();
    MPI_Sendrecv_replace(buffer.data(), static_cast<int>(grid.side), MPI_DOUBLE, to, 0, from, 0,
                         comm, MPI_STATUS_IGNORE);
    Kokkos::deep_copy(exec, Kokkos::subview(dye, grid.local(halo_row), Kokkos::ALL), buffer);
  };
  pass(grid.first_row, below, grid.end_row, above);
  pass(grid.end_row - 1, above, grid.first_row - 1, below);
}

/// An upwind finite-volume step. Nothing crosses the walls.
inline void advance(Exec const& exec, Grid grid, Flow flow, double step, Field const& dye,
                    Field const& next) {
  Kokkos::parallel_for(
      "advance", grid.cells(exec), KOKKOS_LAMBDA(Index row, Index column) {
        Index const r = grid.local(row);
        double const here = dye(r, column);
        double gain = 0;
        if (column > 0) gain += flow.flux(flow.west(row, column), dye(r, column - 1), here);
        if (column + 1 < grid.side)
          gain -= flow.flux(flow.west(row, column + 1), here, dye(r, column + 1));
        if (row > 0) gain += flow.flux(flow.south(row, column), dye(r - 1, column), here);
        if (row + 1 < grid.side)
          gain -= flow.flux(flow.south(row + 1, column), here, dye(r + 1, column));
        next(r, column) = here + step / grid.spacing() * gain;
      });
}

inline Field initial_drop(Exec const& exec, Grid grid) {
  Field const dye("dye", grid.end_row - grid.first_row + 2, grid.side);
  Kokkos::parallel_for(
      "drop", grid.cells(exec), KOKKOS_LAMBDA(Index row, Index column) {
        double const x = (static_cast<double>(column) + 0.5) * grid.spacing() - 0.3;
        double const y = (static_cast<double>(row) + 0.5) * grid.spacing() - 0.4;
        dye(grid.local(row), column) = Kokkos::exp(-(x * x + y * y) / 0.01);
      });
  return dye;
}

}  // namespace dye_model
