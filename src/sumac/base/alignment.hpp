// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Rounding of sizes and addresses, and arrays of values in raw memory.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>

namespace sumac::detail {

template <class Integer>
KOKKOS_FUNCTION constexpr Integer divide_up(Integer size, Integer unit) {
  return size / unit + (size % unit != 0 ? 1 : 0);
}

KOKKOS_FUNCTION constexpr std::size_t round_up(std::size_t size, std::size_t unit) {
  return divide_up(size, unit) * unit;
}

/// The first address from this one that has the alignment, a power of two. It adds to the pointer,
/// because a cast from an integer would hide from the compiler which kind of memory that is.
KOKKOS_FORCEINLINE_FUNCTION std::byte* align_up(std::byte* address, std::size_t alignment) {
  return address + (-reinterpret_cast<std::uintptr_t>(address) & (alignment - 1));
}

/// An array of values in raw memory, `stride` bytes apart. A slot is the place of one value.
template <class T>
struct Slots {
  std::byte* first = nullptr;
  std::size_t stride = 0;

  KOKKOS_FORCEINLINE_FUNCTION T* operator[](std::size_t slot) const {
    return reinterpret_cast<T*>(first + slot * stride);
  }
};

}  // namespace sumac::detail
