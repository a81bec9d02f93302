// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Merges into an accumulator that other threads are merging into as well.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/accumulators/exact_sum.hpp>
#include <sumac/accumulators/sum.hpp>
#include <sumac/backend/intrinsics.hpp>
#include <sumac/core/unroll.hpp>
#include <type_traits>

namespace sumac::detail {

/// Calls `work()` under a lock that starts as 0. The work is done inside the loop, where the
/// volatile flag keeps it, so that lanes which run in lockstep do not starve the holder.
template <class Work>
KOKKOS_FORCEINLINE_FUNCTION void with_lock(unsigned* lock, Work const& work) {
  for (bool volatile done = false; !done;) {
    if (Kokkos::atomic_compare_exchange(lock, 0U, 1U) != 0) continue;
    Kokkos::memory_fence();
    work();
    Kokkos::memory_fence();
    Kokkos::atomic_store(lock, 0U);
    done = true;
  }
}

/// A value of one word is replaced atomically, and any other is locked.
template <class A>
struct Concurrent {
  static constexpr bool needs_lock = sizeof(A) != alignof(A) || (sizeof(A) != 4 && sizeof(A) != 8);

  KOKKOS_FORCEINLINE_FUNCTION static void merge(A* into, [[maybe_unused]] unsigned* lock,
                                                A const& from) {
    if constexpr (needs_lock) {
      with_lock(lock, [&] { into->merge(from); });
    } else {
      using Word = std::conditional_t<sizeof(A) == 4, std::uint32_t, std::uint64_t>;
      auto* const word = reinterpret_cast<Word*>(into);
      for (Word seen = Kokkos::atomic_load(word);;) {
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

template <class T>
  requires(std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8))
struct Concurrent<Sum<T>> {
  static constexpr bool needs_lock = false;

  KOKKOS_FORCEINLINE_FUNCTION static void merge(Sum<T>* into, unsigned*, Sum<T> const& from) {
    detail::atomic_add(reinterpret_cast<T*>(into), from.value());
  }
};

/// Digits may wrap around: the thread that sees one do so gives the difference to the next. Such a
/// sum is fit only to be merged into another.
template <FloatOrDouble T>
struct Concurrent<ExactSum<T>> {
  using Digits = ExactDigits<T>;
  static constexpr bool needs_lock = false;

  template <std::convertible_to<T> X>
    requires(!WiderThan<X, T> || sizeof(T) == 8)
  KOKKOS_FORCEINLINE_FUNCTION static void add(ExactSum<T>* into, X const& item) {
    auto const add_term = [into](T x) {
      auto const term = Digits::term_of(x);
      add_word(words_of(*into), term.digit, term.low);
      add_word(words_of(*into), term.digit + 1, term.high);
      add_flags(into, Digits::flags_of(x));
    };
    if constexpr (WiderThan<X, T>) {
      for_each_piece(item, add_term);
    } else {
      add_term(converted<T>(item));
    }
  }

  KOKKOS_FUNCTION static void merge(ExactSum<T>* into, unsigned*, ExactSum<T> const& from) {
    SUMAC_DETAIL_UNROLL(1)
    for (unsigned digit = 0; digit < Digits::digits; ++digit)
      add_word(words_of(*into), digit, words_of(from)[digit]);
    add_flags(into, words_of(from)[Digits::digits]);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static void add_word(std::int64_t* words, unsigned digit,
                                                   std::int64_t addend) {
    constexpr std::int64_t wrap = std::int64_t{1} << (64 - Digits::base_bits);
    SUMAC_DETAIL_UNROLL(1)
    for (; addend != 0 && digit < Digits::digits; ++digit) {
      auto const step = static_cast<std::uint64_t>(addend);
      std::uint64_t const before =
          Kokkos::atomic_fetch_add(reinterpret_cast<std::uint64_t*>(words + digit), step);
      std::uint64_t const after = before + step;
      if (((before ^ after) & (step ^ after)) >> 63 == 0) return;
      addend = addend > 0 ? wrap : -wrap;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static void add_flags(ExactSum<T>* into, std::int64_t flags) {
    if (flags != 0) Kokkos::atomic_or(words_of(*into) + Digits::digits, flags);
  }
};

}  // namespace sumac::detail
