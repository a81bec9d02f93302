// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The addresses that a reduction's results go to, and whether the kernel or the host writes them.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <sumac/core/concepts.hpp>
#include <sumac/core/profiling.hpp>
#include <sumac/core/tuple.hpp>
#include <utility>

namespace sumac::detail {

/// Stands for the execution space where every destination is on the host, and Kokkos need not run.
struct NoInstance {};

/// Where one result goes.
template <class T, class MemorySpace = Kokkos::HostSpace>
struct Destination {
  static constexpr bool host_accessible = can_access<Kokkos::HostSpace, MemorySpace>;

  T* address = nullptr;
  /// Whether the caller may read it from the host on return, with no fence.
  bool read_on_return = host_accessible;
  /// Whether the address came as a raw pointer or an unmanaged View, and so might not lie in
  /// `MemorySpace`.
  bool unvouched = false;

  /// Whether a kernel on `Exec` writes it. Otherwise the host waits for the value and stores it.
  template <class Exec>
  [[nodiscard]] bool written_by() const {
    return can_access<Exec, MemorySpace> && !read_on_return;
  }

  template <class Exec>
  void store([[maybe_unused]] Exec const& exec, T const* value, std::size_t length) const {
    if constexpr (host_accessible) {
      for (std::size_t i = 0; i < length; ++i) address[i] = value[i];
    } else {
      Kokkos::deep_copy(
          exec, Kokkos::View<T*, MemorySpace, Kokkos::MemoryUnmanaged>(address, length),
          Kokkos::View<T const*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>(value, length));
      fence(exec);
    }
  }
};

/// For each result, the address at which the kernel writes it, or null.
template <std::size_t Count>
using DeviceAddresses = Kokkos::Array<void*, Count>;

template <class Indices, class... Each>
struct DestinationList;

/// Where the results of one call go: one destination for each part of its combiner, or none.
template <std::size_t... Is, class... Each>
struct DestinationList<std::index_sequence<Is...>, Each...> {
  Tuple<Each...> items;

  template <class Visit>
  void for_each([[maybe_unused]] Visit const& visit) const {
    (visit(element<Is>(items)), ...);
  }

  /// Whether the host must wait for the value, to store some result itself.
  template <class Exec>
  [[nodiscard]] bool need_host() const {
    return (!element<Is>(items).template written_by<Exec>() || ...);
  }

  template <class Exec, class Combiner>
  [[nodiscard]] DeviceAddresses<Combiner::part_indices::size()> device_addresses() const {
    return {
        (element<Is>(items).template written_by<Exec>() ? element<Is>(items).address : nullptr)...};
  }

  /// Gathers what the destinations, all on the host, now hold.
  template <class Combiner>
  void load(Combiner const& combiner, typename Combiner::value_type* value) const {
    (std::copy_n(element<Is>(items).address, combiner.length(),
                 Combiner::template slice<Is>(value)),
     ...);
  }

  /// Stores all of a value that is on the host.
  template <class Exec, class Combiner>
  void store([[maybe_unused]] Exec const& exec, [[maybe_unused]] Combiner const& combiner,
             [[maybe_unused]] typename Combiner::value_type const* value) const {
    (element<Is>(items).store(exec, Combiner::template slice<Is>(value), combiner.length()), ...);
  }

  /// Stores the parts that the kernel did not write.
  template <class Exec, class Combiner>
  void store_rest([[maybe_unused]] Exec const& exec, [[maybe_unused]] Combiner const& combiner,
                  [[maybe_unused]] typename Combiner::value_type const* value) const {
    ((element<Is>(items).template written_by<Exec>()
          ? void()
          : element<Is>(items).store(exec, Combiner::template slice<Is>(value), combiner.length())),
     ...);
  }
};

template <class... Each>
using DestinationsFor = DestinationList<std::index_sequence_for<Each...>, Each...>;

template <class... Each>
DestinationsFor<Each...> make_destinations(Each const&... destinations) {
  return {{{destinations}...}};
}

/// Sends each part of a reduction to its place in `value`, on the host.
template <class Combiner, std::size_t... Is>
auto destinations_within(typename Combiner::value_type* value, std::index_sequence<Is...>) {
  return make_destinations(
      Destination<std::remove_pointer_t<decltype(Combiner::template slice<Is>(value))>>{
          Combiner::template slice<Is>(value)}...);
}

}  // namespace sumac::detail
