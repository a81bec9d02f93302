// SPDX-License-Identifier: BSD-3-Clause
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
#include <sumac/base/alignment.hpp>
#include <sumac/engine/primitives/host_walk.hpp>
#include <sumac/engine/primitives/live_values.hpp>
#include <sumac/planning/tuning/host.hpp>
#include <sumac/planning/tuning/memory.hpp>
#include <sumac/reduction/combiner.hpp>
#include <type_traits>

namespace sumac::detail {

struct StaticSchedule {};

struct DynamicSchedule {
  /// Items that a worker claims at a time.
  std::uint64_t chunk;
};

/// Whether a result is a struct with a `join` from outside, as `Kokkos::MinMaxLoc`'s is. Its
/// functor often keeps the best item, under a branch that is seldom taken. For a value in registers
/// GCC makes conditional moves of that, which halve the speed on Intel's processors.
/// `Kokkos::MinMax` is left out: it has no location to move, and is twice as fast in registers.
template <class Combiner, class Parts = typename Combiner::part_indices>
inline constexpr bool may_select = false;
template <class Combiner, std::size_t... Is>
inline constexpr bool may_select<Combiner, std::index_sequence<Is...>> =
    ((!PartTraits<part_of<Combiner, Is>>::joins_as_itself &&
      !PartTraits<part_of<Combiner, Is>>::takes_any_order &&
      !is_plain_number<typename part_of<Combiner, Is>::value_type>) ||
     ...);

/// Holds everything by value. Each reference would cost every worker a cache miss, which shows in
/// the time of a small input.
template <class Invoker, class Schedule, class Domain, class Functor, class Combiner>
struct HostWorker {
  using Value = typename Combiner::value_type;
  static constexpr bool uses_stack = !Combiner::is_array &&
                                     sizeof(Value) <= tuning::Host::largest_stack_value &&
                                     !may_select<Combiner>;

  Domain domain;
  Schedule schedule;
  std::uint64_t workers;
  std::atomic<std::uint64_t>* next_unclaimed;
  Slots<Value> slots;
  Functor functor;
  Combiner combiner;

  void operator()(int worker) const {
    if constexpr (uses_stack) {
      // A local cannot alias the functor's data, so it can stay in registers.
      Value value{};
      accumulate(static_cast<std::uint64_t>(worker), &value);
      overwrite(slots[worker], value);
    } else {
      accumulate(static_cast<std::uint64_t>(worker), slots[worker]);
    }
  }

 private:
  void accumulate([[maybe_unused]] std::uint64_t worker, Value* value) const {
    combiner.init(value);
    std::uint64_t const count = domain.count;
    if constexpr (std::is_same_v<Schedule, DynamicSchedule>) {
      auto const claim = [this] {
        return next_unclaimed->fetch_add(schedule.chunk, std::memory_order_relaxed);
      };
      for (std::uint64_t first = claim(); first < count; first = claim()) {
        walk_run<Invoker>(domain, first, std::min(first + schedule.chunk, count), functor, combiner,
                          value);
      }
    } else if (count > 0) {
      auto const [first, last] = share_of(count, worker, workers);
      walk_run<Invoker>(domain, first, last, functor, combiner, value);
    }
  }
};

template <class Invoker, class Exec, class Schedule, class Domain, class Functor, class Combiner,
          class Destinations>
void reduce_on_host(Call const& call, Exec const& exec, Schedule schedule, Domain const& domain,
                    Functor const& functor, Combiner const& combiner,
                    Destinations const& destinations) {
  using Value = typename Combiner::value_type;
  using Worker = HostWorker<Invoker, Schedule, Domain, Functor, Combiner>;
  auto const workers =
      std::clamp<std::uint64_t>(domain.count, 1, static_cast<std::uint64_t>(exec.concurrency()));
  constexpr std::size_t alignment =
      std::max(alignof(Value),
               Worker::uses_stack ? tuning::Memory::cache_line : tuning::Host::prefetch_reach);
  std::size_t const stride = round_up(value_bytes(combiner), alignment);
  Workspace workspace(call, exec);
  Slots<Value> const slots{
      workspace.reserve(Area::values, saturated_bytes(workers, stride), alignment), stride};
  LiveValues const live(slots, workers, combiner.length());

  alignas(tuning::Memory::cache_line) std::atomic<std::uint64_t> next_unclaimed = 0;
  HostBackend::for_each_worker(
      exec, static_cast<int>(workers),
      Worker{domain, schedule, workers, &next_unclaimed, slots, functor, combiner});

  for (std::size_t worker = 1; worker < workers; ++worker) combiner.join(slots[0], slots[worker]);
  combiner.final(slots[0]);
  destinations.store(call, exec, combiner, slots[0]);
}

}  // namespace sumac::detail
