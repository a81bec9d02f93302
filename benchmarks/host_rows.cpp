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
  return {"X2",
          "five ExactSums in a functor, 2^22",
          5 * bytes,
          five,
          {{"each add in reduce", one, 0.6, bytes}}};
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
}

}  // namespace bench
