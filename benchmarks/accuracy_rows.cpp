// SPDX-License-Identifier: BSD-3-Clause

#include "library_sum.hpp"
#include "rows.hpp"
#include "workloads.hpp"

namespace bench {
namespace {

using Exact = sumac::ExactSum<double>;
constexpr double bytes = 8.0 * large;

/// With both signs, and exponents spread evenly.
Values spread_over(int binades, Values const& x) {
  Values const spread("spread", large);
  Kokkos::parallel_for(
      Range(0, large), KOKKOS_LAMBDA(Index i) {
        spread(i) = ldexp(2 * x(i) - 1, static_cast<int>(x(large - 1 - i) * binades) - binades / 2);
      });
  return spread;
}

struct Step {
  Values x;

  KOKKOS_FUNCTION void operator()(Index i, sumac::MinLoc<double>& least, Exact& sum,
                                  sumac::Failures& failures) const {
    double const value = x(i);
    if (!SUMAC_CHECK(failures, value >= 0, i, "negative density", value)) return;
    least.add(value, i);
    sum.add(value);
  }

  KOKKOS_FUNCTION void operator()(Index i, Exact& sum) const { sum.add(x(i)); }
};

struct Dot {
  Values x;

  KOKKOS_FUNCTION void operator()(Index i, Exact& sum) const {
    sum.add_product(x(i), x(large / 2 + i));
  }
  KOKKOS_FUNCTION void operator()(Index i, double& sum) const { sum += x(i) * x(large / 2 + i); }
};

/// Adds as many items in each call as only the run can tell.
struct Columns {
  Values x;
  Index rows;

  KOKKOS_FUNCTION void operator()(Index i, Exact& sum) const {
    for (Index k = i; k < large; k += rows) sum.add(x(k));
  }
};

/// Each index has 8 to 15 items, which lie in a row or down a column.
struct Faces {
  static constexpr Index cells = large / 16;
  Values x;
  bool in_rows;

  template <class Sum>
  KOKKOS_FUNCTION void operator()(Index i, Sum& sum) const {
    double const* const first = x.data() + (in_rows ? 16 * i : i);
    Index const step = in_rows ? 1 : cells;
    for (int k = 0; k < 8 + static_cast<int>(i % 8); ++k) sum += first[k * step];
  }
};

/// Conserved totals, from a density and a velocity.
template <bool Unrounded>
struct Totals {
  Values x;

  KOKKOS_FUNCTION static void add(double& sum, double a, double b) { sum += a * b; }
  KOKKOS_FUNCTION static void add(Exact& sum, double a, double b) {
    if constexpr (Unrounded) {
      sum.add_product(a, b);
    } else {
      sum.add(a * b);
    }
  }

  template <class Sum>
  KOKKOS_FUNCTION void operator()(Index i, Sum& mass, Sum& momentum, Sum& energy, Sum& flow,
                                  Sum& clumping) const {
    double const density = x(i);
    double const velocity = x(large / 2 + i);
    add(mass, density, 0.3);
    add(momentum, density, velocity);
    add(energy, density * velocity, velocity);
    add(flow, velocity, velocity);
    add(clumping, density, density);
  }
};

/// The same totals, rounded, in an array.
struct ArrayOfTotals {
  Values x;

  KOKKOS_FUNCTION void operator()(Index i, Kokkos::Array<Exact, 5>& totals) const {
    double const density = x(i);
    double const velocity = x(large / 2 + i);
    double const terms[5] = {density * 0.3, density * velocity, density * velocity * velocity,
                             velocity * velocity, density * density};
    for (int k = 0; k < 5; ++k) totals[k] += terms[k];
  }
};

struct Particles {
  Kokkos::View<double* [6], Kokkos::LayoutLeft, Exec> q;

  KOKKOS_FUNCTION Kokkos::Array<double, 6> operator()(Index i) const {
    return {q(i, 0), q(i, 1), q(i, 2), q(i, 3), q(i, 4), q(i, 5)};
  }
  KOKKOS_FUNCTION void operator()(Index i, double& sum) const {
    sum += (q(i, 0) - 0.5) * (q(i, 0) - 0.5);
  }
};

struct Squares {
  Values x;
  double centre;

  KOKKOS_FUNCTION void operator()(Index i, double& sum) const {
    sum += (x(i) - centre) * (x(i) - centre);
  }
};

template <class Functor>
double kokkos_sum(Index size, Functor const& functor) {
  double sum = 0;
  Kokkos::parallel_reduce(Range(0, size), functor, sum);
  return sum;
}

template <class Functor>
double exact_sum(Index size, Functor const& functor) {
  Exact sum;
  sumac::parallel_reduce(Range(0, size), functor, sum);
  return sum.value();
}

template <class Sum, class Functor>
double five_totals(Index size, Functor const& functor) {
  Sum sums[5] = {};
  sumac::parallel_reduce(Range(0, size), functor, sums[0], sums[1], sums[2], sums[3], sums[4]);
  double all = 0;
  for (Sum const& sum : sums) {
    if constexpr (std::is_same_v<Sum, Exact>) {
      all += sum.value();
    } else {
      all += sum;
    }
  }
  return all;
}

template <bool Unrounded>
void add_totals_row(std::string const& work, Values const& x, Values const& data, Index size,
                    double goal) {
  Totals<Unrounded> const totals{data};
  bool const streams = size >= 1 << 26;
  Row row{
      "X2",
      std::string(Unrounded ? "five add_products, " : "five ExactSums, ") + work,
      16.0 * static_cast<double>(size),
      [=] { return five_totals<Exact>(size, totals); },
      {{"five plain sums", [=] { return five_totals<double>(size, totals); }, streams ? 0 : goal}}};
  if (streams) row.peers.insert(row.peers.begin(), limit_of(x, goal));
  add(row);
}

void add_array_row(std::string const& work, Values const& x, Index size) {
  auto const in_array = [=] {
    Kokkos::Array<Exact, 5> totals;
    sumac::parallel_reduce(Range(0, size), ArrayOfTotals{x}, totals);
    double all = 0;
    for (int k = 0; k < 5; ++k) all += totals[k].value();
    return all;
  };
  add({"X2",
       "an array of five ExactSums, " + work,
       16.0 * static_cast<double>(size),
       in_array,
       {{"five results", [=] { return five_totals<Exact>(size, Totals<false>{x}); }, 0.95}}});
}

/// The same blocks, merged into one View on the device and stored in a View each.
void add_blocks_row(std::string const& work, Values const& x, Index size) {
  constexpr int blocks = 16;
  Kokkos::View<Exact*> const sums("sums", blocks);
  auto const each_block = [=](auto const& result_for) {
    return [=] {
      for (int k = 0; k < blocks; ++k)
        sumac::parallel_reduce(Range(k * size, (k + 1) * size), Step{x}, result_for(k));
      Kokkos::fence();
      return 0.0;
    };
  };
  auto const merged = each_block([=](int) { return sumac::into(Kokkos::subview(sums, 0)); });
  auto const stored = each_block([=](int k) { return Kokkos::subview(sums, k); });
  auto const take_total = [=] {
    double const total = sumac::reduce<Exact>(Kokkos::DefaultExecutionSpace(), sums).value();
    Kokkos::deep_copy(sums, Exact());
    return total;
  };
  add({.id = "X4",
       .work = "an ExactSum of 16 blocks of " + work + ", into a device View",
       .bytes = 8.0 * blocks * static_cast<double>(size),
       .sumac = merged,
       .peers = {{"a result for each", stored, 0.95}},
       .take_result = take_total});
}

/// Goals are for data of like size.
void add_functor_rows(std::string const& spread, Values const& x, Values const& data, bool goals) {
  Contender const reduced{"reduce<ExactSum>", [data] { return value_of<Exact>(data); }};
  auto const add_exact = [&](std::string const& work, auto const& call, double goal) {
    add({"X1", work + spread, bytes, call, {limit_of(x, goals ? goal : 0), reduced}, 0});
  };
  add_exact("an ExactSum in a functor, ", [data] { return exact_sum(large, Step{data}); }, 0.75);
  add_exact(
      "through sumac::reducer, ",
      [data] {
        Exact sum;
        sumac::parallel_reduce(Range(0, large), Step{data}, sumac::reducer(sum));
        return sum.value();
      },
      0.75);
  add_exact(
      "16 adds in a loop, ", [data] { return exact_sum(large / 16, Columns{data, large / 16}); },
      0);
}

}  // namespace

void add_accuracy_rows(Values const& x) {
  for (int const binades : {0, 100, 2000}) {
    Values const data = binades == 0 ? x : spread_over(binades, x);
    add({"E1",
         binades == 0 ? "ExactSum, uniform" : "ExactSum, " + std::to_string(binades) + " binades",
         bytes,
         [data] { return value_of<Exact>(data); },
         {limit_of(x, 0.90), {library + "'s plain sum", library_sum(data, large)}}});
    std::string const spread = binades == 0 ? "uniform" : std::to_string(binades) + " binades";
    add_functor_rows(spread, x, data, binades == 0);
    // Products of the widest data would overflow.
    if (binades > 100) continue;
    add_totals_row<false>("2^26, " + spread, x, data, 1 << 26, binades == 0 ? 0.35 : 0);
    add_totals_row<true>("2^26, " + spread, x, data, 1 << 26, binades == 0 ? 0.35 : 0);
  }
  add_totals_row<false>("64^3", x, x, 1 << 18, 0.4);
  add_totals_row<true>("64^3", x, x, 1 << 18, 0.25);
  add_totals_row<false>("32^3", x, x, 1 << 15, 0.4);
  add_totals_row<true>("32^3", x, x, 1 << 15, 0.25);
  add_totals_row<false>("128^3", x, x, 1 << 21, 0.4);
  add_totals_row<true>("128^3", x, x, 1 << 21, 0.25);
  for (bool const in_rows : {false, true}) {
    Faces const faces{x, in_rows};
    add({"X5",
         std::string("8 to 15 exact adds in a loop, ") + (in_rows ? "along rows" : "down columns"),
         11.5 * 8 * Faces::cells,
         [faces] { return exact_sum(Faces::cells, faces); },
         {{"Kokkos's plain sum", [faces] { return kokkos_sum(Faces::cells, faces); }, 0.4}}});
  }
  add_array_row("2^26", x, 1 << 26);
  add_array_row("64^3", x, 1 << 18);
  add_blocks_row("64^3", x, 1 << 18);
  add_blocks_row("256^3", x, 1 << 24);
  Contender const plain{library + "'s plain sum", library_sum(x, large)};
  add({"E1",
       "exact dot product of 2^27",
       bytes,
       [x] { return exact_sum(large / 2, Dot{x}); },
       {limit_of(x, 0), {"Kokkos's plain dot", [x] { return kokkos_sum(large / 2, Dot{x}); }}}});
  Values const few(x.data(), 1 << 20);
  add({"E1",
       "ExactSum of 2^20",
       8.0 * (1 << 20),
       [few] { return value_of<Exact>(few); },
       {{library + "'s plain sum", library_sum(x, 1 << 20)}}});

  auto const step = [x] {
    sumac::MinLoc<double> least;
    Exact sum;
    sumac::Failures failures;
    sumac::parallel_reduce(Range(0, large), Step{x}, least, sum, failures);
    return failures || least.value() > 1e-6 ? 0 : sum.value();
  };
  add({"E2", "ExactSum, MinLoc and Failures", bytes, step, {limit_of(x, 0.65), plain}});

  Contender const limit = limit_of(x, 0.80);
  add({"E3",
       "CompensatedSum",
       bytes,
       [x] { return value_of<sumac::CompensatedSum<double>>(x); },
       {limit, plain}});
  add({"E3",
       "Norm2",
       bytes,
       [x] { return value_of<sumac::Norm2<double>>(x); },
       {limit,
        {"Kokkos's plain squares", [x] { return std::sqrt(kokkos_sum(large, Squares{x, 0})); }}}});
  add({"E3",
       "Moments",
       bytes,
       [x] { return sumac::reduce<sumac::Moments<double>>(Exec(), x).variance(); },
       {limit,
        {"Kokkos's plain squares", [x] { return kokkos_sum(large, Squares{x, 0.5}) / large; }}},
       1e-6});
  constexpr Index count = 1 << 25;
  Particles const particles{decltype(particles.q)(x.data(), count)};
  add({"E3",
       "Covariance<6> of 2^25 particles",
       48.0 * count,
       [particles] {
         return sumac::transform_reduce<sumac::Covariance<double, 6>>(Range(0, count), particles)
             .covariance(0, 0);
       },
       {limit,
        {"Kokkos, one variance only",
         [particles] { return kokkos_sum(count, particles) / count; }}},
       1e-6});
  add({"E3",
       "TopK<8>",
       bytes,
       [x] {
         return static_cast<double>(sumac::reduce<sumac::TopK<double, 8>>(Exec(), x).location(0));
       },
       {limit, {"MaxLoc", [x] {
                  return static_cast<double>(
                      sumac::reduce<sumac::MaxLoc<double>>(Exec(), x).location());
                }}}});
}

}  // namespace bench
