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
  unsigned* locks;
  std::uint64_t count;
  std::uint64_t copies;

  /// Empty, once `exec` gets there.
  template <class Exec>
  static GlobalBins make(Exec const& exec, Workspace<Exec>& workspace, std::uint64_t count,
                         std::uint64_t copies) {
    constexpr std::size_t alignment =
        alignof(A) > tuning::cache_line ? alignof(A) : tuning::cache_line;
    std::size_t const value_bytes = round_up(saturated_bytes(count, copies * sizeof(A)), alignment);
    std::size_t const lock_bytes =
        Concurrent<A>::needs_lock ? saturated_bytes(count, copies * sizeof(unsigned)) : 0;
    std::byte* const memory =
        workspace.reserve(Area::values, alignment + value_bytes + lock_bytes, alignment);
    GlobalBins const bins{
        reinterpret_cast<std::int64_t*>(memory), reinterpret_cast<A*>(memory + alignment),
        reinterpret_cast<unsigned*>(memory + alignment + value_bytes), count, copies};
    for_each_index(exec, count * copies + 1, bins);
    return bins;
  }

  KOKKOS_FUNCTION void operator()(std::int64_t slot) const {
    if (static_cast<std::uint64_t>(slot) == count * copies) {
      *skipped = 0;
    } else {
      new (values + slot) A();
      if constexpr (Concurrent<A>::needs_lock) locks[slot] = 0;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION unsigned* lock(std::uint64_t slot) const {
    return Concurrent<A>::needs_lock ? locks + slot : nullptr;
  }

  KOKKOS_FORCEINLINE_FUNCTION void count_skipped(std::int64_t items) const {
    if (items != 0) Kokkos::atomic_add(skipped, items);
  }
};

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
