// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A model of what stock Kokkos launches for a reduction, and where it fails. It follows the CUDA
// back end of 4.5 to 5.2, whose sizing HIP shares. The tests compare it with real launches.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <sumac/base/alignment.hpp>
#include <sumac/base/kokkos_compat.hpp>
#include <sumac/planning/limit_violation.hpp>
#include <sumac/planning/limits.hpp>
#include <sumac/planning/team_request.hpp>

namespace sumac::detail {

/// The limits that this version of Kokkos works within.
struct KokkosLimits {
  DeviceLimits device;
  bool on_gpu;
  /// The shared memory of a block that does not opt in to more.
  std::size_t default_shared_bytes;
  /// The most that Kokkos launches with.
  std::size_t launch_shared_bytes;
  std::size_t level0_bytes;
  std::size_t level1_bytes;
  bool enforces_scratch_limits;
};

/// A block's shared memory, by use.
struct SharedBytes {
  std::size_t values = 0;
  std::size_t team_buffer = 0;
  std::size_t policy_scratch = 0;
  std::size_t functor_scratch = 0;
  std::size_t fixed = 0;

  [[nodiscard]] constexpr std::size_t total() const {
    return values + team_buffer + policy_scratch + functor_scratch + fixed;
  }
};

/// The launch that stock Kokkos would attempt, and any limit that stops it.
struct KokkosLaunch {
  LimitViolation violation;
  /// The size of a team or block that Kokkos takes, or fails at.
  int team_size = 1;
  SharedBytes shared = {};
  std::size_t shared_available = 0;
};

/// Kokkos keeps a value for each thread in shared memory, and two more.
constexpr std::size_t kokkos_value_bytes(ValueShape value, int threads) {
  return value.bytes * static_cast<std::size_t>(threads + 2);
}

/// A team of fixed-size values merges through a few of them in static shared memory.
constexpr std::size_t kokkos_static_bytes(std::size_t value_bytes) {
  return compat::static_team_values * round_up(value_bytes, 8);
}

/// What no kernel's static shared memory may exceed, less a word that Kokkos keeps there.
inline constexpr std::size_t compilable_static_bytes = compat::most_static_shared_bytes - 8;

/// The violation of a fixed-size value that is not made of whole 4-byte words. Kokkos loses its
/// last bytes, or does not compile.
constexpr LimitViolation word_violation(ValueShape value) {
  bool const ragged = !value.is_array && !compat::fills_words(value.bytes);
  return ragged ? LimitViolation{Limit::shuffle_size, value.bytes, 4} : LimitViolation{};
}

/// Kokkos's launch for a RangePolicy, or for an MDRangePolicy with tiles of `tile_items`.
constexpr KokkosLaunch kokkos_range_launch(KokkosLimits const& limits,
                                           KernelResources const& kernel, ValueShape value,
                                           unsigned launch_bound, int tile_items = 1) {
  if (!limits.on_gpu) return {};
  auto const violation_at = [&](int threads, std::size_t available) {
    return first_of(
        exceeds(Limit::shared_memory,
                kokkos_value_bytes(value, threads) + kernel.static_shared_bytes, available),
        block_violation(limits.device, kernel, launch_bound, threads));
  };
  int const warp = limits.device.lanes;
  if (LimitViolation const violation = exceeds(
          Limit::shared_memory, kokkos_value_bytes(value, warp), limits.default_shared_bytes)) {
    return {violation, warp, {.values = violation.needed}, limits.default_shared_bytes};
  }
  int threads = 256;
  while (threads > 1 && violation_at(threads, limits.default_shared_bytes)) threads /= 2;
  threads = std::max(threads, static_cast<int>(std::bit_ceil(static_cast<unsigned>(tile_items))));
  return {first_of(word_violation(value), violation_at(threads, limits.launch_shared_bytes)),
          threads,
          {.values = kokkos_value_bytes(value, threads), .fixed = kernel.static_shared_bytes},
          limits.launch_shared_bytes};
}

/// The limit, if any, on a team whose kernel keeps no value in scratch or shared memory. That
/// covers every kernel on the host.
inline LimitViolation plain_team_violation(KokkosLimits const& limits, TeamRequest const& request,
                                           int team_size, int largest_team) {
  LimitViolation const size = exceeds(Limit::team_size, team_size, largest_team);
  auto const level0 = [&] {
    return exceeds(Limit::level0_scratch, request.level0_bytes(team_size),
                   limits.on_gpu ? limits.launch_shared_bytes : limits.level0_bytes);
  };
  // A GPU's largest team already allows for that scratch, which is the reason if there is none.
  if (limits.on_gpu && largest_team == 0) return first_of(level0(), size);
  if (!limits.enforces_scratch_limits) return size;
  return first_of(
      size, level0(),
      exceeds(Limit::level1_scratch, request.level1.bytes(team_size), limits.level1_bytes));
}

/// The model of Kokkos's reduction under a TeamPolicy.
struct KokkosTeams {
  KokkosLimits limits;
  /// On the host, only `max_block_threads` is set, to the largest team.
  KernelResources kernel;
  TeamRequest request;
  ValueShape value;

  [[nodiscard]] LimitViolation violation_at(int team_size) const {
    if (!limits.on_gpu)
      return plain_team_violation(limits, request, team_size, kernel.max_block_threads);
    LimitViolation const scratch =
        limits.enforces_scratch_limits ? scratch_violation(team_size) : LimitViolation{};

    int const threads = team_size * request.vector_length;
    int const at_once =
        limits.device.multiprocessors * limits.device.threads_per_multiprocessor / threads;
    auto const teams_with_scratch =
        static_cast<std::size_t>(std::min(at_once, request.league_size));
    return first_of(
        value_violation(team_size),
        block_violation(limits.device, kernel, request.max_block_threads, threads),
        exceeds(Limit::shared_memory, shared_at(team_size).total(), limits.launch_shared_bytes),
        rounded_violation(threads), scratch,
        exceeds(Limit::device_memory, teams_with_scratch * request.level1.bytes(team_size),
                limits.device.memory_bytes));
  }

  /// The limits that `scratch_size_max` states, which older versions do not enforce.
  [[nodiscard]] LimitViolation scratch_violation(int team_size) const {
    return first_of(
        limits.on_gpu
            ? LimitViolation{}
            : exceeds(Limit::level0_scratch, request.level0_bytes(team_size), limits.level0_bytes),
        exceeds(Limit::level1_scratch, request.level1.bytes(team_size), limits.level1_bytes));
  }

  /// What `Kokkos::AUTO` becomes: the block that keeps most threads resident, down to a power of
  /// two. It is 0 if there is none, and may be a size that Kokkos then refuses.
  [[nodiscard]] int automatic_size() const {
    if (!limits.on_gpu) return 1;
    int best = 0;
    int best_resident = 0;
    for (int threads = largest_candidate(); threads > 0; threads -= limits.device.lanes) {
      if (candidate_violation(threads)) continue;
      int const resident =
          threads * resident_blocks(limits.device, kernel, estimated_shared(threads), threads);
      if (resident > best_resident || (resident == best_resident && threads >= 128)) {
        best = threads;
        best_resident = resident;
      }
    }
    return static_cast<int>(std::bit_floor(static_cast<unsigned>(best))) / request.vector_length;
  }

  [[nodiscard]] KokkosLaunch launch() const {
    int team_size = request.team_size > 0 ? request.team_size : automatic_size();
    if (team_size == 0) team_size = std::max(limits.device.lanes / request.vector_length, 1);
    LimitViolation const violation = violation_at(team_size);
    if (violation.rounded_threads > 0)
      team_size = violation.rounded_threads / request.vector_length;
    return {violation, team_size, shared_at(team_size),
            limits.on_gpu ? limits.launch_shared_bytes : limits.level0_bytes};
  }

 private:
  [[nodiscard]] SharedBytes shared_at(int team_size) const {
    return {.values = limits.on_gpu && value.is_array ? kokkos_value_bytes(value, team_size) : 0,
            .team_buffer = limits.on_gpu ? team_buffer_bytes(team_size) : 0,
            .policy_scratch = request.level0.bytes(team_size),
            .functor_scratch = request.functor_bytes(team_size),
            .fixed = kernel.static_shared_bytes};
  }

  [[nodiscard]] LimitViolation value_violation(int team_size) const {
    auto const size = static_cast<unsigned>(team_size);
    auto const warp = static_cast<unsigned>(limits.device.lanes);
    if (!value.is_array) {
      return first_of(word_violation(value),
                      exceeds(Limit::static_shared_memory, kokkos_static_bytes(value.bytes),
                              compilable_static_bytes));
    }
    if (size < warp || !std::has_single_bit(size)) return {Limit::array_team_size, size, warp};
    return exceeds(Limit::array_vector_length, request.vector_length, 1);
  }

  // Kokkos tries block sizes a warp apart, from the largest down, and allows a team only if its
  // threads, rounded up to a power of two, are covered by one that passes.

  [[nodiscard]] int largest_candidate() const {
    int const bound = request.max_block_threads > 0 ? static_cast<int>(request.max_block_threads)
                                                    : limits.device.threads_per_block;
    return std::min(bound, kernel.max_block_threads);
  }

  [[nodiscard]] LimitViolation rounded_violation(int threads) const {
    auto const rounded = static_cast<int>(std::bit_ceil(static_cast<unsigned>(threads)));
    int const candidate =
        rounded + std::max(largest_candidate() - rounded, 0) % limits.device.lanes;
    LimitViolation violation = candidate_violation(candidate);
    if (violation && candidate != threads) violation.rounded_threads = candidate;
    return violation;
  }

  /// The shared memory that Kokkos expects of a block when it chooses sizes. That leaves out the
  /// two extra values of an array.
  [[nodiscard]] std::size_t estimated_shared(int threads) const {
    SharedBytes const shared = shared_at(threads / request.vector_length);
    return shared.total() - (value.is_array ? 2 * value.bytes : 0);
  }

  [[nodiscard]] LimitViolation candidate_violation(int threads) const {
    std::size_t const shared = estimated_shared(threads);
    return first_of(block_violation(limits.device, kernel, request.max_block_threads, threads),
                    exceeds(Limit::shared_memory, shared, limits.launch_shared_bytes),
                    exceeds(Limit::resident_blocks, std::max(request.min_blocks, 1U),
                            resident_blocks(limits.device, kernel, shared, threads)));
  }
};

}  // namespace sumac::detail
