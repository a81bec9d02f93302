// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Events for Kokkos Tools. None builds a string unless a tool is listening.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string>
#include <string_view>

namespace sumac::detail {

/// Reports the time between its construction and destruction as an event on one instance.
template <auto begin, auto end>
class InstanceEvent {
 public:
  template <class Exec>
  InstanceEvent(std::string_view name, Exec const& exec) {
    if (active_) begin(std::string(name), Kokkos::Tools::Experimental::device_id(exec), &id_);
  }
  InstanceEvent(InstanceEvent const&) = delete;
  InstanceEvent& operator=(InstanceEvent const&) = delete;
  ~InstanceEvent() {
    if (active_) end(id_);
  }

 private:
  bool active_ = Kokkos::Tools::profileLibraryLoaded();
  std::uint64_t id_ = 0;
};

using KernelEvent =
    InstanceEvent<Kokkos::Tools::beginParallelReduce, Kokkos::Tools::endParallelReduce>;
using ScanEvent = InstanceEvent<Kokkos::Tools::beginParallelScan, Kokkos::Tools::endParallelScan>;
using FenceEvent = InstanceEvent<Kokkos::Tools::beginFence, Kokkos::Tools::endFence>;

/// A profiling region that lasts as long as this object.
class Region {
 public:
  explicit Region(std::string_view name) {
    if (active_) Kokkos::Profiling::pushRegion(std::string(name));
  }
  Region(Region const&) = delete;
  Region& operator=(Region const&) = delete;
  ~Region() {
    if (active_) Kokkos::Profiling::popRegion();
  }

 private:
  bool active_ = Kokkos::Tools::profileLibraryLoaded();
};

/// The label of Sumac's fences. It is short enough for std::string to hold without allocating.
inline constexpr char const* fence_name = "sumac::wait";

template <class Exec>
void fence(Exec const& exec) {
  exec.fence(fence_name);
}

}  // namespace sumac::detail
