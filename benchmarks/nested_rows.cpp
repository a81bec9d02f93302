// SPDX-License-Identifier: BSD-3-Clause

// Reductions and scans inside a kernel, with a team for each column: T4 to T7.

#include <string>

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

  template <class Ours, class Theirs>
  void add_row(char const* id, std::string const& work, Values const& out, char const* peer,
               double goal) const {
    auto const launch = [teams = policy()](auto const& kernel) {
      return fenced([=] { Kokkos::parallel_for(teams, kernel); });
    };
    add({.id = id,
         .work = "nested " + work + ", " + name,
         .bytes = 8.0 * items,
         .sumac = launch(Ours{columns, out}),
         .peers = {{peer, launch(Theirs{columns, out}), goal}},
         .take_result = [out] { return take_outputs(out); }});
  }

  template <class Ours, class Theirs = ColumnSum<false>>
  void add_reduction(char const* id, char const* work, Values const& out, char const* peer,
                     double goal) const {
    add_row<ReduceColumns<Ours, over>, ReduceColumns<Theirs, over>>(id, work, out, peer, goal);
  }

  template <class T>
  void add_scan(char const* work, Values const& out) const {
    add_row<ScanColumns<true, T, over>, ScanColumns<false, T, over>>("T6", work, out, "Kokkos",
                                                                     0.97);
  }

  void add_rows(Values const& out) const {
    add_reduction<ColumnSum<true>>("T4", "sum", out, "Kokkos", 0.97);
    add_reduction<ColumnMin<true>, ColumnMin<false>>("T4", "minimum", out, "Kokkos", 0.97);
    add_reduction<ColumnSum<true, sumac::CompensatedSum<double>>>("T4", "CompensatedSum", out,
                                                                  "plain sum", 0.7);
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

}  // namespace

void add_nested_rows(Values const& x) {
  Values const out("out", items);
  auto const threads = [](int on_gpu) { return on_host ? 1 : on_gpu; };
  Shape<Over::threads> const usual{"columns of 72", {x, 72}, threads(96), 1};
  usual.add_rows(out);
  add_total_row(usual);
  Shape<Over::threads>{"columns of 8", {x, 8}, threads(32), 1}.add_rows(out);
  Shape<Over::threads>{
      "columns of 10,000", {x, 10000}, on_host ? std::min(Space().concurrency(), 2) : 256, 1}
      .add_rows(out);
  Shape<Over::lanes>{"lanes of 72", {x, 72}, threads(8), 16}.add_rows(out);
  Shape<Over::threads_and_lanes>{"threads and lanes of 72", {x, 72}, threads(3), 32}.add_rows(out);
}

}  // namespace bench
