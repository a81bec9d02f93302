// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Checks the arguments of a scan and turns them into steps, for one rank or for several.
//
// `run(policy, line, steps, reduction)` then takes the steps, with the combiner and the total's
// destination in `reduction`.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <sumac/algorithms/detail/fill_output.hpp>
#include <sumac/arguments/detail/apart.hpp>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/item_of.hpp>
#include <sumac/arguments/detail/marks.hpp>
#include <sumac/arguments/detail/outputs.hpp>
#include <sumac/arguments/detail/results.hpp>
#include <sumac/arguments/detail/slots.hpp>
#include <sumac/arguments/detail/views.hpp>
#include <sumac/backend/late_errors.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/profiling.hpp>
#include <sumac/engine/scan/dispatch.hpp>
#include <sumac/reduction/combiner.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// Runs a scan of this rank's items alone.
struct ScanHere {
  Call const& call;

  template <class Policy, class Index, class Steps, class Described>
  void operator()(Policy const& policy, Line<Index> const& line, Steps const& steps,
                  Described const& reduction) const {
    auto const event = begin_kernels<ScanEvent>(call, policy.space());
    scan_line<typename Policy::launch_bounds>(call, policy.space(), line, steps, reduction.combiner,
                                              reduction.destinations);
  }
};

template <class PolicyOrCount, class... Total>
constexpr bool check_scan() {
  constexpr bool line = !TeamPolicy<PolicyOrCount> && !compat::MDRangePolicy<PolicyOrCount>;
  static_assert(line && sizeof...(Total) <= 1,
                "Sumac: a scan takes a count or a RangePolicy, and at most one total. Flatten the "
                "indices, and put several values in one struct.");
  if constexpr (line && sizeof...(Total) <= 1) {
    return check_writable<Total...>();
  } else {
    return false;
  }
}

/// `Partial` is a reference to the value, or a pointer to an array.
template <class Functor, class Tag, class Index, class Partial>
constexpr bool check_scan_functor() {
  constexpr bool matches = compat::hides_signature<Functor> ||
                           CallableWithTag<Functor, Tag, Index&, Partial&, bool const&>;
  static_assert(matches,
                "Sumac: the functor does not match the scan. Its const operator() must take the "
                "work tag if any, the index, a reference to the total's value type, and a bool.");
  if constexpr (matches) {
    using Arguments = TaggedArguments<Tag, Index&, Partial, bool const&>;
    static_assert(CheckTakesReferences<Functor, Arguments, std::tuple_size_v<Arguments> - 2,
                                       std::index_sequence<0>>::value);
  }
  return matches;
}

/// The body of `parallel_scan`.
template <class Run, class PolicyOrCount, class Functor, class... Total>
void scan_functor(Call const& call, Run const& run, PolicyOrCount const& policy_or_count,
                  Functor const& functor, Total&... total) {
  auto const& policy = as_policy<Functor>(call, policy_or_count);
  using Policy = std::remove_cvref_t<decltype(policy)>;
  using Tag = typename Policy::work_tag;
  auto const described = describe_scan<Policy>(call, functor, total...);
  // As in Kokkos, a scan calls no `final`.
  using Combiner = Unfinished<decltype(described.combiner)>;
  using Partial = typename Combiner::reference;
  if constexpr (check_scan_functor<Functor, Tag, typename Policy::index_type, Partial>()) {
    using Backend = backend_for<typename Policy::execution_space>;
    run(policy, domain_of<Functor, Tuple<Partial, bool const&>>(call, policy),
        FunctorSteps<Backend, Tag, Combiner, Functor>{{functor}},
        Reduction{Combiner{described.combiner}, described.destinations});
  }
}

/// A rank-1 View's elements, by its own indices.
template <class T>
struct ElementsFrom {
  Strided<T const> elements;
  std::int64_t origin;

  KOKKOS_FORCEINLINE_FUNCTION T const& operator()(std::int64_t i) const {
    return elements(i - origin);
  }
};

template <class A, class Policy, class Out, class... Total>
constexpr bool check_prefixes() {
  if constexpr (check_scan<Policy, Total...>()) {
    if constexpr ((check_result<A, Total>() && ...))
      return check_output<A, Kokkos::DefaultExecutionSpace, Out, 1>();
  }
  return false;
}

template <class... Views>
constexpr bool check_vectors() {
  constexpr bool vectors = ((rank_of<Views> == 1 || rank_of<Views> == any_rank) && ...);
  static_assert(vectors, "Sumac: a scan reads and writes rank-1 Views. Pass a subview.");
  return vectors;
}

/// Gives `out` the prefixes of `f` over a RangePolicy.
template <class A, bool Inclusive, class Run, class Policy, class Function, class Out,
          class... Total>
void scan_function(Call const& call, Run const& run, Policy const& policy, Function const& f,
                   Out const& out, Total&... total) {
  auto const line = domain_of<Function>(call, policy);
  if constexpr (Locating<A>) {
    if constexpr (!std::is_convertible_v<item_of<Function, Policy>, A>)
      require_locations_fit<A>(call, policy);
  }
  bool const takes_total = !Inclusive && out.size() == line.count + 1;
  if (out.size() != line.count && !takes_total) {
    call.fail("there are ", line.count, " items and ", out.size(), " outputs; make them equal",
              Inclusive ? "" : ", or give the output one more for the total");
  }
  auto const totals = destinations_of<typename Policy::execution_space>(call, total...);
  require_apart(call, totals, out);
  fill_output(call, policy.space(), out, [&]<class Stored>(Strided<Stored> const& array) {
    using Steps = ItemSteps<backend_for<typename Policy::execution_space>,
                            typename Policy::work_tag, Inclusive, A, Function, Stored>;
    with_alarm<may_overflow<A, Stored>>(call, policy.space(), [&](Alarm const& alarm) {
      Steps const steps{{f}, array, static_cast<std::uint64_t>(line.begin), alarm};
      if constexpr (Inclusive) {
        run(policy, line, steps, Reduction{SingleCombiner<A>{}, totals});
      } else {
        StoreWhenFinal<A, Stored> const last{takes_total ? &array(line.count) : nullptr, alarm};
        run(policy, line, steps,
            Reduction{SingleCombiner<A, StoreWhenFinal<A, Stored>>{last}, totals});
      }
    });
  });
}

/// The body of `inclusive_scan` and `exclusive_scan`, with an instance and a View.
template <class A, bool Inclusive, class Run, ExecutionSpace Exec, Container In, class Out,
          class... Total>
void scan_items(Call const& call, Run const& run, Exec const& exec, In const& in, Out&& out,
                Total&&... total) {
  if constexpr (check_vectors<In, Target<Out>>()) {
    if constexpr (check_prefixes<A, int, Out, Total...>()) {
      require_kokkos_running(call);
      auto const& items = input_view<1>(call, exec, in);
      auto const& prefixes = output_view<Exec, 1>(call, out);
      require_readable<Exec, PlainView<Exec, In, 1>>();
      require_memory(call, items);
      auto const from = readable_elements(items);
      auto const to = readable_elements(prefixes);
      bool const in_place = static_cast<void const*>(from.data) == to.data &&
                            sizeof *from.data == sizeof *to.data &&
                            (from.stride[0] == to.stride[0] || from.size() <= 1);
      if (!in_place) require_apart(call, items, prefixes);
      require_apart(call, destinations_of<Exec>(call, total...), items);

      std::int64_t const origin = origin_of(in)[0];
      auto const policy =
          compat::range_policy(exec, origin, origin + static_cast<std::int64_t>(from.size()));
      using T = typename PlainView<Exec, In, 1>::non_const_value_type;
      scan_function<A, Inclusive>(call, run, policy, ElementsFrom<T>{from, origin}, prefixes,
                                  total...);
    }
  }
}

/// The same with a policy and a function.
template <class A, bool Inclusive, class Run, PolicyOrCount Policy, class Function, class Out,
          class... Total>
void scan_items(Call const& call, Run const& run, Policy const& policy_or_count, Function const& f,
                Out&& out, Total&&... total) {
  if constexpr (check_vectors<Target<Out>>()) {
    if constexpr (check_prefixes<A, Policy, Out, Total...>()) {
      auto const& policy = as_policy<Function>(call, policy_or_count);
      using Exec = typename std::remove_cvref_t<decltype(policy)>::execution_space;
      scan_function<A, Inclusive>(call, run, policy, f, output_view<Exec, 1>(call, out), total...);
    }
  }
}

/// The first two arguments of `inclusive_scan` and `exclusive_scan`.
template <class ExecOrPolicy, class Input>
concept ScanInput = NoLabel<Input> && ((ExecutionSpace<ExecOrPolicy> && Container<Input>) ||
                                       PolicyOrCount<ExecOrPolicy>);

}  // namespace sumac::detail
