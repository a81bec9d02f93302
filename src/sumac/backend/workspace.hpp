// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstddef>
#include <sumac/backend/allocation.hpp>
#include <sumac/backend/selection.hpp>
#include <sumac/backend/workspace_memory.hpp>
#include <sumac/backend/workspace_pool.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/unroll.hpp>

namespace sumac::detail {

/// Throws if the stream of `exec` is being captured in a graph. A call that waits needs this, since
/// captured work does not run.
template <class Exec>
void require_no_capture([[maybe_unused]] Call const& call, [[maybe_unused]] Exec const& exec) {
  if (backend_for<Exec>::is_capturing(call, exec)) {
    call.fail(
        "the stream is being captured in a graph, and this call must wait for it, to give the host "
        "or MPI its results; capture only calls whose results are all in device Views");
  }
}

/// The temporary memory of one call, on loan while this object lives. Its kernels may still be
/// running when the loan ends: whoever uses the memory next queues behind them.
template <class Exec>
class Workspace {
 public:
  /// Refers to both arguments.
  Workspace(Call const& call, Exec const& exec)
      : call_(call), exec_(exec), memory_(backend_for<Exec>::graph_memory(call, exec)) {
    if (memory_ == nullptr) memory_ = &WorkspacePool<Exec>::get().lend(call, exec);
  }
  Workspace(Workspace const&) = delete;
  Workspace& operator=(Workspace const&) = delete;
  /// Inlined into a `std::optional`, it makes GCC 12 warn of uninitialised members.
  SUMAC_DETAIL_OUT_OF_LINE ~Workspace() { memory_->give_back(exec_, in_use_); }

  /// Uninitialised memory, in place of what was reserved in that area before.
  std::byte* reserve(Area area, std::size_t bytes, std::size_t alignment) {
    auto const held = memory_->areas[static_cast<std::size_t>(area)];
    bytes += alignment;
    return align_up(bytes <= held.size() ? held.data() : memory_->grow(call_, exec_, area, bytes),
                    alignment);
  }

  template <class T>
  T* reserve(Area area, std::size_t count) {
    return reinterpret_cast<T*>(reserve(area, saturated_bytes(count, sizeof(T)), alignof(T)));
  }

  /// This workspace's counters, in device memory.
  Counters* counters() {
    if (memory_->counters == nullptr) {
      static constexpr Counters zero{};
      auto* const counters = reserve<Counters>(Area::counters, 1);
      memory_->upload(call_, exec_, counters, &zero, sizeof zero);
      memory_->counters = counters;
    }
    return memory_->counters;
  }

  /// Says that the call has waited for all its kernels.
  void mark_finished() { in_use_ = false; }

 private:
  Call const& call_;
  Exec const& exec_;
  WorkspaceMemory<Exec>* memory_;
  bool in_use_ = true;
};

}  // namespace sumac::detail
