// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The lanes of a warp that happen to make a call together, in any kernel and under any branch.

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>

namespace sumac::detail {

/// All lanes in `mask()` make each call, in the same order.
template <class Lanes>
concept ActiveLanes = requires(Lanes const& lanes, std::uint64_t word) {
  { lanes.lane() } -> std::same_as<int>;
  { lanes.mask() } -> std::unsigned_integral;
  { lanes.vote(true) } -> std::same_as<decltype(lanes.mask())>;
  // The word of a given lane, counted modulo the warp's width. That of an inactive one is rubbish.
  { lanes.shuffle(word, 0) } -> std::same_as<std::uint64_t>;
};

/// What any kernel on `Exec` can find out about its place. A back end specialises it. `group()` is
/// a number that neighbouring threads share, and `Lanes` are `ActiveLanes`, or else `void`. If
/// those find that `is_whole()`, their `WholeWarp` can take their place.
template <class Exec>
struct AnyKernelOf {
  using Lanes = void;
  KOKKOS_FORCEINLINE_FUNCTION static unsigned group() { return 0; }
};

}  // namespace sumac::detail
