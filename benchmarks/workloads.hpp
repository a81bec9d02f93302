// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Work that is written once, and run through Sumac and through Kokkos with one word changed.

#include <Kokkos_Core.hpp>
#include <algorithm>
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

/// Visits a box in memory order from one index, which it divides in 32 bits.
template <class View>
struct AddFlattened {
  static constexpr int rank = View::rank;
  static constexpr bool left = std::is_same_v<typename View::array_layout, Kokkos::LayoutLeft>;
  View x;

  KOKKOS_FUNCTION void operator()(unsigned flat, double& sum) const {
    unsigned at[rank];
    for (int n = 0; n < rank - 1; ++n) {
      int const axis = left ? n : rank - 1 - n;
      auto const extent = static_cast<unsigned>(x.extent(axis));
      at[axis] = flat % extent;
      flat /= extent;
    }
    at[left ? rank - 1 : 0] = flat;
    if constexpr (rank == 2) {
      sum += x(at[0], at[1]);
    } else {
      sum += x(at[0], at[1], at[2]);
    }
  }
};

/// Adds the other ways to sum the box `x` with Kokkos: a flat loop, and two shapes of tile that are
/// long in the direction of memory.
template <class View>
Row with_box_peers(Row row, View const& x) {
  using Space = typename View::execution_space;
  using Flat = AddFlattened<View>;
  using Box = Kokkos::MDRangePolicy<Space, Kokkos::Rank<Flat::rank>>;
  constexpr bool on_host = Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible;

  row.peers.push_back({"Kokkos: flat loop", [x] {
                         double sum = 0;
                         Kokkos::parallel_reduce(
                             Kokkos::RangePolicy<Space, Kokkos::IndexType<unsigned>>(0, x.size()),
                             Flat{x}, sum);
                         return sum;
                       }});
  for (Index const cells : {on_host ? 4096 : 256, on_host ? 65536 : 512}) {
    typename Box::point_type lower{}, upper{};
    typename Box::tile_type tile{};
    Index room = cells;
    for (int n = 0; n < Flat::rank; ++n) {
      int const axis = Flat::left ? n : Flat::rank - 1 - n;
      upper[axis] = x.extent_int(axis);
      tile[axis] = std::min<Index>(room, upper[axis]);
      room /= tile[axis];
    }
    row.peers.push_back(
        {"Kokkos: tiles of " + std::to_string(cells),
         [work = sum_of(Box(lower, upper, tile), x)] { return work(WithKokkos{}); }});
  }
  return row;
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

/// `samples(i)` gives a bin, which is negative for none, and a weight.
template <class Samples>
void bin_atomically(Index size, Samples const& samples, Values const& out) {
  Kokkos::deep_copy(Values::execution_space(), out, 0);
  Kokkos::parallel_for(
      size, KOKKOS_LAMBDA(Index i) {
        auto const found = samples(i);
        if (found.first >= 0) Kokkos::atomic_add(&out(found.first), found.second);
      });
}

inline constexpr int most_bins_in_scratch = 4096;

/// The same, but each team first fills bins of its own in scratch memory.
template <class Samples>
void bin_in_scratch(Index size, Samples const& samples, Values const& out) {
  using Space = Values::execution_space;
  using Bins = Kokkos::View<double*, Space::scratch_memory_space, Kokkos::MemoryUnmanaged>;
  Index const share = std::max<Index>(size / 2048, 1024);
  Teams teams(static_cast<int>((size + share - 1) / share), std::min(256, Space().concurrency()));
  teams.set_scratch_size(0, Kokkos::PerTeam(Bins::shmem_size(out.size())));
  Kokkos::deep_copy(Space(), out, 0);
  Kokkos::parallel_for(
      teams, KOKKOS_LAMBDA(Teams::member_type const& team) {
        Bins const bins(team.team_scratch(0), out.size());
        auto const all_bins = Kokkos::TeamThreadRange(team, out.extent_int(0));
        Kokkos::parallel_for(all_bins, [&](int k) { bins(k) = 0; });
        team.team_barrier();
        Index const first = team.league_rank() * share;
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, first, Kokkos::min(first + share, size)),
                             [&](Index i) {
                               auto const found = samples(i);
                               if (found.first >= 0)
                                 Kokkos::atomic_add(&bins(found.first), found.second);
                             });
        team.team_barrier();
        Kokkos::parallel_for(all_bins, [&](int k) { Kokkos::atomic_add(&out(k), bins(k)); });
      });
}

struct UnitSamples {
  Values x;
  int bins;

  KOKKOS_FUNCTION Kokkos::pair<int, double> operator()(Index i) const {
    return {static_cast<int>(x(i) * bins), 1.0};
  }
};

/// Adds the ways to do the work of `bins_of` with atomics, which on the host never win.
inline Row with_atomic_peers(Row row, Values const& x, Index size, int bins) {
  if (Kokkos::SpaceAccessibility<Values::execution_space, Kokkos::HostSpace>::accessible)
    return row;
  Values const counts("counts", bins);
  auto const through = [&](auto* fill) {
    return [=, found = std::vector<double>(bins)]() mutable {
      fill(size, UnitSamples{x, bins}, counts);
      Kokkos::deep_copy(Kokkos::View<double*, Kokkos::HostSpace>(found.data(), found.size()),
                        counts);
      return digest_of(found);
    };
  };
  row.peers.push_back({"Kokkos: atomics", through(&bin_atomically<UnitSamples>)});
  if (bins <= most_bins_in_scratch)
    row.peers.push_back({"Kokkos: atomics in team scratch", through(&bin_in_scratch<UnitSamples>)});
  return row;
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
