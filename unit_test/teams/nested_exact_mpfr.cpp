// SPDX-License-Identifier: BSD-3-Clause

// Exact sums inside a kernel, against MPFR.

#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/exact_cases.hpp"
#include "../support/mpfr_sum.hpp"
#include "../support/team_work.hpp"

using namespace test;

namespace {

using Exact = sumac::ExactSum<double>;
using ExactFloat = sumac::ExactSum<float>;
using ExactComplex = sumac::ExactSum<Kokkos::complex<double>>;

/// A true sum as doubles, each the nearest to what the earlier ones leave. It checks every bit.
struct Digest {
  double parts[42] = {};

  Digest() = default;
  explicit Digest(Oracle&& oracle) {
    for (double& part : parts) {
      part = oracle.value<double>();
      if (!std::isfinite(part)) break;
      oracle.add_product(part, -1);
    }
  }

  [[nodiscard]] KOKKOS_FUNCTION bool is(Exact sum) const {
    for (double const part : parts) {
      double const value = sum.value();
      if (Kokkos::isnan(part)) return Kokkos::isnan(value);
      if (Kokkos::bit_cast<std::uint64_t>(value) != Kokkos::bit_cast<std::uint64_t>(part))
        return false;
      if (part == 0 || Kokkos::isinf(part)) break;
      sum -= part;
    }
    return true;
  }
};

/// The work of one team, and its right results.
struct Column {
  Terms terms;
  /// Takes the place of item 5, unless it is zero.
  double odd_item = 0;
  Digest sum = {};
  Digest products = {};
  float floats = 0;

  KOKKOS_FUNCTION double operator()(Index i) const {
    return i == 5 && odd_item != 0 ? odd_item : terms(i);
  }

  /// Near 1, so that the products with it neither overflow nor lose bits.
  [[nodiscard]] KOKKOS_FUNCTION double factor(Index i) const {
    return terms.lowest < 100 ? 1 : Terms{terms.seed + 1, terms.count, 1020, 1022, false}(i);
  }

  [[nodiscard]] KOKKOS_FUNCTION float as_float(Index i) const {
    auto const all = Kokkos::bit_cast<std::uint64_t>(terms(i));
    auto const field = static_cast<std::uint32_t>(all >> 52 & 2047) % 240;
    return Kokkos::bit_cast<float>((static_cast<std::uint32_t>(all) & 0x807FFFFFU) | field << 23);
  }
};

/// Spreads of exponents on both sides of what an expansion holds, and of its range.
std::vector<Column> make_columns() {
  auto random = seeded(28);
  std::vector<Column> columns;
  for (std::uint64_t const spread : {0, 20, 70, 80, 110, 300, 1500, 2000}) {
    for (Index const count : {0, 3, 72, 700}) {
      std::uint64_t const lowest = spread == 2000   ? 0
                                   : spread == 1500 ? 300
                                                    : std::array{1000, 215, 1700, 10}[random() % 4];
      columns.push_back(
          {{random(), count, lowest, lowest + spread, count > 3 && spread % 20 != 0}});
    }
  }
  for (double const odd : {inf, -inf, quiet_nan, 0x1p-1074, 0x1p899, 0x1p901, 1e300})
    columns.push_back({{random(), 40, 1000, 1010, false}, odd});
  if (few_teams()) std::erase_if(columns, [](Column const& c) { return c.terms.count != 72; });

  for (Column& column : columns) {
    Oracle sum;
    Oracle products;
    Oracle floats;
    for (Index i = 0; i < column.terms.count; ++i) {
      sum.add_product(column(i), 1);
      products.add_product(column.terms(i), column.factor(i));
      floats.add_product(column.as_float(i), 1);
    }
    column.sum = Digest(std::move(sum));
    column.products = Digest(std::move(products));
    column.floats = floats.value<float>();
  }
  return columns;
}

struct EveryCall {
  Kokkos::View<Column*> columns;
  ScratchMarks scratch;

  template <class Range>
  KOKKOS_FUNCTION static bool reduces(Column const& column, Range const& range) {
    Kokkos::Array<Exact, 2> sums;
    ExactFloat floats;
    Index count = 0;
    sumac::parallel_reduce(
        range,
        [&](Index i, Kokkos::Array<Exact, 2>& s, Index& n, ExactFloat& f) {
          s[0] += column(i);
          s[1].add_product(column.terms(i), column.factor(i));
          ++n;
          f += column.as_float(i);
        },
        sums, count, sumac::reducer(floats));
    return column.sum.is(sums[0]) && column.products.is(sums[1]) && count == column.terms.count &&
           floats.value() == column.floats;
  }

  KOKKOS_FUNCTION bool operator()(Member const& team) const {
    Column const& column = columns(team.league_rank());
    Index const count = column.terms.count;
    bool right = true;
    bool const intact = scratch.survive(team, [&] {
      right &= reduces(column, Kokkos::TeamThreadRange(team, count));
      right &= reduces(column, Kokkos::TeamVectorRange(team, count));
      right &= reduces(column, Kokkos::ThreadVectorRange(team, count));

      Exact in_pieces;
      for (Index first = 0; first < count; first += 100) {
        sumac::parallel_reduce(
            Kokkos::TeamVectorRange(team, first, Kokkos::min(first + 100, count)),
            [&](Index i, Exact& s) { s += column(i); }, sumac::into(in_pieces));
      }
      right &= column.sum.is(in_pieces);

      // Each call adds more items than are buffered, and merges.
      Exact in_loops;
      ExactComplex complex;
      sumac::parallel_reduce(
          Kokkos::TeamThreadRange(team, (count + 5) / 6),
          [&](Index row, Exact& s, ExactComplex& z) {
            for (Index i = 6 * row; i < Kokkos::min(6 * row + 6, count); ++i) {
              Exact product;
              (i % 6 == row % 7 ? product : s).add_product(column.terms(i), column.factor(i));
              if (i % 6 == row % 7) s += product;
              z += Kokkos::complex(1.0, column.terms(i));
            }
          },
          in_loops, complex);
      right &= column.products.is(in_loops) &&
               complex.value().real() == static_cast<double>(count) &&
               (column.odd_item != 0 || complex.value().imag() == column.sum.parts[0]);

      ExactComplex mine;
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, count), [&](Index i) {
        Kokkos::single(Kokkos::PerThread(team),
                       [&] { mine += Kokkos::complex(0.0, column.terms(i)); });
        mine -= 1;
      });
      sumac::team_reduce(team, mine);
      right &= mine.value().real() == static_cast<double>(-count) &&
               (column.odd_item != 0 || mine.value().imag() == column.sum.parts[0]);
    });
    return right && intact;
  }
};

/// Each team sums its column, and adds that to one total in Sumac's kernel or in Kokkos's.
struct AllColumns {
  Kokkos::View<Column*> columns;
  sumac::Collector<Exact> collector;

  [[nodiscard]] KOKKOS_FUNCTION Column const& column_of(Member const& team) const {
    return columns(team.league_rank() % columns.size());
  }

  KOKKOS_FUNCTION void operator()(Member const& team, Exact& nested, Index& teams,
                                  Exact& direct) const {
    Column const& column = column_of(team);
    auto const range = Kokkos::TeamThreadRange(team, column.terms.count);
    Exact sum;
    sumac::parallel_reduce(range, [&](Index i, Exact& s) { s += column.terms(i); }, sum);
    Kokkos::single(Kokkos::PerTeam(team), [&] {
      nested += sum;
      ++teams;
    });
    Kokkos::parallel_for(range, [&](Index i) { direct += column.terms(i); });
  }

  KOKKOS_FUNCTION void operator()(Member const& team) const {
    Column const& column = column_of(team);
    Exact mine;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, column.terms.count),
                         [&](Index i) { mine += column.terms(i); });
    collector.contribute(team, mine);
  }
};

}  // namespace

TEST_CASE("Nested exact sums are MPFR's in every lane, whatever the team's shape") {
  EveryCall const calls{to_device(make_columns()), {{200, 0}}};
  for (TeamShape const shape : team_shapes()) {
    CAPTURE(shape.size, shape.vector_length);
    auto const policy = calls.scratch.requested_in(shape.policy(calls.columns.extent_int(0)));
    CHECK(lanes_that_fail(policy, calls) == 0);
  }
}

TEST_CASE("An exact sum over all teams is MPFR's, as a result and in a Collector") {
  std::vector<Column> const narrow{{{1, 72, 1000, 1030, false}}, {{2, 5, 1010, 1011, false}}};
  for (std::vector<Column> const& columns : {make_columns(), narrow}) {
    int const league = many_teams();
    Oracle oracle;
    for (int team = 0; team < league; ++team) {
      Terms const& terms = columns[team % columns.size()].terms;
      for (Index i = 0; i < terms.count; ++i) oracle.add_product(terms(i), 1);
    }
    Digest const expected(std::move(oracle));
    AllColumns const all{to_device(columns), sumac::Collector<Exact>()};
    for (TeamShape const shape : team_shapes()) {
      CAPTURE(columns.size(), shape.size, shape.vector_length);
      Exact nested;
      Exact direct;
      Index teams = 0;
      sumac::parallel_reduce(shape.policy(league), all, nested, teams, direct);
      CHECK((expected.is(nested) && teams == league && expected.is(direct)));
      Kokkos::parallel_for(shape.policy(league), all);
      CHECK(expected.is(all.collector.collect()));
    }
  }
}
