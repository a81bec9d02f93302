// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace test {

/// What Kokkos Tools saw.
struct Events {
  std::vector<std::string> kernels;
  std::vector<std::uint32_t> kernel_instances;
  std::vector<std::string> regions;
  std::vector<std::uint32_t> fenced_instances;
  int allocations = 0;
  std::uint64_t allocated_bytes = 0;
  /// Sumac's allocations less its deallocations.
  std::int64_t kept_workspace_bytes = 0;
  int unclosed = 0;
};

/// With SYCL, Kokkos passes every functor through a few buffers of its own, and waits to reuse one.
inline bool is_for_a_sycl_functor(std::string_view event) {
  return event.find("USMObject") != std::string_view::npos;
}

/// Kokkos fences around the kernels that a tool watches, which no graph capture survives.
template <class Action>
Events events_of(Action const& action, bool watch_kernels = true) {
  namespace tools = Kokkos::Tools::Experimental;
  static Events seen;
  seen = {};
  auto const begin_kernel = [](char const* name, std::uint32_t instance, std::uint64_t*) {
    seen.kernels.emplace_back(name);
    seen.kernel_instances.push_back(instance);
    ++seen.unclosed;
  };
  auto const end_kernel = [](std::uint64_t) { --seen.unclosed; };
  tools::EventSet const before = tools::get_callbacks();
  if (watch_kernels) {
    tools::set_begin_parallel_reduce_callback(begin_kernel);
    tools::set_begin_parallel_for_callback(begin_kernel);
    tools::set_begin_parallel_scan_callback(begin_kernel);
    tools::set_end_parallel_scan_callback(end_kernel);
    tools::set_end_parallel_reduce_callback(end_kernel);
    tools::set_end_parallel_for_callback(end_kernel);
  }
  tools::set_push_region_callback([](char const* name) {
    seen.regions.emplace_back(name);
    ++seen.unclosed;
  });
  tools::set_pop_region_callback([] { --seen.unclosed; });
  tools::set_begin_fence_callback([](char const* name, std::uint32_t instance, std::uint64_t*) {
    // Kokkos adds these for a tool that does not decline them.
    if (std::string_view(name).find("Kokkos::Tools") != std::string_view::npos) return;
    if (!is_for_a_sycl_functor(name)) seen.fenced_instances.push_back(instance);
  });
  tools::set_allocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, char const* label, void const*, std::uint64_t bytes) {
        if (is_for_a_sycl_functor(label)) return;
        // On CUDA, Kokkos reports an allocation of no bytes for every team launch.
        if (bytes > 0) ++seen.allocations;
        seen.allocated_bytes += bytes;
        if (std::string_view(label).starts_with("sumac::"))
          seen.kept_workspace_bytes += static_cast<std::int64_t>(bytes);
      });
  tools::set_deallocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, char const* label, void const*, std::uint64_t bytes) {
        if (std::string_view(label).starts_with("sumac::"))
          seen.kept_workspace_bytes -= static_cast<std::int64_t>(bytes);
      });
  action();
  tools::set_callbacks(before);
  return seen;
}

/// Calls of the global operator new so far, on any thread.
std::uint64_t heap_allocations();

}  // namespace test
