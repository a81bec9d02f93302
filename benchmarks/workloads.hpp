// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Work that is written once, and run through Sumac and through Kokkos with one word changed.

#include <Kokkos_Core.hpp>
#include <memory>
#include <numeric>
#include <sumac/sumac.hpp>
#include <vector>

#include "harness.hpp"
#include "rows.hpp"

namespace bench {

struct WithSumac {
  template <class... Args>
  void operator()(Args&&... args) const {
    sumac::parallel_reduce("row", std::forward<Args>(args)...);
  }
};

struct WithKokkos {
  template <class... Args>
  void operator()(Args&&... args) const {
    Kokkos::parallel_reduce("row", std::forward<Args>(args)...);
  }
};

/// A row for `work(reduce)`, with stock Kokkos as its first peer.
template <class Work>
Row against_kokkos(std::string id, std::string name, double bytes, Work const& work,
                   double goal = parity) {
  return {std::move(id),
          std::move(name),
          bytes,
          [work] { return work(WithSumac{}); },
          {{"Kokkos", [work] { return work(WithKokkos{}); }, goal}}};
}

inline Row with(Row row, Contender peer) {
  row.peers.push_back(std::move(peer));
  return row;
}

template <class A, class View>
double value_of(View const& x) {
  return sumac::reduce<A>(typename View::execution_space(), x).value();
}

template <class View>
struct AddElements {
  using T = typename View::non_const_value_type;
  View x;

  KOKKOS_FUNCTION void operator()(Index i, T& sum) const { sum += x(i); }
  KOKKOS_FUNCTION void operator()(Index i, Index j, T& sum) const { sum += x(i, j); }
  KOKKOS_FUNCTION void operator()(Index i, Index j, Index k, T& sum) const { sum += x(i, j, k); }
};

template <class Policy, class View>
auto sum_of(Policy const& policy, View const& x) {
  return [policy, functor = AddElements<View>{x}](auto reduce) {
    typename View::non_const_value_type sum = 0;
    reduce(policy, functor, sum);
    return static_cast<double>(sum);
  };
}

template <class View>
auto sum_of_first(Index size, View const& x) {
  return sum_of(Kokkos::RangePolicy<typename View::execution_space>(0, size), x);
}

template <int Count>
struct Sums {
  double sums[Count] = {};

  KOKKOS_FUNCTION Sums& operator+=(Sums const& other) {
    for (int k = 0; k < Count; ++k) sums[k] += other.sums[k];
    return *this;
  }

  [[nodiscard]] double digest() const {
    double digest = 0;
    for (int k = 0; k < Count; ++k) digest += (k + 1) * sums[k];
    return digest;
  }
};

template <int Count, class Policy, class Functor>
auto sums_of(Policy const& policy, Functor const& functor) {
  return [policy, functor](auto reduce) {
    Sums<Count> sums;
    reduce(policy, functor, sums);
    return sums.digest();
  };
}

using Teams = Kokkos::TeamPolicy<>;

struct SumRows {
  Values x;
  int length;

  KOKKOS_FUNCTION void operator()(Teams::member_type const& team, Sums<1>& total) const {
    double row = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, length),
        [&](int i, double& sum) { sum += x(Index{team.league_rank()} * length + i); }, row);
    Kokkos::single(Kokkos::PerTeam(team), [&] { total.sums[0] += row; });
  }
};

struct CountInArray {
  using value_type = double[];
  Values x;
  int value_count;

  KOKKOS_FUNCTION void operator()(Index i, double* bins) const {
    bins[static_cast<int>(x(i) * value_count)] += 1;
  }

  /// For teams of 1,024 items.
  KOKKOS_FUNCTION void operator()(Teams::member_type const& team, double* bins) const {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, 1024),
                         [&](int i) { (*this)(Index{team.league_rank()} * 1024 + i, bins); });
  }
};

inline double digest_of(std::vector<double> const& bins) {
  return std::accumulate(bins.begin(), bins.end(), 0.0,
                         [](double digest, double count) { return 1.0001 * digest + count; });
}

template <class Policy>
auto bins_of(Policy const& policy, Values const& x, int bins) {
  return [policy, count = CountInArray{x, bins},
          found = std::make_shared<std::vector<double>>(bins)](auto reduce) {
    reduce(policy, count, Kokkos::View<double*, Kokkos::HostSpace>(found->data(), found->size()));
    return digest_of(*found);
  };
}

/// Minimum and maximum as two results, with Kokkos's reducers or with Sumac's accumulators.
template <class View>
struct Extremes {
  View x;

  KOKKOS_FUNCTION void operator()(Index i, double& least, double& most) const {
    double const value = x(i);
    if (value < least) least = value;
    if (value > most) most = value;
  }

  KOKKOS_FUNCTION void operator()(Index i, sumac::Min<double>& least,
                                  sumac::Max<double>& most) const {
    least.add(x(i));
    most.add(x(i));
  }
};

}  // namespace bench
