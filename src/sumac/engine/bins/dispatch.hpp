// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The entry point for a reduction into bins. Threads add to copies of the bins in the workspace,
// and a reduction along axes then merges those into the output. The output is not touched
// until every item has been fetched, since the user's function may read it.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/arguments/detail/slots.hpp>
#include <sumac/backend/late_errors.hpp>
#include <sumac/backend/selection.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/strided.hpp>
#include <sumac/engine/axes/dispatch.hpp>
#include <sumac/engine/bins/grid.hpp>
#include <sumac/engine/bins/host.hpp>
#include <sumac/engine/bins/storage.hpp>
#include <sumac/engine/primitives/copy_values.hpp>
#include <sumac/engine/primitives/fill.hpp>
#include <sumac/reduction/working_forms.hpp>
#include <type_traits>

namespace sumac::detail {

/// Whether an `Out` has the bytes of the `A` that it is read from. An atomic form leaves a value
/// unnormalised, until it is merged into another.
template <class A, class Out, class Traits = accumulator_traits<A>>
inline constexpr bool stored_as_is =
    !HasAtomicForm<A> && !may_overflow<A, Out> &&
    (std::is_same_v<Out, A> ||
     (std::is_arithmetic_v<Out> && std::is_same_v<Out, typename Traits::summand>));

/// Stores the only copy of the bins in an output that lies as they do.
template <class A, class Out>
struct StoreBins {
  A const* __restrict__ bins;
  Out* __restrict__ out;
  OutputGuard guard;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::uint64_t bin) const {
    guard.store(out[bin], bins[bin], bin == 0);
  }
};

/// For a call that has no bin to store.
struct ReportSkipped {
  OutputGuard guard;

  KOKKOS_FUNCTION void operator()(std::uint64_t) const { static_cast<void>(guard.voids_all(true)); }
};

/// `f` returns a bin and an item for each index of `domain`. Unless the call `MaySkip`, an item
/// outside the bins is a fault. The result is where in the workspace `exec` leaves their number.
template <class A, class Tag, class Bounds, bool MaySkip, class Exec, class Domain, class Function,
          class Out, std::size_t Rank>
std::int64_t const* reduce_into_bins(Call const& call, Exec const& exec, Workspace<Exec>& workspace,
                                     Domain const& domain, Function const& f,
                                     Strided<Out, Rank> const& out) {
  auto const row_major = out.reversed();
  BinNumbers<Rank> const numbers{box_of(row_major)};
  std::uint64_t const count = numbers.box.count;
  [[maybe_unused]] A* const as_bins =
      stored_as_is<A, Out> && row_major.contiguous() ? reinterpret_cast<A*>(out.data) : nullptr;
  GlobalBins<A> const bins = [&] {
    if constexpr (runs_on_host<Exec>) {
      return bins_on_host<A, Tag>(exec, workspace, domain, f, numbers, as_bins, MaySkip);
    } else {
      return bins_on_grid<A, Tag, Bounds>(call, exec, workspace, domain, f, numbers);
    }
  }();

  with_alarm<!MaySkip || may_overflow<A, Out>>(call, exec, [&](Alarm const& alarm) {
    OutputGuard const guard{alarm, MaySkip ? nullptr : bins.skipped};
    if constexpr (runs_on_host<Exec>) {
      if (guard.voids_all(true) || bins.values == as_bins) return;
      if (as_bins != nullptr && bins.copies == 1)
        return copy_values(exec, bins.values, as_bins, count);
    } else if constexpr (stored_as_is<A, Out> || AtomicSum<A>) {
      if (bins.copies == 1 && row_major.contiguous() && count > 0)
        return store_each(call, exec, workspace, count,
                          StoreBins<A, Out>{bins.values, out.data, guard});
    }
    if constexpr (!runs_on_host<Exec> && !MaySkip) {
      if (count == 0) return store_each(call, exec, workspace, 1, ReportSkipped{guard});
    }
    merge_copies(call, exec, workspace, copies_of(row_major, bins.values, bins.copies, bins.count),
                 row_major, guard);
  });
  return bins.skipped;
}

}  // namespace sumac::detail
