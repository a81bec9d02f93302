// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A scan on a GPU of a wide accumulator that has a scan form, such as an `ExactSum`.
//
// A first pass finds the reach of the items. If that fits the form, the scan joins forms, which are
// small enough for tiles, and the steps see the accumulator only for the length of one call.
// Otherwise it joins whole accumulators. The host does not wait to learn which: it queues both
// scans, and the kernels of the one that is not due end at once.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/arguments/detail/destinations.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/engine/primitives/batches.hpp>
#include <sumac/engine/primitives/fill.hpp>
#include <sumac/engine/primitives/result_sink.hpp>
#include <sumac/engine/range/dispatch.hpp>
#include <sumac/engine/scan/passes.hpp>
#include <sumac/engine/scan/steps.hpp>
#include <sumac/reduction/combiner_traits.hpp>
#include <sumac/reduction/working_forms.hpp>
#include <type_traits>

namespace sumac::detail {

/// Fetches an index's item as an `A` of its own, and gives that to `take`.
template <class A, class Form, class Steps, class Index, class Take>
KOKKOS_FORCEINLINE_FUNCTION void with_item(Steps const& steps, Index i, Take const& take) {
  Uninitialised<A> item;
  Form::start_item(item.value);
  steps.add(i, &item.value);
  take(item.value);
}

/// The functor of the first pass.
template <class A, class Form, class Steps>
struct FindReach {
  Steps steps;

  template <class Index>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i, typename Form::Reach& reach) const {
    with_item<A, Form>(steps, i, [&](A const& item) SUMAC_DETAIL_INLINED { reach.add(item); });
  }
};

/// What the kernels of one scan leave for one another.
template <class Form>
struct ShortScan {
  typename Form::Reach reach;
  Form total;
};

/// `Steps` on forms. As a functor, it finds their total.
template <class A, class Form, class Steps, bool Seeded>
struct ShortSteps {
  static constexpr bool inclusive = Steps::inclusive;

  Steps steps;
  typename Form::Reach const* reach;
  /// If `Seeded`, all that comes before the first item.
  Form seed;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_due() const { return reach->fits(); }

  template <class Index>
  KOKKOS_FORCEINLINE_FUNCTION void add(Index i, Form* value) const {
    with_item<A, Form>(steps, i,
                       [&](A const& item) SUMAC_DETAIL_INLINED { value->add(item, *reach); });
  }

  template <class Index>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i, Form& total) const {
    add(i, &total);
  }

  template <class Index>
  KOKKOS_FORCEINLINE_FUNCTION void advance(Index i, Form* value) const {
    Form before = *value;
    add(i, value);
    write(i, inclusive ? value : &before);
  }

  template <class Index>
  KOKKOS_FORCEINLINE_FUNCTION void write(Index i, Form const* value) const {
    Uninitialised<A> prefix;
    restore(*value, prefix.value);
    steps.write(i, &prefix.value);
  }

  KOKKOS_FORCEINLINE_FUNCTION void restore(Form value, A& whole) const {
    if constexpr (Seeded) value.merge(seed);
    value.restore(whole, *reach);
  }
};

/// `Steps` as they are, for items whose reach is too wide for the form.
template <class Reach, class Steps>
struct WholeSteps : Steps {
  Reach const* reach;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_due() const { return !reach->fits(); }
};

template <class Form, class Steps, class Combiner>
struct DeliverShortTotal {
  Steps steps;
  Form const* total;
  Combiner combiner;
  ResultSink<Combiner> sink;

  KOKKOS_FUNCTION void operator()(std::uint64_t) const {
    if (!steps.is_due()) return;
    typename Combiner::value_type whole;
    steps.restore(*total, whole);
    combiner.final(&whole);
    sink.write(combiner, &whole, 0, 1);
  }
};

template <class Bounds, class Exec, class Index, class Steps, class Combiner, class Seed>
void scan_in_form(Call const& call, Exec const& exec, Workspace<Exec>& workspace,
                  Line<Index> const& line, Steps const& steps, Combiner const& combiner,
                  ResultSink<Combiner> const& sink, [[maybe_unused]] Seed const& seed) {
  using A = typename Combiner::value_type;
  using Form = scan_form_of<Combiner>;
  using Reach = typename Form::Reach;
  static_assert(ScanForm<Form, A>);
  constexpr bool seeded = !std::is_same_v<Seed, Unseeded>;
  using Short = ShortSteps<A, Form, Steps, seeded>;

  auto* const shared = workspace.template reserve<ShortScan<Form>>(Area::scratch, 1);
  Short short_steps{steps, &shared->reach, {}};
  auto const reduce = [&]<class Value>(auto const& functor, Value*, auto const& destinations) {
    reduce_domain<UpdateInPlace<void>, Bounds>(call, exec, StaticSchedule{}, line, functor,
                                               SingleCombiner<Value>{}, destinations);
  };
  auto const scan_short = [&] {
    scan_in_passes<Bounds>(call, exec, workspace, line, short_steps, SingleCombiner<Form>{},
                           {{}, &shared->total}, Unseeded{});
    store_each(
        call, exec, workspace, 1,
        DeliverShortTotal<Form, Short, Combiner>{short_steps, &shared->total, combiner, sink});
  };

  if constexpr (!seeded) {
    reduce(FindReach<A, Form, Steps>{steps}, &shared->reach,
           left_in_workspace<Exec>(&shared->reach));
    scan_short();
    scan_in_passes<Bounds>(call, exec, workspace, line,
                           WholeSteps<Reach, Steps>{steps, &shared->reach}, combiner, sink, seed);
  } else {
    // The host waits for the other ranks anyway, and their total widens the reach.
    auto const on_host = [&]<class Value>(auto const& functor, Value found) {
      reduce(functor, &found, make_destinations(Destination<Value>{&found}));
      return found;
    };
    Reach reach = on_host(FindReach<A, Form, Steps>{steps}, Reach{});
    auto const publish_reach = [&] {
      store_each(call, exec, workspace, 1, StoreCopy<Reach>{&shared->reach, reach});
    };
    A before;
    bool const exchanged = reach.fits();
    if (exchanged) {
      publish_reach();
      on_host(short_steps, Form{}).restore(before, reach);
      seed(&before);
      Form::shorten(before);
      reach.add(before);
    }
    if (reach.fits()) {
      publish_reach();
      short_steps.seed.add(before, reach);
      scan_short();
    } else {
      scan_in_passes<Bounds>(call, exec, workspace, line, steps, combiner, sink, [&](A* total) {
        if (!exchanged) return seed(total);
        *total = before;
      });
    }
  }
}

}  // namespace sumac::detail
