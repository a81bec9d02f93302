// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The layout of a workspace, and the interface of those who own its memory.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <sumac/base/error.hpp>
#include <sumac/planning/tuning/grid.hpp>

namespace sumac::detail {

/// The separate blocks of memory that make up a workspace.
enum class Area : std::uint8_t {
  /// Values of threads and blocks.
  values,
  /// Teams' level-1 scratch, or what a call needs beside `values`.
  scratch,
  /// Kernel arguments that are too large to pass directly.
  arguments,
  /// The `Counters`.
  counters,
  /// Host memory that kernels can write: results on their way to the host, and data for MPI.
  pinned
};

inline constexpr std::size_t area_count = 5;

/// Words in device memory that every call finds zero, and leaves so.
struct Counters {
  /// Counts the blocks that have finished.
  unsigned arrivals;
  /// Raised by a kernel that meets bad input, for the next kernel of the same call.
  unsigned bad_input;
  /// What the blocks of a reduction add to by atomics.
  std::uint64_t totals[tuning::Grid::most_total_words];
};

/// The memory behind a `Workspace`. It belongs to the pool, or to a graph that is being captured.
template <class Exec>
class WorkspaceMemory {
 public:
  WorkspaceMemory() = default;
  WorkspaceMemory(WorkspaceMemory const&) = delete;
  WorkspaceMemory& operator=(WorkspaceMemory const&) = delete;
  virtual ~WorkspaceMemory() = default;

  /// What each area offers without growing.
  std::array<std::span<std::byte>, area_count> areas;
  /// Null until they are first used.
  Counters* counters = nullptr;

  /// Replaces an area with one of at least `bytes`.
  virtual std::byte* grow(Call const& call, Exec const& exec, Area area, std::size_t bytes) = 0;
  /// Copies host data into an area, in time for the next kernel on `exec`. The data must be static,
  /// since the copy may read them after this returns.
  virtual void upload(Call const& call, Exec const& exec, void* to, void const* from,
                      std::size_t bytes) = 0;
  /// Ends the loan. If `in_use`, work that is queued on `exec` still needs the memory.
  virtual void give_back(Exec const& exec, bool in_use) noexcept = 0;
};

}  // namespace sumac::detail
