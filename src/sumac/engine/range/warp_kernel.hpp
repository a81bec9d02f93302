// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The kernel for an accumulator with a `warp_form`, which few items change. Each warp has one value
// in shared memory, and its lanes stay together throughout.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/backend/concepts.hpp>
#include <sumac/base/alignment.hpp>
#include <sumac/base/unroll.hpp>
#include <sumac/engine/primitives/batches.hpp>
#include <sumac/engine/primitives/cursor.hpp>
#include <sumac/engine/primitives/grid_merge.hpp>
#include <sumac/engine/range/kernel.hpp>
#include <sumac/planning/grid_plan.hpp>
#include <sumac/planning/tuning/grid.hpp>
#include <sumac/reduction/combiner_traits.hpp>
#include <sumac/reduction/invokers.hpp>
#include <sumac/reduction/working_forms.hpp>

namespace sumac::detail {

template <class Backend, class Invoker>
struct GridKernel<Backend, Invoker, Placement::warps> {
  template <class Block, class Domain, class Functor, class Combiner>
  KOKKOS_FORCEINLINE_FUNCTION static void run(Block const& block, Domain const& domain,
                                              Functor const& functor, Combiner const& combiner,
                                              GridMemory<Combiner> const& memory) {
    using Form = typename working_traits<Invoker, Combiner>::warp_form;
    static_assert(WarpForm<Form, typename Combiner::value_type, Block>);
    auto const slots = memory.shared_slots(block);
    int const warp = warp_of(block);
    int const warps = block.threads() / Block::lanes;
    Form form(slots[warp], block.thread() % Block::lanes);
    form.clear(block);
    walk(block, domain, functor, form, [&] { form.confer(block, slots, warps); });

    auto const merge_block = [&] {
      SUMAC_DETAIL_UNROLL(1)
      for (int half = warps / 2; half > 0; half /= 2) {
        block.barrier();
        if (warp < half) form.merge(block, *slots[warp + half]);
      }
    };
    finish_grid(block, combiner, memory, slots[0], merge_block, [&] {
      form.clear(block);
      SUMAC_DETAIL_UNROLL(1)
      for (int other = warp; other < block.count(); other += warps)
        form.merge(block, *memory.workspace[other]);
    });
  }

 private:
  static constexpr int rows = tuning::Grid::unroll;

  /// The grid takes its steps in a scattered order. However the items are sorted, only a few steps
  /// then bring better ones than all before. The warps `confer` whenever their items have doubled.
  template <class Block, class Domain, class Functor, class Form, class Confer>
  KOKKOS_FORCEINLINE_FUNCTION static void walk(Block const& block, Domain const& domain,
                                               Functor const& functor, Form& form,
                                               Confer const& confer) {
    auto const threads = static_cast<unsigned>(block.threads());
    unsigned const step_items = rows * threads * static_cast<unsigned>(block.count());
    unsigned const warp_start =
        rows * (threads * static_cast<unsigned>(block.index()) + warp_of(block) * Block::lanes);
    int const bits = Kokkos::Experimental::bit_width_builtin(domain.count / step_items);
    std::uint64_t const steps = std::uint64_t{1} << bits;
    std::uint64_t const golden_stride = 0x9E3779B97F4A7C15 >> (63 - bits) >> 1 | 1;

    SUMAC_DETAIL_UNROLL(1)
    for (std::uint64_t step = 0; step < steps; ++step) {
      std::uint64_t const first = (step * golden_stride & (steps - 1)) * step_items + warp_start;
      if (first < domain.count) add_rows(block, domain, functor, form, first);
      if ((step & (step + 1)) == 0) confer();
    }
  }

  template <class Block, class Domain, class Functor, class Form>
  KOKKOS_FORCEINLINE_FUNCTION static void add_rows(Block const& block, Domain const& domain,
                                                   Functor const& functor, Form& form,
                                                   std::uint64_t first) {
    using Candidate = typename Form::Candidate;
    unsigned const lane = static_cast<unsigned>(block.thread()) % Block::lanes;
    Stepper<Domain> stepper(domain, first + lane, Block::lanes);
    auto const fetch = [&](Candidate& candidate) {
      return stepper.next(domain, [&](auto... indices) {
        return Invoker::template fetch<Backend>(functor, Tuple<Candidate&>{{candidate}},
                                                indices...);
      });
    };

    if (domain.count - first < rows * Block::lanes) {
      SUMAC_DETAIL_UNROLL(1)
      for (; first < domain.count; first += Block::lanes) {
        Candidate candidate{};
        bool const present = first + lane < domain.count;
        if (present) complete([&] { return fetch(candidate); });
        form.offer(block, candidate, present);
      }
      return;
    }

    Candidate candidates[rows] = {};
    unrolled<rows>([&](int row) { return fetch(candidates[row]); });
    bool promising = false;
    SUMAC_DETAIL_UNROLL()
    for (Candidate const& candidate : candidates) promising |= form.may_take(candidate);
    if (block.vote(promising) == 0) return;
    SUMAC_DETAIL_UNROLL()
    for (int row = rows - 1; row >= 0; --row) form.offer(block, candidates[row], true);
  }
};

}  // namespace sumac::detail
