// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A reduction into bins on the CUDA or portable back end: the choice of a kernel.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <sumac/backend/selection.hpp>
#include <sumac/base/error.hpp>
#include <sumac/engine/bins/atomic.hpp>
#include <sumac/engine/bins/owned.hpp>
#include <sumac/engine/bins/sorted.hpp>
#include <sumac/planning/owned_bins_plan.hpp>
#include <sumac/planning/tuning/bins.hpp>
#include <sumac/reduction/working_forms.hpp>
#include <type_traits>

namespace sumac::detail {

/// Bounds that allow a whole warp, which only so can own bins. A GPU gives a part of a warp the
/// registers of a whole one, so that takes nothing from the user's function.
template <class Backend, class Bounds>
using WholeWarp =
    std::conditional_t<(Bounds::maxTperB > 0 && Bounds::maxTperB < Backend::lanes),
                       Kokkos::LaunchBounds<Backend::lanes, Bounds::minBperSM>, Bounds>;

template <class A, class Tag, class PolicyBounds, class Exec, class Domain, class Function,
          std::size_t Rank>
GlobalBins<A> bins_on_grid(Call const& call, Exec const& exec, Workspace<Exec>& workspace,
                           Domain const& domain, Function const& f,
                           BinNumbers<Rank> const& numbers) {
  using Backend = backend_for<Exec>;

  if constexpr (!HasAtomicForm<A>) {
    std::uint64_t const count = numbers.box.count;
    using Kernel = OwnedBinsKernel<Backend, Tag>;
    using Bounds = BinsBounds<Backend, WholeWarp<Backend, PolicyBounds>,
                              tuning::Bins::owned_bins_bounds.max_block_threads,
                              tuning::Bins::owned_bins_bounds.min_blocks>;
    auto const kernel = Backend::template resources<Kernel, Bounds>(
        call, exec, domain, f, numbers, GlobalBins<A>{}, OwnedBinsPlan{});
    if (auto const plan = plan_owned_bins(Backend::limits(exec), kernel, {sizeof(A), alignof(A)},
                                          suits_atomics<A>, count, domain.count)) {
      auto const bins = GlobalBins<A>::reserve(workspace, count, plan->blocks);
      bins.clear(call, exec, workspace, /* copies to empty */ 0);
      Backend::template launch<Kernel, Bounds>(call, exec, workspace,
                                               {plan->blocks, plan->threads, 1, plan->shared_bytes},
                                               domain, f, numbers, bins, *plan);
      return bins;
    }
  }

  if constexpr (suits_atomics<A>) {
    return bins_by_atomics<A, Tag, PolicyBounds>(call, exec, workspace, domain, f, numbers);
  } else {
    return bins_by_sorting<A, Tag, PolicyBounds>(call, exec, workspace, domain, f, numbers);
  }
}

}  // namespace sumac::detail
