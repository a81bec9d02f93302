// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <sumac/base/error.hpp>

namespace sumac::detail {

/// Returns `k` if it lies in [0, size). Otherwise it throws on the host, and aborts on a device.
KOKKOS_INLINE_FUNCTION int checked_subscript([[maybe_unused]] char const* accumulator, int k,
                                             int size) {
  if (k < 0 || k >= size) {
    KOKKOS_IF_ON_HOST((Call{accumulator, {}}.fail("there is no entry ", k, "; it has ", size);))
    KOKKOS_IF_ON_DEVICE(
        (Kokkos::abort("Sumac: an accumulator was asked for an entry that it lacks");))
  }
  return k;
}

}  // namespace sumac::detail
