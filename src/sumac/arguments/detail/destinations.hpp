// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The addresses that a reduction's results go to, and whether the kernel or the host writes them.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <array>
#include <cstddef>
#include <sumac/arguments/detail/slots.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/copy_bytes.hpp>
#include <sumac/base/profiling.hpp>
#include <sumac/base/tuple.hpp>
#include <sumac/reduction/combiner.hpp>
#include <type_traits>
#include <utility>
#include <vector>

namespace sumac::detail {

/// Stands for the execution space where every destination is on the host, and Kokkos need not run.
struct NoInstance {};

/// Stores element `i` of one part of a value. A `Slot` is that part's type, what its `value()`
/// returns, or `Merging` of either.
template <class Part, class Slot, class T>
KOKKOS_FORCEINLINE_FUNCTION void store_element([[maybe_unused]] Part const& part, Slot* slots,
                                               T const* value, std::size_t i,
                                               [[maybe_unused]] Alarm const& alarm) {
  if constexpr (!std::is_same_v<Slot, Merging<T>>) {
    store_output(slots[i], value[i], alarm);
  } else if constexpr (Part::joins_by_element) {
    SingleCombiner<T>{}.join(&slots[i].held, value + i);
  } else {
    if (i == 0) part.join(&slots->held, value);
  }
}

/// Where one result goes.
template <class Slot, class MemorySpace = Kokkos::HostSpace>
struct Destination {
  static constexpr bool host_accessible = can_access<Kokkos::HostSpace, MemorySpace>;

  /// What a kernel on `Exec` stores a `T` as. One that cannot write here need not know.
  template <class Exec, class T>
  using slot_for = std::conditional_t<can_access<Exec, MemorySpace>, Slot, T>;

  Slot* address = nullptr;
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

  template <class Exec, class Part, class T>
  void store([[maybe_unused]] Call const& call, [[maybe_unused]] Exec const& exec, Part const& part,
             T const* value) const {
    std::size_t const length = part.length();
    if constexpr (host_accessible && std::is_same_v<Slot, T>) {
      for (std::size_t i = 0; i < length; ++i) address[i] = value[i];
    } else if constexpr (host_accessible) {
      Fault fault;
      for (std::size_t i = 0; i < length; ++i) store_element(part, address, value, i, {&fault});
      if constexpr (may_overflow<T, Slot>) {
        if (fault) fault.fail(call);
      }
    } else if constexpr (std::is_same_v<Slot, T>) {
      copy<MemorySpace, Kokkos::HostSpace>(exec, address, value, length);
    } else {
      constexpr std::size_t fit_stack = (16 << 10) / sizeof(Slot);
      std::array<Slot, (Part::is_array || fit_stack == 0 ? fit_stack : 1)> few{};
      std::vector<Slot> many(length > few.size() ? length : 0);
      Slot* const staged = many.empty() ? few.data() : many.data();
      if (is_merging<Slot>) copy<Kokkos::HostSpace, MemorySpace>(exec, staged, address, length);
      Destination<Slot>{staged}.store(call, exec, part, value);
      copy<MemorySpace, Kokkos::HostSpace>(exec, address, staged, length);
    }
  }

 private:
  template <class To, class From, class Exec>
  static void copy(Exec const& exec, Slot* to, Slot const* from, std::size_t length) {
    detail::copy_bytes<To, From>(exec, to, from, length * sizeof(Slot));
    fence(exec);
  }
};

/// The same place, for a call that merges into it.
template <class T, class MemorySpace>
Destination<Merging<T>, MemorySpace> merging(Destination<T, MemorySpace> const& plain) {
  return {reinterpret_cast<Merging<T>*>(plain.address), plain.read_on_return, plain.unvouched};
}

/// For each result, the address at which the kernel writes it, or null.
template <std::size_t Count>
using DeviceAddresses = Kokkos::Array<void*, Count>;

template <class Combiner, std::size_t I>
using part_value = typename part_of<Combiner, I>::value_type;

/// The combiner `Base`, which also tells a kernel what each part is stored as.
template <class Base, class... Slots>
struct Storing : Base {
  using slots = Tuple<Slots*...>;
};

template <class Combiner>
concept NamesSlots = requires { typename Combiner::slots; };

template <class Indices, class... Each>
struct DestinationList;

/// Where the results of one call go: one destination for each part of its combiner, or none.
template <std::size_t... Is, class... Each>
struct DestinationList<std::index_sequence<Is...>, Each...> {
  Tuple<Each...> items;

  /// Whether a kernel on `Exec` just assigns the parts of a value to those that it writes.
  template <class Exec, class Combiner>
  static constexpr bool assigned =
      (std::is_same_v<typename Each::template slot_for<Exec, part_value<Combiner, Is>>,
                      part_value<Combiner, Is>> &&
       ...);

  /// Whether it may find that a part does not fit where it goes.
  template <class Exec, class Combiner>
  static constexpr bool needs_alarm =
      (may_overflow<part_value<Combiner, Is>,
                    typename Each::template slot_for<Exec, part_value<Combiner, Is>>> ||
       ...);

  template <class Exec, class Combiner>
  using storing =
      Storing<Combiner, typename Each::template slot_for<Exec, part_value<Combiner, Is>>...>;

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
  void store([[maybe_unused]] Call const& call, [[maybe_unused]] Exec const& exec,
             [[maybe_unused]] Combiner const& combiner,
             [[maybe_unused]] typename Combiner::value_type const* value) const {
    (element<Is>(items).store(call, exec, combiner.template part<Is>(),
                              Combiner::template slice<Is>(value)),
     ...);
  }

  /// Stores the parts that the kernel did not write.
  template <class Exec, class Combiner>
  void store_rest([[maybe_unused]] Call const& call, [[maybe_unused]] Exec const& exec,
                  [[maybe_unused]] Combiner const& combiner,
                  [[maybe_unused]] typename Combiner::value_type const* value) const {
    ((element<Is>(items).template written_by<Exec>()
          ? void()
          : element<Is>(items).store(call, exec, combiner.template part<Is>(),
                                     Combiner::template slice<Is>(value))),
     ...);
  }
};

template <class... Each>
using DestinationsFor = DestinationList<std::index_sequence_for<Each...>, Each...>;

template <class... Each>
DestinationsFor<Each...> make_destinations(Each const&... destinations) {
  return {{{destinations}...}};
}

/// The combiner to launch with: `combiner` itself, unless a kernel on `Exec` merges into one of
/// these destinations or converts for it. So plain results do not pay for either.
template <class Exec, class Combiner, class Destinations>
decltype(auto) combiner_for(Combiner const& combiner, Destinations const&) {
  if constexpr (NamesSlots<Combiner> || Destinations::template assigned<Exec, Combiner>) {
    return combiner;
  } else {
    return typename Destinations::template storing<Exec, Combiner>{combiner};
  }
}

/// Sends each part of a reduction to its place in `value`, on the host.
template <class Combiner, std::size_t... Is>
auto destinations_within(typename Combiner::value_type* value, std::index_sequence<Is...>) {
  return make_destinations(
      Destination<std::remove_pointer_t<decltype(Combiner::template slice<Is>(value))>>{
          Combiner::template slice<Is>(value)}...);
}

/// A result that the kernels of `Exec` write, in its workspace.
template <class Exec, class T>
auto left_in_workspace(T* address) {
  return make_destinations(Destination<T, typename Exec::memory_space>{address, false});
}

}  // namespace sumac::detail
