// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>

namespace sumac::detail {

/// Queues a copy from the memory space `From` to `To`. It goes as bytes, since for each element
/// type Kokkos compiles kernels, which takes minutes for a wide one.
template <class To, class From, class Exec>
void copy_bytes(Exec const& exec, void* to, void const* from, std::size_t bytes) {
  Kokkos::deep_copy(exec,
                    Kokkos::View<char*, To, Kokkos::MemoryUnmanaged>(static_cast<char*>(to), bytes),
                    Kokkos::View<char const*, From, Kokkos::MemoryUnmanaged>(
                        static_cast<char const*>(from), bytes));
}

}  // namespace sumac::detail
