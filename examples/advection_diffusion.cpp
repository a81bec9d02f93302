// SPDX-License-Identifier: BSD-3-Clause

// A drop of dye, stirred by a vortex that speeds up, spreads in a closed unit square, and settles
// out where it is too dense. The grid is split by rows across ranks. A step that is too long for
// the settling makes checks fail in a kernel; all ranks then try again with half of it. The sums
// are exact, so the table is the same at any rank count.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdio>
#include <iostream>
#include <stdexcept>
#include <sumac/mpi.hpp>
#include <utility>

#include "dye_model.hpp"
#include "program.hpp"

namespace {

using namespace dye_model;
using Exact = sumac::ExactSum<double>;

constexpr double solubility = 0.4;
constexpr double settling_rate = 300;

struct Survey {
  sumac::MinLoc<double, Cell> step;
  Exact mass;
  sumac::Max<double> highest;
  sumac::Failures failures;
};

/// One kernel and one collective. The policy's bounds are global, and so the locations are.
Survey survey(MPI_Comm comm, Exec const& exec, Grid grid, Flow flow, Field const& dye,
              Field const& sediment) {
  Survey found;
  sumac::mpi::parallel_reduce(
      comm, "survey", grid.cells(exec),
      KOKKOS_LAMBDA(Index row, Index column, sumac::MinLoc<double, Cell> & step, Exact & mass,
                    sumac::Max<double> & highest, sumac::Failures & failures) {
        double const value = dye(grid.local(row), column);
        if (!SUMAC_CHECK(failures, value >= 0, {row, column}, "negative dye", value)) return;
        step.add(flow.stable_step(row, column), {row, column});
        mass.add(value);
        mass.add(sediment(grid.local(row), column));
        highest.add(value);
      },
      found.step, found.mass, found.highest, found.failures);
  return found;
}

/// The excess that is left after a backward Euler step of d(excess)/dt = -rate * excess^2. The
/// fixed-point iteration diverges if the step is too long.
KOKKOS_FUNCTION double settle(double excess, double step, Cell cell, sumac::FailureLog const& log) {
  double left = excess;
  double change = excess;
  for (int iteration = 0; iteration < 100 && Kokkos::abs(change) > 1e-13; ++iteration) {
    change = Kokkos::max(excess - step * settling_rate * left * left, 0.0) - left;
    left += change;
  }
  SUMAC_CHECK(log, Kokkos::abs(change) <= 1e-13, cell, "the settling did not converge", excess,
              step);
  return left;
}

/// Moves dye from `next` to `next_sediment`, and tells every rank whether that worked everywhere.
sumac::Failures try_settling(MPI_Comm comm, Exec const& exec, Grid grid, double step,
                             Field const& next, Field const& sediment, Field const& next_sediment,
                             sumac::FailureLog const& log) {
  Kokkos::parallel_for(
      "settle", grid.cells(exec), KOKKOS_LAMBDA(Index row, Index column) {
        Index const r = grid.local(row);
        double const excess = Kokkos::max(next(r, column) - solubility, 0.0);
        double const settled = excess - settle(excess, step, {row, column}, log);
        next(r, column) -= settled;
        next_sediment(r, column) = sediment(r, column) + settled;
      });
  sumac::Failures failures = log.collect();
  sumac::mpi::allreduce(comm, failures);
  return failures;
}

/// The sum of each column over all ranks, left on the device whether or not MPI is GPU-aware.
void update_profile(MPI_Comm comm, Exec const& exec, Grid grid, Field const& dye,
                    Kokkos::View<double*> const& profile) {
  auto const own_rows =
      Kokkos::subview(dye, std::pair(Index{1}, grid.local(grid.end_row)), Kokkos::ALL);
  sumac::mpi::reduce_axes<Exact, 0>("profile", exec, comm, own_rows, profile);
}

/// Returns whether the mass was conserved.
bool simulate(MPI_Comm comm, Index side, Index steps) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  if (side < ranks)
    throw std::invalid_argument("there must be at least as many cells per side as ranks");

  Exec const exec;
  Grid const grid{side, side * rank / ranks, side * (rank + 1) / ranks};
  Field dye = initial_drop(exec, grid);
  Field next("next dye", dye.layout());
  Field sediment("sediment", dye.layout());
  Field next_sediment("next sediment", dye.layout());
  Kokkos::View<double*> const profile("profile", side);
  Kokkos::View<double*, Kokkos::HostSpace> const halo_buffer("halo buffer", side);
  sumac::FailureLog const log("settling", exec);

  if (rank == 0) {
    std::cout << "Back end:    " << Exec::name() << ", " << ranks << " rank(s), " << side << " x "
              << side << " cells\n"
              << sumac::mpi::gpu_support()
              << "\n step     time         dt  limiting cell                 mass   maximum  "
                 "densest column  retries\n";
  }

  Flow flow{grid.spacing(), 0};
  double const initial_mass = survey(comm, exec, grid, flow, dye, sediment).mass.value();
  bool conserved = true;
  long long retries = 0;
  sumac::Failures first_retry;
  for (Index n = 0; n <= steps; ++n) {
    Survey const now = survey(comm, exec, grid, flow, dye, sediment);
    sumac::mpi::abort_if_any(comm, now.failures);
    conserved = conserved && std::abs(now.mass.value() / initial_mass - 1) < 1e-13;
    update_profile(comm, exec, grid, dye, profile);
    auto const densest = sumac::reduce<sumac::MaxLoc<double>>("densest column", exec, profile);

    exchange_halos(comm, exec, grid, dye, halo_buffer);
    double step = courant * now.step.value();
    for (int attempt = 0;; ++attempt, step /= 2) {
      advance(exec, grid, flow, step, dye, next);
      sumac::Failures const failures =
          try_settling(comm, exec, grid, step, next, sediment, next_sediment, log);
      if (!failures) break;
      if (attempt == 20) sumac::mpi::abort_if_any(comm, failures);
      if (retries++ == 0) first_retry = failures;
    }

    if (rank == 0 && (n % (steps / 10 + 1) == 0 || n == steps)) {
      std::printf("%5lld %8.4f %10.3e   (%4lld, %4lld) %20.17g %9.6f %15lld %8lld\n",
                  static_cast<long long>(n), flow.time, step,
                  static_cast<long long>(now.step.location()[0]),
                  static_cast<long long>(now.step.location()[1]), now.mass.value(),
                  now.highest.value(), static_cast<long long>(densest.location()), retries);
    }
    std::swap(dye, next);
    std::swap(sediment, next_sediment);
    flow.time += step;
  }
  if (rank == 0) {
    // Not on standard error, which MPI's launcher would splice into the table at any point.
    if (first_retry) std::cout << "\nBefore the first retry, " << first_retry << '\n';
    std::printf("\nThe mass was %sconserved, with %lld retries.\n", conserved ? "" : "NOT ",
                retries);
  }
  return conserved;
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, "advection_diffusion [cells per side] [steps]",
                      [](example::Arguments const& arguments) {
                        return simulate(MPI_COMM_WORLD, arguments.positive(0, 128),
                                        arguments.positive(1, 299));
                      });
}
