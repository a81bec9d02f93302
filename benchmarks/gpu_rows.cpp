// SPDX-License-Identifier: BSD-3-Clause

#include "library_sum.hpp"
#include "rows.hpp"
#include "workloads.hpp"

namespace bench {
namespace {

template <class T>
Row sum_row(std::string id, std::string name, Kokkos::View<T*, Exec> const& x, int size,
            [[maybe_unused]] double goal) {
  Row row =
      against_kokkos(std::move(id), std::move(name), 1.0 * size * sizeof(T), sum_of_first(size, x));
#ifdef KOKKOS_ENABLE_CUDA
  row.peers.push_back({"CUB", library_sum(x, size), goal});
  row.peers.push_back(
      {"CUB into pinned memory", library_sum(x, size, ResultRoute::written_to_pinned)});
#endif
  row.tolerance = sizeof(T) == 4 ? 1e-4 : 1e-9;
  return row;
}

struct FourStatistics {
  Extremes<Values> extremes;

  template <class Least, class Most>
  KOKKOS_FUNCTION void operator()(Index i, double& sum, Least& least, Most& most,
                                  double& squares) const {
    double const value = extremes.x(i);
    sum += value;
    squares += value * value;
    extremes(i, least, most);
  }
};

struct LocateExtremes {
  using Reducer = Kokkos::MinMaxLoc<double, Index>;
  Values x;

  KOKKOS_FUNCTION void operator()(Index i, Reducer::value_type& found) const {
    double const value = x(i);
    if (value < found.min_val) {
      found.min_val = value;
      found.min_loc = i;
    }
    if (value > found.max_val) {
      found.max_val = value;
      found.max_loc = i;
    }
  }

  KOKKOS_FUNCTION void operator()(Index i, sumac::MinLoc<double>& least,
                                  sumac::MaxLoc<double>& most) const {
    least.add(x(i), i);
    most.add(x(i), i);
  }
};

/// The weight, 6 first moments and 21 second moments of particles in seven arrays.
struct BeamMoments {
  Kokkos::View<double* [7], Kokkos::LayoutLeft, Exec> particles;

  KOKKOS_FUNCTION void operator()(Index i, Sums<28>& moments) const {
    double const weight = particles(i, 6);
    double q[6];
    for (int a = 0; a < 6; ++a) q[a] = particles(i, a);
    moments.sums[0] += weight;
    int next = 7;
    for (int a = 0; a < 6; ++a) {
      moments.sums[1 + a] += weight * q[a];
      for (int b = 0; b <= a; ++b) moments.sums[next++] += weight * q[a] * q[b];
    }
  }
};

template <int Count>
struct PowerSums {
  Values x;

  KOKKOS_FUNCTION void operator()(Index i, Sums<Count>& powers) const {
    double const value = x(i);
    double power = value;
    for (int k = 0; k < Count; ++k) {
      powers.sums[k] += power;
      power *= value;
    }
  }
};

void add_fused_rows(Values const& x, Contender const& limit) {
  double const bytes = 8.0 * large;
  Row statistics =
      with(against_kokkos("R3", "sum, min, max and sum of squares", bytes,
                          [x](auto reduce) {
                            double sum = 0, least = 0, most = 0, squares = 0;
                            reduce(Range(0, large), FourStatistics{{x}}, sum,
                                   Kokkos::Min<double>(least), Kokkos::Max<double>(most), squares);
                            return (sum + squares) * least * most;
                          }),
           limit);
  add(statistics);
  statistics.work += ", with Sumac's Min and Max";
  statistics.sumac = [x] {
    double sum = 0, squares = 0;
    sumac::Min<double> least;
    sumac::Max<double> most;
    sumac::parallel_reduce(Range(0, large), FourStatistics{{x}}, sum, least, most, squares);
    return (sum + squares) * least.value() * most.value();
  };
  add(statistics);

  Row located = with(against_kokkos("R3", "MinMaxLoc", bytes,
                                    [x](auto reduce) {
                                      LocateExtremes::Reducer::value_type found{};
                                      reduce(Range(0, large), LocateExtremes{x},
                                             LocateExtremes::Reducer(found));
                                      return static_cast<double>(found.min_loc + 2 * found.max_loc);
                                    }),
                     limit);
  add(located);
  located.work = "Sumac's MinLoc and MaxLoc";
  located.sumac = [x] {
    sumac::MinLoc<double> least;
    sumac::MaxLoc<double> most;
    sumac::parallel_reduce(Range(0, large), LocateExtremes{x}, least, most);
    return static_cast<double>(least.location() + 2 * most.location());
  };
  add(located);
}

void add_team_rows(Values const& x, std::function<Contender(double)> const& limit) {
  double const bytes = 8.0 * large;
  Teams const teams(large / 1024, Kokkos::AUTO);
  add(with(against_kokkos("T1", "262,144 teams of 1,024 items", bytes,
                          sums_of<1>(teams, SumRows{x, 1024})),
           limit(0.70)));

  for (auto const& [bins, goal] : {std::pair{16, 1.0}, {64, 1.5}, {180, 1.5}}) {
    std::string const work = "array of " + std::to_string(bins) + " bins";
    Row const by_range = against_kokkos("T2", work, bytes, bins_of(Range(0, large), x, bins), goal);
    add(with(with_atomic_peers(by_range, x, large, bins), limit(0)));
    // Kokkos's teams cannot take 180.
    if (bins < 180) {
      Row const by_teams =
          against_kokkos("T2", work + ", by teams", bytes, bins_of(teams, x, bins), goal);
      add(with(with(with_atomic_peers(by_teams, x, large, bins),
                    {"Kokkos: RangePolicy", by_range.peers.front().call}),
               limit(0)));
    }
  }

  for (auto const& [bins, power] : {std::pair{181, 26}, {1024, 24}, {100000, 18}}) {
    Index const size = Index{1} << power;
    add(with_atomic_peers(
        {"T3",
         "array of " + std::to_string(bins) + " bins, 2^" + std::to_string(power) + " items",
         8.0 * static_cast<double>(size),
         [work = bins_of(Range(0, size), x, bins)] { return work(WithSumac{}); },
         {limit(0)}},
        x, size, bins));
  }
}

}  // namespace

void add_gpu_rows(Values const& x) {
  double const bytes = 8.0 * large;
  auto const limit = [&](double goal) { return limit_of(x, goal); };

  add(sum_row("R1", "sum of 2^28 doubles", x, large, 0.99));
  add(sum_row("R1", "sum of 2^28 floats", random_values<float, Exec>(large), large, 0.99));
  add(sum_row("R2", "sum of 1,000", x, 1000, 1.1));
  add(sum_row("R2", "sum of 2^20", x, 1 << 20, 1.3));
  add_fused_rows(x, limit(0.92));

  Kokkos::View<double***, Exec> const cube(x.data(), 512, 512, 1024);
  Kokkos::MDRangePolicy<Exec, Kokkos::Rank<3>> const cells({0, 0, 0}, {512, 512, 1024});
  add(with(
      with_box_peers(
          against_kokkos("R4", "MDRange sum, 512 x 512 x 1024", bytes, sum_of(cells, cube)), cube),
      limit(0.85)));

  constexpr Index particles = 1 << 25;
  BeamMoments const beam{decltype(beam.particles)(x.data(), particles)};
  add(with(against_kokkos("R5", "28 beam moments of 2^25 particles", 56.0 * particles,
                          sums_of<28>(Range(0, particles), beam)),
           limit(0.90)));

  add(against_kokkos("R6", "32 power sums", bytes, sums_of<32>(Range(0, large), PowerSums<32>{x}),
                     2));
  add(against_kokkos("R6", "64 power sums", bytes, sums_of<64>(Range(0, large), PowerSums<64>{x}),
                     2));
  add_team_rows(x, limit);
}

}  // namespace bench
