// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Reads the limits of a device, and those that Kokkos sets itself there.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <limits>
#include <sumac/base/concepts.hpp>
#include <sumac/base/kokkos_compat.hpp>
#include <sumac/planning/kokkos_model.hpp>
#include <sumac/planning/limits.hpp>

namespace sumac::detail {

/// From CUDA's or HIP's device properties, which have the same names.
template <class Properties>
DeviceLimits limits_from(Properties const& device, std::size_t shared_bytes_per_block) {
  return {.multiprocessors = device.multiProcessorCount,
          .lanes = device.warpSize,
          .threads_per_block = device.maxThreadsPerBlock,
          .threads_per_multiprocessor = device.maxThreadsPerMultiProcessor,
          .blocks_per_multiprocessor = device.maxThreadsPerMultiProcessor / device.warpSize,
          .registers_per_multiprocessor = device.regsPerBlock,
          .shared_bytes_per_multiprocessor = shared_bytes_per_block,
          .shared_bytes_per_block = shared_bytes_per_block,
          .memory_bytes = device.totalGlobalMem};
}

template <class Attributes>
KernelResources resources_from(Attributes const& kernel) {
  return {kernel.maxThreadsPerBlock, kernel.numRegs, kernel.localSizeBytes, kernel.sharedSizeBytes};
}

#ifdef KOKKOS_ENABLE_SYCL
/// For sub-groups of `lanes`.
inline DeviceLimits sycl_limits(Kokkos::SYCL const& exec, int lanes) {
  namespace info = sycl::info::device;
  namespace intel = sycl::ext::intel::info::device;
  sycl::device const device = exec.sycl_queue().get_device();
  auto multiprocessors = static_cast<int>(device.get_info<info::max_compute_units>());
  auto const threads_per_block = static_cast<int>(device.get_info<info::max_work_group_size>());
  int resident = std::max(exec.concurrency() / multiprocessors, threads_per_block);
  if (device.is_gpu() && device.has(sycl::aspect::ext_intel_gpu_eu_count_per_subslice) &&
      device.has(sycl::aspect::ext_intel_gpu_hw_threads_per_eu)) {
    // Intel counts vector engines as compute units, though several run a block and share its
    // memory.
    auto const engines = static_cast<int>(device.get_info<intel::gpu_eu_count_per_subslice>());
    multiprocessors = std::max(multiprocessors / engines, 1);
    resident = engines * static_cast<int>(device.get_info<intel::gpu_hw_threads_per_eu>()) * lanes;
  }
  std::size_t const shared = device.get_info<info::local_mem_size>();
  return {.multiprocessors = multiprocessors,
          .lanes = lanes,
          .threads_per_block = threads_per_block,
          .threads_per_multiprocessor = resident,
          .blocks_per_multiprocessor = resident / lanes,
          .registers_per_multiprocessor = 0,
          .shared_bytes_per_multiprocessor = shared,
          .shared_bytes_per_block = shared,
          .memory_bytes = device.get_info<info::global_mem_size>()};
}
#endif

template <class Exec>
DeviceLimits device_limits(Exec const& exec) {
  if constexpr (requires { exec.cuda_device_prop(); }) {
    auto const& device = exec.cuda_device_prop();
    DeviceLimits limits = limits_from(device, device.sharedMemPerBlockOptin);
    limits.blocks_per_multiprocessor = device.maxBlocksPerMultiProcessor;
    limits.registers_per_multiprocessor = device.regsPerMultiprocessor;
    limits.shared_bytes_per_multiprocessor = device.sharedMemPerMultiprocessor;
    return limits;
  } else if constexpr (requires { exec.hip_device_prop(); }) {
    return limits_from(exec.hip_device_prop(), exec.hip_device_prop().sharedMemPerBlock);
  } else if constexpr (requires { exec.sycl_queue(); }) {
    return sycl_limits(exec, Kokkos::TeamPolicy<Exec>::vector_length_max());
  } else {
    // All that Kokkos itself tells of a device, as one large multiprocessor.
    using Teams = Kokkos::TeamPolicy<Exec>;
    auto const shared = static_cast<std::size_t>(Teams::scratch_size_max(0));
    return {.multiprocessors = 1,
            .lanes = can_access<Exec, Kokkos::HostSpace> ? 1 : Teams::vector_length_max(),
            .threads_per_block = exec.concurrency(),
            .threads_per_multiprocessor = exec.concurrency(),
            .blocks_per_multiprocessor = exec.concurrency(),
            .registers_per_multiprocessor = 0,
            .shared_bytes_per_multiprocessor = shared,
            .shared_bytes_per_block = shared,
            .memory_bytes = std::numeric_limits<std::size_t>::max()};
  }
}

/// The most shared memory that Kokkos launches a block with.
template <class Properties>
constexpr std::size_t cuda_launch_shared_bytes(Properties const& device, bool opts_in) {
  return opts_in ? device.sharedMemPerBlockOptin - device.reservedSharedMemPerBlock
                 : device.sharedMemPerBlock;
}

template <class Exec>
KokkosLimits kokkos_limits(Exec const& exec) {
  using Teams = Kokkos::TeamPolicy<Exec>;
  DeviceLimits const device = device_limits(exec);
  KokkosLimits limits{.device = device,
                      .on_gpu = !can_access<Exec, Kokkos::HostSpace>,
                      .default_shared_bytes = device.shared_bytes_per_block,
                      .launch_shared_bytes = device.shared_bytes_per_block,
                      .level0_bytes = static_cast<std::size_t>(Teams::scratch_size_max(0)),
                      .level1_bytes = static_cast<std::size_t>(Teams::scratch_size_max(1)),
                      .enforces_scratch_limits = compat::enforces_scratch_limits};
  if constexpr (requires { exec.cuda_device_prop(); }) {
    auto const& properties = exec.cuda_device_prop();
    limits.default_shared_bytes = properties.sharedMemPerBlock;
    limits.launch_shared_bytes =
        cuda_launch_shared_bytes(properties, compat::opts_in_to_shared_memory);
  }
  return limits;
}

}  // namespace sumac::detail
