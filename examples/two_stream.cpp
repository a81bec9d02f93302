// SPDX-License-Identifier: BSD-3-Clause

// An electrostatic particle-in-cell simulation of the two-stream instability, in two dimensions. A
// small wave grows until it traps the electrons, whose motion is then chaotic. The output has the
// same bits at any rank and thread count, and on a GPU. With --atomics its bits vary.

#include <mpi.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <vector>

#include "program.hpp"
#include "two_stream/plasma.hpp"

namespace {

using namespace two_stream;

/// Of the longest wave, in two cold beams that each have half the density.
double growth_rate_in_theory() {
  double const doppler = beam_speed * beam_speed;
  return std::sqrt(std::sqrt(2 * doppler + 0.25) - doppler - 0.5);
}

/// Compares the growth with linear theory, if the run has been through it. That is after the wave
/// has outgrown the oscillations that start with it, and before it traps electrons.
bool grows_as_in_theory(std::vector<double> const& energy) {
  auto const from = std::ranges::find_if(energy, [](double e) { return e > 1e-7; });
  auto const to = std::ranges::find_if(energy, [](double e) { return e > 1e-4; });
  if (to == energy.end()) return true;
  double const rate = std::log(*to / *from) / (2 * time_step * static_cast<double>(to - from));
  bool const agrees = std::abs(rate / growth_rate_in_theory() - 1) < 0.05;
  std::printf("The growth rate is %.3f, and in linear theory %.3f: they %s.\n", rate,
              growth_rate_in_theory(), agrees ? "agree" : "differ");
  return agrees;
}

template <class Method>
bool simulate(example::Arguments const& arguments) {
  Index const steps = arguments.positive(0, 1000);
  auto const columns = static_cast<int>(arguments.positive(1, 64));
  auto const rows = static_cast<int>(arguments.positive(2, 16));
  auto const side = static_cast<int>(arguments.positive(3, 4));
  Slab const slab = Slab::of(MPI_COMM_WORLD, columns, rows);
  if (slab.narrowest == 0) throw std::invalid_argument("there are more ranks than columns");
  bool const prints = slab.first == 0;

  Plasma<Method> plasma(MPI_COMM_WORLD, slab, side);
  std::vector<double> field_energy;
  for (Index step = 1; step <= steps; ++step) {
    Energies const energies = plasma.step();
    field_energy.push_back(energies.field);
    if (prints && step % 20 == 0)
      std::printf("Time %5.1f: field energy %.16e, kinetic energy %.16e\n",
                  static_cast<double>(step) * time_step, energies.field, energies.kinetic);
  }
  auto const hash = static_cast<unsigned long long>(plasma.hash());
  if (!prints) return true;
  std::printf("The final state has the hash %016llx.\n", hash);
  return grows_as_in_theory(field_energy);
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(
      argc, argv, "two_stream [--atomics] [steps [columns [rows [particles along a cell]]]]",
      [](example::Arguments arguments) {
        return std::erase(arguments.words, "--atomics") > 0 ? simulate<Atomic>(arguments)
                                                            : simulate<Repeatable>(arguments);
      });
}
