// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The elements of a View in a collective, and the kind of memory that they lie in.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/arguments/detail/destinations.hpp>
#include <sumac/base/strided.hpp>
#include <type_traits>

namespace sumac::detail {

enum class Memory : std::uint8_t { host, device, managed };

/// The kind of memory in a memory space. It goes by type, not by accessibility: on some APUs the
/// host can read device memory and MPI still cannot.
template <class Space>
inline constexpr Memory memory_of =
    std::disjunction_v<std::is_same<Space, Kokkos::HostSpace>,
                       std::is_same<Space, Kokkos::SharedHostPinnedSpace>>
        ? Memory::host
        : (std::is_same_v<Space, Kokkos::SharedSpace> ? Memory::managed : Memory::device);

/// A call on host ranges has no instance, and the calling thread does all its work.
template <class Exec>
inline constexpr bool has_instance = !std::is_same_v<Exec, NoInstance>;

/// The elements of the View that is sent, or of the one that receives.
template <class T>
struct Operand {
  Strided<T, most_axes> elements;
  Memory memory;
  bool exec_can_access;
};

}  // namespace sumac::detail
