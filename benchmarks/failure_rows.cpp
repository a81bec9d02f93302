// SPDX-License-Identifier: BSD-3-Clause

#include "library_sum.hpp"
#include "rows.hpp"
#include "workloads.hpp"

namespace bench {
namespace {

constexpr Index half = large / 2;

/// Reads two arrays, and writes a third.
struct Triad {
  Values x;
  Values y;

  KOKKOS_FUNCTION double update(Index i) const { return y(i) = x(i) + 0.5 * x(half + i); }
  KOKKOS_FUNCTION void operator()(Index i) const { update(i); }
  KOKKOS_FUNCTION void operator()(Index i, double& sum) const { sum += update(i); }

  KOKKOS_FUNCTION void operator()(Index i, double& sum, sumac::Failures& failures) const {
    double const value = update(i);
    SUMAC_CHECK(failures, value >= 0, i, "negative density", value);
    sum += value;
  }
};

struct LoggedTriad {
  Triad triad;
  sumac::FailureLog log;

  KOKKOS_FUNCTION void operator()(Index i) const {
    double const value = triad.update(i);
    SUMAC_CHECK(log, value >= 0, i, "negative density", value);
  }
};

struct CheckedSum {
  Values x;

  KOKKOS_FUNCTION void operator()(Index i, double& sum, sumac::Failures& failures) const {
    double const value = x(i);
    SUMAC_CHECK(failures, value >= 0, i, "negative density", value);
    sum += value;
  }
};

template <class Functor>
double checked_sum(Index size, Functor const& functor) {
  double sum = 0;
  sumac::Failures failures;
  sumac::parallel_reduce(Range(0, size), functor, sum, failures);
  failures.throw_if_any();
  return sum;
}

}  // namespace

void add_failure_rows(Values const& x) {
  Triad const triad{x, Values("y", half)};
  LoggedTriad const logged{triad, sumac::FailureLog("triad", Exec())};
  auto const with_log = [logged] {
    Kokkos::parallel_for(Range(0, half), logged);
    logged.log.collect().throw_if_any();
    return 0.0;
  };
  auto const without_log = [triad] {
    Kokkos::parallel_for(Range(0, half), triad);
    Exec().fence();
    return 0.0;
  };
  add({.id = "F1",
       .work = "triad of 2^27, with a FailureLog",
       .bytes = 24.0 * half,
       .sumac = with_log,
       .peers = {{"unchecked", without_log, 1 / 1.02}},
       .take_result = [triad] { return take_sum(triad.y); }});

  auto const triad_sum = [triad] {
    double sum = 0;
    sumac::parallel_reduce(Range(0, half), triad, sum);
    return sum;
  };
  add({"F1",
       "triad and its sum, with Failures",
       24.0 * half,
       [triad] { return checked_sum(half, triad); },
       {{"unchecked", triad_sum, 1 / 1.05}}});

  Contender const plain{"unchecked", [x] { return value_of<sumac::Sum<double>>(x); }, 1 / 1.05};
  add({"F1",
       "sum, with Failures",
       8.0 * large,
       [x] { return checked_sum(large, CheckedSum{x}); },
       {plain}});
  add({"F1",
       "check_finite",
       8.0 * large,
       [x] { return static_cast<double>(sumac::check_finite(Exec(), x).count()); },
       {limit_of(x, parity)}});
}

}  // namespace bench
