// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstddef>

namespace sumac::detail::tuning {

/// What Sumac keeps between calls, which docs/memory.md states as bounds.
struct Memory {
  /// The most that threads' values may take in global memory, unless a few values exceed it.
  static constexpr std::size_t workspace_bytes = std::size_t{32} << 20;

  /// A device keeps this many workspaces whatever their size, and others within these bytes, of
  /// which each counts for at least so many.
  static constexpr std::size_t workspaces_of_any_size = 4;
  static constexpr std::size_t further_workspace_bytes = std::size_t{16} << 20;
  static constexpr std::size_t least_workspace_weight = 128 << 10;

  /// The calls of different names, labels or instances whose late errors a device keeps apart.
  static constexpr std::size_t alarms = 256;
  static constexpr std::size_t cache_line = 128;
};

}  // namespace sumac::detail::tuning
