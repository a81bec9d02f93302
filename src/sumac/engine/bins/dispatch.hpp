// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The entry point for a reduction into bins. Threads add to copies of the bins in the workspace,
// and a reduction along axes then merges those into the output. The output is not touched
// until every item has been fetched, since the user's function may read it.

#include <cstddef>
#include <cstdint>
#include <sumac/backend/selection.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/strided.hpp>
#include <sumac/engine/axes/dispatch.hpp>
#include <sumac/engine/bins/grid.hpp>
#include <sumac/engine/bins/host.hpp>
#include <sumac/engine/bins/storage.hpp>
#include <sumac/engine/primitives/copy_values.hpp>
#include <type_traits>

namespace sumac::detail {

/// Whether an `Out` has the bytes of the `A` that it is read from. An atomic form leaves a value
/// unnormalised, until it is merged into another.
template <class A, class Out, class Traits = accumulator_traits<A>>
inline constexpr bool stored_as_is =
    std::is_void_v<typename Traits::atomic_form> &&
    (std::is_same_v<Out, A> ||
     (std::is_arithmetic_v<Out> && std::is_same_v<Out, typename Traits::summand>));

/// `f` returns a bin and an item for each index of `domain`. The result is where in the workspace
/// `exec` leaves the number of items that were skipped.
template <class A, class Tag, class Bounds, class Exec, class Domain, class Function, class Out,
          std::size_t Rank>
std::int64_t const* reduce_into_bins(Call const& call, Exec const& exec, Workspace<Exec>& workspace,
                                     Domain const& domain, Function const& f,
                                     Strided<Out, Rank> const& out) {
  BinNumbers<Rank> const numbers{box_of(out.reversed())};
  A* const as_bins = stored_as_is<A, Out> && out.reversed().contiguous()
                         ? reinterpret_cast<A*>(out.data)
                         : nullptr;
  GlobalBins<A> const bins = [&] {
    if constexpr (runs_on_host<Exec>) {
      return bins_on_host<A, Tag>(exec, workspace, domain, f, numbers, as_bins);
    } else {
      return bins_on_grid<A, Tag, Bounds>(call, exec, workspace, domain, f, numbers);
    }
  }();
  if (as_bins == nullptr || bins.copies > 1) {
    merge_copies(call, exec, workspace,
                 copies_of(out.reversed(), bins.values, bins.copies, bins.count), out.reversed());
  } else if (bins.values != as_bins) {
    copy_values(call, exec, workspace, bins.values, as_bins, numbers.box.count);
  }
  return bins.skipped;
}

}  // namespace sumac::detail
