// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Runs a scan across ranks. Between its two passes, the ranks exchange their totals.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstring>
#include <sumac/algorithms/detail/scans.hpp>
#include <sumac/arguments/detail/destinations.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/backend/late_errors.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/profiling.hpp>
#include <sumac/engine/scan/dispatch.hpp>
#include <sumac/mpi/agreement/agreement.hpp>
#include <sumac/mpi/ops/join_op.hpp>
#include <sumac/mpi/runtime/checks.hpp>
#include <sumac/mpi/runtime/collective.hpp>
#include <sumac/mpi/values/values.hpp>
#include <sumac/planning/tuning/mpi.hpp>
#include <sumac/reduction/combiner.hpp>
#include <type_traits>
#include <typeinfo>
#include <utility>

namespace sumac::detail {

struct ScanAcross {
  /// An exscan.
  Collective const& collective;
  Agreement& agreement;

  template <class Policy, class Index, class Steps, class Described>
  void operator()(Policy const& policy, Line<Index> const& line, Steps const& steps,
                  Described const& reduction) const {
    using Combiner = typename Described::combiner_type;
    using Value = typename Combiner::value_type;
    constexpr bool has_total = !std::is_same_v<decltype(reduction.destinations), DestinationsFor<>>;
    Call const& call = collective.call;
    auto const& exec = policy.space();
    Combiner const& combiner = reduction.combiner;
    require_no_capture(call, exec);
    require_deliverable(call, exec, reduction.destinations);
    agreement.require_same(Term::kind, Steps::inclusive);
    agreement.require_same(Term::count_or_total, has_total);
    agreement.require_same_type<typename Compared<part_of<Combiner, 0>>::type>();
    agreement.require_same_count(combiner.length());
    agreement.claim(Claim::order_free, is_order_free<Combiner>);
    agreement.will_store<Value>(reduction.destinations);
    // A prefix that does not fit its output shows only in the second pass, and on some ranks.
    if constexpr (requires { steps.alarm; })
      agreement.claim(Claim::ends_well, steps.alarm.fault == nullptr);

    JoinOp<Combiner> const op(call, combiner);
    Value* const total = op.spare_value(0);

    auto const exchange = [&](Value* value) {
      stamp_rank(combiner, value, collective.rank, typename Combiner::part_indices{});
      throw_late_error(call, exec);
      agreement.confirm();
      Operation const with = op.operation(agreement.allows_any_order());
      copy_value(combiner, total, value);
      if (has_total && gather(combiner, with, total, value)) return;

      check_mpi(call, collective.run(total, value, 1, with));
      if (collective.receives_empty()) combiner.init(value);
      if (has_total) check_mpi(call, collective.to_all().run(total, total, 1, with));
    };
    {
      auto const event = begin_kernels<ScanEvent>(call, exec);
      scan_line<typename Policy::launch_bounds>(call, exec, line, steps, combiner,
                                                make_destinations(), exchange);
    }
    throw_late_error(call, exec);
    reduction.destinations.store(call, exec, combiner, total);
  }

 private:
  /// Unless the totals of all ranks are too large, finds both `before` and the global `total` with
  /// one collective, and returns true.
  template <class Combiner, class Value>
  bool gather(Combiner const& combiner, Operation with, Value* total, Value* before) const {
    Call const& call = collective.call;
    int const ranks = collective.size;
    if (ranks * value_bytes(combiner) > tuning::Mpi::most_gathered_bytes) return false;
    Kokkos::DefaultHostExecutionSpace const host;
    Workspace workspace(call, host);
    auto* const all = workspace.template reserve<Value>(Area::values, ranks * combiner.length());
    check_mpi(call, MPI_Allgather(total, 1, with.type, all, 1, with.type, collective.comm));
    combiner.init(total);
    for (int rank = 0; rank < ranks; ++rank) {
      if (rank == collective.rank) copy_value(combiner, before, total);
      join_across(combiner, total, all + rank * combiner.length());
    }
    return true;
  }
};

/// The frame of a scan across ranks, in which `body(run)` checks the arguments and runs it.
template <class Body>
void scan_across(Call const& call, MPI_Comm comm, Body const& body) {
  enter({call, Pattern::exscan, comm}, [&](Collective const& collective, Agreement& agreement) {
    body(ScanAcross{collective, agreement});
  });
}

template <class A, bool Inclusive, class... Args>
void scan_items_across(Call const& call, MPI_Comm comm, Args&&... args) {
  scan_across(call, comm, [&](ScanAcross const& run) {
    scan_items<A, Inclusive>(call, run, std::forward<Args>(args)...);
  });
}

}  // namespace sumac::detail
