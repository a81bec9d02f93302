// SPDX-License-Identifier: BSD-3-Clause
#pragma once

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

/// Adds to the pointer, where a cast from an integer would hide its address space from the
/// compiler.
KOKKOS_FORCEINLINE_FUNCTION std::byte* align_up(std::byte* address, std::size_t alignment) {
  return address + (-reinterpret_cast<std::uintptr_t>(address) & (alignment - 1));
}

/// Values in raw memory, a fixed number of bytes apart.
template <class T>
struct Slots {
  std::byte* first = nullptr;
  std::size_t stride = 0;

  KOKKOS_FORCEINLINE_FUNCTION T* operator[](std::size_t slot) const {
    return reinterpret_cast<T*>(first + slot * stride);
  }
};

}  // namespace sumac::detail
