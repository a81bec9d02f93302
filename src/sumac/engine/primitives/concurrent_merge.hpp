// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Merges into an accumulator that other threads are merging into as well.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/backend/intrinsics.hpp>
#include <sumac/core/accumulator_traits.hpp>
#include <type_traits>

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

/// A value of one word is replaced atomically, and any other is locked.
template <class A>
struct Concurrent {
  static constexpr bool needs_lock = sizeof(A) != alignof(A) ||
                                     (sizeof(A) != 4 && sizeof(A) != 8) ||
                                     !std::is_trivially_copyable_v<A>;

  KOKKOS_FORCEINLINE_FUNCTION static void merge(A* into, [[maybe_unused]] unsigned* lock,
                                                A const& from) {
    if constexpr (needs_lock) {
      with_lock(lock, [&] { into->merge(from); });
    } else {
      using Word = std::conditional_t<sizeof(A) == 4, std::uint32_t, std::uint64_t>;
      auto* const word = reinterpret_cast<Word*>(into);
      for (Word seen = relaxed_load(word);;) {
        auto merged = Kokkos::bit_cast<A>(seen);
        merged.merge(from);
        auto const wanted = Kokkos::bit_cast<Word>(merged);
        // Most items change no minimum or maximum.
        if (wanted == seen) return;
        Word const found = Kokkos::atomic_compare_exchange(word, seen, wanted);
        if (found == seen) return;
        seen = found;
      }
    }
  }
};

/// A sum that one instruction of the hardware adds to.
template <class A>
concept AtomicSum = std::is_arithmetic_v<typename accumulator_traits<A>::summand> &&
                    (sizeof(A) == 4 || sizeof(A) == 8);

template <AtomicSum A>
struct Concurrent<A> {
  static constexpr bool needs_lock = false;

  KOKKOS_FORCEINLINE_FUNCTION static void merge(A* into, unsigned*, A const& from) {
    using Summand = typename accumulator_traits<A>::summand;
    detail::atomic_add(reinterpret_cast<Summand*>(into), Kokkos::bit_cast<Summand>(from));
  }
};

template <class A>
  requires(!std::is_void_v<typename accumulator_traits<A>::atomic_form>)
struct Concurrent<A> : accumulator_traits<A>::atomic_form {
  static constexpr bool needs_lock = false;

  KOKKOS_FORCEINLINE_FUNCTION static void merge(A* into, unsigned*, A const& from) {
    accumulator_traits<A>::atomic_form::merge(into, from);
  }
};

}  // namespace sumac::detail
