#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <list>
#include <mutex>
#include <string>
#include <string_view>
#include <sumac/core/alignment.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/kokkos_compat.hpp>
#include <sumac/core/linkage.hpp>
#include <sumac/core/pool.hpp>
#include <sumac/core/profiling.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// Uninitialised memory that grows and never shrinks.
template <class MemorySpace>
class Buffer {
 public:
  Buffer() = default;
  Buffer(Buffer const&) = delete;
  Buffer& operator=(Buffer const&) = delete;
  ~Buffer() { release(); }

  /// Growing loses the contents.
  template <class Exec>
  std::byte* reserve(Exec const& exec, std::size_t bytes, std::size_t alignment) {
    if (bytes + alignment > capacity_) grow(exec, bytes + alignment);
    return align_up(data_, alignment);
  }

  template <class T, class Exec>
  T* reserve(Exec const& exec, std::size_t count) {
    return reinterpret_cast<T*>(reserve(exec, count * sizeof(T), alignof(T)));
  }

 private:
  static constexpr char const* label = "sumac::workspace";

  template <class Exec>
  void grow(Exec const& exec, std::size_t bytes) {
    // An earlier call that did not wait may still be using the old memory.
    if (data_ != nullptr) fence(exec);
    release();
    // Rounding up keeps a series of slowly growing calls from allocating each time.
    std::size_t const capacity =
        round_up(bytes, std::max<std::size_t>(std::bit_floor(bytes) / 4, 16 << 10));
    space_ = compat::memory_on_device_of<MemorySpace>(exec);
    data_ = static_cast<std::byte*>(space_.allocate(label, capacity));
    capacity_ = capacity;
  }

  void release() {
    if (data_ != nullptr)
      space_.deallocate(label, std::exchange(data_, nullptr), std::exchange(capacity_, 0));
  }

  MemorySpace space_;
  std::byte* data_ = nullptr;
  std::size_t capacity_ = 0;
};

/// Host memory that kernels on `Exec` can write, and that copies to and from it need not bounce.
template <class Exec>
using PinnedSpace = std::conditional_t<can_access<Exec, Kokkos::HostSpace>, Kokkos::HostSpace,
                                       Kokkos::SharedHostPinnedSpace>;

/// Device memory that keeps its contents from one kernel to the next.
struct Counters {
  /// Counts the blocks that have finished, and is zero between kernels.
  unsigned arrivals;
  /// The number of the last call whose kernel met bad input.
  unsigned alarm;
};

/// The memory that one call on one instance needs. A call that does not wait returns its workspace
/// while the kernel still runs; the next borrower is on the same instance, and queues behind it.
template <class Exec>
struct Workspace {
  using MemorySpace = typename Exec::memory_space;

  /// Values of threads and blocks.
  Buffer<MemorySpace> values;
  /// Teams' level-1 scratch, or threads' values where `values` holds partial outputs.
  Buffer<MemorySpace> scratch;
  /// Kernel arguments too large to pass directly.
  Buffer<MemorySpace> arguments;
  /// Results on their way to the host, and data staged for MPI.
  Buffer<PinnedSpace<Exec>> pinned;
  /// Holds `counters`.
  Buffer<MemorySpace> counter_memory;
  /// Null until first used.
  Counters* counters = nullptr;
  /// Numbers the calls that can raise the alarm.
  unsigned calls = 0;
};

/// The program's one pool for an execution space. A template's own static would be hidden in each
/// shared library that hides Kokkos's types.
SUMAC_DETAIL_ONE_COPY inline void* pool_named(std::string_view space, void* (*make)()) {
  // Never destroyed: Kokkos::finalize may run after static destructors, and empties the pools.
  static auto* const pools = new std::list<std::pair<std::string, void*>>;
  static std::mutex mutex;
  std::scoped_lock const lock(mutex);
  for (auto const& [name, pool] : *pools) {
    if (name == space) return pool;
  }
  return pools->emplace_back(space, make()).second;
}

template <class Workspaces>
void* make_pool() {
  auto* const pool = new Workspaces;
  Kokkos::push_finalize_hook([pool] { pool->clear(); });
  return pool;
}

template <class Exec>
auto borrow_workspace(Exec const& exec) {
  // A new instance, on another device, may reuse the address of one that has gone.
  using Workspaces = Pool<std::pair<std::uintptr_t, int>, Workspace<Exec>>;
  static auto* const pool =
      static_cast<Workspaces*>(pool_named(Exec::name(), &make_pool<Workspaces>));
  return pool->borrow({compat::instance_key(exec),
                       Kokkos::Tools::Experimental::DeviceTypeTraits<Exec>::device_id(exec)});
}

}  // namespace sumac::detail
