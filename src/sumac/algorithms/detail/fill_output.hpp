// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Checks and fills the output Views and the counts of the calls with many outputs.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/outputs.hpp>
#include <sumac/arguments/detail/results.hpp>
#include <sumac/arguments/detail/slots.hpp>
#include <sumac/arguments/detail/views.hpp>
#include <sumac/backend/late_errors.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/overlap.hpp>
#include <sumac/base/profiling.hpp>
#include <sumac/base/strided.hpp>
#include <sumac/engine/primitives/packing.hpp>
#include <sumac/engine/range/dispatch.hpp>
#include <type_traits>

namespace sumac::detail {

/// Whether a call has finished with this output when it returns.
template <class Exec, class View>
inline constexpr bool waits_for =
    can_access<Exec, Kokkos::HostSpace> || !can_access<Exec, typename View::memory_space>;

template <class Exec, class View>
constexpr void require_writable() {
  using Space = typename View::memory_space;
  static_assert(can_access<Exec, Space> || can_access<Kokkos::HostSpace, Space>,
                "Sumac: neither this execution space nor the host can write the output. Pass an "
                "instance of the output's execution space.");
}

/// Throws unless every element of `view` has memory of its own, which this call can fill.
template <class Exec, class View>
void require_writable_output(Call const& call, Exec const& exec, View const& view) {
  require_writable<Exec, View>();
  require_memory(call, view);
  if (repeats_elements(elements_of(view)))
    call.fail("an output's strides give several of its elements one address; pass a plain View");
  if constexpr (!can_access<Exec, typename View::memory_space>) require_no_capture(call, exec);
  if (view.use_count() == 0 && view.size() > 0) {
    require_true_space(call, exec, view.data(), !can_access<Exec, typename View::memory_space>);
  }
}

/// Calls `fill(elements)` with memory that `exec` can write: the View's own, or else a buffer,
/// which is copied to the host once `exec` has finished.
template <class Exec, class View, class Fill>
void fill_output(Call const& call, Exec const& exec, View const& view, Fill const& fill) {
  using Out = typename View::value_type;
  using Space = typename View::memory_space;
  require_writable_output(call, exec, view);
  if constexpr (can_access<Exec, Space>) {
    fill(elements_of(view));
  } else {
    auto const row_major = elements_of(view).reversed();
    Workspace workspace(call, exec);
    Out* const buffer = workspace.template reserve<Out>(Area::pinned, row_major.size());
    if constexpr (is_merging<Out>)
      copy_run(call, exec, Packing::pack, row_major.flattened(), false, 0, row_major.size(),
               buffer);
    fill(row_major.packed_at(buffer).reversed());
    fence_and_check(call, exec);
    copy_run(call, exec, Packing::unpack, row_major.flattened(), false, 0, row_major.size(),
             buffer);
  }
}

/// Throws if two arguments share any byte.
template <class T, std::size_t Rank, bool Dense, KokkosView View>
void require_apart(Call const& call, Strided<T, Rank, Dense> const& elements, View const& view) {
  if (elements.data != nullptr && view.data() != nullptr &&
      share_bytes(elements, elements_of(view)))
    call.fail("an output overlaps another argument; pass separate Views");
}

template <KokkosView In, KokkosView Out>
void require_apart(Call const& call, In const& in, Out const& out) {
  require_apart(call, elements_of(in), out);
}

template <class Indices, class... Each, class... Views>
void require_apart(Call const& call, DestinationList<Indices, Each...> const& counts,
                   Views const&... views) {
  counts.for_each(
      [&](auto const& count) { (require_apart(call, dense(count.address, 1), views), ...); });
}

/// Reads a count as a reduction of one item, so that it is delivered as any result is.
struct ReadCount {
  std::int64_t const* count;
  std::int64_t most;

  KOKKOS_FUNCTION void operator()(std::int64_t, std::int64_t& sum) const {
    sum += *count <= most ? *count : 0;
  }
};

template <class Count>
constexpr bool is_count() {
  using Bare = std::remove_cvref_t<Target<Count>>;
  if constexpr (std::is_same_v<Bare, std::int64_t> || ViewLike<Bare>) {
    return is_writable<Count>() && holds_one_value<Bare>() &&
           std::is_same_v<element_of<Bare>, std::int64_t>;
  } else {
    return false;
  }
}

template <class... Count>
constexpr bool check_count() {
  constexpr bool one = sizeof...(Count) <= 1 && (is_count<Count>() && ...);
  static_assert(
      one,
      "Sumac: the last result is a count. Pass a std::int64_t variable, or a rank-0 View of one.");
  return one;
}

/// Gives a variable or a View the number that a kernel on `exec` leaves at `count`, or 0 if that is
/// above `most`.
template <class Exec, class Destinations>
void deliver_count(Call const& call, Exec const& exec, std::int64_t const* count,
                   Destinations const& destinations,
                   std::int64_t most = std::numeric_limits<std::int64_t>::max()) {
  reduce_domain<UpdateInPlace<void>>(call, exec, StaticSchedule{}, Line<std::int64_t>{0, 1},
                                     ReadCount{count, most}, SingleCombiner<std::int64_t>{},
                                     destinations);
}

}  // namespace sumac::detail
