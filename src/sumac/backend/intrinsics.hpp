// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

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

/// For an accumulator's `block_form`. On CUDA it tells code that is out of line where the word is.
struct SharedAtomics {
  /// Lanes that enter `work` together leave it together. Those that a loop with atomics has parted
  /// would otherwise each go on alone.
  template <class Work>
  KOKKOS_FORCEINLINE_FUNCTION static void together(Work const& work) {
#ifdef __CUDA_ARCH__
    unsigned const lanes = __activemask();
    work();
    __syncwarp(lanes);
#else
    work();
#endif
  }

  KOKKOS_FORCEINLINE_FUNCTION static std::uint32_t fetch_add(std::uint32_t* into, std::uint32_t x) {
#ifdef __CUDA_ARCH__
    // With `__builtin_assume(__isShared(into))` instead, nvcc 13.0 drops code around the atomic.
    std::uint32_t before = 0;
    asm volatile("atom.shared.add.u32 %0, [%1], %2;"
                 : "=r"(before)
                 : "r"(static_cast<std::uint32_t>(__cvta_generic_to_shared(into))), "r"(x)
                 : "memory");
    return before;
#else
    return Kokkos::atomic_fetch_add(into, x);
#endif
  }
};

}  // namespace sumac::detail
