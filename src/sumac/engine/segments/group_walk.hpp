// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A worker's walk over its span of segments, for any accumulator and item. Groups of threads take a
// segment each. Those that are too long for that wait, and then have the whole worker.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/backend/concepts.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/engine/primitives/batches.hpp>
#include <sumac/engine/primitives/group_merge.hpp>
#include <sumac/engine/primitives/thread_form.hpp>
#include <sumac/planning/tuning/grid.hpp>
#include <sumac/planning/tuning/segments.hpp>
#include <sumac/reduction/invokers.hpp>

namespace sumac::detail {

/// The threads that share one span of the merge path: a warp where values can be shuffled, and
/// otherwise a block.
template <class Backend, class A>
struct SegmentWorker {
  static constexpr bool is_warp = Backend::lanes > 1 && lives_in_registers<A>;
  unsigned size;
  unsigned member;
  std::int64_t number;

  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION explicit SegmentWorker(Block const& block)
      : size(is_warp ? Backend::lanes : block.threads()),
        member(block.thread() % size),
        number(std::int64_t{block.index()} * (block.threads() / size) + block.thread() / size) {}
};

/// Reduces the span between `from` and `to`. `emit(segment, value)` gets the span's part of each
/// segment, the last of which may end later. Returns false in some thread if the offsets decrease.
template <class Backend, class Block, class A, class Path, class Point, class Get, class Emit>
KOKKOS_FORCEINLINE_FUNCTION bool walk_groups(Block const& block,
                                             SegmentWorker<Backend, A> const& worker,
                                             Slots<A> slots, Path const& path, Point const from,
                                             Point const to, Get const& get, Emit const& emit) {
  std::int64_t const end = Kokkos::min(to.segment + 1, path.segments);
  auto const clipped = [&](std::int64_t segment) {
    return Kokkos::max(from.item, Kokkos::min(path.offset(segment), to.item));
  };
  bool sound = true;
  std::int64_t batch = from.segment;
  unsigned batch_size = 0;
  // A bit for the first thread of each group whose segment waits.
  constexpr bool is_warp = SegmentWorker<Backend, A>::is_warp;
  LaneMask<is_warp ? Backend::lanes : 32> waiting = 0;
  unsigned const per_bit = is_warp ? 1 : Kokkos::max(worker.size / 32, 1U);
  unsigned group = 1;

  SUMAC_DETAIL_UNROLL(1)
  while (waiting != 0 || (batch += batch_size) < end) {
    unsigned width = worker.size;
    std::int64_t segment = batch;
    if (waiting != 0) {
      segment += Kokkos::Experimental::countr_zero_builtin(waiting) * per_bit / group;
      waiting &= waiting - 1;
    } else {
      std::int64_t const sampled =
          Kokkos::min<std::int64_t>(end - batch, std::int64_t{tuning::Segments::sampled_segments});
      group = tuning::Segments::group_for(clipped(batch + sampled) - clipped(batch), sampled);
      width = group = Kokkos::min(worker.size, Kokkos::max(per_bit, group));
      batch_size = worker.size / width;
      segment += worker.member / width;
    }

    unsigned const place = worker.member % width;
    bool mine = segment < end;
    std::int64_t first = 0;
    std::int64_t length = 0;
    if (mine) {
      sound &= path.offset(segment) <= path.offset(segment + 1);
      first = clipped(segment);
      length = clipped(segment + 1) - first;
    }
    if (width < worker.size) {
      bool const waits = length > tuning::Segments::longest_group_share(sizeof(A)) * width;
      if constexpr (is_warp) {
        waiting = block.vote(waits && place == 0);
      } else {
        waiting = block.collect_bits(waits && place == 0 ? 1U << worker.member / per_bit : 0U);
      }
      if (waits) mine = false;
    }

    with_empty(slots[block.thread()], [&](A& value) {
      through_thread_form<accumulator_traits<A>>(value, [&](auto& target) {
        walk_share<tuning::Grid::unroll>(first + place, mine ? length - place : 0, width, get,
                                         [&](auto const& item, std::int64_t i) {
                                           AddReturned<void>::add<Backend>(target, item, i);
                                         });
      });
      merge_group<Backend>(block, slots, value, place, width, 1);
      if (mine && place == 0) emit(segment, value);
    });
  }
  return sound;
}

}  // namespace sumac::detail
