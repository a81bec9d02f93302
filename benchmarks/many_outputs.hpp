// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What the rows of axes, segments, keys and bins share.

#include <Kokkos_ScatterView.hpp>
#include <functional>
#include <string>
#include <vector>

#include "rows.hpp"
#include "workloads.hpp"

#ifdef SUMAC_BENCHMARK_GPU
#include "library_sum.hpp"
#endif

namespace bench {

using Space = Kokkos::DefaultExecutionSpace;
using Indices = Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>>;
using Team = Kokkos::TeamPolicy<Space>::member_type;
using ScatterView = Kokkos::Experimental::ScatterView<double*>;
using Sum = sumac::Sum<double>;

inline constexpr bool on_host = Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible;
inline constexpr Index size = on_host ? 1 << 24 : 1 << 28;

template <class Policy, class Functor>
std::function<double()> scattered(Policy const& policy, Functor const& functor, Values const& out) {
  return fenced([=] {
    ScatterView scatter = functor.scatter;

    Kokkos::deep_copy(Space(), out, 0);
    scatter.reset_except(out);
    Kokkos::parallel_for(policy, functor);
    scatter.contribute_into(out);
  });
}

/// Weighs each output by its place, so that a sum in the wrong one shows.
inline double take_outputs(Values const& out) {
  double digest = 0;
  Kokkos::parallel_reduce(
      Indices(0, out.size()),
      KOKKOS_LAMBDA(Index i, double& sum) {
        sum += out(i) * static_cast<double>(1 + i % 7);
        out(i) = 0;
      },
      digest);
  return digest;
}

template <class Work>
void add_row(char const* id, std::string const& name, Values const& x, [[maybe_unused]] double goal,
             Values const& out, Work const& work, std::vector<Contender> peers) {
#ifdef SUMAC_BENCHMARK_GPU
  peers.insert(peers.begin(), limit_of(x, goal));
#else
  static_cast<void>(x);
  for (Contender& peer : peers) peer.goal = 1;
#endif
  add({.id = on_host ? "H4" : id,
       .work = name,
       .bytes = 8.0 * size,
       .sumac = fenced(work),
       .peers = std::move(peers),
       .take_result = [out] { return take_outputs(out); }});
}

struct Element {
  Values x;
  KOKKOS_FUNCTION double operator()(Index i) const { return x(i); }
};

}  // namespace bench
