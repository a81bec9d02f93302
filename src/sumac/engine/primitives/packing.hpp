// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Copies a run of a View's elements to or from a dense buffer.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/backend/selection.hpp>
#include <sumac/core/alignment.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/profiling.hpp>
#include <sumac/core/strided.hpp>
#include <sumac/engine/primitives/for_each.hpp>
#include <sumac/planning/tuning.hpp>

namespace sumac::detail {

enum class Packing : std::uint8_t { pack, unpack };

/// Elements move as bytes, so a device can pack types that it cannot compute with.
template <std::size_t Size, std::size_t Alignment>
struct Packer {
  struct alignas(Alignment) Element {
    std::byte bytes[Size];
  };

  Strided elements;
  Packing direction;
  std::int64_t first;
  std::int64_t count;
  std::int64_t run;
  void* buffer;

  KOKKOS_FUNCTION void operator()(std::int64_t piece) const {
    auto const [extent, stride] = elements.axes[0];
    std::int64_t const end = Kokkos::min(count, (piece + 1) * run);
    for (std::int64_t i = piece * run; i < end;) {
      std::int64_t const row_end =
          run == 1 ? end : Kokkos::min(end, i + extent - (first + i) % extent);
      for (std::byte* address = elements.address(first + i); i < row_end; ++i, address += stride) {
        auto& loose = *reinterpret_cast<Element*>(address);
        Element& packed = static_cast<Element*>(buffer)[i];
        (direction == Packing::pack ? packed : loose) = direction == Packing::pack ? loose : packed;
      }
    }
  }
};

/// Queues the copy on `exec`, which can access `buffer`. If it cannot access the elements, they
/// and the buffer are on the host, and the calling thread copies them in their turn.
template <class T, class Exec>
void copy_run(Call const& call, Exec const& exec, Packing direction, Strided const& elements,
              bool exec_can_access, std::uint64_t first, std::uint64_t count, T* buffer) {
  if (count == 0) return;
  if (elements.contiguous() && exec_can_access) {
    void* const address = elements.data + first * sizeof(T);
    bool const packs = direction == Packing::pack;
    return backend_for<Exec>::copy(call, exec, packs ? buffer : address, packs ? address : buffer,
                                   count * sizeof(T));
  }
  std::uint64_t run = can_access<Exec, Kokkos::HostSpace> ? tuning::host_packing_run : 1;
  if (!exec_can_access) run = count;
  Packer<sizeof(T), alignof(T)> const packer{elements,
                                             direction,
                                             static_cast<std::int64_t>(first),
                                             static_cast<std::int64_t>(count),
                                             static_cast<std::int64_t>(run),
                                             buffer};
  if (exec_can_access) {
    for_each_index(exec, divide_up(count, run), packer);
  } else {
    fence(exec);
    packer(0);
  }
}

}  // namespace sumac::detail
