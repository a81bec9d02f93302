// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Merges into an accumulator that other threads are merging into as well.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/backend/intrinsics.hpp>
#include <sumac/base/atomics.hpp>
#include <sumac/reduction/accumulator_traits.hpp>
#include <sumac/reduction/invokers.hpp>
#include <type_traits>

namespace sumac::detail {

/// Whether an accumulator is one word, which can be replaced atomically.
template <class A>
inline constexpr bool is_one_word = std::is_trivially_copyable_v<A> && sizeof(A) == alignof(A) &&
                                    (sizeof(A) == 4 || sizeof(A) == 8);

/// Whether `Concurrent<A>` exists.
template <class A>
inline constexpr bool merges_atomically =
    is_one_word<A> || !std::is_void_v<typename accumulator_traits<A>::atomic_form>;

template <class A>
struct Concurrent {
  KOKKOS_FORCEINLINE_FUNCTION static void merge(A* into, A const& from) {
    using Word = std::conditional_t<sizeof(A) == 4, std::uint32_t, std::uint64_t>;
    auto* const word = reinterpret_cast<Word*>(into);
    for (Word seen = relaxed_load(word);;) {
      auto merged = Kokkos::bit_cast<A>(seen);
      merged.merge(from);
      auto const wanted = Kokkos::bit_cast<Word>(merged);
      // Most items change no minimum or maximum.
      if (wanted == seen) return;
      Word const found = detail::atomic_compare_exchange(word, seen, wanted);
      if (found == seen) return;
      seen = found;
    }
  }
};

/// A sum that one instruction of the hardware adds to.
template <class A>
concept AtomicSum = std::is_arithmetic_v<typename accumulator_traits<A>::summand> &&
                    (sizeof(A) == 4 || sizeof(A) == 8);

template <AtomicSum A>
struct Concurrent<A> {
  KOKKOS_FORCEINLINE_FUNCTION static void merge(A* into, A const& from) {
    using Summand = typename accumulator_traits<A>::summand;
    detail::atomic_add(reinterpret_cast<Summand*>(into), Kokkos::bit_cast<Summand>(from));
  }
};

template <class A>
  requires(!std::is_void_v<typename accumulator_traits<A>::atomic_form>)
struct Concurrent<A> : accumulator_traits<A>::atomic_form {};

/// Adds an item to a value that other threads add to as well.
template <class Backend, class A, class Item>
KOKKOS_FORCEINLINE_FUNCTION void add_concurrently(A* into, Item const& item) {
  if constexpr (requires { Concurrent<A>::add(into, item); }) {
    Concurrent<A>::add(into, item);
  } else {
    A single{};
    AddReturned<void>::add<Backend>(single, item);
    Concurrent<A>::merge(into, single);
  }
}

}  // namespace sumac::detail
