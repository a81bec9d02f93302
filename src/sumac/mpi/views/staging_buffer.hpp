// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <memory>
#include <sumac/arguments/detail/destinations.hpp>
#include <sumac/backend/allocation.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/linkage.hpp>
#include <sumac/mpi/runtime/host_storage.hpp>
#include <sumac/mpi/runtime/lifetime.hpp>
#include <sumac/mpi/runtime/resource_cache.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// Host memory for the elements of one non-blocking call, pinned if a device must reach it. An open
/// request takes no workspace, which may be far larger and would be lost to other calls meanwhile.
class StagingBuffer {
  /// The size, and the device that the memory is pinned for.
  using Key = std::pair<std::size_t, int>;
  using Cache = ResourceCache<Key, StagingBuffer>;

 public:
  using Loan = Cache::Loan;

  /// Any instance may borrow it next, so return it only when no copy is under way.
  template <class Exec>
  static Loan borrow(Call const& call, Exec const& exec, std::size_t bytes) {
    int const device = std::is_same_v<PinnedSpace<Exec>, Kokkos::HostSpace>
                           ? not_pinned
                           : Kokkos::Tools::Experimental::DeviceTypeTraits<Exec>::device_id(exec);
    std::size_t const rounded = size_class(bytes);
    return cache().borrow({rounded, device}, call, exec, rounded);
  }

  /// For a call on host ranges, which also works while Kokkos is not running.
  static Loan borrow(Call const& call, NoInstance, std::size_t bytes) {
    std::size_t const rounded = size_class(bytes);
    return heap_cache().borrow({rounded, not_pinned}, call, rounded);
  }

  StagingBuffer(Call const& call, std::size_t bytes) {
    auto const storage = std::make_shared<HostStorage>(call, bytes, 1);
    memory_ = {storage, storage->data()};
    bytes_ = storage->bytes();
  }

  template <class Exec>
  StagingBuffer(Call const& call, Exec const& exec, std::size_t bytes) : bytes_(bytes) {
    auto const allocation = std::make_shared<Allocation<PinnedSpace<Exec>>>(call, exec, bytes);
    memory_ = {allocation, allocation->data()};
  }

  [[nodiscard]] std::byte* data() const { return memory_.get(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  static constexpr int not_pinned = -1;

  SUMAC_DETAIL_ONE_COPY static Cache& cache() {
    // Never destroyed: Kokkos::finalize may run after static destructors, and empties it.
    static auto* const buffers = [] {
      Kokkos::push_finalize_hook([] { cache().set_keeping(false); });
      return new Cache({.small_bytes = std::size_t{64} << 20});
    }();
    return *buffers;
  }

  SUMAC_DETAIL_ONE_COPY static Cache& heap_cache() {
    static auto& buffers = MpiLifetime::get().new_cache<Cache>();
    return buffers;
  }

  /// Owns an `Allocation` without naming its space, so that one cache serves all spaces.
  std::shared_ptr<std::byte> memory_;
  std::size_t bytes_ = 0;
};

}  // namespace sumac::detail
