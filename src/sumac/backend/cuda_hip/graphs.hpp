// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The workspaces of calls that are captured in a CUDA graph. Replays use the addresses that were
// captured, so the graph owns that memory, and no call outside it ever gets it.

#include <Kokkos_Core.hpp>

#ifdef KOKKOS_ENABLE_CUDA

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <list>
#include <mutex>
#include <span>
#include <sumac/backend/cuda_hip/runtime.hpp>
#include <sumac/backend/workspace_memory.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/linkage.hpp>
#include <vector>

namespace sumac::detail {

/// A stream for work that must really run while a capture is under way. CUDA forbids that by
/// default, so the thread's capture mode is relaxed while this lives.
class SideStream {
 public:
  SideStream(Call const& call, int device) {
    check_runtime(call, cudaSetDevice(device));
    check_runtime(call, cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
    cudaThreadExchangeStreamCaptureMode(&mode_);
  }
  SideStream(SideStream const&) = delete;
  SideStream& operator=(SideStream const&) = delete;
  ~SideStream() {
    cudaStreamSynchronize(stream_);
    cudaStreamDestroy(stream_);
    cudaThreadExchangeStreamCaptureMode(&mode_);
  }

  operator cudaStream_t() const { return stream_; }

 private:
  cudaStream_t stream_ = nullptr;
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

/// The workspaces of all live graphs.
class GraphWorkspaces {
  static constexpr char const* label = "sumac::graph_workspace";

  /// Serves the calls that one stream adds to one graph, which replay in their order.
  struct Entry final : WorkspaceMemory<Kokkos::Cuda> {
    Entry(unsigned long long capture, Kokkos::Cuda const& exec)
        : capture(capture), stream(exec.cuda_stream()), device(exec.cuda_device()) {}

    /// Keeps the old memory too, for the calls that were captured before.
    std::byte* grow(Call const& call, Kokkos::Cuda const&, Area area, std::size_t bytes) override {
      void* data = nullptr;
      if (area == Area::pinned || cudaMallocAsync(&data, bytes, SideStream(call, device)) != 0) {
        static_cast<void>(cudaGetLastError());
        call.fail("it needs ", bytes, " bytes of ", area == Area::pinned ? "host" : "device",
                  " memory, which the graph that is being captured cannot have");
      }
      auto const block = blocks.emplace_back(static_cast<std::byte*>(data), bytes);
      Kokkos::Tools::allocateData(Kokkos::Tools::make_space_handle("Cuda"), label, data, bytes);
      areas[static_cast<std::size_t>(area)] = block;
      return block.data();
    }

    void upload(Call const& call, Kokkos::Cuda const&, void* to, void const* from,
                std::size_t bytes) override {
      check_runtime(call,
                    cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, SideStream(call, device)));
    }

    void give_back(Kokkos::Cuda const&, bool) noexcept override { lent = false; }

    void free(Call const& call) {
      SideStream const side(call, device);
      for (auto const block : blocks) {
        Kokkos::Tools::deallocateData(Kokkos::Tools::make_space_handle("Cuda"), label, block.data(),
                                      block.size());
        cudaFreeAsync(block.data(), side);
      }
      blocks.clear();
    }

    unsigned long long capture;
    cudaStream_t stream;
    int device;
    std::atomic<bool> lent = false;
    std::atomic<bool> abandoned = false;
    std::vector<std::span<std::byte>> blocks;
  };

 public:
  /// A workspace that the graph under capture on `exec` owns, or null if there is no capture.
  static WorkspaceMemory<Kokkos::Cuda>* lend(Call const& call, Kokkos::Cuda const& exec) {
    GraphWorkspaces& all = get();
    if (all.any_abandoned_.load(std::memory_order_relaxed)) all.free_abandoned(call);
    auto status = cudaStreamCaptureStatusNone;
    unsigned long long capture = 0;
    cudaGraph_t graph = nullptr;
    check_runtime(call, cudaStreamGetCaptureInfo(exec.cuda_stream(), &status, &capture, &graph));
    if (status == cudaStreamCaptureStatusNone) return nullptr;
    if (status == cudaStreamCaptureStatusInvalidated)
      call.fail("an earlier call has made the capture of this stream fail; end the capture");

    std::scoped_lock const lock(all.mutex_);
    auto entry = std::find_if(all.entries_.begin(), all.entries_.end(), [&](Entry const& other) {
      return other.capture == capture && other.stream == exec.cuda_stream() && !other.lent;
    });
    if (entry == all.entries_.end()) {
      entry = all.entries_.emplace(entry, capture, exec);
      give_to(call, graph, *entry);
    }
    entry->lent = true;
    return &*entry;
  }

 private:
  SUMAC_DETAIL_ONE_COPY static GraphWorkspaces& get() {
    // Never destroyed: CUDA may let go of a graph at any time.
    static auto* const all = [] {
      auto* const made = new GraphWorkspaces;
      Kokkos::push_finalize_hook([made] {
        if (!made->entries_.empty()) Kokkos::fence("sumac::free_graph_workspaces");
        for (Entry& entry : made->entries_) entry.free({"Kokkos::finalize", {}});
      });
      return made;
    }();
    return *all;
  }

  /// Ties the life of `entry` to `graph`. CUDA says when the graph, its copies and their replays
  /// have all ended. It allows no call of its own in that callback, so the next Sumac call frees
  /// the memory.
  static void give_to(Call const& call, cudaGraph_t graph, Entry& entry) {
    auto const abandon = [](void* abandoned) {
      static_cast<Entry*>(abandoned)->abandoned = true;
      get().any_abandoned_ = true;
    };
    cudaUserObject_t object = nullptr;
    check_runtime(
        call, cudaUserObjectCreate(&object, &entry, abandon, 1, cudaUserObjectNoDestructorSync));
    check_runtime(call, cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
  }

  void free_abandoned(Call const& call) {
    std::scoped_lock const lock(mutex_);
    any_abandoned_ = false;
    entries_.remove_if([&](Entry& entry) {
      if (!entry.abandoned) return false;
      entry.free(call);
      return true;
    });
  }

  std::mutex mutex_;
  std::list<Entry> entries_;
  std::atomic<bool> any_abandoned_ = false;
};

}  // namespace sumac::detail

#endif
