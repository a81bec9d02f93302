// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Runs of equal keys, as scans.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/arguments/detail/slots.hpp>
#include <sumac/base/kernel_copy.hpp>
#include <sumac/base/strided.hpp>
#include <sumac/base/tuple.hpp>
#include <sumac/reduction/invokers.hpp>
#include <sumac/reduction/merge_into.hpp>
#include <type_traits>

namespace sumac::detail {

template <class Key, bool Dense>
struct KeyRuns {
  using key_type = Key;

  Strided<Key const, 1, Dense> keys;

  // These have no branch, behind which a GPU would wait for each load.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool begins(std::int64_t i) const {
    return (i == 0) | differs(i, -static_cast<int>(i != 0));
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool differs(std::int64_t i, int step) const {
    Key const* const key = &keys(i);
    return !(*key == key[step * (Dense ? 1 : keys.stride[0])]);
  }

  /// Counts the runs, in a reduction.
  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t i, std::int64_t& runs) const {
    runs += begins(i) ? 1 : 0;
  }
};

/// A scan's functor that stores the first item of each run up to number `last_run`.
template <class Runs>
struct FindRuns {
  Runs runs;
  std::int64_t* offsets;
  std::int64_t last_run;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t i, std::int64_t& run, bool final) const {
    bool const begins = runs.begins(i);
    if (final && begins && run <= last_run) offsets[run] = i;
    run += begins ? 1 : 0;
  }
};

/// What a scan knows of some consecutive items. Its `merge` does not commute.
template <class A>
struct RunsSoFar {
  /// The number of runs that begin among them.
  std::int64_t runs = 0;
  /// The items since the last of those began, or else all.
  A open{};

  KOKKOS_FORCEINLINE_FUNCTION void merge(RunsSoFar const& later) {
    if (later.runs == 0) {
      merge_into(open, later.open);
    } else {
      open = later.open;
    }
    runs += later.runs;
  }
};

/// Where the runs go. As the `final` of a scan, it stores the last.
template <class A, class Key, class Out>
struct RunOutputs {
  Strided<Key> run_keys;
  Strided<Out> out;
  Alarm alarm;
  /// For outputs that are merged into, the number of runs, which an earlier kernel has counted.
  std::int64_t const* counted;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool has_room_for(std::int64_t run) const {
    if constexpr (is_merging<Out>) {
      if (static_cast<std::uint64_t>(*counted) > out.extent[0]) return false;
    }
    return static_cast<std::uint64_t>(run) < out.extent[0];
  }

  /// Stores the open run, which has ended.
  KOKKOS_FORCEINLINE_FUNCTION void final(RunsSoFar<A>& so_far) const {
    if (has_room_for(so_far.runs - 1)) store_output(out(so_far.runs - 1), so_far.open, alarm);
  }
};

/// The first item of each run writes its key, and the run before it. They call `f` once for each
/// `add`, so only a scan in one pass may take these steps: see key_tile.hpp.
template <class Backend, class A, class Runs, class Function, class Out>
struct RunSteps {
  using Key = typename Runs::key_type;

  KernelCopy<Backend, Function> f;
  Runs runs;
  RunOutputs<A, Key, Out> outputs;

  KOKKOS_FORCEINLINE_FUNCTION void add(std::int64_t i, A& value) const {
    AddReturned<void>::apply<Backend>(f.function, Tuple<A&>{{value}}, i);
  }

  KOKKOS_FORCEINLINE_FUNCTION void write(Key const& key, RunsSoFar<A> before) const {
    if (outputs.has_room_for(before.runs)) outputs.run_keys(before.runs) = key;
    outputs.final(before);
  }
};

}  // namespace sumac::detail
