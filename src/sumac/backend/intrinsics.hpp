// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/base/atomics.hpp>
#include <type_traits>

namespace sumac::detail {

/// Keeps the loads above it from sinking to their uses, where nvcc would put them to save
/// registers.
KOKKOS_FORCEINLINE_FUNCTION void issue_loads() {
#ifdef __CUDA_ARCH__
  __syncwarp(__activemask());
#endif
}

/// The lanes in whose `word` the given `bit` is as in this one's. All lanes of the warp call it.
template <class Block>
KOKKOS_FORCEINLINE_FUNCTION auto lanes_agreeing([[maybe_unused]] Block const& block, unsigned word,
                                                unsigned bit) {
#ifdef __CUDA_ARCH__
  // nvcc makes six instructions of the lines below, and three of these.
  unsigned lanes = 0;
  asm volatile(
      "{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0;"
      "  vote.sync.ballot.b32 %0, set, -1; @!set not.b32 %0, %0; }"
      : "=&r"(lanes)
      : "r"(word), "r"(bit));
  return lanes;
#else
  auto const with_bit = block.vote((word & bit) != 0);
  return (word & bit) != 0 ? with_bit : ~with_bit;
#endif
}

/// Adds to a number that other threads add to. NVIDIA's shared memory has an instruction for that
/// in 32 bits but not in 64, so there an integer goes by halves, and mostly needs only the lower.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void atomic_add(T* into, T x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
    auto const bits = static_cast<unsigned long long>(x);
    if (!__isShared(into)) {
      ::atomicAdd(reinterpret_cast<unsigned long long*>(into), bits);
      return;
    }
    auto* const halves = reinterpret_cast<unsigned*>(into);
    auto const low = static_cast<unsigned>(bits);
    unsigned const carry = ::atomicAdd(halves, low) + low < low ? 1 : 0;
    if (unsigned const high = static_cast<unsigned>(bits >> 32) + carry; high != 0)
      ::atomicAdd(halves + 1, high);
  } else
#endif
  {
    detail::atomic_fetch_add(into, x);
  }
}

/// An atomic load that orders nothing else. Kokkos's own can be a compare-and-swap, on the host as
/// on a GPU, which makes all threads that read one word take turns.
template <class Word>
KOKKOS_FORCEINLINE_FUNCTION Word relaxed_load(Word* word) {
#ifdef __CUDA_ARCH__
  return *static_cast<Word volatile*>(word);
#elif defined(__HIP_DEVICE_COMPILE__)
  return __hip_atomic_load(word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
#elif defined(__SYCL_DEVICE_ONLY__)
  return RelaxedRef<Word>(*word).load();
#else
  return __atomic_load_n(word, __ATOMIC_RELAXED);
#endif
}

template <class Word>
KOKKOS_FORCEINLINE_FUNCTION void relaxed_store(Word* word, Word x) {
#ifdef __CUDA_ARCH__
  *static_cast<Word volatile*>(word) = x;
#elif defined(__HIP_DEVICE_COMPILE__)
  __hip_atomic_store(word, x, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
#elif defined(__SYCL_DEVICE_ONLY__)
  RelaxedRef<Word>(*word).store(x);
#else
  __atomic_store_n(word, x, __ATOMIC_RELAXED);
#endif
}

/// Between two looks at a word that another block will write.
KOKKOS_FORCEINLINE_FUNCTION void pause([[maybe_unused]] unsigned nanoseconds) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  __nanosleep(nanoseconds);
#elif defined(__HIP_DEVICE_COMPILE__)
  // Takes only a constant, in units of 64 cycles.
  __builtin_amdgcn_s_sleep(2);
#endif
}

/// Takes a lock that is 0 while it is free. Kokkos offers only full fences, which on CUDA cost more
/// than acquiring and releasing.
KOKKOS_FORCEINLINE_FUNCTION bool try_lock(unsigned* lock) {
  unsigned before = 0;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  asm volatile("atom.acquire.gpu.exch.b32 %0, [%1], 1;" : "=r"(before) : "l"(lock) : "memory");
#else
  before = Kokkos::atomic_compare_exchange(lock, 0U, 1U);
  if (before == 0) Kokkos::memory_fence();
#endif
  return before == 0;
}

KOKKOS_FORCEINLINE_FUNCTION void unlock(unsigned* lock) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  asm volatile("st.release.gpu.b32 [%0], 0;" : : "l"(lock) : "memory");
#else
  Kokkos::memory_fence();
  Kokkos::atomic_store(lock, 0U);
#endif
}

/// For an accumulator's `block_form`. On CUDA it tells code that is out of line where the word is.
struct SharedAtomics {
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
    return detail::atomic_fetch_add(into, x);
#endif
  }
};

}  // namespace sumac::detail
