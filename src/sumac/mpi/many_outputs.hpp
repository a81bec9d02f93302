// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// reduce_axes, reduce_segments and reduce_bins over the items of all ranks. Every rank has an
// output of the same extents, and it is in place on return.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <sumac/algorithms/detail/narrowing.hpp>
#include <sumac/algorithms/reduce_axes.hpp>
#include <sumac/algorithms/reduce_bins.hpp>
#include <sumac/algorithms/reduce_segments.hpp>
#include <sumac/core/accumulator_traits.hpp>
#include <sumac/mpi/detail/agreement.hpp>
#include <sumac/mpi/detail/values.hpp>
#include <sumac/mpi/detail/views.hpp>
#include <type_traits>
#include <utility>

namespace sumac {
namespace detail {

/// An accumulator that is just a number travels as one. With MPI's own op it can stay on the
/// device.
template <class A, class Summand = typename accumulator_traits<A>::summand>
inline constexpr bool travels_as_number =
    std::is_arithmetic_v<Summand> && !std::is_same_v<Summand, bool>;

/// `fill(array)` reduces this rank's items into an array of accumulators. Ranks must agree on the
/// `variant` of the call.
template <class A, class Exec, class Out, class Fill>
void outputs_across(Collective const& collective, Agreement& agreement, Exec const& exec,
                    Out const& out, int variant, Fill const& fill) {
  Call const& call = collective.call;
  require_no_capture(call, exec);
  fill_output(call, exec, out, [&](auto const& array) {
    Workspace workspace(call, exec);
    A* const local = workspace.template reserve<A>(Area::values, array.size());
    fill(array.reversed().packed_at(local).reversed());
    agreement.confirm({array.size(), &typeid(A), variant, hash_of(array.extent)});
    using Element =
        std::conditional_t<travels_as_number<A>, typename accumulator_traits<A>::summand, A>;
    Kokkos::View<Element*, typename Exec::memory_space, Kokkos::MemoryUnmanaged> const elements(
        reinterpret_cast<Element*>(local), array.size());
    if constexpr (travels_as_number<A>) {
      exchange_views<true>(collective, agreement, exec, elements, elements, MPI_Op{MPI_SUM});
    } else {
      exchange_views<true>(collective, agreement, exec, elements, elements, MergeElements{});
    }
    merge_copies(call, exec, workspace, copies_of(array.reversed(), local, 1, 0), array.reversed());
    fence(exec);
  });
}

template <class A, class Exec, class Out, class Fill>
void outputs_across(Call const& call, MPI_Comm comm, Exec const& exec, Out const& out,
                    Fill const& fill) {
  enter({call, Pattern::allreduce, comm}, [&](Collective const& collective, Agreement& agreement) {
    require_kokkos_running(call);
    outputs_across<A>(collective, agreement, exec, out, 0, fill);
  });
}

/// An `MPI_Comm`.
template <class A, class Item>
using Communicator = Screened<MPI_Comm, A, Item>;

}  // namespace detail

namespace mpi {

template <class A, std::size_t... Axes, detail::ExecutionSpace Exec, detail::KokkosView In,
          detail::KokkosView Out>
void reduce_axes(std::string_view label, Exec const& exec,
                 detail::Communicator<A, typename In::value_type> comm, In const& in,
                 Out const& out) {
  if constexpr (detail::check_axes<A, Out, In::rank(), Axes...>()) {
    detail::Call const call{"sumac::mpi::reduce_axes", label};
    detail::outputs_across<A>(call, comm, exec, out, [&](auto const& local) {
      detail::view_axes_into<A, Axes...>(call, exec, in, local);
    });
  }
}

template <class A, std::size_t... Axes, detail::ExecutionSpace Exec, detail::KokkosView In,
          detail::KokkosView Out>
void reduce_axes(Exec const& exec, detail::Communicator<A, typename In::value_type> comm,
                 In const& in, Out const& out) {
  mpi::reduce_axes<A, Axes...>(std::string_view(), exec, comm, in, out);
}

template <class A, std::size_t... Axes, detail::compat::MDRangePolicy Policy, class Function,
          detail::KokkosView Out>
void reduce_axes(detail::Communicator<A, detail::item_of<Function, Policy>> comm,
                 std::string_view label, Policy const& policy, Function const& f, Out const& out) {
  if constexpr (detail::check_axes<A, Out, Policy::rank, Axes...>()) {
    detail::Call const call{"sumac::mpi::reduce_axes", label};
    detail::outputs_across<A>(call, comm, policy.space(), out, [&](auto const& local) {
      detail::policy_axes_into<A, Axes...>(call, policy, f, local);
    });
  }
}

template <class A, std::size_t... Axes, detail::compat::MDRangePolicy Policy, class Function,
          detail::KokkosView Out>
void reduce_axes(detail::Communicator<A, detail::item_of<Function, Policy>> comm,
                 Policy const& policy, Function const& f, Out const& out) {
  mpi::reduce_axes<A, Axes...>(comm, std::string_view(), policy, f, out);
}

/// Segment `s` is made of that segment on every rank.
template <class A, detail::ExecutionSpace Exec, detail::KokkosView Offsets, class Function,
          detail::KokkosView Out>
void reduce_segments(std::string_view label, Exec const& exec,
                     detail::Communicator<A, detail::item_of<Function>> comm,
                     Offsets const& offsets, Function const& f, Out const& out) {
  if constexpr (detail::check_segments<A, Offsets, Out>()) {
    detail::Call const call{"sumac::mpi::reduce_segments", label};
    detail::outputs_across<A>(call, comm, exec, out, [&](auto const& local) {
      detail::segments_into<A>(call, exec, offsets, f, local, true);
    });
  }
}

template <class A, detail::ExecutionSpace Exec, detail::KokkosView Offsets, class Function,
          detail::KokkosView Out>
void reduce_segments(Exec const& exec, detail::Communicator<A, detail::item_of<Function>> comm,
                     Offsets const& offsets, Function const& f, Out const& out) {
  mpi::reduce_segments<A>(std::string_view(), exec, comm, offsets, f, out);
}

/// The count of skipped items is global too, and takes a second collective.
template <class A, detail::PolicyOrCount PolicyOrCount, class Function, detail::KokkosView Out,
          class... Skipped>
void reduce_bins(detail::Communicator<A, detail::binned_item_of<Function, PolicyOrCount>> comm,
                 std::string_view label, PolicyOrCount const& policy_or_count, Function const& f,
                 Out const& out, Skipped&&... skipped) {
  using namespace detail;
  if constexpr (check_bins<A, PolicyOrCount, Out, Skipped...>()) {
    Call const call{"sumac::mpi::reduce_bins", label};
    enter({call, Pattern::allreduce, comm}, [&](Collective const& collective,
                                                Agreement& agreement) {
      auto const& policy = as_policy<Function>(call, policy_or_count);
      auto const counted = make_destinations(destination_of(call, skipped, 1)...);
      require_apart(call, counted, out);
      [[maybe_unused]] std::int64_t count = 0;
      outputs_across<A>(
          collective, agreement, policy.space(), out, sizeof...(Skipped), [&](auto const& local) {
            bins_into<A>(call, policy, f, local,
                         make_destinations(
                             Destination<element_of<std::remove_reference_t<Skipped>>>{&count}...));
          });
      if constexpr (sizeof...(Skipped) > 0) {
        check_mpi(call, collective.run(&count, &count, 1, {MPI_INT64_T, MPI_SUM}));
        counted.store(policy.space(), SingleCombiner<std::int64_t>{}, &count);
      }
    });
  }
}

template <class A, detail::PolicyOrCount PolicyOrCount, class Function, detail::KokkosView Out,
          class... Skipped>
void reduce_bins(detail::Communicator<A, detail::binned_item_of<Function, PolicyOrCount>> comm,
                 PolicyOrCount const& policy_or_count, Function const& f, Out const& out,
                 Skipped&&... skipped) {
  mpi::reduce_bins<A>(comm, std::string_view(), policy_or_count, f, out,
                      std::forward<Skipped>(skipped)...);
}

}  // namespace mpi
}  // namespace sumac
