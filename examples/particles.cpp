// SPDX-License-Identifier: BSD-3-Clause

// Particles drift in a box and are lost at its walls. After each step, scans remove the lost ones,
// give the rest consecutive global ids, and find the running mass. The output is the same at any
// rank count.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <iomanip>
#include <iostream>
#include <sumac/mpi.hpp>
#include <utility>

#include "program.hpp"

namespace {

using Index = std::int64_t;
using Exact = sumac::ExactSum<double>;

struct Particle {
  Index id;
  double x;
  double velocity;
  double mass;
};

using Particles = Kokkos::View<Particle*>;

/// In [0, 1), with few enough bits that positions stay exact.
KOKKOS_FUNCTION double draw(Index id, std::uint64_t salt) {
  std::uint64_t const mixed = (static_cast<std::uint64_t>(id) + 1) * 0x9E3779B97F4A7C15 * salt;
  return static_cast<double>((mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9 >> 40) * 0x1p-24;
}

Particles release(Index first_id, Index count) {
  Particles const particles("particles", count);
  Kokkos::parallel_for(
      count, KOKKOS_LAMBDA(Index i) {
        Index const id = first_id + i;
        particles(i) = {id, draw(id, 1), (draw(id, 3) - 0.5) / 4, 1 / (0.5 + draw(id, 5))};
      });
  return particles;
}

/// Returns the survivors of one step, in their order, and sets `alive` to their global number.
Particles step(MPI_Comm comm, Particles const& particles, Index& alive) {
  Particles const kept("particles", particles.size());
  Index count = 0;
  sumac::parallel_scan(
      "remove lost", particles.size(),
      KOKKOS_LAMBDA(Index i, Index & place, bool final) {
        Particle moved = particles(i);
        moved.x += moved.velocity;
        if (moved.x < 0 || moved.x >= 1) return;
        if (final) kept(place) = moved;
        ++place;
      },
      count);
  sumac::mpi::parallel_scan(
      comm, "number", count,
      KOKKOS_LAMBDA(Index i, Index & id, bool final) {
        if (final) kept(i).id = id;
        ++id;
      },
      alive);
  return Kokkos::subview(kept, std::pair<Index, Index>(0, count));
}

/// The id of the particle at which the running mass passes half the total, as one picks a particle
/// by weight. With rounding sums, that could change with the rank count.
Index median_by_mass(MPI_Comm comm, Particles const& particles, double& mass) {
  Kokkos::View<double*> const running("running mass", particles.size());
  sumac::mpi::inclusive_scan<Exact>(
      comm, "running mass", particles.size(), KOKKOS_LAMBDA(Index i) { return particles(i).mass; },
      running, mass);
  double const half = mass / 2;
  sumac::Min<Index> median;
  sumac::mpi::parallel_reduce(
      comm, "median", particles.size(),
      KOKKOS_LAMBDA(Index i, sumac::Min<Index> & first) {
        if (running(i) >= half) first.add(particles(i).id);
      },
      median);
  return median.value();
}

bool simulate(example::Arguments const& arguments) {
  MPI_Comm comm = MPI_COMM_WORLD;
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  Index alive = arguments.positive(0, 100000);
  Index const steps = arguments.positive(1, 5);
  Index const first_id = alive * rank / ranks;
  Particles particles = release(first_id, alive * (rank + 1) / ranks - first_id);

  for (Index number = 1; number <= steps && alive > 0; ++number) {
    particles = step(comm, particles, alive);
    double mass = 0;
    Index const median = median_by_mass(comm, particles, mass);
    if (rank != 0) continue;
    std::cout << "Step " << number << ": " << alive << " particles";
    if (alive > 0)
      std::cout << " of mass " << std::setprecision(17) << mass << ", half of it up to id "
                << median;
    std::cout << '\n';
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, "particles [count [steps]]", simulate);
}
