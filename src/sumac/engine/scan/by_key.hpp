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
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool ends(std::int64_t i) const {
    bool const last = static_cast<std::uint64_t>(i) + 1 == keys.extent[0];
    return last | differs(i, static_cast<int>(!last));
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

/// The last item of each run writes it. They call `f` once for each `add`, so only a scan in one
/// pass may take these steps.
template <class Backend, class A, class Runs, class Function, class Out>
struct RunSteps {
  using Key = typename Runs::key_type;
  /// Equal keys of other types may differ, as 0.0 and -0.0 do. The first item then writes the key,
  /// and the index is saved.
  static constexpr bool any_key_will_do = std::is_integral_v<Key>;
  using Saved = std::conditional_t<any_key_will_do, Key, std::int64_t>;
  static constexpr bool inclusive = true;

  KernelCopy<Backend, Function> f;
  Runs runs;
  Strided<Key> run_keys;
  Strided<Out> out;
  Alarm alarm;
  /// For outputs that are merged into, the number of runs, which an earlier kernel has counted.
  std::int64_t const* counted;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool are_inner(std::int64_t first,
                                                           unsigned count) const {
    return first > 0 && static_cast<std::uint64_t>(first) + count < runs.keys.extent[0];
  }

  /// `value` is empty.
  KOKKOS_FORCEINLINE_FUNCTION bool add(std::int64_t i, RunsSoFar<A>* value, Saved& saved,
                                       bool inner) const {
    if constexpr (any_key_will_do) {
      saved = runs.keys(i);
    } else {
      saved = i;
    }
    bool const ends = inner ? runs.differs(i, 1) : runs.ends(i);
    bool const begins = inner ? runs.differs(i, -1) : runs.begins(i);
    value->runs = begins ? 1 : 0;
    AddReturned<void>::apply<Backend>(f.function, Tuple<A&>{{value->open}}, i);
    return ends || (begins && !any_key_will_do);
  }

  KOKKOS_FORCEINLINE_FUNCTION void write(Saved saved, RunsSoFar<A> const* value) const {
    if (static_cast<std::uint64_t>(value->runs) > out.extent[0]) return;
    if constexpr (is_merging<Out>) {
      if (static_cast<std::uint64_t>(*counted) > out.extent[0]) return;
    }
    if constexpr (any_key_will_do) {
      run_keys(value->runs - 1) = saved;
    } else {
      if (runs.begins(saved)) run_keys(value->runs - 1) = runs.keys(saved);
      if (!runs.ends(saved)) return;
    }
    store_output(out(value->runs - 1), value->open, alarm);
  }
};

}  // namespace sumac::detail
