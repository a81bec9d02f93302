// SPDX-License-Identifier: BSD-3-Clause

// Reductions and scans inside a kernel, with a team for each column: T4 to T7.

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "many_outputs.hpp"

namespace bench {
namespace {

using Exact = sumac::ExactSum<double>;
using Teams = Kokkos::TeamPolicy<Space>;

enum class Over : std::uint8_t { threads, lanes, threads_and_lanes };

template <Over over>
struct Columns {
  Values x;
  int length;

  /// Calls `work(column, its first item's index, range)`. Over lanes, each thread has a column.
  template <class Work>
  KOKKOS_FORCEINLINE_FUNCTION void each(Team const& team, Work const& work) const {
    Index const column = over == Over::lanes
                             ? Index{team.league_rank()} * team.team_size() + team.team_rank()
                             : team.league_rank();
    if constexpr (over == Over::threads) {
      work(column, column * length, Kokkos::TeamThreadRange(team, length));
    } else if constexpr (over == Over::lanes) {
      work(column, column * length, Kokkos::ThreadVectorRange(team, length));
    } else {
      work(column, column * length, Kokkos::TeamVectorRange(team, length));
    }
  }

  /// Calls `work()` once for the column.
  template <class Work>
  KOKKOS_FORCEINLINE_FUNCTION static void once(Team const& team, Work const& work) {
    if constexpr (over == Over::lanes) {
      Kokkos::single(Kokkos::PerThread(team), work);
    } else {
      Kokkos::single(Kokkos::PerTeam(team), work);
    }
  }
};

template <bool BySumac, class Result>
KOKKOS_FORCEINLINE_FUNCTION void reduce_by(auto const& range, auto const& functor,
                                           Result&& result) {
  if constexpr (BySumac) {
    sumac::parallel_reduce(range, functor, static_cast<Result&&>(result));
  } else {
    Kokkos::parallel_reduce(range, functor, static_cast<Result&&>(result));
  }
}

// Each way to reduce a column. `item(k)` reads it.

template <bool BySumac, class A = double>
struct ColumnSum {
  KOKKOS_FORCEINLINE_FUNCTION static double of(auto const& range, auto const& item) {
    A sum{};
    reduce_by<BySumac>(range, [&](int k, A& s) { s += item(k); }, sum);
    if constexpr (std::is_same_v<A, double>) {
      return sum;
    } else {
      return sum.value();
    }
  }
};

template <bool BySumac>
struct ColumnMin {
  KOKKOS_FORCEINLINE_FUNCTION static double of(auto const& range, auto const& item) {
    double least = 0;
    reduce_by<BySumac>(
        range, [&](int k, double& l) { l = Kokkos::min(l, item(k)); }, Kokkos::Min<double>(least));
    return least;
  }
};

template <bool BySumac>
struct ColumnMinLoc {
  KOKKOS_FORCEINLINE_FUNCTION static double of(auto const& range, auto const& item) {
    if constexpr (BySumac) {
      using Least = sumac::MinLoc<double, int>;
      Least least;
      sumac::parallel_reduce(range, [&](int k, Least& l) { l.add(item(k), k); }, least);
      return least.value() + least.location();
    } else {
      using Reducer = Kokkos::MinLoc<double, int>;
      Reducer::value_type least{};
      auto const add = [&](int k, Reducer::value_type& l) {
        if (item(k) < l.val) l = {item(k), k};
      };
      Kokkos::parallel_reduce(range, add, Reducer(least));
      return least.val + least.loc;
    }
  }
};

/// Kokkos's nested calls take one result each.
template <bool BySumac>
struct ColumnSumsAndMin {
  KOKKOS_FORCEINLINE_FUNCTION static double of(auto const& range, auto const& item) {
    if constexpr (BySumac) {
      double sum = 0;
      double squares = 0;
      double least = 0;
      auto const add = [&](int k, double& s, double& q, double& l) {
        double const x = item(k);
        s += x;
        q += x * x;
        l = Kokkos::min(l, x);
      };
      sumac::parallel_reduce(range, add, sum, squares, Kokkos::Min<double>(least));
      return sum + squares + least;
    } else {
      double const sum = ColumnSum<false>::of(range, item);
      double const squares = ColumnSum<false>::of(range, [&](int k) { return item(k) * item(k); });
      return sum + squares + ColumnMin<false>::of(range, item);
    }
  }
};

template <bool Exactly>
struct ColumnSquares {
  KOKKOS_FORCEINLINE_FUNCTION static double of(auto const& range, auto const& item) {
    if constexpr (Exactly) {
      Exact sum;
      sumac::parallel_reduce(range, [&](int k, Exact& s) { s.add_product(item(k), item(k)); }, sum);
      return sum.value();
    } else {
      return ColumnSum<false>::of(range, [&](int k) { return item(k) * item(k); });
    }
  }
};

template <class Way, Over over>
struct ReduceColumns {
  Columns<over> columns;
  Values out;

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    columns.each(team, [&](Index column, Index first, auto const& range) {
      double const result = Way::of(range, [&](int k) { return columns.x(first + k); });
      columns.once(team, [&] { out(column) = result; });
    });
  }
};

template <bool BySumac, class T, Over over>
struct ScanColumns {
  Columns<over> columns;
  Values out;

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    columns.each(team, [&](Index, Index first, auto const& range) {
      auto const step = [&](int k, T& partial, bool final) {
        partial += static_cast<T>(8 * columns.x(first + k));
        if (final) out(first + k) = partial;
      };
      if constexpr (BySumac) {
        sumac::parallel_scan(range, step);
      } else {
        Kokkos::parallel_scan(range, step);
      }
    });
  }
};

/// One total of all the columns.
template <class A>
struct AddColumns {
  Columns<Over::threads> columns;

  KOKKOS_FUNCTION void operator()(Team const& team, A& total) const {
    columns.each(team, [&](Index, Index first, auto const& range) {
      Kokkos::parallel_for(range, [&](int k) { total += columns.x(first + k); });
    });
  }
};

/// Every shape has about as many items as 200,000 columns of 72, or on the host a quarter of that.
constexpr int items = on_host ? 3'600'000 : 14'400'000;

template <Over over>
struct Shape {
  std::string name;
  Columns<over> columns;
  int team_size;
  int vector_length;

  [[nodiscard]] Teams policy() const {
    int const per_team = columns.length * (over == Over::lanes ? team_size : 1);
    return {items / per_team, team_size, vector_length};
  }

  template <class Kernel>
  [[nodiscard]] std::function<double()> launch(Values const& out) const {
    return fenced(
        [teams = policy(), kernel = Kernel{columns, out}] { Kokkos::parallel_for(teams, kernel); });
  }

  template <class Way>
  [[nodiscard]] std::function<double()> reduction(Values const& out) const {
    return launch<ReduceColumns<Way, over>>(out);
  }

  void add_row(char const* id, std::string const& work, Values const& out,
               std::function<double()> const& ours, std::vector<Contender> const& peers) const {
    add({.id = id,
         .work = "nested " + work + ", " + name,
         .bytes = 8.0 * items,
         .sumac = ours,
         .peers = peers,
         .take_result = [out] { return take_outputs(out); }});
  }

  template <class Ours, class Theirs = ColumnSum<false>>
  void add_reduction(char const* id, std::string const& work, Values const& out, char const* peer,
                     double goal) const {
    add_row(id, work, out, reduction<Ours>(out), {{peer, reduction<Theirs>(out), goal}});
  }

  /// For work that a plain sum does not do: it is a yardstick, and Kokkos checks the result.
  template <template <bool> class Way>
  void add_other_work(char const* work, Values const& out) const {
    add_row("T4", work, out, reduction<Way<true>>(out),
            {{"plain sum", reduction<ColumnSum<false>>(out), 0.7, 8.0 * items},
             {"Kokkos", reduction<Way<false>>(out)}});
  }

  template <class T>
  void add_scan(char const* work, Values const& out) const {
    add_row("T6", work, out, launch<ScanColumns<true, T, over>>(out),
            {{"Kokkos", launch<ScanColumns<false, T, over>>(out), 0.97}});
  }

  void add_rows(Values const& out) const {
    add_reduction<ColumnSum<true>>("T4", "sum", out, "Kokkos", 0.97);
    add_reduction<ColumnMin<true>, ColumnMin<false>>("T4", "minimum", out, "Kokkos", 0.97);
    add_reduction<ColumnSum<true, sumac::CompensatedSum<double>>>("T4", "CompensatedSum", out,
                                                                  "plain sum", 0.7);
    add_other_work<ColumnMinLoc>("MinLoc", out);
    add_other_work<ColumnSumsAndMin>("two sums and a minimum", out);
    add_reduction<ColumnSum<true, Exact>>("T5", "ExactSum", out, "plain sum", on_host ? 0.2 : 0.5);
    // Kokkos has no scan over a TeamVectorRange on a GPU.
    if constexpr (over != Over::threads_and_lanes) {
      add_scan<int>("scan of ints", out);
      add_scan<double>("scan of doubles", out);
    }
  }
};

void add_total_row(Shape<Over::threads> const& shape) {
  add({.id = "T7",
       .work = "one ExactSum over all teams, " + shape.name,
       .bytes = 8.0 * items,
       .sumac =
           [shape] {
             Exact total;
             sumac::parallel_reduce(shape.policy(), AddColumns<Exact>{shape.columns}, total);
             return total.value();
           },
       .peers = {{"plain sum",
                  [shape] {
                    double total = 0;
                    Kokkos::parallel_reduce(shape.policy(), AddColumns<double>{shape.columns},
                                            total);
                    return total;
                  },
                  1}}});
}

/// A `parallel_for` that adds each item to one total: through a `Collector`, or with Kokkos's
/// nested sum and an atomic for each team.
template <class A>
void add_collector_row(char const* work, Shape<Over::threads> const& shape) {
  sumac::Collector<A> const collector;
  Kokkos::View<double, Space> const total("total");
  auto const columns = shape.columns;
  auto const collect = KOKKOS_LAMBDA(Team const& team) {
    A mine;
    columns.each(team, [&](Index, Index first, auto const& range) {
      Kokkos::parallel_for(range, [&](int k) { mine += columns.x(first + k); });
    });
    collector.contribute(team, mine);
  };
  auto const add_atomically = KOKKOS_LAMBDA(Team const& team) {
    columns.each(team, [&](Index, Index first, auto const& range) {
      double const sum = ColumnSum<false>::of(range, [&](int k) { return columns.x(first + k); });
      columns.once(team, [&] { Kokkos::atomic_add(&total(), sum); });
    });
  };
  add({.id = "T7",
       .work = std::string("Collector of ") + work + ", " + shape.name,
       .bytes = 8.0 * items,
       .sumac =
           [=] {
             Kokkos::parallel_for(shape.policy(), collect);
             return collector.collect().value();
           },
       .peers = {{"plain sum", [=] {
                    Kokkos::deep_copy(Space(), total, 0);
                    Kokkos::parallel_for(shape.policy(), add_atomically);
                    double sum = 0;
                    Kokkos::deep_copy(sum, total);
                    return sum;
                  }}}});
}

/// Items that use all their bits, with exponents that are spread evenly over so many binades.
Values spread_over(Values const& x, int binades) {
  Values const spread("spread", items);
  Kokkos::parallel_for(
      Indices(0, items),
      KOKKOS_LAMBDA(Index i) { spread(i) = Kokkos::exp2((x(i) - 0.5) * binades); });
  return spread;
}

}  // namespace

void add_nested_rows(Values const& x) {
  Values const out("out", items);
  auto const threads = [](int on_gpu) { return on_host ? 1 : on_gpu; };
  Shape<Over::threads> const usual{"columns of 72", {x, 72}, threads(96), 1};
  usual.add_rows(out);
  usual.add_reduction<ColumnSquares<true>, ColumnSquares<false>>("T5", "ExactSum of products", out,
                                                                 "plain sum", 0);
  for (int const binades : {60, 120, 400, 1200, 2000}) {
    Shape<Over::threads>{usual.name, {spread_over(x, binades), 72}, usual.team_size, 1}
        .add_reduction<ColumnSum<true, Exact>>(
            "T5", "ExactSum over " + std::to_string(binades) + " binades", out, "plain sum", 0);
  }
  add_total_row(usual);
  add_collector_row<Sum>("a Sum", usual);
  add_collector_row<Exact>("an ExactSum", usual);
  Shape<Over::threads>{"columns of 8", {x, 8}, threads(32), 1}.add_rows(out);
  Shape<Over::threads>{
      "columns of 10,000", {x, 10000}, on_host ? std::min(Space().concurrency(), 2) : 256, 1}
      .add_rows(out);
  Shape<Over::lanes>{"lanes of 72", {x, 72}, threads(8), 16}.add_rows(out);
  Shape<Over::threads_and_lanes>{"threads and lanes of 72", {x, 72}, threads(3), 32}.add_rows(out);
}

}  // namespace bench
