// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What the calls do at run time with the Views that `arguments/` gives them: they check where
// inputs lie, fill outputs, and deliver counts.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/outputs.hpp>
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

/// `plain_view` of a container that `exec` is to read.
template <std::size_t Rank = any_rank, class Exec, Container In>
decltype(auto) input_view(Call const& call, [[maybe_unused]] Exec const& exec, In const& in,
                          std::size_t rank = Rank) {
  if constexpr (!traits_of<In>::names_memory_space) {
    auto const view = detail::plain_view<Exec, Rank>(call, in, rank);
    if (view.size() > 0) require_true_space(call, exec, view.data(), false);
    return view;
  } else {
    return detail::plain_view<Exec, Rank>(call, in, rank);
  }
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

/// Reads a count as a reduction of one item, so that it is delivered as any result is.
struct ReadCount {
  std::int64_t const* count;
  std::int64_t most;

  KOKKOS_FUNCTION void operator()(std::int64_t, std::int64_t& sum) const {
    sum += *count <= most ? *count : 0;
  }
};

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
