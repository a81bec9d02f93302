// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Allocation whose failure is a `sumac::Error`.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <exception>
#include <limits>
#include <sumac/base/error.hpp>
#include <sumac/base/kokkos_compat.hpp>

namespace sumac::detail {

/// Returns `allocate()`, whose failure to find `bytes` of `memory` becomes a `sumac::Error`.
template <class Allocate>
auto allocating(Call const& call, std::size_t bytes, char const* memory, Allocate const& allocate) {
  try {
    return allocate();
  } catch (std::exception const&) {
    call.fail("it needs ", bytes, " bytes of ", memory,
              " memory, which cannot be allocated; free some, or ask for smaller results");
  }
}

/// The bytes of `count` items. A product that overflows becomes a size that no allocator grants.
constexpr std::size_t saturated_bytes(std::size_t count, std::size_t item_bytes) {
  constexpr std::size_t impossible = std::numeric_limits<std::size_t>::max() / 4;
  return item_bytes != 0 && count > impossible / item_bytes ? impossible : count * item_bytes;
}

/// Uninitialised memory on the device of an instance. It may outlive that instance and its stream.
template <class MemorySpace>
class Allocation {
 public:
  template <class Exec>
  Allocation(Call const& call, Exec const& exec, std::size_t bytes)
      : space_(compat::memory_on_device_of<MemorySpace>(exec)),
        bytes_(bytes),
        data_(allocating(call, bytes, MemorySpace::name(),
                         [this] { return space_.allocate(label, bytes_); })) {}
  Allocation(Allocation const&) = delete;
  Allocation& operator=(Allocation const&) = delete;
  ~Allocation() { space_.deallocate(label, data_, bytes_); }

  [[nodiscard]] std::byte* data() const { return static_cast<std::byte*>(data_); }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  static constexpr char const* label = "sumac::workspace";

  MemorySpace space_;
  std::size_t bytes_;
  void* data_;
};

}  // namespace sumac::detail
