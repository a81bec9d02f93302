// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstddef>

namespace sumac::detail::tuning {

/// Collectives.
struct Mpi {
  /// Bytes of a View in one blocking collective. Every rank must use the same figure.
  static constexpr std::size_t chunk_bytes = std::size_t{1} << 20;

  /// Up to this size, exact sums of elements send all their digits, which spares the round in which
  /// ranks agree on those that they need.
  static constexpr std::size_t most_bytes_in_one_round = 4 << 10;

  /// Up to this size of all ranks' totals, a scan gathers them, in one collective in place of two.
  static constexpr std::size_t most_gathered_bytes = 64 << 10;
};

}  // namespace sumac::detail::tuning
