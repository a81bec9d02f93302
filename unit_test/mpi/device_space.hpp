// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Memory that Sumac must treat as a device's: the real thing on a GPU, and a stand-in elsewhere.

#include <Kokkos_Core.hpp>
#include <sumac/mpi.hpp>
#include <type_traits>
#include <vector>

#include "../support/common.hpp"

namespace test {

struct PretendDeviceSpace : Kokkos::HostSpace {
  using memory_space = PretendDeviceSpace;
  using device_type = Kokkos::Device<execution_space, memory_space>;
};

using DeviceSpace = std::conditional_t<on_gpu, Exec::memory_space, PretendDeviceSpace>;

template <class T>
Kokkos::View<T*, DeviceSpace, Kokkos::MemoryUnmanaged> as_device(Kokkos::View<T*> const& view) {
  return Kokkos::View<T*, DeviceSpace, Kokkos::MemoryUnmanaged>(view.data(), view.size());
}

/// What an allreduce in device memory makes of this rank's elements.
template <class T, class... Op>
std::vector<T> allreduced(std::vector<T> const& mine, Op const&... op) {
  auto const view = to_device(mine);
  sumac::mpi::allreduce(Exec(), MPI_COMM_WORLD, as_device(view), op...);
  return to_vector(view);
}

}  // namespace test

// Kokkos has no public way to describe a memory space.
template <>
struct Kokkos::Impl::MemorySpaceAccess<Kokkos::HostSpace, test::PretendDeviceSpace> {
  static constexpr bool assignable = false;
  static constexpr bool accessible = true;
  static constexpr bool deepcopy = true;
};
