// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstddef>
#include <sumac/backend/allocation.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/base/error.hpp>
#include <vector>

namespace sumac::detail {

/// Aligned memory from the heap. It is not Kokkos's, because collectives on host values also work
/// while Kokkos is not running.
class HostStorage {
 public:
  /// Room for `count` objects of `object_bytes` each, whatever their type.
  HostStorage(Call const& call, std::size_t count, std::size_t object_bytes) {
    // A type's alignment is a power of two that divides its size.
    std::size_t const alignment = object_bytes == 0 ? 1 : object_bytes & -object_bytes;
    std::size_t const bytes = count * object_bytes + alignment;
    allocating(call, bytes, "Host", [&] { memory_.resize(bytes); });
    data_ = align_up(memory_.data(), alignment);
  }
  HostStorage(HostStorage const&) = delete;
  HostStorage& operator=(HostStorage const&) = delete;

  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] std::size_t bytes() const { return memory_.size(); }

 private:
  std::vector<std::byte> memory_;
  std::byte* data_ = nullptr;
};

}  // namespace sumac::detail
