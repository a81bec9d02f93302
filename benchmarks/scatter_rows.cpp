// SPDX-License-Identifier: BSD-3-Clause

// Adding into many places: D1 to D7. Each kernel is written once, for any target that has
// `access()`. A peer's time includes clearing its field, and Sumac's includes `collect`.

#include <functional>
#include <string>
#include <type_traits>
#include <vector>

#include "many_outputs.hpp"

namespace bench {
namespace {

template <class Data>
using Field = Kokkos::View<Data, Kokkos::LayoutRight, Space>;

template <class View>
struct Atomics {
  struct Cell {
    double* address;
    KOKKOS_FORCEINLINE_FUNCTION void operator+=(double x) const { Kokkos::atomic_add(address, x); }
    KOKKOS_FORCEINLINE_FUNCTION void operator-=(double x) const { Kokkos::atomic_add(address, -x); }
  };

  View field;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Atomics const& access() const { return *this; }
  KOKKOS_FORCEINLINE_FUNCTION Cell operator()(auto... indices) const {
    return {&field(indices...)};
  }
};

/// Each particle adds to the eight nodes around it, in a periodic box whose side is a power of two.
struct Deposit {
  Field<double* [3]> position;
  int side;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index p, auto const& to) const {
    int node[3][2];
    double weight[3][2];
    for (int axis = 0; axis < 3; ++axis) {
      node[axis][0] = static_cast<int>(position(p, axis));
      node[axis][1] = (node[axis][0] + 1) & (side - 1);
      weight[axis][1] = position(p, axis) - node[axis][0];
      weight[axis][0] = 1 - weight[axis][1];
    }
    for (int a = 0; a < 2; ++a) {
      for (int b = 0; b < 2; ++b) {
        for (int c = 0; c < 2; ++c)
          to(node[0][a], node[1][b], node[2][c]) += weight[0][a] * weight[1][b] * weight[2][c];
      }
    }
  }
};

/// Each pair of a half neighbour list is visited once, and pushes both its atoms.
struct PairForces {
  Field<double* [3]> position;
  Kokkos::View<int**, Space> neighbours;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(Index i, auto const& to) const {
    double energy = 0;
    double force[3] = {};
    for (int n = 0; n < neighbours.extent_int(1); ++n) {
      int const j = neighbours(i, n);
      double apart[3];
      for (int axis = 0; axis < 3; ++axis) apart[axis] = position(i, axis) - position(j, axis);
      double const inverse = 1 / (apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2]);
      double const sixth = inverse * inverse * inverse;
      energy += sixth * (sixth - 1);
      for (int axis = 0; axis < 3; ++axis) {
        double const push = inverse * sixth * (12 * sixth - 6) * apart[axis];
        force[axis] += push;
        to(j, axis) -= push;
      }
    }
    for (int axis = 0; axis < 3; ++axis) to(i, axis) += force[axis];
    return energy;
  }
};

/// Each hexahedron adds its 64 entries to a matrix with 27 in a row.
struct Assemble {
  Values stiffness;
  int nodes;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index element, auto const& to) const {
    int const cells = nodes - 1;
    auto const e = static_cast<int>(element);
    int const first = (e / (cells * cells) * nodes + e / cells % cells) * nodes + e % cells;
    for (int a = 0; a < 8; ++a) {
      int const row = first + (a / 4 * nodes + a / 2 % 2) * nodes + a % 2;
      for (int b = 0; b < 8; ++b) {
        int const entry = 13 + 9 * (b / 4 - a / 4) + 3 * (b / 2 % 2 - a / 2 % 2) + (b % 2 - a % 2);
        to(Index{27} * row + entry) += stiffness(element) * (a == b ? 1 : -0.1);
      }
    }
  }
};

struct Tally {
  Values x;
  int bins;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i, auto const& to) const {
    to(static_cast<int>(x(i) * bins)) += x(i);
  }
};

template <class Work, class Target>
struct Kernel {
  Work work;
  Target target;

  KOKKOS_FUNCTION void operator()(Index i) const { work(i, target.access()); }

  template <class Energy>
  KOKKOS_FUNCTION void operator()(Index i, Energy& energy) const {
    energy += work(i, target.access());
  }
};

/// `Energy` is the type in which Sumac sums what the work returns, if it returns something.
template <class Energy = void, class Work, class View>
void add_scatter_row(char const* id, std::string const& name, Index count, Work const& work,
                     View const& field, double goal) {
  auto const run = [=]<class Target>(Target const& target) {
    Kernel<Work, Target> const kernel{work, target};
    if constexpr (std::is_void_v<Energy>) {
      Kokkos::parallel_for(Indices(0, count), kernel);
    } else if constexpr (std::is_same_v<Target, sumac::Scatter<View>>) {
      Energy energy{};
      sumac::parallel_reduce(Indices(0, count), kernel, energy);
    } else {
      double energy = 0;
      Kokkos::parallel_reduce(Indices(0, count), kernel, energy);
    }
  };
  std::vector<Contender> peers{{"Kokkos: atomics", fenced([=] {
                                  Kokkos::deep_copy(Space(), field, 0);
                                  run(Atomics<View>{field});
                                }),
                                goal}};
  if constexpr (on_host) {
    peers.push_back({"Kokkos: ScatterView",
                     fenced([=, kept = Kokkos::Experimental::create_scatter_view(field)] {
                       auto scatter = kept;
                       scatter.reset();
                       Kokkos::deep_copy(Space(), field, 0);
                       run(scatter);
                       Kokkos::Experimental::contribute(const_cast<View&>(field), scatter);
                     }),
                     goal});
  }
  add({.id = on_host ? "D7" : id,
       .work = "Scatter, " + name,
       .bytes = 8.0 * static_cast<double>(count),
       .sumac = fenced([=, scatter = sumac::Scatter(field)] {
         run(scatter);
         scatter.collect(field);
       }),
       .peers = peers,
       .tolerance = 1e-7,
       .take_result = [=] { return take_outputs(Values(field.data(), field.size())); }});
}

Field<double* [3]> particles_in(Values const& x, Index count, int side, bool sorted) {
  Field<double* [3]> const position("position", count);
  Kokkos::parallel_for(
      Indices(0, count), KOKKOS_LAMBDA(Index p) {
        Index cell = p * side * side * side / count;
        for (int axis = 2; axis >= 0; --axis, cell /= side)
          position(p, axis) = sorted ? static_cast<double>(cell % side) + 0.999 * x(3 * p + axis)
                                     : side * x(3 * p + axis);
      });
  return position;
}

void add_deposit_row(char const* id, Values const& x, int power, int side, bool sorted,
                     double goal) {
  Index const count = Index{1} << power;
  add_scatter_row(id,
                  "2^" + std::to_string(power) + (sorted ? " sorted" : " unsorted") +
                      " particles on " + std::to_string(side) + "^3",
                  count, Deposit{particles_in(x, count, side, sorted), side},
                  Field<double***>("charge", side, side, side), goal);
}

/// Atoms near the sites of a cubic lattice, each with half of its 26 neighbours.
[[maybe_unused]] void add_force_row(Values const& x) {
  constexpr int side = 128;
  constexpr int atoms = side * side * side;
  PairForces const forces{Field<double* [3]>("position", atoms),
                          Kokkos::View<int**, Space>("neighbours", atoms, 13)};
  Kokkos::parallel_for(
      Indices(0, atoms), KOKKOS_LAMBDA(int i) {
        for (int axis = 2, site = i; axis >= 0; --axis, site /= side)
          forces.position(i, axis) = site % side + 0.1 * x(3 * i + axis);
        for (int n = 14; n < 27; ++n)
          forces.neighbours(i, n - 14) =
              (i + ((n / 9 - 1) * side + n / 3 % 3 - 1) * side + n % 3 - 1) % atoms;
      });
  Field<double* [3]> const force("force", atoms);
  add_scatter_row<double>("D4", "pair forces and energy of 2^21 atoms", atoms, forces, force, 0.45);
  add_scatter_row<sumac::ExactSum<double>>("D4", "pair forces and exact energy of 2^21 atoms",
                                           atoms, forces, force, 0.45);
}

}  // namespace

void add_scatter_rows(Values const& x) {
  if constexpr (on_host) {
    add_deposit_row("D1", x, 23, 128, false, 0.35);
    add_deposit_row("D2", x, 23, 128, true, 0.35);
    add_deposit_row("D2", x, 21, 32, true, 0.35);
  } else {
    add_deposit_row("D1", x, 25, 128, false, 0.6);
    add_deposit_row("D2", x, 25, 128, true, 1.1);
    add_deposit_row("D2", x, 21, 32, true, 2);
    add_deposit_row("D3", x, 25, 256, true, 0.4);
    add_force_row(x);
    add_scatter_row("D5", "assembly of 127^3 hexahedra", Index{127} * 127 * 127, Assemble{x, 128},
                    Values("matrix", Index{27} << 21), 0.2);
    add_scatter_row("D6", "2^26 tallies in 256 bins", 1 << 26, Tally{x, 256}, Values("bins", 256),
                    5);
    add_scatter_row("D6", "2^26 tallies in 65,536 bins", 1 << 26, Tally{x, 65536},
                    Values("bins", 65536), 0.6);
  }
}

}  // namespace bench
