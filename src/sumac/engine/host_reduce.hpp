#pragma once

// A reduction on the host back end. Each worker takes one run of items, or under a dynamic
// schedule many, and the calling thread joins the workers' values in order.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <sumac/core/alignment.hpp>
#include <sumac/core/combiner.hpp>
#include <sumac/core/kokkos_compat.hpp>
#include <sumac/device/host.hpp>
#include <sumac/device/workspace.hpp>
#include <sumac/engine/host_walk.hpp>
#include <sumac/planning/tuning.hpp>

namespace sumac::detail {

struct StaticSchedule {
  template <class Walk>
  static void for_each_run(std::uint64_t count, std::uint64_t workers, std::uint64_t worker,
                           Walk const& walk) {
    auto const start = [&](std::uint64_t w) {
      return w * (count / workers) + std::min(w, count % workers);
    };
    if (count > 0) walk(start(worker), start(worker + 1));
  }
};

struct DynamicSchedule {
  std::uint64_t chunk;
  std::atomic<std::uint64_t> next = 0;

  template <class Walk>
  void for_each_run(std::uint64_t count, std::uint64_t, std::uint64_t, Walk const& walk) {
    for (std::uint64_t first = 0;
         (first = next.fetch_add(chunk, std::memory_order_relaxed)) < count;) {
      walk(first, std::min(first + chunk, count));
    }
  }
};

template <class Feed, class Exec, class Schedule, class Space, class Functor, class C, class D>
void reduce_on_host(Exec const& exec, Schedule&& schedule, Space const& space,
                    Functor const& tracked_functor, C const& combiner, D const& destinations) {
  using Value = typename C::value_type;
  auto const workers =
      std::clamp<std::uint64_t>(space.count, 1, static_cast<std::uint64_t>(exec.concurrency()));
  constexpr std::size_t alignment = std::max(alignof(Value), tuning::host_slot_alignment);
  std::size_t const stride = round_up(value_bytes(combiner), alignment);
  auto const workspace = borrow_workspace(exec);
  Slots<Value> const slots{workspace->values.reserve(exec, workers * stride, alignment), stride};
  Functor const functor = compat::untracked_copy(tracked_functor);

  auto const accumulate = [&](int worker, Value* value) {
    combiner.init(value);
    schedule.for_each_run(space.count, workers, static_cast<std::uint64_t>(worker),
                          [&](std::uint64_t first, std::uint64_t last) {
                            walk_run<Feed>(space, first, last, functor, combiner, value);
                          });
  };
  HostBackend::for_each_worker(exec, static_cast<int>(workers), [&](int worker) {
    if constexpr (!C::is_array && sizeof(Value) <= tuning::largest_stack_value) {
      // A local cannot alias the functor's data, so it can stay in registers.
      Value value;
      accumulate(worker, &value);
      new (slots[worker]) Value(value);
    } else {
      accumulate(worker, slots[worker]);
    }
  });

  for (std::size_t worker = 1; worker < workers; ++worker) combiner.join(slots[0], slots[worker]);
  combiner.final(slots[0]);
  destinations.store(exec, combiner, slots[0]);
}

}  // namespace sumac::detail
