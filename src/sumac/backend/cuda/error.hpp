// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>

#ifdef KOKKOS_ENABLE_CUDA

#include <sumac/core/error.hpp>

namespace sumac::detail {

/// Throws a `sumac::Error` unless `code` is success.
inline void check_cuda(Call const& call, cudaError_t code) {
  if (code == cudaSuccess) return;
  // Left in place, the error would be blamed on Kokkos's next launch.
  static_cast<void>(cudaGetLastError());
  call.fail("CUDA reports ", cudaGetErrorName(code), " (", cudaGetErrorString(code),
            "), from this call or earlier work on the device; compute-sanitizer finds a faulting "
            "kernel");
}

}  // namespace sumac::detail

#endif
