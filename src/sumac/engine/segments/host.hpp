// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A reduction over segments on the host back end, whose offsets have been checked.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/slots.hpp>
#include <sumac/backend/host/backend.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/engine/primitives/host_walk.hpp>
#include <sumac/engine/segments/merge_path.hpp>
#include <sumac/planning/tuning/host.hpp>
#include <sumac/reduction/invokers.hpp>
#include <sumac/reduction/merge_into.hpp>

namespace sumac::detail {

/// The work of one host thread: one span of the merge path. The caller merges the carries
/// afterwards.
template <class A, class Offset, class Items, class Out>
struct HostSegments {
  MergePath<Strided<Offset const>> path;
  Items items;
  Strided<Out> out;
  Slots<SegmentCarry<A>> carries;
  Alarm alarm;

  void operator()(int worker) const {
    auto const from = path.start_of(worker);
    auto const to = path.start_of(worker + 1);
    SegmentCarry<A>& carry = *carries[worker];
    std::int64_t const continued = path.continued_by(worker, from, to);
    carry.head_segment = continued;

    auto const get = [this](std::int64_t i) { return call_with_tag<HostBackend, void>(items, i); };
    std::int64_t item = from.item;
    for (std::int64_t segment = from.segment; segment <= to.segment; ++segment) {
      std::int64_t const end = segment == to.segment ? to.item : path.offset(segment + 1);
      auto const length = static_cast<std::uint64_t>(end - item);
      if constexpr (suits_pairs<A>) {
        if (length < tuning::Host::shortest_interleaved_row) {
          auto const add = [&](A& value, std::uint64_t k) {
            std::int64_t const i = item + static_cast<std::int64_t>(k);
            AddReturned<void>::add<HostBackend>(value, get(i), i);
          };
          carry.put(out, segment, reduce_in_pairs<A>(length, add), continued, to.segment, alarm);
          item = end;
          continue;
        }
      }
      with_host_value(&carry.tail, [&](A& value) {
        if (length > 0)
          walk_run<AddReturned<void>>(Line<std::int64_t>{item, length}, 0, length, get,
                                      SingleCombiner<A>{}, &value);
        carry.put(out, segment, value, continued, to.segment, alarm);
      });
      item = end;
    }
  }
};

template <class A, class Exec, class Offset, class Items, class Out>
void segments_on_host(Call const& call, Exec const& exec, Strided<Offset const> offsets,
                      Items const& items, Strided<Out> out, Alarm const& alarm) {
  int const workers = exec.concurrency();
  Workspace workspace(call, exec);
  HostSegments<A, Offset, Items, Out> const work{
      {offsets, static_cast<std::int64_t>(out.size()), workers, 1},
      items,
      out,
      reserve_for_workers<SegmentCarry<A>>(workspace, Area::values, workers, 1),
      alarm};
  HostBackend::for_each_worker(exec, workers, work);
  for (int worker = 0; worker < workers; ++worker) {
    SegmentCarry<A>& carry = *work.carries[worker];
    if (carry.head_segment < 0) continue;
    for (auto earlier = work.path.worker_that_begins(carry.head_segment); earlier < worker;
         ++earlier)
      merge_into(carry.head, work.carries[earlier]->tail);
    store_output(out(carry.head_segment), carry.head, alarm);
  }
}

}  // namespace sumac::detail
