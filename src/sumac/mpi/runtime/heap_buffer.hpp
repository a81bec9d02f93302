// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstddef>
#include <sumac/arguments/detail/destinations.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/linkage.hpp>
#include <sumac/mpi/runtime/host_storage.hpp>
#include <sumac/mpi/runtime/lifetime.hpp>
#include <sumac/mpi/runtime/resource_cache.hpp>

namespace sumac::detail {

/// The staging buffer of a call on a host range, which also works while Kokkos is not running.
class HeapBuffer {
  using Cache = ResourceCache<std::size_t, HeapBuffer>;

 public:
  using Loan = Cache::Loan;

  static Loan borrow(Call const& call, NoInstance, std::size_t bytes) {
    std::size_t const rounded = size_class(bytes);
    return cache().borrow(rounded, call, rounded);
  }

  HeapBuffer(Call const& call, std::size_t bytes) : storage_(call, bytes, 1) {}

  [[nodiscard]] std::byte* data() const { return storage_.data(); }
  [[nodiscard]] std::size_t bytes() const { return storage_.bytes(); }

 private:
  SUMAC_DETAIL_ONE_COPY static Cache& cache() {
    static auto& buffers = MpiLifetime::get().new_cache<Cache>();
    return buffers;
  }

  HostStorage storage_;
};

}  // namespace sumac::detail
