// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Kernels as simulation codes write them.

#include <Kokkos_Core.hpp>

namespace bench {

/// The squared residual of Poisson's equation, with 7 or 27 points.
template <class Grid, int Points>
struct Residual {
  Grid u;

  KOKKOS_FUNCTION void operator()(int i, int j, int k, double& squares) const {
    double residual = 0;
    if constexpr (Points == 7) {
      residual = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) +
                 u(i, j, k - 1) + u(i, j, k + 1) - 6 * u(i, j, k);
    } else {
      for (int c = -1; c <= 1; ++c) {
        for (int b = -1; b <= 1; ++b) {
          for (int a = -1; a <= 1; ++a)
            residual += (a == 0 && b == 0 && c == 0 ? -26 : 1) * u(i + a, j + b, k + c);
        }
      }
    }
    squares += residual * residual;
  }
};

template <class Matrix>
struct Asymmetry {
  Matrix a;

  KOKKOS_FUNCTION void operator()(int i, int j, double& squares) const {
    double const difference = a(i, j) - a(j, i);
    squares += difference * difference;
  }
};

template <class Field>
struct FieldSum {
  Field field;

  KOKKOS_FUNCTION void operator()(int i, int j, int k, double& sum) const { sum += field(i, j, k); }
  KOKKOS_FUNCTION void operator()(int block, int k, int j, int i, double& sum) const {
    sum += field(block, k, j, i);
  }
};

/// Chemistry that is stiff in a hundredth of the patches, where a cell costs a thousand times more.
template <class Values>
struct StiffPatches {
  Values x;
  int patch_cells;

  KOKKOS_FUNCTION void operator()(int i, double& sum) const {
    int const steps = x(i / patch_cells) < 0.01 ? 1000 : 1;
    double y = x(i);
    for (int step = 0; step < steps; ++step) y += 0.001 * (1 - y) / (1 + y * y);
    sum += y;
  }
};

/// The Lennard-Jones energy over a neighbour list, with the forces stored.
template <class Positions, class Lists>
struct PairForces {
  Positions position;
  Positions force;
  Lists neighbours;

  KOKKOS_FUNCTION void operator()(int i, double& energy) const {
    double total[3] = {};
    for (int n = 0; n < neighbours.extent_int(1); ++n) {
      int const j = neighbours(i, n);
      double apart[3];
      double square = 1;
      for (int d = 0; d < 3; ++d) {
        apart[d] = position(i, d) - position(j, d);
        square += apart[d] * apart[d];
      }
      if (square > 2.5) continue;
      double const sixth = 1 / (square * square * square);
      for (int d = 0; d < 3; ++d) total[d] += apart[d] * sixth * (48 * sixth - 24) / square;
      energy += 2 * sixth * (sixth - 1);
    }
    for (int d = 0; d < 3; ++d) force(i, d) = total[d];
  }
};

/// A network of reactions, whose 56 abundances take more than a hundred registers.
template <class Values>
struct Reactions {
  static constexpr int species = 56;
  Values x;
  int cells;

  KOKKOS_FUNCTION void operator()(int i, double& heat) const {
    double y[species];
    for (int k = 0; k < species; ++k) y[k] = x(i + k * cells);
    for (int step = 0; step < 2 + i % 2; ++step) {
      for (int k = 0; k < species; ++k) y[k] += 0.01 * y[(k + 1) % species] * y[(k + 19) % species];
    }
    for (double const abundance : y) heat += abundance;
  }
};

/// Gives a functor over a cube the loop that divides, which can beat an MDRange in Kokkos.
template <class Functor>
struct Flattened {
  Functor functor;
  int first;
  int side;

  KOKKOS_FUNCTION void operator()(int n, double& sum) const {
    int const fast = first + n % side;
    int const slow = first + n / side / side;
    KOKKOS_IF_ON_HOST((functor(slow, first + n / side % side, fast, sum);))
    KOKKOS_IF_ON_DEVICE((functor(fast, first + n / side % side, slow, sum);))
  }
};

/// Recovers each cell's primitive variables by a root search, as relativistic codes do, and counts
/// what happened.
template <class Values>
struct RootSearch {
  Values x;

  KOKKOS_FUNCTION static double mismatch(double z, double energy, double momentum) {
    double const lorentz = Kokkos::sqrt(1 + z * z);
    double const heat = Kokkos::max(lorentz * energy - z * momentum + z * z / (1 + lorentz), 1e-9);
    double const index = 1.4 + 0.1 * Kokkos::exp(-heat) + 0.01 * Kokkos::pow(heat, 0.3);
    return z - momentum / (1 + index * heat + 0.01 * Kokkos::log(lorentz));
  }

  KOKKOS_FUNCTION void operator()(int i, int& floors, int& failures, int& iterations) const {
    double const energy = 1 + x(i);
    double const momentum = 0.5 + x(i + 1);
    double low = 0;
    double high = 4;
    double at_low = mismatch(low, energy, momentum);
    double at_high = mismatch(high, energy, momentum);
    int n = 0;
    for (; n < 25 && Kokkos::abs(at_high) > 1e-6; ++n) {
      double const z = (low * at_high - high * at_low) / (at_high - at_low);
      double const found = mismatch(z, energy, momentum);
      low = found * at_high < 0 ? high : low;
      at_low = found * at_high < 0 ? at_high : at_low / 2;
      high = z;
      at_high = found;
    }
    floors += mismatch(high / 2, energy, momentum) < -0.2 ? 1 : 0;
    failures += mismatch(2 * high, energy, momentum) > 0.5 ? 1 : 0;
    iterations += n;
  }
};

}  // namespace bench
