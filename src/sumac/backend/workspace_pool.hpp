// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The workspaces that Sumac keeps between calls, and the bound on them.
//
// An instance goes back to the workspace that it used last, so its calls queue behind one another
// and need no other ordering. Nobody tells Sumac when an instance is destroyed. So once the pool is
// full, a new instance takes over the workspace that has been unused for longest.
//
// What a warm call never runs is marked cold, which spares every file the time to optimise it.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <sumac/backend/allocation.hpp>
#include <sumac/backend/selection.hpp>
#include <sumac/backend/workspace_memory.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/kokkos_compat.hpp>
#include <sumac/base/linkage.hpp>
#include <sumac/base/profiling.hpp>
#include <sumac/planning/tuning/memory.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// Host memory that kernels on `Exec` can write, and that copies to and from it need not bounce.
template <class Exec>
using PinnedSpace = std::conditional_t<can_access<Exec, Kokkos::HostSpace>, Kokkos::HostSpace,
                                       Kokkos::SharedHostPinnedSpace>;

/// The program's one object of a name. A template's own static would be hidden in each shared
/// library that hides Kokkos's types.
[[gnu::cold]] SUMAC_DETAIL_ONE_COPY inline void* object_named(std::string_view name,
                                                              void* (*make)()) {
  struct Named {
    std::string name;
    void* object;
    Named const* next;
  };
  // Never destroyed: Kokkos::finalize may run after static destructors, and empties the pools.
  static Named const* latest = nullptr;
  static std::mutex mutex;
  std::scoped_lock const lock(mutex);
  for (Named const* known = latest; known != nullptr; known = known->next) {
    if (known->name == name) return known->object;
  }
  latest = new Named{std::string(name), make(), latest};
  return latest->object;
}

/// The workspaces of one execution space, on all its devices.
template <class Exec>
class WorkspacePool {
  using Marker = typename backend_for<Exec>::Marker;

  struct Entry final : WorkspaceMemory<Exec> {
    Entry(WorkspacePool& pool, std::size_t device) : pool(pool), device(device) {}
    [[gnu::cold]] ~Entry() override = default;

    [[gnu::cold]] std::byte* grow(Call const& call, Exec const& exec, Area area,
                                  std::size_t bytes) override {
      auto const number = static_cast<std::size_t>(area);
      // An earlier call that did not wait may still be using the old memory.
      if (!this->areas[number].empty()) fence(exec);
      this->areas[number] = {};
      // Rounding up keeps a series of slowly growing calls from allocating each time.
      bytes = round_up(bytes, std::max<std::size_t>(std::bit_floor(bytes) / 4, 16 << 10));
      std::byte* const data = area == Area::pinned
                                  ? pinned.emplace(call, exec, bytes).data()
                                  : on_device[number].emplace(call, exec, bytes).data();
      this->areas[number] = {data, bytes};
      pool.note_growth(*this);
      return data;
    }

    void upload(Call const& call, Exec const& exec, void* to, void const* from,
                std::size_t bytes) override {
      backend_for<Exec>::copy(call, exec, to, from, bytes);
    }

    void give_back(Exec const& exec, bool in_use) noexcept override {
      // Marking costs a launch's time, and pays only where workspaces change hands.
      marker.set(exec, in_use, pool.full_.load(std::memory_order_relaxed));
      lent.store(false, std::memory_order_release);
    }

    WorkspacePool& pool;
    std::size_t device;
    std::uint64_t queue = 0;
    std::uint64_t last_loan = 0;
    /// Its bytes, but at least so many that the budget bounds the number of entries too.
    std::size_t weight = tuning::Memory::least_workspace_weight;
    std::atomic<bool> lent = false;
    /// Where the work that last used it ends.
    Marker marker;
    std::optional<Allocation<typename Exec::memory_space>> on_device[area_count - 1];
    std::optional<Allocation<PinnedSpace<Exec>>> pinned;
  };

 public:
  static WorkspacePool& get() {
    static auto* const pool = static_cast<WorkspacePool*>(object_named(Exec::name(), [] {
      auto* const made = new WorkspacePool;
      Kokkos::push_finalize_hook([made] { made->clear(); });
      return static_cast<void*>(made);
    }));
    return *pool;
  }

  /// Lends a workspace until its `give_back`. No lock is held during the loan, so threads that wait
  /// cannot block one another.
  WorkspaceMemory<Exec>& lend(Call const& call, Exec const& exec) {
    std::size_t const device = compat::device_key(exec);
    std::uint64_t const queue = backend_for<Exec>::queue_id(call, exec);
    std::scoped_lock const lock(mutex_);
    auto entry = std::find_if(entries_.begin(), entries_.end(), [&](Entry const& other) {
      return other.queue == queue && is_free(other, device);
    });
    if (entry == entries_.end()) entry = assign(call, exec, device, queue);
    entry->last_loan = ++loans_;
    entry->lent.store(true, std::memory_order_relaxed);
    return *entry;
  }

 private:
  /// Finds a workspace for a queue that has none free.
  [[gnu::cold]] typename std::list<Entry>::iterator assign(Call const& call, Exec const& exec,
                                                           std::size_t device,
                                                           std::uint64_t queue) {
    auto entry = is_full(device) ? longest_unused(device) : entries_.end();
    if (entry == entries_.end()) entry = entries_.emplace(entry, *this, device);
    entry->marker.make_wait(call, exec);
    entry->queue = queue;
    full_ = is_full(device);
    return entry;
  }

  static bool is_free(Entry const& entry, std::size_t device) {
    return entry.device == device && !entry.lent.load(std::memory_order_acquire);
  }

  auto longest_unused(std::size_t device) {
    auto oldest = entries_.end();
    for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
      if (is_free(*entry, device) &&
          (oldest == entries_.end() || entry->last_loan < oldest->last_loan))
        oldest = entry;
    }
    return oldest;
  }

  /// Whether a device's workspaces exceed the budget even without the `exempt` largest.
  [[nodiscard, gnu::cold]] bool exceed_budget(std::size_t device, std::size_t exempt) const {
    std::size_t largest[tuning::Memory::workspaces_of_any_size] = {};
    std::size_t rest = 0;
    for (Entry const& entry : entries_) {
      std::size_t weight = entry.device == device ? entry.weight : 0;
      for (std::size_t k = 0; k < exempt; ++k) {
        if (largest[k] < weight) std::swap(largest[k], weight);
      }
      rest += weight;
    }
    return rest > tuning::Memory::further_workspace_bytes;
  }

  /// Whether one more workspace could break the bound. It still holds after each eviction, so
  /// steady calls cannot make and evict workspaces in turn.
  [[nodiscard]] bool is_full(std::size_t device) const {
    return exceed_budget(device, tuning::Memory::workspaces_of_any_size - 1);
  }

  [[gnu::cold]] void note_growth(Entry& grown) {
    std::scoped_lock const lock(mutex_);
    std::size_t bytes = 0;
    for (auto const& area : grown.areas) bytes += area.size();
    grown.weight = std::max(bytes, tuning::Memory::least_workspace_weight);
    while (exceed_budget(grown.device, tuning::Memory::workspaces_of_any_size)) {
      auto const evicted = longest_unused(grown.device);
      if (evicted == entries_.end()) break;
      evicted->marker.wait();
      entries_.erase(evicted);
    }
    full_ = is_full(grown.device);
  }

  [[gnu::cold]] void clear() {
    std::scoped_lock const lock(mutex_);
    entries_.clear();
  }

  std::mutex mutex_;
  std::list<Entry> entries_;
  std::uint64_t loans_ = 0;
  std::atomic<bool> full_ = false;
};

}  // namespace sumac::detail
