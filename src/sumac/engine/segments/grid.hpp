// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A reduction over segments on the CUDA or portable back end. The host never reads the offsets, so
// the launch depends on the device alone, and the call need not wait.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <sumac/arguments/detail/index_limits.hpp>
#include <sumac/arguments/detail/slots.hpp>
#include <sumac/backend/selection.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/error.hpp>
#include <sumac/engine/primitives/batches.hpp>
#include <sumac/engine/primitives/fill.hpp>
#include <sumac/engine/primitives/group_merge.hpp>
#include <sumac/engine/segments/group_walk.hpp>
#include <sumac/engine/segments/merge_path.hpp>
#include <sumac/engine/segments/tile_walk.hpp>
#include <sumac/planning/axes_plan.hpp>
#include <sumac/planning/tuning/grid.hpp>
#include <sumac/planning/tuning/memory.hpp>
#include <sumac/planning/tuning/segments.hpp>
#include <sumac/reduction/invokers.hpp>

namespace sumac::detail {

/// The arguments that both kernels share.
template <class A, class Offset, class Out>
struct SegmentsJob {
  Strided<Offset const> offsets;
  std::int64_t segments;
  IndexLimits limits;
  Strided<Out> out;
  std::int64_t workers;
  SegmentCarry<A>* carries;
  /// A kernel sets `counters->bad_input` if the offsets are bad.
  Counters* counters;
  BlockSlots<A> slots;
  Alarm alarm;

  [[nodiscard]] KOKKOS_FUNCTION MergePath<Strided<Offset const>> path() const {
    return {offsets, segments, workers, tuning::Segments::shortest_span};
  }
};

/// Finds offsets that decrease before any output is touched, for outputs that are merged into.
template <class Offset>
struct CheckOffset {
  Strided<Offset const> offsets;
  Counters* counters;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::uint64_t segment) const {
    if (offsets(segment + 1) < offsets(segment)) Kokkos::atomic_store(&counters->bad_input, 1U);
  }
};

/// The first kernel. Each worker reduces its span of the merge path, stores the segments that lie
/// within it, and leaves the pieces of the others in its carry.
template <class Backend>
struct SegmentsKernel {
  template <class Block, class Items, class A, class Offset, class Out>
  KOKKOS_FORCEINLINE_FUNCTION static void run(Block const& block, Items const& items,
                                              SegmentsJob<A, Offset, Out> const& job) {
    if constexpr (is_merging<Out>) {
      if (job.counters->bad_input != 0) return;
    }
    SegmentWorker<Backend, A> const worker(block);
    auto const path = job.path();
    bool const fits = path.items == 0 || (path.first_item >= job.limits.lowest &&
                                          path.first_item + path.items - 1 <= job.limits.highest);
    if (!fits) return Kokkos::atomic_store(&job.counters->bad_input, 1U);
    auto const start_of = [&](std::int64_t number) {
      if constexpr (SegmentWorker<Backend, A>::is_warp) {
        // One fewer, so that the range is divided by a power of two.
        return path.start_of(number, worker.member, Backend::lanes - 1, [&](bool passes) {
          return Kokkos::Experimental::popcount_builtin(block.vote(passes));
        });
      } else {
        return path.start_of(number);
      }
    };
    auto const from = start_of(worker.number);
    auto const to = start_of(worker.number + 1);
    SegmentCarry<A>& carry = job.carries[worker.number];
    std::int64_t const continued = path.continued_by(worker.number, from, to);
    if (worker.member == 0) carry.head_segment = continued;
    auto const emit = [&](std::int64_t segment, A const& value) {
      carry.put(job.out, segment, value, continued, to.segment, job.alarm);
    };

    auto const item = [&](std::int64_t i) { return call_with_tag<Backend, void>(items, i); };
    using Item = decltype(item(0));
    bool sound = true;
    if constexpr (SegmentWorker<Backend, A>::is_warp &&
                  sizeof(Item) <= tuning::Segments::largest_tiled_item &&
                  sizeof(A) <= tuning::Segments::largest_tiled_value) {
      sound = walk_tiles<Backend, A, Item>(block, path, from, to, item, emit);
    } else {
      sound = walk_groups<Backend>(block, worker, job.slots.of(block), path, from, to, item, emit);
    }
    if (!sound) Kokkos::atomic_store(&job.counters->bad_input, 1U);
  }
};

/// The second kernel. It merges the carries of segments that cross spans or, after bad offsets,
/// raises the alarm and voids every output.
template <class Backend>
struct CarriesKernel {
  template <class Block, class A, class Offset, class Out>
  KOKKOS_FORCEINLINE_FUNCTION static void run(Block const& block,
                                              SegmentsJob<A, Offset, Out> const& job) {
    if (job.counters->bad_input != 0) return void_outputs(block, job);
    SegmentWorker<Backend, A> const worker(block);
    std::int64_t const segment = job.carries[worker.number].head_segment;
    if (segment < 0) return;
    std::int64_t const first = job.path().worker_that_begins(segment) + worker.member;
    Slots<A> const slots = job.slots.of(block);
    with_empty(slots[block.thread()], [&](A& value) {
      walk_share<tuning::Grid::unroll>(
          first, worker.number + 1 - first, worker.size,
          [&](std::int64_t other) {
            SegmentCarry<A> const& carry = job.carries[other];
            return carried(other == worker.number ? carry.head : carry.tail);
          },
          [&](auto const& part, std::int64_t) { AddReturned<void>::add<Backend>(value, part); });
      merge_group<Backend>(block, slots, value, worker.member, worker.size, 1);
      if (worker.member == 0) store_output(job.out(segment), value, job.alarm);
    });
  }

 private:
  template <class Block, class A, class Offset, class Out>
  KOKKOS_FUNCTION static void void_outputs(Block const& block,
                                           SegmentsJob<A, Offset, Out> const& job) {
    std::int64_t const first = std::int64_t{block.index()} * block.threads() + block.thread();
    if (first == 0) job.alarm.raise({Fault::bad_offsets});
    for (std::int64_t segment = first; segment < job.segments;
         segment += std::int64_t{block.count()} * block.threads()) {
      store_void(job.out(segment));
    }
    if (block.arrives_last(&job.counters->arrivals) && block.thread() == 0)
      job.counters->bad_input = 0;
  }
};

template <class A, class Exec, class Offset, class Items, class Out>
void segments_on_grid(Call const& call, Exec const& exec, Strided<Offset const> offsets,
                      IndexLimits limits, [[maybe_unused]] bool checked, Items const& items,
                      Strided<Out> out, Alarm const& alarm) {
  using Backend = backend_for<Exec>;
  using Bounds = Kokkos::LaunchBounds<>;
  SegmentsJob<A, Offset, Out> job{
      offsets, static_cast<std::int64_t>(out.size()), limits, out, 0, nullptr, nullptr, {}, alarm};
  KernelResources kernel =
      Backend::template resources<SegmentsKernel<Backend>, Bounds>(call, exec, items, job);
  kernel.max_block_threads =
      std::min(kernel.max_block_threads,
               Backend::template resources<CarriesKernel<Backend>, Bounds>(call, exec, job)
                   .max_block_threads);
  SlotPlan const slots = plan_slots(Backend::limits(exec), kernel, {sizeof(A), alignof(A)});
  int const workers_per_block =
      SegmentWorker<Backend, A>::is_warp ? slots.threads / Backend::lanes : 1;
  auto const room =
      static_cast<int>(tuning::Memory::workspace_bytes / 2 / sizeof(SegmentCarry<A>)) /
      workers_per_block;
  std::uint64_t const longest_path = out.size() + (limits.highest - limits.lowest);
  auto const useful = static_cast<int>(std::min<std::uint64_t>(
      longest_path / tuning::Segments::shortest_span / workers_per_block + 1, room));
  int const blocks = std::max(
      std::min({tuning::Segments::waves * slots.resident_blocks, slots.most_blocks, useful}), 1);

  Workspace workspace(call, exec);
  job.workers = std::int64_t{blocks} * workers_per_block;
  job.carries = workspace.template reserve<SegmentCarry<A>>(Area::values, job.workers);
  job.counters = workspace.counters();
  job.slots = reserve_slots<A>(workspace, slots, blocks);
  std::size_t const tile_bytes =
      SegmentWorker<Backend, A>::is_warp
          ? tuning::Segments::largest_tiled_item * tuning::Segments::tile_rows * slots.threads
          : 0;
  LaunchShape const shape{blocks, slots.threads, 1, std::max(slots.shared_bytes, tile_bytes)};
  if constexpr (is_merging<Out>) {
    if (!checked)
      store_each(call, exec, workspace, out.size(), CheckOffset<Offset>{offsets, job.counters});
  }
  Backend::template launch<SegmentsKernel<Backend>, Bounds>(call, exec, workspace, shape, items,
                                                            job);
  Backend::template launch<CarriesKernel<Backend>, Bounds>(call, exec, workspace, shape, job);
}

}  // namespace sumac::detail
