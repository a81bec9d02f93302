// SPDX-License-Identifier: BSD-3-Clause

// The diagnostics of a block-structured mesh code. Ranks hold different numbers of blocks, so each
// diagnostic merges a rank's blocks into one result, and then makes one collective. The sums are
// exact, so the report has the same bits at any rank count, on the host and on a GPU.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <cinttypes>
#include <cstdio>
#include <sumac/mpi.hpp>
#include <vector>

#include "block_mesh.hpp"
#include "program.hpp"

namespace {

using namespace block_mesh;
using Exec = Kokkos::DefaultExecutionSpace;
using Exact = sumac::ExactSum<double>;
using Step = sumac::MinLoc<double, Cell>;
using Totals = Kokkos::Array<Exact, variables>;

struct Survey {
  Step step;
  Totals totals;
};

Survey survey(MPI_Comm comm, std::vector<Block> const& blocks) {
  Survey found;
  for (Block const& block : blocks) {
    auto const u = block.u;
    sumac::parallel_reduce(
        "survey", block.cells(),
        KOKKOS_LAMBDA(Index z, Index y, Index x, Step & step, Totals & totals) {
          double momentum = 0;
          for (int v = momentum_x; v <= momentum_z; ++v)
            momentum = Kokkos::max(momentum, Kokkos::abs(u(v, z, y, x)));
          step.add(spacing / (momentum / u(int{density}, z, y, x) + sound_speed), {z, y, x});
          for (int v = 0; v < variables; ++v) totals[v] += u(v, z, y, x) * cell_volume;
        },
        sumac::into(found.step), sumac::into(found.totals));
  }
  sumac::mpi::allreduce(comm, "survey", found.step, found.totals);
  return found;
}

/// The outputs hold accumulators, and not doubles, so that they are rounded only at the very end.
Kokkos::View<Exact*> mass_by_density(MPI_Comm comm, std::vector<Block> const& blocks,
                                     sumac::LogEdges const& edges) {
  Kokkos::View<Exact*> const mass("mass by density", edges.size());
  for (Block const& block : blocks) {
    auto const u = block.u;
    sumac::reduce_bins<Exact>(
        "histogram", block.cells(),
        KOKKOS_LAMBDA(Index z, Index y, Index x) {
          double const rho = u(int{density}, z, y, x);
          return Kokkos::pair{edges(rho), rho * cell_volume};
        },
        sumac::into(mass));
  }
  sumac::mpi::allreduce("histogram", Exec(), comm, mass);
  return mass;
}

/// With `at_indices`, each block adds to the heights that it covers.
Kokkos::View<Exact*> mass_by_height(MPI_Comm comm, std::vector<Block> const& blocks) {
  Kokkos::View<Exact*> const mass("mass by height", side);
  for (Block const& block : blocks) {
    auto const u = block.u;
    sumac::reduce_axes<Exact, 1, 2>(
        "profile", block.cells(),
        KOKKOS_LAMBDA(Index z, Index y, Index x) { return u(int{density}, z, y, x) * cell_volume; },
        sumac::into(sumac::at_indices(mass)));
  }
  sumac::mpi::allreduce("profile", Exec(), comm, mass);
  return mass;
}

void print(Survey const& found) {
  Cell const cell = found.step.location();
  std::printf("Time step %.17g, set by the cell z=%" PRId64 " y=%" PRId64 " x=%" PRId64 "\n",
              found.step.value(), cell[0], cell[1], cell[2]);
  char const* const names[] = {"mass", "x momentum", "y momentum", "z momentum", "energy"};
  std::printf("\nTotals\n");
  for (int v = 0; v < variables; ++v)
    std::printf("  %-10s  % .17g\n", names[v], found.totals[v].value());
}

/// Prints a line for each element, after `label(k)`. Returns whether they add up to `total`.
template <class Label>
bool print_parts(char const* title, Kokkos::View<Exact*> const& parts, Exact const& total,
                 Label const& label) {
  auto const host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), parts);
  Exact sum;
  std::printf("\n%s\n", title);
  for (int k = 0; k < host.extent_int(0); ++k) {
    label(k);
    std::printf("  %.17g\n", host(k).value());
    sum += host(k);
  }
  return sum.value() == total.value();
}

bool diagnose(MPI_Comm comm) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  std::vector<Block> const blocks = blocks_of(rank, ranks);
  std::vector<int> block_counts(ranks);
  block_counts[rank] = static_cast<int>(blocks.size());
  sumac::mpi::reduce(comm, 0, block_counts, MPI_SUM);

  sumac::LogEdges const edges(0.0625, 4, 12, {.outside = sumac::Outside::own_bins});
  Survey const found = survey(comm, blocks);
  auto const histogram = mass_by_density(comm, blocks, edges);
  auto const profile = mass_by_height(comm, blocks);
  if (rank != 0) return true;

  std::printf("Blocks on each rank:");
  for (int const count : block_counts) std::printf(" %d", count);
  std::printf("\n\n");
  print(found);
  Exact const& mass = found.totals[density];
  bool sound = print_parts("Mass by density", histogram, mass, [&](int k) {
    std::printf("  %7.4f to %7.4f", edges.edge(k), edges.edge(k + 1));
  });
  sound &= print_parts("Mass by height", profile, mass, [](int z) { std::printf("  %2d", z); });
  std::printf("\nThe tables %s up to the total mass.\n", sound ? "add" : "do NOT add");
  return sound;
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, "mesh_diagnostics",
                      [](example::Arguments const&) { return diagnose(MPI_COMM_WORLD); });
}
