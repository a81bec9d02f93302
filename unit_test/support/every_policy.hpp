// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <sumac/sumac.hpp>

#include "common.hpp"

namespace test {

inline constexpr Index policy_items = 37 * 53;

/// Calls `add(i, value)` for each item, under any policy.
template <class Value, class Add>
struct UnderEveryPolicy {
  using value_type = Value;
  Add add;

  KOKKOS_FUNCTION void operator()(Index i, Value& value) const { add(i, value); }
  KOKKOS_FUNCTION void operator()(Index row, Index column, Value& value) const {
    add(53 * row + column, value);
  }
  KOKKOS_FUNCTION void operator()(Member const& team, Value& value) const {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, 53),
                         [&](int column) { (*this)(team.league_rank(), column, value); });
  }
};

/// Reduces into the Kokkos reducer `result` under each policy and team size, in Sumac and at the
/// queried sizes in Kokkos too. After each, `check()` looks at the value and spoils it.
template <class Add, class Reducer, class Check>
void check_every_policy(Add const& add, Reducer const& result, Check const& check) {
  UnderEveryPolicy<typename Reducer::value_type, Add> const functor{add};
  sumac::parallel_reduce(policy_items, functor, result);
  check();
  sumac::parallel_reduce(MDRange<2>({0, 0}, {37, 53}), functor, result);
  check();
  Teams const automatic(37, Kokkos::AUTO);
  sumac::parallel_reduce(automatic, functor, result);
  check();
  for (int const size : {sumac::team_size_recommended(automatic, functor, result),
                         sumac::team_size_max(automatic, functor, result)}) {
    CAPTURE(size);
    sumac::parallel_reduce(Teams(37, size), functor, result);
    check();
    Kokkos::parallel_reduce(Teams(37, size), functor, result);
    check();
  }
}

}  // namespace test
