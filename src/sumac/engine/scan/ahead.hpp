// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The items of a costly functor are fetched by a kernel of their own, ahead of a scan in one pass.
// In the scan's kernel, a tile of costly items would hold up all tiles after it, whose blocks keep
// their multiprocessors while they wait.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/engine/scan/block_scan.hpp>
#include <sumac/planning/limits.hpp>
#include <sumac/planning/tuning/scan.hpp>

namespace sumac::detail {

/// Each thread stores the item of one index.
struct FetchAheadKernel {
  template <class Block, class Index, class Steps, class Combiner>
  KOKKOS_FORCEINLINE_FUNCTION static void run(Block const& block, Line<Index> const& line,
                                              Steps const& steps, Combiner const& combiner,
                                              typename Combiner::value_type* items) {
    using Value = typename Combiner::value_type;
    auto const mine = static_cast<unsigned>(block.index() * block.threads() + block.thread());
    if (mine >= static_cast<unsigned>(line.count)) return;
    auto const fetch = [&]() SUMAC_DETAIL_INLINED {
      Value item = empty_value(combiner);
      steps.add(static_cast<Index>(static_cast<std::uint64_t>(line.begin) + mine), &item);
      return item;
    };
    Value const item = fetch();
    if (items == nullptr && !same_bits(item, fetch())) use_local_memory(mine);
    if (items != nullptr) new (items + mine) Value(item);
  }

  /// Whether the compiled kernel shows that the functor may be costly. No launch has null `items`;
  /// that branch only asks the compiler whether two calls must agree. It can prove that, and drop
  /// the local memory, unless the functor has a loop or loads under a branch. The registers then
  /// tell the one from the other.
  static constexpr bool is_costly(KernelResources const& kernel) {
    return kernel.local_bytes >= marker_bytes &&
           kernel.registers_per_thread > tuning::Scan::most_registers_without_loop;
  }

 private:
  static constexpr std::size_t marker_bytes = 64;

  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION static bool same_bits(Value const& a, Value const& b) {
    std::uint32_t words[2][divide_up<std::size_t>(sizeof(Value), 4)] = {};
    memcpy(words[0], &a, sizeof a);
    memcpy(words[1], &b, sizeof b);
    bool same = true;
    SUMAC_DETAIL_UNROLL()
    for (std::size_t k = 0; k < sizeof words[0] / 4; ++k) same &= words[0][k] == words[1][k];
    return same;
  }

  KOKKOS_FORCEINLINE_FUNCTION static void use_local_memory(unsigned any_number) {
    [[maybe_unused]] unsigned char volatile marker[marker_bytes];
    marker[any_number % marker_bytes] = 0;
  }
};

}  // namespace sumac::detail
