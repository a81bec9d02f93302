// A drop of dye, stirred by a vortex that speeds up, spreads in a closed unit square. The grid is
// split by rows across ranks. Each step makes one Sumac call for the time step and the statistics,
// and one for a profile that stays on the device.
//
// Usage: advection_diffusion [cells per side] [steps]

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <iostream>
#include <numbers>
#include <stdexcept>
#include <string>
#include <string_view>
#include <sumac/mpi.hpp>
#include <utility>

namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Index = std::int64_t;
using Cell = Kokkos::Array<Index, 2>;
using Field = Kokkos::View<double**, Kokkos::LayoutRight>;
using Cells = Kokkos::MDRangePolicy<Kokkos::Rank<2, Kokkos::Iterate::Right, Kokkos::Iterate::Right>,
                                    Kokkos::IndexType<Index>>;

constexpr double diffusivity = 2e-4;
constexpr double courant = 0.9;
constexpr double pi = std::numbers::pi;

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

struct Survey {
  sumac::MinLoc<double, Cell> step;
  sumac::Moments<double> dye;
  sumac::Min<double> lowest;
  sumac::Max<double> highest;
};

/// One kernel and one collective. The policy's bounds are global, and so the location is.
Survey survey(MPI_Comm comm, Exec const& exec, Grid grid, Flow flow, Field const& dye) {
  Survey found;
  sumac::mpi::parallel_reduce(
      comm, "survey", grid.cells(exec),
      KOKKOS_LAMBDA(Index row, Index column, sumac::MinLoc<double, Cell> & step,
                    sumac::Moments<double> & moments, sumac::Min<double> & lowest,
                    sumac::Max<double> & highest) {
        double const value = dye(grid.local(row), column);
        step.add(flow.stable_step(row, column), {row, column});
        moments.add(value);
        lowest.add(value);
        highest.add(value);
      },
      found.step, found.dye, found.lowest, found.highest);
  return found;
}

/// The mean of each column over all ranks, left on the device whether or not MPI is GPU-aware.
void update_profile(MPI_Comm comm, Exec const& exec, Grid grid, Field const& dye,
                    Kokkos::View<double*> const& profile) {
  Kokkos::parallel_for(
      "column sums", Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>>(exec, 0, grid.side),
      KOKKOS_LAMBDA(Index column) {
        double sum = 0;
        for (Index row = grid.first_row; row < grid.end_row; ++row)
          sum += dye(grid.local(row), column);
        profile(column) = sum * grid.spacing();
      });
  sumac::mpi::allreduce("profile", exec, comm, profile, MPI_SUM);
}

void exchange_halos(MPI_Comm comm, Exec const& exec, Grid grid, Field const& dye,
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
void advance(Exec const& exec, Grid grid, Flow flow, double step, Field const& dye,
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

Field initial_drop(Exec const& exec, Grid grid) {
  Field const dye("dye", grid.end_row - grid.first_row + 2, grid.side);
  Kokkos::parallel_for(
      "drop", grid.cells(exec), KOKKOS_LAMBDA(Index row, Index column) {
        double const x = (static_cast<double>(column) + 0.5) * grid.spacing() - 0.3;
        double const y = (static_cast<double>(row) + 0.5) * grid.spacing() - 0.4;
        dye(grid.local(row), column) = Kokkos::exp(-(x * x + y * y) / 0.01);
      });
  return dye;
}

/// Returns whether the dye was conserved, stayed positive, and agreed with its profile.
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
  Field next("next dye", dye.extent(0), dye.extent(1));
  Kokkos::View<double*> const profile("profile", side);
  Kokkos::View<double*, Kokkos::HostSpace> const halo_buffer("halo buffer", side);

  if (rank == 0) {
    std::cout << "Back end:    " << Exec::name() << ", " << ranks << " rank(s), " << side << " x "
              << side << " cells\n"
              << sumac::mpi::gpu_support()
              << "\n step     time         dt  limiting cell      mean  std. dev.   maximum  "
                 "densest column\n";
  }

  Flow flow{grid.spacing(), 0};
  double const initial_mean = survey(comm, exec, grid, flow, dye).dye.mean();
  bool sound = true;
  for (Index n = 0; n <= steps; ++n) {
    Survey const now = survey(comm, exec, grid, flow, dye);
    double const step = courant * now.step.value();
    update_profile(comm, exec, grid, dye, profile);
    auto const densest = sumac::reduce<sumac::MaxLoc<double>>("densest column", exec, profile);
    double const profile_mean =
        sumac::reduce<sumac::Sum<double>>("profile sum", exec, profile).value() * grid.spacing();

    sound = sound && now.lowest.value() >= 0 &&
            std::abs(now.dye.mean() / initial_mean - 1) < 1e-11 &&
            std::abs(profile_mean / initial_mean - 1) < 1e-11;
    if (rank == 0 && (n % (steps / 10 + 1) == 0 || n == steps)) {
      std::printf("%5lld %8.4f %10.3e   (%4lld, %4lld) %9.6f %10.6f %9.6f %15lld\n",
                  static_cast<long long>(n), flow.time, step,
                  static_cast<long long>(now.step.location()[0]),
                  static_cast<long long>(now.step.location()[1]), now.dye.mean(),
                  std::sqrt(now.dye.variance()), now.highest.value(),
                  static_cast<long long>(densest.location()));
    }

    exchange_halos(comm, exec, grid, dye, halo_buffer);
    advance(exec, grid, flow, step, dye, next);
    std::swap(dye, next);
    flow.time += step;
  }
  if (rank == 0)
    std::puts(sound ? "\nThe dye was conserved and stayed positive."
                    : "\nThe dye was NOT conserved, or went negative.");
  return sound;
}

Index positive_number(std::string_view text) {
  int number = 0;
  auto const [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || number < 1) {
    throw std::invalid_argument(
        '"' + std::string(text) +
        "\" is not a positive number; usage: advection_diffusion [cells per side] [steps]");
  }
  return number;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  bool sound = false;
  try {
    Kokkos::ScopeGuard const kokkos(argc, argv);
    sound = simulate(MPI_COMM_WORLD, argc > 1 ? positive_number(argv[1]) : 128,
                     argc > 2 ? positive_number(argv[2]) : 299);
  } catch (std::invalid_argument const& error) {
    // Every rank sees the same arguments, so all of them get here.
    std::cerr << error.what() << '\n';
  } catch (std::exception const& error) {
    std::cerr << error.what() << '\n';
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
  return sound ? 0 : 1;
}
