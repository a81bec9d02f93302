// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A reduction by key is a scan that starts anew with each run. Where a scan would call the function
// twice, it only finds the runs, which are then reduced as segments.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <sumac/algorithms/detail/fill_output.hpp>
#include <sumac/algorithms/detail/segments.hpp>
#include <sumac/arguments/detail/apart.hpp>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/destinations.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/index_limits.hpp>
#include <sumac/arguments/detail/marks.hpp>
#include <sumac/arguments/detail/results.hpp>
#include <sumac/arguments/detail/slots.hpp>
#include <sumac/arguments/detail/views.hpp>
#include <sumac/backend/late_errors.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/profiling.hpp>
#include <sumac/engine/primitives/for_each.hpp>
#include <sumac/engine/scan/by_key.hpp>
#include <sumac/engine/scan/dispatch.hpp>
#include <sumac/engine/segments/dispatch.hpp>
#include <type_traits>

namespace sumac::detail {

/// Gives the entries after the last run a default key and an empty value. If there are more runs
/// than entries, it raises the alarm and voids all outputs.
template <class A, class Key, class Out>
struct FinishRuns {
  std::int64_t const* runs;
  Strided<Key> run_keys;
  Strided<Out> out;
  std::uint64_t threads;
  Alarm alarm;

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    std::uint64_t const room = out.extent[0];
    if (static_cast<std::uint64_t>(*runs) > room) {
      if (thread == 0)
        alarm.raise({Fault::too_many_runs, static_cast<double>(*runs), static_cast<double>(room)});
      for (std::uint64_t run = thread; run < room; run += threads) store_void(out(run));
    }
    for (std::uint64_t run = *runs + thread; run < room; run += threads) {
      run_keys(run) = Key();
      if constexpr (!is_merging<Out>) store_output(out(run), A());
    }
  }
};

/// Writes each run's key, and makes the entries after the last run empty segments. If there are
/// more runs than entries, all become empty.
template <class Key>
struct CloseRuns {
  std::int64_t const* runs;
  Strided<Key const> keys;
  std::int64_t* offsets;
  Strided<Key> run_keys;

  KOKKOS_FUNCTION void operator()(std::int64_t run) const {
    auto const room = static_cast<std::int64_t>(run_keys.extent[0]);
    if (run >= *runs || *runs > room) {
      offsets[run] = static_cast<std::int64_t>(keys.extent[0]);
    } else {
      run_keys(run) = keys(offsets[run]);
    }
  }
};

/// The body of `reduce_by_key`: checks the arguments, and reduces the runs.
template <class A, class Exec, class Keys, class Function, class RunKeys, class Out, class Count>
void reduce_runs(Call const& call, Exec const& exec, Keys const& keys, Function const& f,
                 RunKeys const& run_keys, Out const& out, Count& count) {
  require_readable<Exec, Keys>();
  require_memory(call, keys);
  require_apart(call, keys, run_keys, out);
  require_apart(call, run_keys, out);
  if (run_keys.size() != out.size())
    call.fail("there is room for ", run_keys.size(), " run keys and ", out.size(),
              " outputs; make them equal");
  auto const counted = destinations_of<Exec>(call, count);
  require_apart(call, counted, keys, run_keys, out);
  require_deliverable(call, exec, counted);
  require_writable_output(call, exec, run_keys);
  require_writable_output(call, exec, out);
  auto const items = static_cast<std::int64_t>(keys.size());

  auto const event = begin_kernels(call, exec);
  using Backend = backend_for<Exec>;
  using Key = typename RunKeys::value_type;
  using Counts = SingleCombiner<std::int64_t>;
  auto const room = static_cast<std::int64_t>(out.size());
  using Runs = KeyRuns<Key, !std::is_same_v<typename Keys::array_layout, Kokkos::LayoutStride>>;
  auto const key_elements = readable_elements(keys);
  Runs const runs{{key_elements.data, key_elements.extent, key_elements.stride}};
  Line<std::int64_t> const line{0, keys.size()};
  // A call that waits anyway refuses too many runs before it touches any output.
  constexpr bool checks_first = runs_on_host<Exec> || !AlwaysContainer<Target<Count>>;
  constexpr bool merges = is_merging<typename Out::value_type>;
  Workspace workspace(call, exec);
  [[maybe_unused]] auto const require_room_for = [&](std::int64_t const* counted_runs) {
    std::int64_t found = 0;
    deliver_count(call, exec, counted_runs, make_destinations(Destination<std::int64_t>{&found}));
    if (found > room)
      Fault{Fault::too_many_runs, static_cast<double>(found), static_cast<double>(room)}.fail(call);
  };
  // `reduce(run_keys, out, alarm)` queues the kernels that leave the number of runs at `total`.
  auto const fill = [&](std::int64_t const* total, auto const& reduce) {
    fill_output(call, exec, run_keys, [&](auto const& key_array) {
      fill_output(call, exec, out, [&]<class Stored>(Strided<Stored> const& array) {
        with_alarm(call, exec, [&](Alarm const& alarm) {
          reduce(key_array, array, alarm);
          auto const threads = std::clamp<std::uint64_t>(room, 1, exec.concurrency());
          for_each_index(exec, threads,
                         FinishRuns<A, Key, Stored>{total, key_array, array, threads, alarm});
        });
      });
    });
    // After too many runs, a count that is merged into keeps what it held, as the outputs do.
    deliver_count(call, exec, total, counted, is_into<Count> ? room : items);
  };

  if constexpr (scans_in_one_pass<Exec, SingleCombiner<RunsSoFar<A>>>()) {
    auto* const totals = workspace.template reserve<RunsSoFar<A>>(Area::values, 2);
    std::int64_t* const runs_ahead = &totals[1].runs;
    if constexpr (checks_first || merges) {
      reduce_domain<UpdateInPlace<void>>(call, exec, StaticSchedule{}, line, runs, Counts{},
                                         left_in_workspace<Exec>(runs_ahead));
    }
    if constexpr (checks_first) require_room_for(runs_ahead);
    fill(&totals->runs, [&]<class Stored>(Strided<Key> const& key_array,
                                          Strided<Stored> const& array, Alarm const& alarm) {
      using Steps = RunSteps<Backend, A, Runs, Function, Stored>;
      using Outputs = RunOutputs<A, Key, Stored>;
      Outputs const outputs{key_array, array, alarm, runs_ahead};
      scan_line(call, exec, line, Steps{{f}, runs, outputs},
                SingleCombiner<RunsSoFar<A>, Outputs>{outputs}, left_in_workspace<Exec>(totals));
    });
  } else {
    auto* const total = workspace.template reserve<std::int64_t>(Area::values, room + 2);
    std::int64_t* const offsets = total + 1;
    scan_line(
        call, exec, line,
        FunctorSteps<Backend, void, Counts, FindRuns<Runs>>{{FindRuns<Runs>{runs, offsets, room}}},
        Counts{}, left_in_workspace<Exec>(total));
    if constexpr (checks_first) require_room_for(total);
    fill(total, [&](auto const& key_array, auto const& array, Alarm const&) {
      for_each_index(exec, room + 1, CloseRuns<Key>{total, key_elements, offsets, key_array});
      reduce_over_segments<A>(call, exec,
                              Strided<std::int64_t const>{offsets, {array.size() + 1}, {1}}, f,
                              array, index_limits<A, Function>(), true);
    });
  }
}

}  // namespace sumac::detail
