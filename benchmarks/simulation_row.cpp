// SPDX-License-Identifier: BSD-3-Clause

// A step of the particle example on one rank, beside itself with atomics, plain sums and lists in
// no fixed order: D8.

#include <benchmark/benchmark.h>
#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <functional>
#include <memory>
#include <string>

#include "../examples/two_stream/plasma.hpp"
#include "harness.hpp"

namespace {

using namespace two_stream;

/// Each call takes the next step, from where the instability has mixed the beams. The steps' cost
/// varies little there, and the two runs have not yet drifted apart.
template <class Method>
std::function<double()> steps_of(int cells, int side) {
  auto const plasma =
      std::make_shared<Plasma<Method>>(MPI_COMM_SELF, Slab::of(MPI_COMM_SELF, cells, cells), side);
  return [plasma, steps = std::make_shared<int>()] {
    for (; *steps < 170; ++*steps) plasma->step();
    Energies const energies = plasma->step();
    return energies.field + energies.kinetic;
  };
}

void add_step_row(int cells, int side, double goal) {
  bench::add({.id = "D8",
              .work = "a step of two_stream, " + std::to_string(cells) + "^2 cells of " +
                      std::to_string(2 * side * side) + " particles",
              .bytes = 80.0 * cells * cells * side * side,
              .sumac = steps_of<Repeatable>(cells, side),
              .peers = {{"with atomics", steps_of<Atomic>(cells, side), goal}},
              // They are not at the same step, and the energy swings by a few percent.
              .tolerance = 0.06,
              .fixed_calls = std::pair(1, 3)});
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): an error should end the benchmark
int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  MPI_Init(&argc, &argv);
  benchmark::Initialize(&argc, argv);
  bench::describe_build();
  if constexpr (Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible) {
    add_step_row(64, 8, 0.6);
  } else {
    add_step_row(128, 32, 0.8);
    add_step_row(128, 8, 0.8);
  }
  benchmark::RunSpecifiedBenchmarks();
  benchmark::ClearRegisteredBenchmarks();
  MPI_Finalize();
}
