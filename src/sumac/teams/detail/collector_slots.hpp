// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The storage of a `Collector`: slots that teams merge into, by atomics if they can, and else under
// a lock.

#include <Kokkos_Core.hpp>
#include <atomic>
#include <cstddef>
#include <sumac/backend/intrinsics.hpp>
#include <sumac/engine/primitives/concurrent_merge.hpp>
#include <sumac/planning/tuning/memory.hpp>
#include <sumac/reduction/merge_into.hpp>

namespace sumac::detail {

/// Calls `work()` under a lock that starts as 0. The work is done inside the loop, where the
/// volatile flag keeps it, so that lanes which run in lockstep do not starve the holder.
template <class Work>
KOKKOS_FORCEINLINE_FUNCTION void with_lock(unsigned* lock, Work const& work) {
  for (bool volatile done = false; !done;) {
    if (!try_lock(lock)) continue;
    work();
    unlock(lock);
    done = true;
  }
}

template <class A>
struct CollectorSlot {
  A value;
  unsigned locked = 0;

  KOKKOS_FUNCTION CollectorSlot() { clear_for_atomics(&value); }

  KOKKOS_FORCEINLINE_FUNCTION void merge(A const& of_team) {
    if constexpr (merges_atomically<A>) {
      Concurrent<A>::merge(&value, of_team);
    } else {
      with_lock(&locked, [&] { merge_into(value, of_team); });
    }
  }
};

/// Counts the host threads in the order in which they first ask.
inline std::size_t number_of_this_thread() {
  static std::atomic<std::size_t> threads = 0;
  thread_local std::size_t const number = threads++;
  return number;
}

/// A number that chooses a team's slot; the caller takes it modulo the count of slots. Teams that
/// run at the same time should differ, so a GPU goes by the team and the host by the thread.
template <class Slot, class Member>
KOKKOS_FORCEINLINE_FUNCTION std::size_t slot_for([[maybe_unused]] Member const& team) {
  // Threads lie a cache line apart or more, and an odd step reaches all slots.
  [[maybe_unused]] constexpr std::size_t step = (tuning::Memory::cache_line / sizeof(Slot) + 1) | 1;
  KOKKOS_IF_ON_HOST((return number_of_this_thread() * step;))
  KOKKOS_IF_ON_DEVICE((return team.league_rank();))
}

/// The functor of a reduction that merges the slots and leaves them empty.
template <class A, class Exec>
struct DrainSlots {
  Kokkos::View<CollectorSlot<A>*, Exec> slots;

  KOKKOS_FUNCTION void operator()(int slot, A& total) const {
    merge_into(total, slots(slot).value);
    clear_for_atomics(&slots(slot).value);
  }
};

}  // namespace sumac::detail
