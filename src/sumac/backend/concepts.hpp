// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What the engine asks of a back end. Each checks itself against these at the end of its header.

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <sumac/backend/workspace_memory.hpp>
#include <sumac/base/error.hpp>
#include <sumac/planning/limits.hpp>
#include <type_traits>

namespace sumac::detail {

/// A bit for each lane of a warp.
template <int Lanes>
using LaneMask = std::conditional_t<(Lanes > 32), std::uint64_t, std::uint32_t>;

/// What a kernel sees of its block: threads that share memory and can wait for one another.
template <class Block>
concept ThreadBlock = requires(Block const& block, unsigned* word) {
  // This thread among the block's, and this block among the grid's.
  { block.thread() } -> std::same_as<int>;
  { block.threads() } -> std::same_as<int>;
  { block.index() } -> std::same_as<int>;
  { block.count() } -> std::same_as<int>;
  // The block's shared memory, from its first address that suits a type.
  { block.template shared_memory<double>() } -> std::same_as<std::byte*>;

  // All threads of the block make each of these calls, and each is a barrier.
  block.barrier();
  // Whether any thread passed true, and the or of all that they passed.
  { block.any(true) } -> std::same_as<bool>;
  { block.collect_bits(1U) } -> std::same_as<unsigned>;
  // True in the block that gets here last, which then sees all that the others wrote. The word is
  // zero before the first arrives, and again afterwards.
  { block.arrives_last(word) } -> std::same_as<bool>;

  // Ends the back end's `wait` for that word.
  block.signal_host(word);
};

/// A block that is made of warps, whose lanes exchange values directly. All lanes of a warp make
/// each call. The back end's limits must allow a block no more warps than a warp has lanes.
template <class Block>
concept LaneBlock = ThreadBlock<Block> && requires(Block const& block, double value) {
  { block.vote(true) } -> std::same_as<LaneMask<Block::lanes>>;
  // The value that a given lane passes.
  { block.from_lane(0, 1) } -> std::same_as<int>;
  // Gives the first argument the second of the lane whose number is this one's xor the third.
  block.exchange(value, value, 1);
  block.warp_barrier();
};

/// The number of this thread's warp. Taken from one lane, it shows nvcc that the lanes stay
/// together in what depends on it, which spares a test and a slower copy of the code around each
/// vote.
template <LaneBlock Block>
KOKKOS_FORCEINLINE_FUNCTION int warp_of(Block const& block) {
  return block.from_lane(block.thread() / Block::lanes, 0);
}

/// What every back end has, beside the calls of SUMAC_DETAIL_USER_CALLS.
template <class Backend, class Exec>
concept BackendOf =
    requires(Call const& call, Exec const& exec, void* address, typename Backend::Marker marker) {
      // Whether kernels get their arguments as bytes, with no copy constructor run.
      { Backend::copies_bytes } -> std::convertible_to<bool>;
      // Queues a copy between memory that `exec` can access and the host.
      Backend::copy(call, exec, address, address, std::size_t{1});
      // Whether the host, or else a kernel, is known to be unable to write there.
      { Backend::is_misplaced(call, exec, address, true) } -> std::same_as<bool>;

      // Instances with one id run their work in order, and so can share a workspace.
      { Backend::queue_id(call, exec) } -> std::same_as<std::uint64_t>;
      // A marker records where the work on an instance ends, for the host or another instance to
      // wait for.
      marker.set(exec, /* work is pending */ true, /* worth an event */ true);
      marker.wait();
      marker.make_wait(call, exec);

      // Whether the instance's work goes into a graph, and if so the workspace that the graph owns.
      { Backend::is_capturing(call, exec) } -> std::same_as<bool>;
      { Backend::graph_memory(call, exec) } -> std::convertible_to<WorkspaceMemory<Exec>*>;
    };

/// A back end that runs `Kernel::run(block, arguments...)` in each thread of a grid. It may also
/// have a `TeamBlock`, which makes Kokkos's team members, and lets teams run in Sumac's kernel.
template <class Backend, class Exec, class Kernel = void, class Bounds = Kokkos::LaunchBounds<>>
concept GridBackendOf = BackendOf<Backend, Exec> && requires(Call const& call, Exec const& exec,
                                                             int& workspace, unsigned* word) {
  // Threads in a warp; 1 if its blocks are no `LaneBlock`s.
  { Backend::lanes } -> std::convertible_to<int>;
  // Whether Sumac may add launch bounds of its own.
  { Backend::takes_tuned_bounds } -> std::convertible_to<bool>;
  // Whether the first launch of a kernel may wait for the driver to compile it.
  { Backend::compiles_at_launch } -> std::convertible_to<bool>;
  // Whether a block that has started keeps running while others wait for it.
  { Backend::blocks_may_wait } -> std::convertible_to<bool>;
  { Backend::limits(exec) } -> std::same_as<DeviceLimits>;
  {
    Backend::template resources<Kernel, Bounds>(call, exec, word)
  } -> std::same_as<KernelResources>;
  Backend::template launch<Kernel, Bounds>(call, exec, workspace, LaunchShape{}, word);
  // Waits for a kernel's `signal_host`, or for the end of all work on the instance.
  Backend::wait(call, exec, word);
  Backend::drain(call, exec);
};

}  // namespace sumac::detail
