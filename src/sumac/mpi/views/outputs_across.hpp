// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Runs a call with many outputs across ranks: each rank reduces its items into an array of
// accumulators, an allreduce merges the arrays, and a last pass stores the outputs.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <sumac/algorithms/detail/fill_output.hpp>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/marks.hpp>
#include <sumac/arguments/detail/slots.hpp>
#include <sumac/backend/late_errors.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/engine/axes/dispatch.hpp>
#include <sumac/mpi/agreement/agreement.hpp>
#include <sumac/mpi/views/views.hpp>
#include <sumac/reduction/accumulator_traits.hpp>
#include <type_traits>
#include <typeinfo>

namespace sumac::detail {

/// Whether `A` is just a number that merges by addition. It is then sent as one, with `MPI_SUM`,
/// and can stay on the device.
template <class A, class Summand = typename accumulator_traits<A>::summand>
inline constexpr bool travels_as_number =
    std::is_arithmetic_v<Summand> && !std::is_same_v<Summand, bool>;

/// Fills `out` with the merge over all ranks. `fill(array)` reduces this rank's items into an array
/// of accumulators. The output's indices start at `origin`.
/// `check()` comes before the output is written.
template <class A, class Exec, class Out, class Fill, class Check>
void outputs_across(Collective const& collective, Agreement& agreement, Exec const& exec,
                    Out const& out, Origin const& origin, Fill const& fill, Check const& check) {
  Call const& call = collective.call;
  require_no_capture(call, exec);
  fill_output(call, exec, out, [&](auto const& array) {
    Workspace workspace(call, exec);
    A* const local = workspace.template reserve<A>(Area::values, array.size());
    fill(array.reversed().packed_at(local).reversed());
    using Slot = typename Out::value_type;
    agreement.require_same(Term::kind, std::hash<std::string_view>()(call.function));
    agreement.require_same_type<A>();
    agreement.will_store<A, Slot>();
    agreement.require_same(Term::layout, array.extent);
    agreement.require_same(Term::first_indices, origin);
    using Element =
        std::conditional_t<travels_as_number<A>, typename accumulator_traits<A>::summand, A>;
    Kokkos::View<Element*, typename Exec::memory_space, Kokkos::MemoryUnmanaged> const elements(
        reinterpret_cast<Element*>(local), array.size());
    if constexpr (travels_as_number<A>) {
      exchange_views<true>(collective, agreement, exec, elements, elements, MPI_SUM);
    } else {
      exchange_views<true>(collective, agreement, exec, elements, elements, MergeElements{});
    }
    check();
    with_alarm<may_overflow<A, Slot>>(call, exec, [&](Alarm const& alarm) {
      merge_copies(call, exec, workspace, copies_of(array.reversed(), local, 1, 0),
                   array.reversed(), {alarm});
    });
    fence_and_check(call, exec);
  });
}

/// Ranks must reduce the same axes. And without `at_indices`, the first plane of each rank along a
/// kept axis lands in the output's first. Ranks whose indices start at different places there would
/// so add different planes.
template <class Out, std::size_t... Reduced, class Bounds>
void require_same_axes(Agreement& agreement, [[maybe_unused]] Bounds const& lower) {
  agreement.require_same(Term::kind, ((std::uint64_t{1} << Reduced) | ... | 0));
  if constexpr (!follows_indices<Out>) {
    for (std::size_t axis = 0; axis < lower.size(); ++axis) {
      if (((axis != Reduced) && ...) && lower[axis] != 0) {
        agreement.require_same(Term::kept_bounds, axis);
        agreement.require_same(Term::kept_bounds, lower[axis]);
      }
    }
  }
}

/// A whole collective call. `body(agreement, across)` checks the arguments, of which the other
/// ranks may need to hear, and calls `across(view, fill)` with the plain View of `out`.
template <class A, class Exec, class Out, class Body>
void outputs_across(Call const& call, MPI_Comm comm, Exec const& exec, Out const& out,
                    Body const& body) {
  enter({call, Pattern::allreduce, comm}, [&](Collective const& collective, Agreement& agreement) {
    require_kokkos_running(call);
    body(agreement, [&](auto const& view, auto const& fill) {
      outputs_across<A>(collective, agreement, exec, view, origin_of(target_of(out)), fill, [] {});
    });
  });
}

}  // namespace sumac::detail
