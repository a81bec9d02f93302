// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <sumac/algorithms/detail/axes.hpp>
#include <sumac/algorithms/detail/axes_arguments.hpp>
#include <sumac/algorithms/detail/bins.hpp>
#include <sumac/algorithms/detail/fill_output.hpp>
#include <sumac/algorithms/detail/segments.hpp>
#include <sumac/arguments/detail/apart.hpp>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/destinations.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/marks.hpp>
#include <sumac/arguments/detail/mistakes.hpp>
#include <sumac/arguments/detail/outputs.hpp>
#include <sumac/mpi/agreement/agreement.hpp>
#include <sumac/mpi/views/outputs_across.hpp>
#include <type_traits>
#include <utility>

namespace sumac::mpi {

/// \name Many outputs
/// `reduce_axes`, `reduce_segments` and `reduce_bins` over the items of all ranks. Each has the
/// requirements of the call on one device, and always waits. Every rank passes an output of the
/// same extents and first indices, and gets the whole result in it.
/// \{

/// `sumac::reduce_axes` of each rank's View, merged over the ranks. Only the reduced extents may
/// differ between ranks, unless `out` stands in `at_indices`.
template <class A, std::size_t... Axes, detail::ExecutionSpace Exec, detail::InputContainer In,
          detail::Output Out>
void reduce_axes(std::string_view label, Exec const& exec, MPI_Comm comm, In const& in, Out&& out) {
  using Arguments = detail::AxesArguments<A, Exec, detail::rank_of<In>, Out, Axes...>;
  if constexpr (Arguments::check()) {
    detail::Call const call{"sumac::mpi::reduce_axes", label};
    detail::outputs_across<A>(
        call, comm, exec, out, [&](detail::Agreement& agreement, auto const& across) {
          detail::require_same_axes<Out, Axes...>(agreement, detail::origin_of(in));
          auto const& input = Arguments::input(call, exec, in);
          across(Arguments::output(call, out, detail::axes_in(in)), [&](auto const& local) {
            detail::view_axes_into<A, Axes...>(call, exec, input, detail::origin_of(in), local,
                                               Arguments::placement(out));
          });
        });
  }
}

/// Without a label.
template <class A, std::size_t... Axes, detail::ExecutionSpace Exec, detail::InputContainer In,
          detail::Output Out>
void reduce_axes(Exec const& exec, MPI_Comm comm, In const& in, Out&& out) {
  mpi::reduce_axes<A, Axes...>(std::string_view(), exec, comm, in, std::forward<Out>(out));
}

/// The same for what `f(indices...)` returns over each rank's MDRangePolicy. Ranks that split a
/// kept axis need `at_indices(out)`; without it, their lower bounds there must be equal.
template <class A, std::size_t... Axes, detail::compat::MDRangePolicy Policy,
          detail::NoLabel Function, detail::Output Out>
void reduce_axes(MPI_Comm comm, std::string_view label, Policy const& policy, Function const& f,
                 Out&& out) {
  using Arguments =
      detail::AxesArguments<A, typename Policy::execution_space, Policy::rank, Out, Axes...>;
  if constexpr (Arguments::check()) {
    detail::Call const call{"sumac::mpi::reduce_axes", label};
    detail::outputs_across<A>(
        call, comm, policy.space(), out, [&](detail::Agreement& agreement, auto const& across) {
          detail::require_same_axes<Out, Axes...>(agreement, detail::compat::lower_bounds(policy));
          across(Arguments::output(call, out, Policy::rank), [&](auto const& local) {
            detail::policy_axes_into<A, Axes...>(call, policy, f, local, Arguments::placement(out));
          });
        });
  }
}

/// Without a label.
template <class A, std::size_t... Axes, detail::compat::MDRangePolicy Policy,
          detail::NoLabel Function, detail::Output Out>
void reduce_axes(MPI_Comm comm, Policy const& policy, Function const& f, Out&& out) {
  mpi::reduce_axes<A, Axes...>(comm, std::string_view(), policy, f, std::forward<Out>(out));
}

/// `sumac::reduce_segments`, where `out(s)` covers segment `s` of every rank. Bad offsets always
/// throw.
template <class A, detail::ExecutionSpace Exec, detail::InputContainer Offsets, class Function,
          detail::Output Out>
void reduce_segments(std::string_view label, Exec const& exec, MPI_Comm comm,
                     Offsets const& offsets, Function const& f, Out&& out) {
  if constexpr (detail::check_segments<A, Exec, Offsets, Function, Out>()) {
    detail::Call const call{"sumac::mpi::reduce_segments", label};
    detail::outputs_across<A>(call, comm, exec, out, [&](detail::Agreement&, auto const& across) {
      across(detail::output_view<Exec, detail::segment_rank<Function>>(call, out),
             [&](auto const& local) {
               detail::segments_into<A>(call, exec, detail::input_view<1>(call, exec, offsets), f,
                                        local, detail::origin_of(detail::target_of(out))[1], true);
             });
    });
  }
}

/// Without a label.
template <class A, detail::ExecutionSpace Exec, detail::InputContainer Offsets, class Function,
          detail::Output Out>
void reduce_segments(Exec const& exec, MPI_Comm comm, Offsets const& offsets, Function const& f,
                     Out&& out) {
  mpi::reduce_segments<A>(std::string_view(), exec, comm, offsets, f, std::forward<Out>(out));
}

/// `sumac::reduce_bins`, with each bin merged over the ranks. `skipped` counts over all ranks too,
/// and is passed on all ranks or on none.
template <class A, detail::PolicyOrCount PolicyOrCount, detail::NoLabel Function,
          detail::Output Out, class... Skipped>
void reduce_bins(MPI_Comm comm, std::string_view label, PolicyOrCount const& policy_or_count,
                 Function const& f, Out&& out, Skipped&&... skipped) {
  using namespace detail;
  if constexpr (check_bins<A, PolicyOrCount, Function, Out, Skipped...>()) {
    Call const call{"sumac::mpi::reduce_bins", label};
    enter({call, Pattern::allreduce, comm}, [&](Collective const& collective,
                                                Agreement& agreement) {
      constexpr bool counts = !ignores_count<Skipped...>;
      agreement.require_same(Term::count_or_total, 2 * sizeof...(Skipped) + (counts ? 1 : 0));
      std::int64_t* const count = counts ? &agreement.tally() : nullptr;
      auto const& policy = as_policy<Function>(call, policy_or_count);
      auto const& output = bins_view<Function, PolicyOrCount>(call, out);
      auto const counted = count_destinations<space_of<Function, PolicyOrCount>>(call, skipped...);
      require_apart(call, counted, output);
      auto const fill = [&](auto const& local) {
        auto const into_tally = [&] {
          if constexpr (counts) {
            return make_destinations(Destination<std::int64_t>{count});
          } else {
            return make_destinations();
          }
        };
        bins_into<A, true>(call, policy, f, target_of(out), local, into_tally());
      };
      auto const require_none_lost = [&] {
        if (sizeof...(Skipped) == 0 && *count != 0)
          Fault{Fault::skipped_items, static_cast<double>(*count)}.fail(call);
      };
      outputs_across<A>(collective, agreement, policy.space(), output, origin_of(target_of(out)),
                        fill, require_none_lost);
      counted.store(call, policy.space(), SingleCombiner<std::int64_t>{}, count);
    });
  }
}

/// Without a label.
template <class A, detail::PolicyOrCount PolicyOrCount, detail::NoLabel Function,
          detail::Output Out, class... Skipped>
void reduce_bins(MPI_Comm comm, PolicyOrCount const& policy_or_count, Function const& f, Out&& out,
                 Skipped&&... skipped) {
  mpi::reduce_bins<A>(comm, std::string_view(), policy_or_count, f, std::forward<Out>(out),
                      std::forward<Skipped>(skipped)...);
}

SUMAC_DETAIL_EXPLAIN_WITH_ACCUMULATOR(
    reduce_axes, "([label,] exec, comm, in, out) or (comm, [label,] mdrange, f, out)")
SUMAC_DETAIL_EXPLAIN_WITH_ACCUMULATOR(reduce_segments, "([label,] exec, comm, offsets, f, out)")
SUMAC_DETAIL_EXPLAIN_WITH_ACCUMULATOR(reduce_bins,
                                      "(comm, [label,] policy or count, f, out[, skipped])")

/// \}

}  // namespace sumac::mpi
