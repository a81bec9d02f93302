// SPDX-License-Identifier: BSD-3-Clause

// A1 to A5: stencils, other layouts, uneven work and large functors, beside the same call to
// Kokkos.

#include <string>

#include "applications.hpp"
#include "harness.hpp"
#include "rows.hpp"

#ifdef SUMAC_BENCHMARK_GPU
#include "library_sum.hpp"
#endif

namespace bench {
namespace {

using Space = Kokkos::DefaultExecutionSpace;
using Cells = Kokkos::RangePolicy<Space, Kokkos::IndexType<int>>;
template <unsigned Rank>
using Box = Kokkos::MDRangePolicy<Space, Kokkos::Rank<Rank>, Kokkos::IndexType<int>>;

constexpr bool on_host = Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible;
using Reverse = std::conditional_t<on_host, Kokkos::LayoutLeft, Kokkos::LayoutRight>;

template <class Policy, class Functor>
void add_sum_row(char const* id, std::string const& work, double bytes, Policy const& policy,
                 Functor const& functor, double goal, std::vector<Contender> peers = {}) {
  peers.push_back({"Kokkos",
                   [=] {
                     double sum = 0;
                     Kokkos::parallel_reduce(policy, functor, sum);
                     return sum;
                   },
                   on_host ? parity : goal});
  add({id, work, bytes,
       [=] {
         double sum = 0;
         sumac::parallel_reduce(policy, functor, sum);
         return sum;
       },
       std::move(peers)});
}

void add_box_rows(Values const& x) {
  constexpr int side = on_host ? 256 : 512;
  constexpr double bytes = 8.0 * side * side * side;
  using Grid = Kokkos::View<double***, Space>;
  Grid const u(x.data(), side, side, side);
  Box<3> const inner({1, 1, 1}, {side - 1, side - 1, side - 1});
  Box<3> const tiled({1, 1, 1}, {side - 1, side - 1, side - 1},
                     {on_host ? 2 : 64, 4, on_host ? 64 : 2});
  auto const add_residual = [&]<class Functor>(char const* work, Box<3> const& box,
                                               Functor const& functor,
                                               [[maybe_unused]] double of_limit) {
    constexpr int inside = side - 2;
    std::vector<Contender> peers{{"Kokkos: a flat loop",
                                  [=] {
                                    double sum = 0;
                                    Kokkos::parallel_reduce(Cells(0, inside * inside * inside),
                                                            Flattened<Functor>{functor, 1, inside},
                                                            sum);
                                    return sum;
                                  },
                                  on_host ? parity : 1.2}};
#ifdef SUMAC_BENCHMARK_GPU
    peers.push_back(limit_of(x, of_limit));
#endif
    add_sum_row("A1", work, bytes, box, functor, 1.2, peers);
  };
  add_residual("7-point residual", inner, Residual<Grid, 7>{u}, 0.55);
  add_residual("7-point residual, with tiles", tiled, Residual<Grid, 7>{u}, 0.55);
  add_residual("27-point residual, with tiles", tiled, Residual<Grid, 27>{u}, 0);

  using Reversed = Kokkos::View<double***, Reverse, Space>;
  add_sum_row("A2", "a View of the other layout, with tiles", bytes,
              Box<3>({0, 0, 0}, {side, side, side}, {on_host ? 32 : 2, 4, on_host ? 2 : 32}),
              FieldSum<Reversed>{Reversed(x.data(), side, side, side)}, 1);
  constexpr int order = on_host ? 4096 : 8192;
  using Matrix = Kokkos::View<double**, Space>;
  add_sum_row("A2", "a matrix less its transpose, with tiles", 8.0 * order * order,
              Box<2>({0, 0}, {order, order}, {16, 16}),
              Asymmetry<Matrix>{Matrix(x.data(), order, order)}, 1);

  if (on_host) return;
  using Blocks = Kokkos::View<double****, Kokkos::LayoutRight, Space>;
  FieldSum<Blocks> const blocks{Blocks(x.data(), 2048, 32, 32, 32)};
  Contender const matching{
      "Sumac under a matching policy",
      [=] {
        using Right = Kokkos::Rank<4, Kokkos::Iterate::Right, Kokkos::Iterate::Right>;
        double sum = 0;
        sumac::parallel_reduce(
            Kokkos::MDRangePolicy<Space, Right>({0, 0, 0, 0}, {2048, 32, 32, 32}), blocks, sum);
        return sum;
      },
      1.0 / 3};
  add_sum_row("A3", "LayoutRight blocks under a default policy", 8.0 * 2048 * 32 * 32 * 32,
              Box<4>({0, 0, 0, 0}, {2048, 32, 32, 32}), blocks, parity, {matching});
}

void add_functor_rows(Values const& x) {
  constexpr int cells = on_host ? 1 << 18 : 1 << 24;
  for (int const patch : {512, 16384}) {
    add_sum_row("A4", "stiff patches of " + std::to_string(patch) + " cells", 8.0 * cells,
                Cells(0, cells), StiffPatches<Values>{x, patch}, 0.97);
  }

  constexpr int atoms = cells / 8;
  using Positions = Kokkos::View<double* [3], Kokkos::LayoutRight, Space>;
  Kokkos::View<int**, Space> const neighbours("neighbours", atoms, 40);
  Kokkos::parallel_for(
      Cells(0, atoms), KOKKOS_LAMBDA(int i) {
        for (int n = 0; n < 40; ++n)
          neighbours(i, n) = (i + 1 + 13 * n + static_cast<int>(12 * x(i + n))) % atoms;
      });
  add_sum_row("A4", "forces over a neighbour list", 208.0 * atoms, Cells(0, atoms),
              PairForces<Positions, Kokkos::View<int**, Space>>{
                  Positions(x.data(), atoms), Positions("force", atoms), neighbours},
              0.97);

  add_sum_row("A4", "a network of 56 species", 56.0 * cells, Cells(0, cells / 8),
              Reactions<Values>{x, cells / 8}, 0.97);

  auto const counters = [=](auto const& reduce) {
    return [=] {
      int counts[3] = {};
      reduce(Cells(0, cells / 2), RootSearch<Values>{x}, counts[0], counts[1], counts[2]);
      return 1.0 * counts[0] + counts[1] + counts[2];
    };
  };
  add({"A5",
       "a root search in each cell",
       4.0 * cells,
       counters([](auto&&... arguments) { sumac::parallel_reduce(arguments...); }),
       {{"Kokkos", counters([](auto&&... arguments) { Kokkos::parallel_reduce(arguments...); }),
         on_host ? parity : 1}},
       1e-6});
}

}  // namespace

void add_application_rows(Values const& x) {
  add_box_rows(x);
  add_functor_rows(x);
}

}  // namespace bench
