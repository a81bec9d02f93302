// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Other ways to sum segments, which serve for the rows of a matrix too.

#include <algorithm>
#include <vector>

#include "many_outputs.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <cub/device/device_segmented_reduce.cuh>

#include "cub_call.hpp"
#endif

namespace bench {

using Offsets = Kokkos::View<int*, Space>;

/// A thread for each segment on the host. On a GPU, where one thread would spend seconds on the
/// longest, a team for each, and CUB.
inline std::vector<Contender> segment_peers(Values const& x, Offsets const& offsets,
                                            Values const& out, [[maybe_unused]] double cub_goal) {
  auto const by_team = KOKKOS_LAMBDA(Team const& team) {
    int const s = team.league_rank();
    double total = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, offsets(s), offsets(s + 1)),
        [&](int i, double& sum) { sum += x(i); }, total);
    Kokkos::single(Kokkos::PerTeam(team), [&] { out(s) = total; });
  };
  auto const by_thread = KOKKOS_LAMBDA(Index s) {
    double sum = 0;
    for (int i = offsets(s); i < offsets(s + 1); ++i) sum += x(i);
    out(s) = sum;
  };
  int const count = out.extent_int(0);
  std::vector<Contender> peers{
      {on_host ? "Kokkos: a thread a segment" : "Kokkos: a team a segment", fenced([=] {
         if (on_host) return Kokkos::parallel_for(Indices(0, count), by_thread);
         Kokkos::parallel_for(Kokkos::TeamPolicy<Space>(count, Kokkos::AUTO), by_team);
       })}};
#ifdef KOKKOS_ENABLE_CUDA
  auto const with_cub = [=](void* storage, std::size_t& bytes) {
    cub::DeviceSegmentedReduce::Sum(storage, bytes, x.data(), out.data(), count, offsets.data(),
                                    offsets.data() + 1, Space().cuda_stream());
  };
  peers.push_back({"CUB segmented", with_storage(with_cub), cub_goal});
#endif
  return peers;
}

template <class Length>
Offsets offsets_from(Length const& next_length) {
  std::vector<int> offsets{0};
  while (offsets.back() < size)
    offsets.push_back(static_cast<int>(std::min<Index>(size, offsets.back() + next_length())));
  Offsets const view("offsets", offsets.size());
  Kokkos::deep_copy(view, Kokkos::View<int*, Kokkos::HostSpace>(offsets.data(), offsets.size()));
  return view;
}

}  // namespace bench
