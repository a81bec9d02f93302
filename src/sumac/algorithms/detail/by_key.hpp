// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A reduction by key is one over segments, whose offsets are found a batch of runs at a time.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <sumac/algorithms/detail/outputs.hpp>
#include <sumac/algorithms/detail/segments.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/profiling.hpp>
#include <sumac/core/views.hpp>
#include <sumac/engine/primitives/for_each.hpp>
#include <sumac/engine/segments/dispatch.hpp>
#include <utility>

namespace sumac::detail {

/// Writes each run's key, and a default key for the entries after the last run.
template <class Key>
struct CopyKeys {
  Strided<Key const> keys;
  std::int64_t items;
  std::int64_t const* offsets;
  Strided<Key> run_keys;

  KOKKOS_FUNCTION void operator()(std::int64_t run) const {
    run_keys(run) = offsets[run] < items ? keys(offsets[run]) : Key();
  }
};

/// The body of `reduce_by_key`: checks the arguments, counts the runs, and reduces them in batches.
template <class A, class Exec, class Keys, class Function, class RunKeys, class Out, class Count>
void reduce_runs(Call const& call, Exec const& exec, Keys const& keys, Function const& f,
                 RunKeys const& run_keys, Out const& out, Count& count) {
  require_readable<Exec, Keys>();
  require_kokkos_running(call);
  require_memory(call, keys);
  require_apart(call, keys, run_keys);
  require_apart(call, keys, out);
  require_apart(call, run_keys, out);
  if (run_keys.size() != out.size())
    call.fail("there is room for ", run_keys.size(), " run keys and ", out.size(),
              " outputs; make them equal");
  auto const counted = make_destinations(destination_of(call, count, 1));
  require_apart(call, counted, keys, run_keys, out);
  require_deliverable(call, exec, counted);
  require_writable_output(call, exec, run_keys);
  require_writable_output(call, exec, out);
  auto const items = static_cast<std::int64_t>(keys.size());
  if (items - 1 > index_limits<A, Exec, Function>().highest)
    call.fail("there are ", items,
              " keys, more than the function's index type or the location type holds; make it "
              "std::int64_t");

  KernelEvent const event(call.name(), exec);
  auto const room = static_cast<std::int64_t>(out.size());
  auto const key_array = readable_elements(keys);
  Runs runs(call, exec, key_array, items, room);
  if constexpr (!KokkosView<Count>) {
    std::int64_t found = 0;
    deliver_count(call, exec, runs.count(), make_destinations(Destination<std::int64_t>{&found}));
    if (found > room)
      call.fail("there are ", found, " runs, and room for ", room, "; enlarge the outputs");
  }
  for (std::int64_t first = 0; first < room; first += tuning::runs_per_batch) {
    auto const batch = std::pair(first, std::min(first + tuning::runs_per_batch, room));
    std::int64_t const* const offsets = runs.locate(first, batch.second - first);
    fill_output(call, exec, Kokkos::subview(run_keys, batch), [&](auto const& batch_keys) {
      fill_output(call, exec, Kokkos::subview(out, batch), [&](auto const& values) {
        reduce_over_segments<A>(call, exec,
                                Strided<std::int64_t const>{offsets, {values.size() + 1}, {1}}, f,
                                values, index_limits<A, Exec, Function>());
      });
      for_each_index(exec, batch_keys.size(),
                     CopyKeys<typename RunKeys::value_type>{key_array, items, offsets, batch_keys});
    });
  }
  deliver_count(call, exec, runs.count(), counted);
}

}  // namespace sumac::detail
