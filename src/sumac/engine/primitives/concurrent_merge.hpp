// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Merges into an accumulator that other threads are merging into as well.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <new>
#include <sumac/backend/intrinsics.hpp>
#include <sumac/base/atomics.hpp>
#include <sumac/reduction/accumulator_traits.hpp>
#include <sumac/reduction/invokers.hpp>
#include <sumac/reduction/merge_into.hpp>
#include <sumac/reduction/working_forms.hpp>
#include <type_traits>

namespace sumac::detail {

/// Whether an accumulator is one word, which can be replaced atomically.
template <class A>
inline constexpr bool is_one_word = std::is_trivially_copyable_v<A> && sizeof(A) == alignof(A) &&
                                    (sizeof(A) == 4 || sizeof(A) == 8);

/// Whether `Concurrent<A>` exists.
template <class A>
inline constexpr bool merges_atomically = is_one_word<leaf_of<A>> || HasAtomicForm<A>;

template <class A>
struct Concurrent {
  KOKKOS_FORCEINLINE_FUNCTION static void merge(A* into, A const& from) {
    using Word = std::conditional_t<sizeof(A) == 4, std::uint32_t, std::uint64_t>;
    auto* const word = reinterpret_cast<Word*>(into);
    for (Word seen = relaxed_load(word);;) {
      auto merged = Kokkos::bit_cast<A>(seen);
      merge_into(merged, from);
      auto const wanted = Kokkos::bit_cast<Word>(merged);
      // Most items change no minimum or maximum.
      if (wanted == seen) return;
      Word const found = detail::atomic_compare_exchange(word, seen, wanted);
      if (found == seen) return;
      seen = found;
    }
  }
};

/// A sum that one instruction of the hardware adds to, or an array of such.
template <class A>
concept AtomicSum = std::is_arithmetic_v<typename accumulator_traits<leaf_of<A>>::summand> &&
                    (sizeof(leaf_of<A>) == 4 || sizeof(leaf_of<A>) == 8);

template <AtomicSum A>
struct Concurrent<A> {
  KOKKOS_FORCEINLINE_FUNCTION static void merge(A* into, A const& from) {
    using Summand = typename accumulator_traits<A>::summand;
    detail::atomic_add(reinterpret_cast<Summand*>(into), Kokkos::bit_cast<Summand>(from));
  }
};

template <HasAtomicForm A>
struct Concurrent<A> : accumulator_traits<A>::atomic_form {
  static_assert(AtomicForm<typename accumulator_traits<A>::atomic_form, A>);
};

template <class A, std::size_t N>
struct Concurrent<Kokkos::Array<A, N>> {
  KOKKOS_FORCEINLINE_FUNCTION static void merge(Kokkos::Array<A, N>* into,
                                                Kokkos::Array<A, N> const& from) {
    for (std::size_t k = 0; k != N; ++k) Concurrent<A>::merge(&(*into)[k], from[k]);
  }
};

/// Makes an empty value in raw memory, which other threads may then merge into.
template <class A>
KOKKOS_FORCEINLINE_FUNCTION void clear_for_atomics(A* value) {
  if constexpr (!HasAtomicForm<A>) {
    new (value) A();
  } else if constexpr (is_kokkos_array<A>) {
    for (std::size_t k = 0; k != A::size(); ++k) clear_for_atomics(value->data() + k);
  } else {
    Concurrent<A>::clear(value);
  }
}

/// Adds an item to a value that other threads add to as well.
template <class Backend, class A, class Item>
KOKKOS_FORCEINLINE_FUNCTION void add_concurrently(A* into, Item const& item) {
  if constexpr (is_kokkos_array<A> && requires { requires A::size() == Item::size(); }) {
    for (std::size_t k = 0; k != A::size(); ++k) add_concurrently<Backend>(&(*into)[k], item[k]);
  } else if constexpr (requires { Concurrent<A>::add(into, item); }) {
    Concurrent<A>::add(into, item);
  } else {
    A single{};
    AddReturned<void>::add<Backend>(single, item);
    Concurrent<A>::merge(into, single);
  }
}

}  // namespace sumac::detail
