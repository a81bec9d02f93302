// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Whether host threads get a copy of the bins each, or share one. Pure arithmetic.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <sumac/base/alignment.hpp>
#include <sumac/planning/tuning/host.hpp>
#include <sumac/planning/tuning/memory.hpp>

namespace sumac::detail {

struct HostBinsPlan {
  std::uint64_t workers;
  /// In values, from one copy of the bins to the next.
  std::uint64_t copy_length;
  /// The items that a thread fetches in each round, where the bins of one copy are dealt to the
  /// threads; 0 where each has a copy.
  std::uint64_t batch;
};

/// A copy for each thread, unless the copies take too much memory, or more time than the items.
constexpr HostBinsPlan plan_host_bins(std::uint64_t threads, std::size_t value_bytes,
                                      std::size_t item_bytes, std::uint64_t bins,
                                      std::uint64_t items) {
  using Count = std::uint64_t;
  Count const workers = std::clamp<Count>(std::max(items, bins), 1, threads);
  Count const share = divide_up(items, workers);
  // Copies a page apart, or threads would fight over the lines and the prefetches between them.
  Count const padded =
      workers == 1 ? bins : bins + divide_up(tuning::Host::prefetch_reach, value_bytes);
  bool const fit =
      workers == 1 || padded <= tuning::Memory::workspace_bytes / workers / value_bytes;
  if (fit && bins * value_bytes <= tuning::Host::strip_bytes +
                                       std::min<Count>(share, tuning::Memory::workspace_bytes) *
                                           tuning::Host::copy_bytes_per_item)
    return {workers, padded, 0};
  // One round lets the output be the only copy.
  Count const room = tuning::Memory::workspace_bytes / 4 / workers;
  if (share <= room / item_bytes) return {workers, bins, std::max<Count>(share, 1)};
  if (workers == 1) return {1, bins, 0};
  return {workers, bins,
          std::max<Count>(std::min(room, tuning::Host::batch_bytes) / item_bytes, 1)};
}

}  // namespace sumac::detail
