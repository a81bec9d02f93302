// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Kernels that only store values, as steps of a larger call. They launch with less delay than
// Kokkos's.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <sumac/backend/selection.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/engine/primitives/for_each.hpp>
#include <sumac/planning/tuning/grid.hpp>

namespace sumac::detail {

struct StoreEachKernel {
  template <class Block, class Store>
  KOKKOS_FORCEINLINE_FUNCTION static void run(Block const& block, Store const& store,
                                              std::uint64_t count) {
    auto const threads = static_cast<std::uint64_t>(block.threads());
    std::uint64_t const first =
        block.index() * threads * tuning::Grid::stores_per_thread + block.thread();
    SUMAC_DETAIL_UNROLL()
    for (std::uint64_t row = 0; row < tuning::Grid::stores_per_thread; ++row) {
      if (first + row * threads < count) store(first + row * threads);
    }
  }
};

/// Queues `store(i)` for each i below `count`.
template <class Exec, class Store>
void store_each([[maybe_unused]] Call const& call, Exec const& exec,
                [[maybe_unused]] Workspace<Exec>& workspace, std::uint64_t count,
                Store const& store) {
  if (count == 0) return;
  if constexpr (runs_on_host<Exec>) {
    for_each_index(exec, count, store);
  } else {
    using Backend = backend_for<Exec>;
    using Bounds = Kokkos::LaunchBounds<>;
    int const threads =
        std::min(tuning::Grid::spread_block,
                 Backend::template resources<StoreEachKernel, Bounds>(call, exec, store, count)
                     .max_block_threads);
    auto const blocks = divide_up<std::uint64_t>(count, threads * tuning::Grid::stores_per_thread);
    Backend::template launch<StoreEachKernel, Bounds>(
        call, exec, workspace, {static_cast<int>(blocks), threads, 1, 0}, store, count);
  }
}

template <class T>
struct StoreCopy {
  T* to;
  T value;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::uint64_t i) const { to[i] = value; }
};

template <class Exec, class Word>
void zero_words(Call const& call, Exec const& exec, Workspace<Exec>& workspace, Word* words,
                std::uint64_t count) {
  store_each(call, exec, workspace, count, StoreCopy<Word>{words, 0});
}

}  // namespace sumac::detail
