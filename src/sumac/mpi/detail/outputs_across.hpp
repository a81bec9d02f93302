// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Runs a call with many outputs across ranks: each rank reduces its items into an array of
// accumulators, an allreduce merges the arrays, and a last pass stores the outputs.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <sumac/algorithms/detail/arguments.hpp>
#include <sumac/algorithms/detail/narrowing.hpp>
#include <sumac/algorithms/detail/outputs.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/core/accumulator_traits.hpp>
#include <sumac/core/view_like.hpp>
#include <sumac/engine/axes/dispatch.hpp>
#include <sumac/mpi/detail/agreement.hpp>
#include <sumac/mpi/detail/host_ranges.hpp>
#include <sumac/mpi/detail/views.hpp>
#include <type_traits>
#include <typeinfo>

namespace sumac::detail {

/// `Out` is the type of a forwarded argument.
template <class Out>
concept OutputOrRange = OutputLike<std::remove_cvref_t<Out>> || HostRange<Target<Out>>;

/// Whether `A` is just a number that merges by addition. It is then sent as one, with `MPI_SUM`,
/// and can stay on the device.
template <class A, class Summand = typename accumulator_traits<A>::summand>
inline constexpr bool travels_as_number =
    std::is_arithmetic_v<Summand> && !std::is_same_v<Summand, bool>;

/// Fills `out` with the merge over all ranks. `fill(array)` reduces this rank's items into an array
/// of accumulators. The ranks must agree on the output's `origin`, and on `variant`, which is any
/// further number.
template <class A, class Exec, class Out, class Fill>
void outputs_across(Collective const& collective, Agreement& agreement, Exec const& exec,
                    Out const& out, Origin const& origin, int variant, Fill const& fill) {
  Call const& call = collective.call;
  require_no_capture(call, exec);
  fill_output(call, exec, out, [&](auto const& array) {
    Workspace workspace(call, exec);
    A* const local = workspace.template reserve<A>(Area::values, array.size());
    fill(array.reversed().packed_at(local).reversed());
    agreement.confirm({array.size(), &typeid(A), variant, hash_of(array.extent), hash_of(origin)});
    using Element =
        std::conditional_t<travels_as_number<A>, typename accumulator_traits<A>::summand, A>;
    Kokkos::View<Element*, typename Exec::memory_space, Kokkos::MemoryUnmanaged> const elements(
        reinterpret_cast<Element*>(local), array.size());
    if constexpr (travels_as_number<A>) {
      exchange_views<true>(collective, agreement, exec, elements, elements, MPI_SUM);
    } else {
      exchange_views<true>(collective, agreement, exec, elements, elements, MergeElements{});
    }
    merge_copies(call, exec, workspace, copies_of(array.reversed(), local, 1, 0), array.reversed());
    fence(exec);
  });
}

/// A whole collective call. `body(across)` checks the arguments, of which the other ranks may need
/// to hear, and calls `across(view, fill)` with the plain View of `out`.
template <class A, class Exec, class Out, class Body>
void outputs_across(Call const& call, MPI_Comm comm, Exec const& exec, Out const& out,
                    Body const& body) {
  enter({call, Pattern::allreduce, comm}, [&](Collective const& collective, Agreement& agreement) {
    require_kokkos_running(call);
    body([&](auto const& view, auto const& fill) {
      outputs_across<A>(collective, agreement, exec, view, origin_of(container_of(out)), 0, fill);
    });
  });
}

/// The communicator parameter of a public call: an `MPI_Comm` that warns if `A` narrows an `Item`.
template <class A, class Item>
using Communicator = Screened<MPI_Comm, A, Item>;

}  // namespace sumac::detail
