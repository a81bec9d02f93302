// SPDX-License-Identifier: BSD-3-Clause

#include "rows.hpp"
#include "workloads.hpp"

namespace bench {
namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Range = Kokkos::RangePolicy<Exec>;

/// A long chain of dependent operations, where only parallelism counts.
struct Costly {
  Values x;

  KOKKOS_FUNCTION void operator()(Index i, Sums<1>& total) const {
    double root = x(i);
    for (int step = 0; step < 100; ++step) root = Kokkos::sqrt(root * root + x(i) / (1 + root));
    total.sums[0] += root;
  }
};

/// The time-step limits and the energy of a magnetised gas: eight arrays, roots and divisions.
struct GasSurvey {
  Kokkos::View<double* [8], Kokkos::LayoutLeft, Exec> cells;

  KOKKOS_FUNCTION void operator()(Index i, double& dt_x, double& dt_y, double& dt_z,
                                  double& energy) const {
    double const density = 1 + cells(i, 0);
    double const pressure = 1 + cells(i, 1);
    double const field =
        cells(i, 5) * cells(i, 5) + cells(i, 6) * cells(i, 6) + cells(i, 7) * cells(i, 7);
    auto const limit = [&](int axis) {
      double const total = 1.4 * pressure + field;
      double const along = cells(i, 5 + axis) * cells(i, 5 + axis);
      double const fast = Kokkos::sqrt(
          (total + Kokkos::sqrt(total * total - 5.6 * pressure * along)) / (2 * density));
      return 1 / (cells(i, 2 + axis) + fast);
    };
    dt_x = Kokkos::min(dt_x, limit(0));
    dt_y = Kokkos::min(dt_y, limit(1));
    dt_z = Kokkos::min(dt_z, limit(2));
    energy += 2.5 * pressure + 0.5 * field;
  }
};

template <int Count>
struct CountInStruct {
  Values x;

  KOKKOS_FUNCTION void operator()(Index i, Sums<Count>& bins) const {
    bins.sums[static_cast<int>(x(i) * Count)] += 1;
  }
};

struct ExtremesInStruct {
  Extremes<Values> extremes;

  KOKKOS_FUNCTION void operator()(Index i, Kokkos::MinMaxScalar<double>& found) const {
    extremes(i, found.min_val, found.max_val);
  }
};

template <class Work>
void add_parity(std::string const& name, Index items, Work const& work) {
  add(against_kokkos("Everywhere", name, 8.0 * static_cast<double>(items), work));
}

void add_box(Values const& x, int rows, int columns, int tile = 0) {
  Kokkos::MDRangePolicy<Exec, Kokkos::Rank<2>> const box({0, 0}, {rows, columns}, {tile, tile});
  Kokkos::View<double**, Exec> const cells(x.data(), rows, columns);
  std::string const name = "MDRange sum, " + std::to_string(rows) + " x " +
                           std::to_string(columns) + (tile > 0 ? ", tiled" : "");
  add(with_box_peers(against_kokkos("Everywhere", name, 8.0 * rows * columns, sum_of(box, cells)),
                     cells));
}

void add_array(Values const& x, Index size, int bins) {
  std::string const name =
      "array of " + std::to_string(bins) + " bins, " + std::to_string(size) + " items";
  Row const row = against_kokkos("Everywhere", name, 8.0 * static_cast<double>(size),
                                 bins_of(Range(0, size), x, bins));
  add(with_atomic_peers(row, x, size, bins));
}

}  // namespace

void add_parity_rows(Values const& x) {
  Index const large =
      Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible ? 1 << 22 : 1 << 24;
  std::string const of_large = ", " + std::to_string(large) + " items";

  for (Index const size : {Index{1}, Index{100}, Index{10000}, large}) {
    add_parity("sum of " + std::to_string(size), size, sum_of_first(size, x));
  }
  for (Index const size : {1000, 100000}) {
    add_parity("costly functor, " + std::to_string(size) + " items", size,
               sums_of<1>(Range(0, size), Costly{x}));
  }
  add_parity("dynamic schedule" + of_large, large,
             sum_of(Kokkos::RangePolicy<Exec, Kokkos::Schedule<Kokkos::Dynamic>>(0, large), x));
  add_parity("sum of 10000 into a View, then a copy", 10000,
             [x, sum = Kokkos::View<double, Exec>("sum")](auto reduce) {
               reduce(Range(0, 10000), AddElements<Values>{x}, sum);
               double copy = 0;
               Kokkos::deep_copy(copy, sum);
               return copy;
             });
  add_parity("MinMax reducer" + of_large, large, [x, large](auto reduce) {
    Kokkos::MinMaxScalar<double> found{};
    reduce(Range(0, large), ExtremesInStruct{{x}}, Kokkos::MinMax<double>(found));
    return found.min_val * found.max_val;
  });

  for (Index const size : {Index{300000}, large}) {
    GasSurvey const survey{decltype(survey.cells)(x.data(), size)};
    add_parity("gas time step, " + std::to_string(size) + " cells", 8 * size,
               [size, survey](auto reduce) {
                 double dt[3] = {};
                 double energy = 0;
                 reduce(Range(0, size), survey, Kokkos::Min<double>(dt[0]),
                        Kokkos::Min<double>(dt[1]), Kokkos::Min<double>(dt[2]), energy);
                 return dt[0] * dt[1] * dt[2] * energy;
               });
  }

  add_box(x, 10, 10);
  add_box(x, 3, 300000);
  add_box(x, 300000, 3);
  add_box(x, 2000, 2000, 16);

  for (int const league : {4, 4096}) {
    add_parity(std::to_string(league) + " teams of 1024 items", Index{league} * 1024,
               sums_of<1>(Teams(league, Kokkos::AUTO), SumRows{x, 1024}));
  }

  add_parity("65536 teams of 32 items", Index{65536} * 32,
             sums_of<1>(Teams(65536, Kokkos::AUTO), SumRows{x, 32}));
  add_parity("struct of 4 bins" + of_large, large,
             sums_of<4>(Range(0, large), CountInStruct<4>{x}));
  add_parity("struct of 32 bins" + of_large, large,
             sums_of<32>(Range(0, large), CountInStruct<32>{x}));
  add_array(x, 1000, 16);
  add_array(x, 1000, 128);
  add_array(x, large, 16);
  add_array(x, large, 128);

  auto const all = static_cast<Index>(x.size());
  auto const sum_with_sumac = [&](Index size) {
    return [work = sum_of_first(size, x)] { return work(WithSumac{}); };
  };
  add({"Everywhere",
       "sum of ten times the input",
       8.0 * static_cast<double>(all),
       sum_with_sumac(all),
       {{"Sumac on a tenth", sum_with_sumac(all / 10), 10.0 / 11,
         0.8 * static_cast<double>(all)}}});
}

}  // namespace bench
