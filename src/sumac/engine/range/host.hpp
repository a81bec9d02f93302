#pragma once

// A reduction on the host back end. Each worker takes one run of items, or under a dynamic
// schedule many, and the calling thread joins the workers' values in order.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <sumac/backend/host/backend.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/core/alignment.hpp>
#include <sumac/core/combiner.hpp>
#include <sumac/engine/primitives/host_walk.hpp>
#include <sumac/planning/tuning.hpp>
#include <type_traits>

namespace sumac::detail {

struct StaticSchedule {};

struct DynamicSchedule {
  /// Items that a worker claims at a time.
  std::uint64_t chunk;
};

/// Holds everything by value. Each reference would cost every worker a cache miss, which shows in
/// the time of a small input.
template <class Feed, class Schedule, class Space, class Functor, class C>
struct HostWorker {
  using Value = typename C::value_type;
  static constexpr bool uses_stack = !C::is_array && sizeof(Value) <= tuning::largest_stack_value;

  Space space;
  Schedule schedule;
  std::uint64_t workers;
  std::atomic<std::uint64_t>* next_unclaimed;
  Slots<Value> slots;
  Functor functor;
  C combiner;

  void operator()(int worker) const {
    if constexpr (uses_stack) {
      // A local cannot alias the functor's data, so it can stay in registers.
      Value value{};
      accumulate(static_cast<std::uint64_t>(worker), &value);
      new (slots[worker]) Value(value);
    } else {
      accumulate(static_cast<std::uint64_t>(worker), slots[worker]);
    }
  }

 private:
  void accumulate([[maybe_unused]] std::uint64_t worker, Value* value) const {
    combiner.init(value);
    std::uint64_t const count = space.count;
    if constexpr (std::is_same_v<Schedule, DynamicSchedule>) {
      auto const claim = [this] {
        return next_unclaimed->fetch_add(schedule.chunk, std::memory_order_relaxed);
      };
      for (std::uint64_t first = claim(); first < count; first = claim()) {
        walk_run<Feed>(space, first, std::min(first + schedule.chunk, count), functor, combiner,
                       value);
      }
    } else if (count > 0) {
      auto const [first, last] = share_of(count, worker, workers);
      walk_run<Feed>(space, first, last, functor, combiner, value);
    }
  }
};

template <class Feed, class Exec, class Schedule, class Space, class Functor, class C, class D>
void reduce_on_host(Call const& call, Exec const& exec, Schedule schedule, Space const& space,
                    Functor const& functor, C const& combiner, D const& destinations) {
  using Value = typename C::value_type;
  using Worker = HostWorker<Feed, Schedule, Space, Functor, C>;
  auto const workers =
      std::clamp<std::uint64_t>(space.count, 1, static_cast<std::uint64_t>(exec.concurrency()));
  constexpr std::size_t alignment =
      std::max(alignof(Value), Worker::uses_stack ? tuning::cache_line : tuning::prefetch_reach);
  std::size_t const stride = round_up(value_bytes(combiner), alignment);
  Workspace workspace(call, exec);
  Slots<Value> const slots{
      workspace.reserve(Area::values, saturated_bytes(workers, stride), alignment), stride};

  alignas(tuning::cache_line) std::atomic<std::uint64_t> next_unclaimed = 0;
  HostBackend::for_each_worker(
      exec, static_cast<int>(workers),
      Worker{space, schedule, workers, &next_unclaimed, slots, functor, combiner});

  for (std::size_t worker = 1; worker < workers; ++worker) combiner.join(slots[0], slots[worker]);
  combiner.final(slots[0]);
  destinations.store(exec, combiner, slots[0]);
}

}  // namespace sumac::detail
