// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A reduction into bins on the host back end.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <sumac/backend/host/backend.hpp>
#include <sumac/core/invokers.hpp>
#include <sumac/engine/bins/storage.hpp>
#include <sumac/engine/primitives/host_walk.hpp>
#include <sumac/planning/bins_plan.hpp>

namespace sumac::detail {

template <class A, class Tag, class Domain, class Function, std::size_t Rank>
struct BinsWorker {
  Domain domain;
  Function f;
  BinNumbers<Rank> numbers;
  GlobalBins<A> global;
  std::uint64_t workers;

  void operator()(int worker) const {
    global.copies == workers ? walk<true>(worker) : walk<false>(worker);
  }

 private:
  template <bool Exclusive>
  void walk(std::uint64_t worker) const {
    auto const [first, last] = share_of(domain.count, worker, workers);
    if (first == last) return;
    // Local copies, which a store to a bin cannot be feared to change.
    Function const function = f;
    BinNumbers<Rank> const number_of = numbers;
    std::uint64_t const copy = worker % global.copies * global.count;
    A* const bins = global.values + copy;
    std::int64_t skipped = 0;
    auto const visit = [&](auto... indices) {
      auto const found =
          as_bin_and_item<A, Rank>(call_with_tag<HostBackend, Tag>(function, indices...));
      std::uint64_t const bin = number_of(found.first);
      if (bin == BinNumbers<Rank>::outside) {
        ++skipped;
      } else if constexpr (Exclusive) {
        AddReturned<void>::add<HostBackend>(bins[bin], found.second, indices...);
      } else {
        add_concurrently<HostBackend>(bins + bin, global.lock(copy + bin), found.second,
                                      indices...);
      }
    };
    for_each_row(domain, first, last, [&](auto i, std::uint64_t length, auto const& outer) {
      walk_row(i, length, outer, visit);
    });
    global.count_skipped(skipped);
  }
};

template <class A, class Tag, class Exec, class Domain, class Function, std::size_t Rank>
GlobalBins<A> bins_on_host(Exec const& exec, Workspace<Exec>& workspace, Domain const& domain,
                           Function const& f, BinNumbers<Rank> const& numbers) {
  std::uint64_t const bins = numbers.box.count;
  auto const workers = std::clamp<std::uint64_t>(domain.count, 1, exec.concurrency());
  // Copies a page apart, or threads would fight over the lines and the prefetches between them.
  std::uint64_t const padded = bins + divide_up(tuning::prefetch_reach, sizeof(A));
  auto const global =
      GlobalBins<A>::make(exec, workspace, padded, host_bin_copies(workers, padded * sizeof(A)));
  HostBackend::for_each_worker(
      exec, static_cast<int>(workers),
      BinsWorker<A, Tag, Domain, Function, Rank>{domain, f, numbers, global, workers});
  return global;
}

}  // namespace sumac::detail
