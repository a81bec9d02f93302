// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The storage of a `Collector`: slots that teams merge into under a lock.

#include <Kokkos_Core.hpp>
#include <new>

namespace sumac::detail {

template <class A>
struct CollectorSlot {
  A value;
  unsigned locked = 0;
};

/// The functor of a reduction that merges the slots and leaves them empty.
template <class A, class Exec>
struct DrainSlots {
  Kokkos::View<CollectorSlot<A>*, Exec> slots;

  KOKKOS_FUNCTION void operator()(int slot, A& total) const {
    total.merge(slots(slot).value);
    new (&slots(slot).value) A();
  }
};

}  // namespace sumac::detail
