// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The copies of the bins in the workspace.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <new>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/engine/primitives/concurrent_merge.hpp>
#include <sumac/engine/primitives/fill.hpp>
#include <sumac/planning/tuning/memory.hpp>

namespace sumac::detail {

/// Copies of the bins in global memory, one after another, with a count of the items skipped.
template <class A>
struct GlobalBins {
  std::int64_t* skipped;
  A* values;
  /// Further memory of the call: batches of items that are being sorted.
  std::byte* spare;
  /// The values of one copy: the bins, and on the host some padding.
  std::uint64_t count;
  std::uint64_t copies;

  /// Uninitialised. A single copy lies at `out`, unless that is null.
  template <class Exec>
  static GlobalBins reserve(Workspace<Exec>& workspace, std::uint64_t count, std::uint64_t copies,
                            std::size_t spare_bytes = 0, A* out = nullptr) {
    constexpr std::size_t alignment =
        alignof(A) > tuning::Memory::cache_line ? alignof(A) : tuning::Memory::cache_line;
    bool const in_place = out != nullptr && copies == 1;
    std::size_t const value_bytes =
        in_place ? 0 : round_up(saturated_bytes(count, copies * sizeof(A)), alignment);
    std::byte* const memory =
        workspace.reserve(Area::values, alignment + value_bytes + spare_bytes, alignment);
    return {reinterpret_cast<std::int64_t*>(memory),
            in_place ? out : reinterpret_cast<A*>(memory + alignment),
            memory + alignment + value_bytes, count, copies};
  }

  /// Zeroes `skipped`, and empties the first so many copies, once `exec` gets there.
  template <class Exec>
  void clear(Call const& call, Exec const& exec, Workspace<Exec>& workspace,
             std::uint64_t emptied) const {
    store_each(call, exec, workspace, count * emptied + 1,
               GlobalBins{skipped, values, spare, count, emptied});
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::uint64_t slot) const {
    if (slot == count * copies) {
      *skipped = 0;
    } else {
      clear_for_atomics(values + slot);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void count_skipped(std::int64_t items) const {
    if (items != 0) Kokkos::atomic_add(skipped, items);
  }
};

}  // namespace sumac::detail
