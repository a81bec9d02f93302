// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What the back ends share in a reduction into bins.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <new>
#include <sumac/backend/workspace.hpp>
#include <sumac/core/alignment.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/invokers.hpp>
#include <sumac/engine/axes/domain.hpp>
#include <sumac/engine/primitives/concurrent_merge.hpp>
#include <sumac/engine/primitives/for_each.hpp>
#include <sumac/planning/tuning.hpp>
#include <type_traits>

namespace sumac::detail {

/// Numbers the bins in row-major order.
template <std::size_t Rank>
struct BinNumbers {
  static constexpr std::uint64_t outside = ~std::uint64_t{0};

  /// The last dimension first.
  Axes<Rank> box;

  template <class Bin>
  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t operator()(Bin const& bin) const {
    // A negative bin becomes too large.
    if constexpr (std::is_integral_v<Bin> && Rank == 1) {
      return static_cast<std::uint64_t>(bin) < box.count ? static_cast<std::uint64_t>(bin)
                                                         : outside;
    } else if constexpr (is_kokkos_array<Bin> && requires {
                           requires Bin::size() ==
                                        Rank&& std::is_integral_v<typename Bin::value_type>;
                         }) {
      std::uint64_t number = 0;
      bool inside = true;
      for (std::size_t d = 0; d < Rank; ++d) {
        inside &= static_cast<std::uint64_t>(bin[d]) < box.extent[Rank - 1 - d];
        number = number * box.extent[Rank - 1 - d] + static_cast<std::uint64_t>(bin[d]);
      }
      return inside ? number : outside;
    } else {
      static_assert(never<Bin>,
                    "Sumac: a bin is an integer, or a Kokkos::Array with one for each dimension of "
                    "the output. Turn a coordinate into one with UniformEdges or its kin.");
      return outside;
    }
  }
};

/// Copies of the bins in global memory, one after another, with a count of the items skipped.
template <class A>
struct GlobalBins {
  std::int64_t* skipped;
  A* values;
  /// Further memory of the call: a GPU's locks, or the host's batches of items.
  std::byte* spare;
  /// The values of one copy: the bins, and on the host some padding.
  std::uint64_t count;
  std::uint64_t copies;

  /// Uninitialised. A single copy lies at `out`, unless that is null.
  template <class Exec>
  static GlobalBins reserve(Workspace<Exec>& workspace, std::uint64_t count, std::uint64_t copies,
                            std::size_t spare_bytes = 0, A* out = nullptr) {
    constexpr std::size_t alignment =
        alignof(A) > tuning::cache_line ? alignof(A) : tuning::cache_line;
    bool const in_place = out != nullptr && copies == 1;
    std::size_t const value_bytes =
        in_place ? 0 : round_up(saturated_bytes(count, copies * sizeof(A)), alignment);
    std::byte* const memory =
        workspace.reserve(Area::values, alignment + value_bytes + spare_bytes, alignment);
    return {reinterpret_cast<std::int64_t*>(memory),
            in_place ? out : reinterpret_cast<A*>(memory + alignment),
            memory + alignment + value_bytes, count, copies};
  }

  /// Zeroes `skipped`, and empties the first so many copies, once `exec` gets there.
  template <class Exec>
  void clear(Exec const& exec, std::uint64_t emptied) const {
    GlobalBins const part{skipped, values, spare, count, emptied};
    for_each_index(exec, threads_to_store(count * emptied), part);
  }

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    if (thread == 0) *skipped = 0;
    for (std::uint64_t slot = thread; slot < count * copies;
         slot += threads_to_store(count * copies)) {
      new (values + slot) A();
      if constexpr (Concurrent<A>::needs_lock) *lock(slot) = 0;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION unsigned* lock(std::uint64_t slot) const {
    return Concurrent<A>::needs_lock ? reinterpret_cast<unsigned*>(spare) + slot : nullptr;
  }

  KOKKOS_FORCEINLINE_FUNCTION void count_skipped(std::int64_t items) const {
    if (items != 0) Kokkos::atomic_add(skipped, items);
  }
};

/// An item that waits for its bin. `add_to(value)` adds it.
template <class Bin, class AddTo>
struct Binned {
  Bin bin;
  AddTo add_to;
};

/// Keeps the indices only for an accumulator that wants them.
template <class Backend, class A, class Bin, class Item, class... Indices>
KOKKOS_FORCEINLINE_FUNCTION auto binned(Bin bin, Item const& item,
                                        [[maybe_unused]] Indices... indices) {
  if constexpr (Locating<A> || sizeof...(Indices) == 0) {
    auto const add_to = [item, indices...](A& value) {
      AddReturned<void>::add<Backend>(value, item, indices...);
    };
    return Binned<Bin, decltype(add_to)>{bin, add_to};
  } else {
    return binned<Backend, A>(bin, item);
  }
}

/// Adds an item to a value that other threads add to as well.
template <class Backend, class A, class Item, class... Indices>
KOKKOS_FORCEINLINE_FUNCTION void add_concurrently(A* into, [[maybe_unused]] unsigned* lock,
                                                  Item const& item, Indices const&... indices) {
  if constexpr (Concurrent<A>::needs_lock) {
    with_lock(lock, [&] { AddReturned<void>::add<Backend>(*into, item, indices...); });
  } else if constexpr (requires { Concurrent<A>::add(into, item); }) {
    Concurrent<A>::add(into, item);
  } else {
    A single{};
    AddReturned<void>::add<Backend>(single, item, indices...);
    Concurrent<A>::merge(into, lock, single);
  }
}

template <class A, std::size_t Rank, class Pair>
KOKKOS_FORCEINLINE_FUNCTION auto as_bin_and_item([[maybe_unused]] Pair const& pair) {
  if constexpr (requires {
                  pair.first;
                  pair.second;
                }) {
    return pair;
  } else {
    static_assert(never<Pair>,
                  "Sumac: the function of reduce_bins must return Kokkos::pair{bin, what to add}.");
    return Kokkos::pair<Kokkos::Array<int, Rank>, A>();
  }
}

}  // namespace sumac::detail
