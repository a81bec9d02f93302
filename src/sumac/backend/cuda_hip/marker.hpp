// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>

#ifdef KOKKOS_ENABLE_CUDA

#include <cstdint>
#include <sumac/backend/cuda_hip/runtime.hpp>
#include <sumac/base/error.hpp>

namespace sumac::detail {

/// Marks the end of the work queued on a stream, so that the next user of a workspace can wait for
/// it. It stays valid if the stream is destroyed.
class CudaMarker {
 public:
  CudaMarker() = default;
  CudaMarker(CudaMarker const&) = delete;
  CudaMarker& operator=(CudaMarker const&) = delete;
  ~CudaMarker() {
    if (event_ != nullptr) cudaEventDestroy(event_);
  }

  /// Marks the present end of the stream, if any work is `pending`. Only an `exact` mark records an
  /// event; waiting for any other fences the whole device.
  void set(Kokkos::Cuda const& exec, bool pending, bool exact) noexcept {
    state_ = pending ? State::unrecorded : State::passed;
    if (!pending || !exact) return;
    if (event_ == nullptr) cudaEventCreateWithFlags(&event_, cudaEventDisableTiming);
    if (cudaEventRecord(event_, exec.cuda_stream()) == cudaSuccess) state_ = State::recorded;
  }

  /// Blocks the host until the marked work has finished.
  void wait() {
    if (state_ != State::passed) Kokkos::fence("sumac::reclaim_workspace");
    state_ = State::passed;
  }

  /// Makes later work on `exec` follow the marked work.
  void make_wait(Call const& call, Kokkos::Cuda const& exec) {
    if (state_ != State::recorded) return wait();
    check_runtime(call, cudaStreamWaitEvent(exec.cuda_stream(), event_));
  }

 private:
  enum class State : std::uint8_t { passed, recorded, unrecorded };

  State state_ = State::passed;
  cudaEvent_t event_ = nullptr;
};

}  // namespace sumac::detail

#endif
