// SPDX-License-Identifier: BSD-3-Clause

// A call for each family of kernels that spill_free.cpp leaves out.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/sumac.hpp>

namespace test {

using Exec = Kokkos::DefaultExecutionSpace;
using Teams = Kokkos::TeamPolicy<>;
using Values = Kokkos::View<double*>;
using Indices = Kokkos::View<int*>;
using Sum = sumac::Sum<double>;

struct Histogram {
  using value_type = double[];
  std::size_t value_count;
  Indices bin;

  KOKKOS_FUNCTION void operator()(int i, double* counts) const { counts[bin(i)] += 1; }
};

void wide_values(Values const& x, Indices const& bin, sumac::TopK<double, 8>& top) {
  top = sumac::reduce<sumac::TopK<double, 8>>(Exec(), x);
  sumac::parallel_reduce(bin.size(), Histogram{x.size(), bin}, x);
}

void large_functor(Kokkos::Array<double, 600> const& table, double& sum,
                   sumac::Failures& failures) {
  sumac::parallel_reduce(
      600,
      KOKKOS_LAMBDA(int i, double& s, sumac::Failures& found) {
        if (SUMAC_CHECK(found, table[i] > 0, i, "not positive")) s += table[i];
      },
      sum, failures);
}

void teams(Values const& x, double& sum) {
  using Exact = sumac::ExactSum<double>;
  sumac::Collector<Sum> const collector;
  sumac::parallel_reduce(
      Teams(100, Kokkos::AUTO),
      KOKKOS_LAMBDA(Teams::member_type const& team, double& s) {
        Exact row;
        sumac::parallel_reduce(
            Kokkos::TeamThreadRange(team, 100), [&](int i, Exact& r) { r += x(i); }, row);
        auto const step = [&](int i, auto& partial, bool) { partial += x(i); };
        sumac::parallel_scan(Kokkos::TeamThreadRange(team, 100), step, row);
        sumac::parallel_scan(Kokkos::TeamVectorRange(team, 100), step, sumac::into(s));
        sumac::parallel_scan(Kokkos::ThreadVectorRange(team, 100), step, sumac::into(s));
        collector.contribute(team, Sum());
        s += row.value();
      },
      sum);
}

struct Wide {
  double sums[1100] = {};

  KOKKOS_FUNCTION void operator+=(Wide const& other) {
    for (int k = 0; k < 1100; ++k) sums[k] += other.sums[k];
  }
};

/// Kokkos's own kernel for this value compiles on CUDA, and does not on HIP.
sumac::Plan plan_of_wide_teams(Wide& wide) {
  return sumac::plan(
      "wide", Teams(10, Kokkos::AUTO),
      KOKKOS_LAMBDA(Teams::member_type const& team, Wide& w) { w.sums[team.league_rank()] += 1; },
      wide);
}

void many_outputs(Values const& x, Kokkos::View<double**> const& rows, Indices const& keys,
                  Values const& out, Kokkos::View<sumac::MinLoc<double>*> const& least) {
  auto const item = KOKKOS_LAMBDA(std::int64_t i) { return x(i); };
  auto const binned = KOKKOS_LAMBDA(std::int64_t i) { return Kokkos::pair{keys(i), x(i)}; };
  std::int64_t runs = 0;
  sumac::reduce_axes<Sum, 1>(Exec(), rows, out);
  sumac::reduce_segments<Sum>(Exec(), keys, item, out);
  sumac::reduce_by_key<Sum>(Exec(), keys, item, keys, out, runs);
  sumac::reduce_bins<Sum>(x.size(), binned, out);
  sumac::reduce_bins<sumac::MinLoc<double>>(x.size(), binned, least);
}

/// Not in spill_free.cpp: around its calls, AMD's compiler parks some scalar registers in a vector
/// one.
void exact_prefixes(Values const& x) {
  sumac::inclusive_scan<sumac::ExactSum<double>>(Exec(), x, x);
}

void scatter_and_list(Values const& x, Indices const& keys, Indices const& offsets,
                      Indices const& order) {
  sumac::Scatter const scatter(x);
  Kokkos::parallel_for(
      keys.size(), KOKKOS_LAMBDA(std::int64_t i) { scatter.access()(keys(i)) += x(i); });
  scatter.collect(sumac::into(x));
  sumac::group_by(keys.size(), KOKKOS_LAMBDA(std::int64_t i) { return keys(i); }, offsets, order);
}

void sums_that_may_overflow(Indices const& counts, Kokkos::View<float**> const& rows,
                            Kokkos::View<float*> const& out) {
  sumac::exclusive_scan<sumac::Sum<int>>(Exec(), counts, counts);
  sumac::reduce_axes<sumac::Sum<float>, 1>(Exec(), rows, out);
  sumac::fence(Exec());
}

/// Overloads make Sumac probe how each takes its value, which here is an aggregate.
struct Overloaded {
  using Least = Kokkos::MinLoc<double, int>;
  struct Tag {};

  KOKKOS_FUNCTION void operator()(int i, Least::value_type& least) const { least = {0, i}; }
  KOKKOS_FUNCTION void operator()(Tag, int) const {}
};

void overloaded(Overloaded::Least const& least) { sumac::parallel_reduce(1, Overloaded{}, least); }

/// A compiler that copies this char by char takes many minutes.
struct Text {
  char letters[17000] = {};

  KOKKOS_FUNCTION void merge(Text const& other) {
#pragma unroll 1
    for (int k = 0; k < 17000; ++k) letters[k] = Kokkos::max(letters[k], other.letters[k]);
  }
};

void scan_of_chars(Kokkos::View<Text*> const& texts) {
  sumac::exclusive_scan<Text>(Exec(), texts, texts);
}

}  // namespace test
