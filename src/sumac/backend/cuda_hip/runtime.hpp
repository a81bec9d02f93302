// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// CUDA's and HIP's runtimes, whose calls differ only in their prefix, under one set of names.

#include <Kokkos_Core.hpp>

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
#define SUMAC_DETAIL_HAS_WARPS

#include <sumac/base/error.hpp>

namespace sumac::detail {

#ifdef KOKKOS_ENABLE_CUDA
#define SUMAC_DETAIL_RUNTIME(name) cuda##name
using WarpSpace = Kokkos::Cuda;
inline constexpr char const* runtime_name = "CUDA";
inline constexpr char const* fault_finder = "compute-sanitizer";

inline cudaStream_t stream_of(WarpSpace const& exec) { return exec.cuda_stream(); }
inline int device_of(WarpSpace const& exec) { return exec.cuda_device(); }
#else
#define SUMAC_DETAIL_RUNTIME(name) hip##name
using WarpSpace = Kokkos::HIP;
inline constexpr char const* runtime_name = "HIP";
inline constexpr char const* fault_finder = "rocgdb";

inline hipStream_t stream_of(WarpSpace const& exec) { return exec.hip_stream(); }
inline int device_of(WarpSpace const& exec) { return exec.hip_device(); }
#endif

/// Throws a `sumac::Error` unless `code` is success.
inline void check_runtime(Call const& call, SUMAC_DETAIL_RUNTIME(Error_t) code) {
  if (code == SUMAC_DETAIL_RUNTIME(Success)) return;
  // Left in place, the error would be blamed on Kokkos's next launch.
  static_cast<void>(SUMAC_DETAIL_RUNTIME(GetLastError)());
  call.fail(runtime_name, " reports ", SUMAC_DETAIL_RUNTIME(GetErrorName)(code), " (",
            SUMAC_DETAIL_RUNTIME(GetErrorString)(code),
            "), from this call or earlier work on the device; ", fault_finder,
            " finds a faulting kernel");
}

inline void select_device(Call const& call, WarpSpace const& exec) {
  check_runtime(call, SUMAC_DETAIL_RUNTIME(SetDevice)(device_of(exec)));
}

inline bool is_being_captured(Call const& call, WarpSpace const& exec) {
  auto status = SUMAC_DETAIL_RUNTIME(StreamCaptureStatusNone);
  check_runtime(call, SUMAC_DETAIL_RUNTIME(StreamIsCapturing)(stream_of(exec), &status));
  return status != SUMAC_DETAIL_RUNTIME(StreamCaptureStatusNone);
}

}  // namespace sumac::detail

#endif
