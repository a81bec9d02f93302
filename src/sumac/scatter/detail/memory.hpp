// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What the copies of a Scatter share, and free when the last of them goes.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <sumac/backend/allocation.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/profiling.hpp>
#include <sumac/engine/primitives/fill.hpp>
#include <sumac/planning/tuning/memory.hpp>
#include <sumac/planning/tuning/scatter.hpp>
#include <sumac/scatter/detail/cell.hpp>
#include <sumac/scatter/detail/field.hpp>

namespace sumac::detail {

/// Views, because those can be copied in a kernel. What only the host needs lies in one of them.
template <class Exec>
class ScatterMemory {
 public:
  ScatterMemory() = default;

  /// Gives `field` its memory, which kernels on any instance may then use.
  template <std::size_t Rank>
  ScatterMemory(Call const& call, Exec const& exec, ScatterField<Rank>& field) {
    require_no_capture(call, exec);
    // Cache lines keep apart what different threads write.
    constexpr std::size_t line = tuning::Memory::cache_line;
    std::size_t const copy_bytes =
        round_up(std::max<std::size_t>(saturated_bytes(field.shape.size(), sizeof(Cell)), 1), line);
    unsigned const copies = has_host_threads<Exec>
                                ? tuning::Scatter::host_copies(copy_bytes, Exec().concurrency())
                                : tuning::Scatter::gpu_copies(copy_bytes);
    std::size_t const head_bytes =
        line + (has_host_threads<Exec> ? round_up(copies * sizeof(std::uint64_t), line) : 0);
    std::size_t const bytes = head_bytes + copies * copy_bytes;
    std::string const name(call.name());
    cells_ = allocating(call, bytes, Space::name(), [&] {
      return Cells(Kokkos::view_alloc(name, compat::memory_on_device_of<Space>(exec),
                                      Kokkos::WithoutInitializing),
                   bytes / sizeof(Cell));
    });
    host_ = HostPart(Kokkos::view_alloc(name, Kokkos::SequentialHostInit));
    host_() = {std::string(call.label), exec};

    Cell* const memory = cells_.data();
    auto const at_byte = [memory](std::size_t byte) { return &memory[byte / sizeof(Cell)]; };
    field.status = reinterpret_cast<ScatterStatus*>(memory);
    field.shape.data = at_byte(head_bytes);
    field.copies = {
        field.shape.data, copy_bytes / sizeof(Cell), copies,
        has_host_threads<Exec> ? reinterpret_cast<std::uint64_t*>(at_byte(line)) : nullptr};
    Workspace workspace(call, exec);
    store_each(
        call, exec, workspace, (bytes - sizeof(ScatterStatus)) / sizeof(Cell),
        ClearCells{at_byte(sizeof(ScatterStatus)), field.status, field.rounding.first_status()});
    fence(exec);
  }

  [[nodiscard]] std::string_view label() const {
    return host_.data() != nullptr ? host_().label : std::string_view();
  }
  [[nodiscard]] Exec const& exec() const { return host_().exec; }

 private:
  struct OnHost {
    std::string label;
    Exec exec;
  };
  using Space = typename Exec::memory_space;
  using Cells = Kokkos::View<Cell*, Space>;
  using HostPart = Kokkos::View<OnHost, Kokkos::HostSpace>;

  Cells cells_;
  HostPart host_;
};

}  // namespace sumac::detail
