// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <sumac/backend/selection.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/core/alignment.hpp>
#include <sumac/core/error.hpp>
#include <sumac/engine/primitives/for_each.hpp>
#include <sumac/planning/tuning.hpp>

namespace sumac::detail {

struct ZeroWordsKernel {
  template <class Block, class Word>
  KOKKOS_FORCEINLINE_FUNCTION static void run(Block const& block, Word* words,
                                              std::uint64_t count) {
    auto const threads = static_cast<std::uint64_t>(block.threads());
    for (std::uint64_t i = block.index() * threads + block.thread(); i < count;
         i += block.count() * threads)
      words[i] = 0;
  }
};

/// Queues a kernel that zeroes integers, with less delay than one of Kokkos's.
template <class Exec, class Word>
void zero_words(Call const& call, Exec const& exec, Workspace<Exec>& workspace, Word* words,
                std::uint64_t count) {
  using Backend = backend_for<Exec>;
  using Bounds = Kokkos::LaunchBounds<>;
  int const threads =
      std::min(tuning::spread_block,
               Backend::template resources<ZeroWordsKernel, Bounds>(call, exec, words, count)
                   .max_block_threads);
  auto const blocks = divide_up<std::uint64_t>(threads_to_store(count), threads);
  Backend::template launch<ZeroWordsKernel, Bounds>(
      call, exec, workspace, {static_cast<int>(blocks), threads, 1, 0}, words, count);
}

}  // namespace sumac::detail
