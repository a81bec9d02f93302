// SPDX-License-Identifier: BSD-3-Clause

#include "rows.hpp"
#include "workloads.hpp"

namespace bench {
namespace {

/// The limit: a hand-written OpenMP loop with 16 accumulators. `size` is a multiple of 16.
double hand_written_sum(double const* x, Index size) {
  double total = 0;
#ifdef _OPENMP
#pragma omp parallel reduction(+ : total)
#endif
  {
    double sums[16] = {};
#ifdef _OPENMP
#pragma omp for schedule(static) nowait
#endif
    for (Index i = 0; i < size; i += 16) {
#ifdef _OPENMP
#pragma omp simd
#endif
      for (int k = 0; k < 16; ++k) sums[k] += x[i + k];
    }
    for (double const sum : sums) total += sum;
  }
  return total;
}

Row sum_row(std::string name, Values const& x, Index size, double goal) {
  return with(
      against_kokkos("H1", std::move(name), 8.0 * static_cast<double>(size), sum_of_first(size, x)),
      {"limit", [x, size] { return hand_written_sum(x.data(), size); }, goal});
}

/// Conserved totals, from a density and a velocity.
struct Totals {
  Values x;
  Index size;

  void operator()(Index i, Kokkos::Array<sumac::ExactSum<double>, 5>& totals) const {
    double const density = x(i);
    double const velocity = x(size + i);
    totals[0] += 0.3 * density;
    totals[1] += density * velocity;
    totals[2] += density * velocity * velocity;
    totals[3] += velocity * velocity;
    totals[4] += density * density;
  }
};

/// Its bytes are those of as many items in `reduce`, so that the ratio compares adds.
Row totals_row(Values const& x, Index size) {
  auto const five = [totals = Totals{x, size}] {
    Kokkos::Array<sumac::ExactSum<double>, 5> sums;
    sumac::parallel_reduce(totals.size, totals, sums);
    return sums[1].value();
  };
  auto const one = [part = Values(x.data(), size)] {
    return value_of<sumac::ExactSum<double>>(part);
  };
  auto const bytes = 8.0 * static_cast<double>(size);
  return {"X6",
          "five ExactSums in a functor, 2^22",
          5 * bytes,
          five,
          {{"each add in reduce", one, 0.6, bytes}}};
}

struct Extent {
  Values x;

  void operator()(int i, Kokkos::MinMaxLocScalar<double, int>& found) const {
    if (x(i) < found.min_val) {
      found.min_val = x(i);
      found.min_loc = i;
    }
    if (x(i) > found.max_val) {
      found.max_val = x(i);
      found.max_loc = i;
    }
  }
};

void add_extent_row(Values const& x, int log) {
  add(against_kokkos("H5", "MinMaxLoc of 2^" + std::to_string(log), 8.0 * (1 << log),
                     [=](auto reduce) {
                       Kokkos::MinMaxLocScalar<double, int> found;
                       reduce(1 << log, Extent{x}, Kokkos::MinMaxLoc<double, int>(found));
                       return found.min_loc + 0.5 * found.max_loc;
                     }));
}

void add_gather_row(Values const& x, int log) {
  constexpr int size = 1 << 24;
  Kokkos::View<int*> const from("from", size);
  Kokkos::parallel_for(size, [=](int i) { from(i) = static_cast<int>(x(i) * (1 << log)); });
  add(against_kokkos("H5", "a random gather from 2^" + std::to_string(log), 12.0 * size,
                     [=](auto reduce) {
                       double sum = 0;
                       reduce(size, [=](int i, double& partial) { partial += x(from(i)); }, sum);
                       return sum;
                     }));
}

template <class Layout>
void add_default_box_row(Values const& x, std::string const& layout, int side) {
  Kokkos::View<double***, Layout> const u(x.data(), side, side, side);
  add(against_kokkos("H5", layout + " of " + std::to_string(side) + "^3 under a default policy",
                     8.0 * side * side * side, [=](auto reduce) {
                       double sum = 0;
                       reduce(
                           Kokkos::MDRangePolicy<Kokkos::Rank<3>>({0, 0, 0}, {side, side, side}),
                           [=](int i, int j, int k, double& partial) { partial += u(i, j, k); },
                           sum);
                       return sum;
                     }));
}

}  // namespace

void add_host_rows(Values const& x) {
  static constexpr Index cached = 1 << 16;
  add(sum_row("sum of 2^16", x, cached, 0.7));
  add(sum_row("sum of 2^26", x, 1 << 26, 0.95));

  Extremes<Values> const extremes{x};
  Row row = against_kokkos(
      "H2", "min and max of 2^16", 8.0 * cached,
      [extremes](auto reduce) {
        double least = 0;
        double most = 0;
        reduce(cached, extremes, Kokkos::Min<double>(least), Kokkos::Max<double>(most));
        return least * most;
      },
      2);
  add(row);
  row.work += ", with Sumac's Min and Max";
  row.sumac = [extremes] {
    sumac::Min<double> least;
    sumac::Max<double> most;
    sumac::parallel_reduce(cached, extremes, least, most);
    return least.value() * most.value();
  };
  add(row);

  constexpr Index size = 1 << 26;
  auto const part = Kokkos::subview(x, std::pair<Index, Index>(0, size));
  auto const plain = [work = sum_of_first(size, x)] { return work(WithKokkos{}); };
  add({"H3",
       "ExactSum of 2^26",
       8.0 * size,
       [part] { return value_of<sumac::ExactSum<double>>(part); },
       {{"Kokkos's plain sum", plain, 1 / 1.5}}});
  add({"H3",
       "CompensatedSum of 2^26",
       8.0 * size,
       [part] { return value_of<sumac::CompensatedSum<double>>(part); },
       {{"Kokkos's plain sum", plain}}});
  add(totals_row(x, 1 << 22));

  for (int const log : {20, 26}) {
    add_extent_row(x, log);
    add_gather_row(x, log);
  }
  for (int const side : {100, 256, 300})
    add_default_box_row<Kokkos::LayoutLeft>(x, "LayoutLeft", side);
  add_default_box_row<Kokkos::LayoutRight>(x, "LayoutRight", 300);
}

}  // namespace bench
