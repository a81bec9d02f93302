// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Two cold beams of electrons that pass through one another, over ions at rest. Time is counted in
// inverse plasma frequencies, and positions in cells of the whole grid, so that every rank count
// does the same arithmetic on a particle.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/mpi.hpp>
#include <utility>

#include "methods.hpp"
#include "poisson.hpp"
#include "slab.hpp"

namespace two_stream {

inline constexpr double beam_speed = 0.6;
inline constexpr double time_step = 0.2;

struct Vector {
  double x;
  double y;
};

struct Particle {
  Index id;
  Vector position;
  Vector velocity;
};

using Particles = Kokkos::View<Particle*>;

KOKKOS_INLINE_FUNCTION std::uint64_t mixed(std::uint64_t hash, std::uint64_t word) {
  hash = (hash ^ word ^ hash >> 29) * 0x9E3779B97F4A7C15U + 1;
  return (hash ^ hash >> 32) * 0xBF58476D1CE4E5B9U;
}

/// Back into [0, length), from less than a length outside.
KOKKOS_INLINE_FUNCTION double wrapped(double x, int length) {
  if (x < 0) x += length;
  return x < length ? x : x - length;
}

/// Calls `visit(column, row, weight)` for the four nodes around a position in the slab.
template <class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_node(Slab const& slab, Vector at, Visit const& visit) {
  auto const column = static_cast<int>(at.x);
  auto const row = static_cast<int>(at.y);
  Vector const part{at.x - column, at.y - row};
  int const i = column - slab.first + 1;
  visit(i, row, (1 - part.x) * (1 - part.y));
  visit(i, slab.above(row), (1 - part.x) * part.y);
  visit(i + 1, row, part.x * (1 - part.y));
  visit(i + 1, slab.above(row), part.x * part.y);
}

/// A particle's cell in the slab. The two groups after those are for particles that have left it.
struct CellOf {
  Slab slab;
  Particles particles;

  KOKKOS_FUNCTION Index operator()(Index p) const {
    Vector const at = particles(p).position;
    int const column = static_cast<int>(at.x) - slab.first;
    if (column >= 0 && column < slab.width)
      return Index{column} * slab.rows + static_cast<int>(at.y);
    return Index{slab.width} * slab.rows + (particles(p).velocity.x < 0 ? 0 : 1);
  }
};

struct Energies {
  double field;
  double kinetic;
};

/// Its steps are public, since nvcc takes no lambda in a private function.
template <class Method>
class Plasma {
  using Sum = typename Method::Sum;
  using Charge = typename Method::Charge;

 public:
  /// Each beam starts on a lattice with `side` by `side` particles in a cell.
  Plasma(MPI_Comm comm, Slab const& slab, int side)
      : comm_(comm),
        slab_(slab),
        per_cell_(Index{2} * side * side),
        count_(per_cell_ * slab.width * slab.rows) {
    make_room(count_);
    release(side);
  }

  /// Returns the energies of a unit area: the field's before the step, and the electrons' after.
  Energies step() {
    deposit();
    poisson_.solve(density_);
    double const field = find_field();
    double const kinetic = push();
    sort_and_migrate();
    double const nodes = static_cast<double>(slab_.columns) * slab_.rows;
    return {field / nodes, kinetic / nodes / static_cast<double>(per_cell_)};
  }

  /// Of every particle and the potential. It is a sum, so it does not depend on where they are
  /// kept.
  [[nodiscard]] std::uint64_t hash() const {
    Slab const slab = slab_;
    auto const particles = particles_;
    auto const potential = poisson_.potential;
    std::uint64_t total = 0;
    sumac::mpi::parallel_reduce(
        comm_, "hash particles", count_,
        KOKKOS_LAMBDA(Index p, std::uint64_t& sum) {
          auto const words = Kokkos::bit_cast<Kokkos::Array<std::uint64_t, 5>>(particles(p));
          std::uint64_t hash = 0;
          for (int k = 0; k < 5; ++k) hash = mixed(hash, words[k]);
          sum += hash;
        },
        total);
    sumac::mpi::parallel_reduce(
        comm_, "hash potential", slab.own_nodes(),
        KOKKOS_LAMBDA(int i, int j, std::uint64_t& sum) {
          sum += mixed(mixed(slab.first + i, j), Kokkos::bit_cast<std::uint64_t>(potential(i, j)));
        },
        sumac::into(total));
    return total;
  }

  /// One long wave along x, and a little noise. The wave is made of parabolas, since the last bit
  /// of a sine differs between maths libraries.
  void release(int side) const {
    Slab const slab = slab_;
    auto const particles = particles_;
    Index const per_cell = per_cell_;
    Kokkos::parallel_for(
        "release", Range(0, count_), KOKKOS_LAMBDA(Index p) {
          Index const id = per_cell * slab.first * slab.rows + p;
          Index const cell = id / per_cell;
          Index const site = id % per_cell / 2;
          auto const along = [=](Index corner, Index place) {
            return static_cast<double>(corner) + (static_cast<double>(place) + 0.5) / side;
          };
          Vector const at{along(cell / slab.rows, site / side),
                          along(cell % slab.rows, site % side)};
          double const phase = 2 * at.x / slab.columns - 1;
          double const wave = 4 * phase * (1 - Kokkos::abs(phase));
          double const noise = static_cast<double>(mixed(1, id) >> 11) * 0x1p-53 - 0.5;
          particles(p) = {
              id, at, {(id % 2 == 0 ? 1 : -1) * (beam_speed + 1e-5 * wave), 1e-6 * noise}};
        });
  }

  /// The last column of nodes belongs to the next rank, which merges it before it rounds.
  void deposit() const {
    Slab const slab = slab_;
    auto const particles = particles_;
    auto const electrons = electrons_;
    Kokkos::parallel_for(
        "deposit", Range(0, count_), KOKKOS_LAMBDA(Index p) {
          auto const to = electrons.access();
          for_each_node(slab, particles(p).position,
                        [&](int i, int j, double weight) { to(i, j) += weight; });
        });
    auto const charge = charge_;
    electrons.collect(charge);
    shift_column(comm_, Side::right, charge, slab.width + 1, 0);

    auto const density = density_;
    auto const per_cell = static_cast<double>(per_cell_);
    Kokkos::parallel_for(
        "density", slab.own_nodes(), KOKKOS_LAMBDA(int i, int j) {
          Charge total = charge(i, j);
          if (i == 1) total += charge(0, j);
          density(i, j) = 1 - Method::value(total) / per_cell;
        });
  }

  [[nodiscard]] double find_field() const {
    Slab const slab = slab_;
    auto const potential = poisson_.potential;
    auto const field = field_;
    Sum energy;
    sumac::mpi::parallel_reduce(
        comm_, "field", slab.own_nodes(),
        KOKKOS_LAMBDA(int i, int j, Sum& sum) {
          Vector const e{
              (potential(i - 1, j) - potential(i + 1, j)) / (2 * slab.spacing()),
              (potential(i, slab.below(j)) - potential(i, slab.above(j))) / (2 * slab.spacing())};
          field(i, j) = e;
          sum += (e.x * e.x + e.y * e.y) / 2;
        },
        energy);
    shift_column(comm_, Side::left, field, 1, slab.width + 1);
    return energy.value();
  }

  [[nodiscard]] double push() const {
    Slab const slab = slab_;
    auto const particles = particles_;
    auto const field = field_;
    Sum energy;
    sumac::Failures failures;
    sumac::mpi::parallel_reduce(
        comm_, "push", count_,
        KOKKOS_LAMBDA(Index p, Sum & sum, sumac::Failures & failed) {
          auto [id, at, v] = particles(p);
          Vector e{0, 0};
          for_each_node(slab, at, [&](int i, int j, double weight) {
            e = {e.x + weight * field(i, j).x, e.y + weight * field(i, j).y};
          });
          v = {v.x - time_step * e.x, v.y - time_step * e.y};
          Vector const move{v.x * time_step / slab.spacing(), v.y * time_step / slab.spacing()};
          bool const stays_near =
              Kokkos::abs(move.x) < slab.narrowest && Kokkos::abs(move.y) < slab.rows;
          if (!SUMAC_CHECK(failed, stays_near, id,
                           "a particle would pass the next rank; use fewer ranks", v.x, v.y))
            return;
          particles(p) = {
              id, {wrapped(at.x + move.x, slab.columns), wrapped(at.y + move.y, slab.rows)}, v};
          sum += (v.x * v.x + v.y * v.y) / 2;
        },
        energy, failures);
    sumac::mpi::abort_if_any(comm_, failures);
    return energy.value();
  }

  /// Puts the particles in the order of their cells, which keeps the next deposit local. Those that
  /// have left come last, and go to the neighbours.
  void sort_and_migrate() {
    Indices const order = Kokkos::subview(order_, std::pair<Index, Index>(0, count_));
    Method::list(count_, CellOf{slab_, particles_}, offsets_, order);
    auto const from = particles_;
    auto const to = sorted_;
    Kokkos::parallel_for(
        "sort", Range(0, count_), KOKKOS_LAMBDA(Index k) { to(k) = from(order(k)); });
    std::swap(particles_, sorted_);

    Index ends[3] = {};
    Kokkos::deep_copy(Kokkos::View<Index*, Kokkos::HostSpace>(ends, 3),
                      Kokkos::subview(offsets_, std::pair(offsets_.size() - 3, offsets_.size())));
    Index const leaving[] = {ends[1] - ends[0], ends[2] - ends[1]};
    Index arriving[2] = {};
    shift<Index, Kokkos::HostSpace>(comm_, Side::left, &leaving[0], 1, &arriving[0], 1);
    shift<Index, Kokkos::HostSpace>(comm_, Side::right, &leaving[1], 1, &arriving[1], 1);
    Kokkos::fence();

    Index const arrivals = arriving[0] + arriving[1];
    count_ = ends[0] + arrivals;
    make_room(count_);
    shift(comm_, Side::left, particles_.data() + ends[0], leaving[0], sorted_.data(), arriving[0]);
    shift(comm_, Side::right, particles_.data() + ends[1], leaving[1], sorted_.data() + arriving[0],
          arriving[1]);
    Kokkos::deep_copy(Exec(), Particles(particles_.data() + ends[0], arrivals),
                      Particles(sorted_.data(), arrivals));
  }

 private:
  void make_room(Index count) {
    if (std::cmp_less_equal(count, particles_.size())) return;
    Kokkos::resize(particles_, count + count / 8);
    Kokkos::realloc(sorted_, particles_.size());
    Kokkos::realloc(order_, particles_.size());
  }

  MPI_Comm comm_;
  Slab slab_;
  Index per_cell_;
  Index count_;
  Particles particles_{"particles", 0};
  Particles sorted_{"sorted particles", 0};
  Indices order_{"order", 0};
  Indices offsets_{"offsets", static_cast<std::size_t>(Index{slab_.width} * slab_.rows + 3)};
  Nodes<double> density_ = slab_.field<double>("density");
  Nodes<Charge> charge_ = slab_.field<Charge>("charge");
  Nodes<Vector> field_ = slab_.field<Vector>("field");
  typename Method::Deposit electrons_{"electrons", density_};
  Poisson<Sum> poisson_{comm_, slab_};
};

}  // namespace two_stream
