// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A reduction by key is a scan that starts anew with each run. Where a scan would call the function
// twice, it only finds the runs, which are then reduced as segments.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <sumac/algorithms/detail/outputs.hpp>
#include <sumac/algorithms/detail/segments.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/into.hpp>
#include <sumac/core/profiling.hpp>
#include <sumac/core/view_like.hpp>
#include <sumac/core/views.hpp>
#include <sumac/engine/primitives/for_each.hpp>
#include <sumac/engine/scan/by_key.hpp>
#include <sumac/engine/scan/dispatch.hpp>
#include <sumac/engine/segments/dispatch.hpp>
#include <type_traits>

namespace sumac::detail {

/// Gives the entries after the last run a default key and an empty value.
template <class A, class Key, class Out>
struct EmptyFurtherRuns {
  std::int64_t const* runs;
  Strided<Key> run_keys;
  Strided<Out> out;
  std::uint64_t threads;

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    for (std::uint64_t run = *runs + thread; run < out.extent[0]; run += threads) {
      run_keys(run) = Key();
      store_output(out(run), A());
    }
  }
};

/// Writes each run's key, and makes the entries after the last run empty segments.
template <class Key>
struct CloseRuns {
  std::int64_t const* runs;
  Strided<Key const> keys;
  std::int64_t* offsets;
  Strided<Key> run_keys;

  KOKKOS_FUNCTION void operator()(std::int64_t run) const {
    if (run >= *runs) offsets[run] = static_cast<std::int64_t>(keys.extent[0]);
    if (run < static_cast<std::int64_t>(run_keys.extent[0]))
      run_keys(run) = run < *runs ? keys(offsets[run]) : Key();
  }
};

/// A result that the kernels of `Exec` write, in its workspace.
template <class Exec, class T>
auto left_in_workspace(T* address) {
  return make_destinations(Destination<T, typename Exec::memory_space>{address, false});
}

/// The body of `reduce_by_key`: checks the arguments, and reduces the runs.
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
  using Backend = backend_for<Exec>;
  using Key = typename RunKeys::value_type;
  using Counts = SingleCombiner<std::int64_t>;
  auto const room = static_cast<std::int64_t>(out.size());
  using Runs = KeyRuns<Key, !std::is_same_v<typename Keys::array_layout, Kokkos::LayoutStride>>;
  auto const key_elements = readable_elements(keys);
  Runs const runs{{key_elements.data, key_elements.extent, key_elements.stride}};
  Line<std::int64_t> const line{0, keys.size()};
  constexpr bool checks_room = !ViewLike<std::remove_cvref_t<Target<Count>>>;
  [[maybe_unused]] std::int64_t found = 0;
  [[maybe_unused]] auto const on_host = make_destinations(Destination<std::int64_t>{&found});
  [[maybe_unused]] auto const require_enough_room = [&] {
    if (found > room)
      call.fail("there are ", found, " runs, and room for ", room, "; enlarge the outputs");
  };
  auto const fill = [&](auto const& work) {
    fill_output(call, exec, run_keys, [&](auto const& key_array) {
      fill_output(call, exec, out, [&](auto const& array) { work(key_array, array); });
    });
  };

  Workspace workspace(call, exec);
  if constexpr (scans_in_one_pass<Exec, SingleCombiner<RunsSoFar<A>>>()) {
    if constexpr (checks_room) {
      reduce_domain<UpdateInPlace<void>>(call, exec, StaticSchedule{}, line, runs, Counts{},
                                         on_host);
      require_enough_room();
    }
    auto* const total = workspace.template reserve<RunsSoFar<A>>(Area::values, 1);
    fill([&]<class Stored>(Strided<Key> const& key_array, Strided<Stored> const& array) {
      scan_line(call, exec, line,
                RunSteps<Backend, A, Runs, Function, Stored>{{f}, runs, key_array, array},
                SingleCombiner<RunsSoFar<A>>{}, left_in_workspace<Exec>(total));
      std::uint64_t const threads = std::min<std::uint64_t>(room, exec.concurrency());
      for_each_index(exec, threads,
                     EmptyFurtherRuns<A, Key, Stored>{&total->runs, key_array, array, threads});
    });
    deliver_count(call, exec, &total->runs, counted);
  } else {
    auto* const total = workspace.template reserve<std::int64_t>(Area::values, room + 2);
    std::int64_t* const offsets = total + 1;
    scan_line(
        call, exec, line,
        FunctorSteps<Backend, void, Counts, FindRuns<Runs>>{{FindRuns<Runs>{runs, offsets, room}}},
        Counts{}, left_in_workspace<Exec>(total));
    if constexpr (checks_room) {
      deliver_count(call, exec, total, on_host);
      require_enough_room();
    }
    fill([&](auto const& key_array, auto const& array) {
      for_each_index(exec, room + 1, CloseRuns<Key>{total, key_elements, offsets, key_array});
      reduce_over_segments<A>(call, exec,
                              Strided<std::int64_t const>{offsets, {array.size() + 1}, {1}}, f,
                              array, index_limits<A, Exec, Function>());
    });
    deliver_count(call, exec, total, counted);
  }
}

}  // namespace sumac::detail
