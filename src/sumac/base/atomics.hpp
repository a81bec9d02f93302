// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Relaxed atomics on words that may lie in a block's shared memory. Kokkos's own will not do there.
// On SYCL they name the global address space for NVIDIA's GPUs, and lose the update. On CUDA they
// hide from the compiler that an address is shared.

#include <Kokkos_Core.hpp>
#include <cstdint>

namespace sumac::detail {

#ifdef __SYCL_DEVICE_ONLY__
template <class Word>
using RelaxedRef = sycl::atomic_ref<Word, sycl::memory_order::relaxed, sycl::memory_scope::device,
                                    sycl::access::address_space::generic_space>;
#endif

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T atomic_fetch_add(T* into, T x) {
#ifdef __SYCL_DEVICE_ONLY__
  return RelaxedRef<T>(*into).fetch_add(x);
#else
#ifdef __CUDA_ARCH__
  if constexpr (requires { ::atomicAdd(into, x); }) {
    return ::atomicAdd(into, x);
  } else
#endif
  {
    return Kokkos::atomic_fetch_add(into, x);
  }
#endif
}

/// Whether an addition overflowed, if both are read as signed. An atomic returns `before`.
KOKKOS_FORCEINLINE_FUNCTION bool wraps(std::uint64_t before, std::uint64_t addend) {
  std::uint64_t const after = before + addend;
  return ((before ^ after) & (addend ^ after)) >> 63 != 0;
}

/// For a word in global memory. On CUDA that spares a test of the address, which the compiler
/// cannot drop if the address has come from another lane.
KOKKOS_FORCEINLINE_FUNCTION std::uint64_t atomic_fetch_add_global(std::uint64_t* into,
                                                                  std::uint64_t x) {
#ifdef __CUDA_ARCH__
  std::uint64_t before = 0;
  asm volatile("atom.global.add.u64 %0, [%1], %2;"
               : "=l"(before)
               : "l"(__cvta_generic_to_global(into)), "l"(x));
  return before;
#else
  return Kokkos::atomic_fetch_add(into, x);
#endif
}

template <class Word>
KOKKOS_FORCEINLINE_FUNCTION void atomic_or(Word* into, Word bits) {
#ifdef __SYCL_DEVICE_ONLY__
  RelaxedRef<Word>(*into).fetch_or(bits);
#else
#ifdef __CUDA_ARCH__
  if constexpr (requires { ::atomicOr(into, bits); }) {
    ::atomicOr(into, bits);
  } else
#endif
  {
    Kokkos::atomic_or(into, bits);
  }
#endif
}

/// Returns what the word held.
template <class Word>
KOKKOS_FORCEINLINE_FUNCTION Word atomic_compare_exchange(Word* word, Word expected, Word wanted) {
#ifdef __SYCL_DEVICE_ONLY__
  RelaxedRef<Word>(*word).compare_exchange_strong(expected, wanted);
  return expected;
#else
  return Kokkos::atomic_compare_exchange(word, expected, wanted);
#endif
}

}  // namespace sumac::detail
