// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>

namespace sumac::detail {

/// Keeps the loads above it from sinking to their uses, where nvcc would put them to save
/// registers.
KOKKOS_FORCEINLINE_FUNCTION void issue_loads() {
#ifdef __CUDA_ARCH__
  __syncwarp(__activemask());
#endif
}

/// On CUDA, Kokkos's own hides from the compiler that an address is in shared memory.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void atomic_add(T* into, T x) {
#ifdef __CUDA_ARCH__
  if constexpr (requires { ::atomicAdd(into, x); }) {
    ::atomicAdd(into, x);
  } else
#endif
  {
    Kokkos::atomic_add(into, x);
  }
}

/// Orders nothing else. On CUDA, Kokkos's own is many times slower in shared memory.
template <class Word>
KOKKOS_FORCEINLINE_FUNCTION Word relaxed_load(Word* word) {
#ifdef __CUDA_ARCH__
  return *static_cast<Word volatile*>(word);
#else
  return Kokkos::atomic_load(word);
#endif
}

}  // namespace sumac::detail
