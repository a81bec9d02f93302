// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Reads the scratch memory that a TeamPolicy and its functor ask for, and resizes such a policy.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <sumac/base/kokkos_compat.hpp>

namespace sumac::detail {

template <class Functor>
concept AsksForScratch = requires(Functor const& functor) { functor.team_shmem_size(1); } ||
                         requires(Functor const& functor) { functor.shmem_size(1); };

template <class Functor>
std::size_t functor_scratch_bytes([[maybe_unused]] Functor const& functor,
                                  [[maybe_unused]] int team_size) {
  if constexpr (requires { functor.team_shmem_size(team_size); }) {
    return functor.team_shmem_size(team_size);
  } else if constexpr (AsksForScratch<Functor>) {
    return functor.shmem_size(team_size);
  } else {
    return 0;
  }
}

struct ScratchRequest {
  std::size_t per_team = 0;
  std::size_t per_thread = 0;

  [[nodiscard]] constexpr std::size_t bytes(int team_size) const {
    return per_team + per_thread * static_cast<std::size_t>(team_size);
  }
};

template <class Policy>
ScratchRequest scratch_of(Policy const& policy, int level) {
  std::size_t const per_team = policy.scratch_size(level, 0);
  return {per_team, policy.scratch_size(level, 1) - per_team};
}

/// The same policy with another team size.
template <class Policy>
Policy with_team_size(Policy const& policy, int team_size) {
  Policy resized(policy.space(), policy.league_size(), team_size, compat::vector_length(policy));
  static_cast<typename Policy::traits&>(resized) = policy;
  resized.set_chunk_size(policy.chunk_size());
  for (int const level : {0, 1}) {
    auto const [per_team, per_thread] = scratch_of(policy, level);
    resized.set_scratch_size(level, Kokkos::PerTeam(per_team), Kokkos::PerThread(per_thread));
  }
  return resized;
}

}  // namespace sumac::detail
