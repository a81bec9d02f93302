// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Copies a run of a View's elements to or from a dense buffer.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/backend/selection.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/profiling.hpp>
#include <sumac/base/strided.hpp>
#include <sumac/engine/primitives/for_each.hpp>
#include <sumac/planning/tuning/host.hpp>

namespace sumac::detail {

enum class Packing : std::uint8_t { pack, unpack };

/// Elements move as bytes, so a device can pack types that it cannot compute with.
template <std::size_t Size, std::size_t Alignment>
struct Packer {
  struct alignas(Alignment) Element {
    std::byte bytes[Size];
  };

  Strided<Element, most_axes> elements;
  Packing direction;
  std::uint64_t first;
  std::uint64_t count;
  /// The elements that one call copies.
  std::uint64_t run;
  Element* buffer;

  KOKKOS_FUNCTION void operator()(std::uint64_t piece) const {
    std::uint64_t const row = elements.extent[0];
    std::uint64_t const end = Kokkos::min(count, (piece + 1) * run);
    for (std::uint64_t i = piece * run; i < end;) {
      std::uint64_t const row_end = run == 1 ? end : Kokkos::min(end, i + row - (first + i) % row);
      for (Element* loose = elements.address(first + i); i < row_end;
           ++i, loose += elements.stride[0]) {
        (direction == Packing::pack ? buffer[i] : *loose) =
            direction == Packing::pack ? *loose : buffer[i];
      }
    }
  }
};

/// Queues the copy on `exec`, which can access `buffer`. If it cannot access the elements, they
/// and the buffer are on the host, and the calling thread copies them in their turn.
template <class T, class Exec>
void copy_run(Call const& call, Exec const& exec, Packing direction,
              Strided<T, most_axes> const& elements, bool exec_can_access, std::uint64_t first,
              std::uint64_t count, T* buffer) {
  if (count == 0) return;
  if (elements.contiguous() && exec_can_access) {
    void* const address = elements.data + first;
    bool const packs = direction == Packing::pack;
    return backend_for<Exec>::copy(call, exec, packs ? buffer : address, packs ? address : buffer,
                                   count * sizeof(T));
  }
  std::uint64_t run = can_access<Exec, Kokkos::HostSpace> ? tuning::Host::packing_run : 1;
  if (!exec_can_access) run = count;
  using Element = typename Packer<sizeof(T), alignof(T)>::Element;
  Packer<sizeof(T), alignof(T)> const packer{
      {reinterpret_cast<Element*>(elements.data), elements.extent, elements.stride},
      direction,
      first,
      count,
      run,
      reinterpret_cast<Element*>(buffer)};
  if (exec_can_access) {
    for_each_index(exec, divide_up(count, run), packer);
  } else {
    fence(exec);
    packer(0);
  }
}

}  // namespace sumac::detail
