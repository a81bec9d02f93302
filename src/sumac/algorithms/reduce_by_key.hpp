// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <string_view>
#include <sumac/algorithms/detail/narrowing.hpp>
#include <sumac/algorithms/detail/outputs.hpp>
#include <sumac/algorithms/reduce_segments.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/error.hpp>
#include <sumac/engine/primitives/for_each.hpp>
#include <sumac/engine/segments/runs.hpp>
#include <type_traits>

namespace sumac {
namespace detail {

template <class Key>
struct CopyKeys {
  StridedArray<Key const> keys;
  std::int64_t items;
  std::int64_t const* offsets;
  StridedArray<Key> run_keys;

  KOKKOS_FUNCTION void operator()(std::int64_t run) const {
    run_keys[run] = offsets[run] < items ? keys[offsets[run]] : Key();
  }
};

}  // namespace detail

/// Reduces `f(i)` over each run of equal `keys(i)`. `run_keys` and `out` get one entry for each
/// run, then default keys and empty values, and `count` gets the number of runs. More runs than
/// entries are an error if `count` is a variable; if it is a View, it tells that the rest were
/// dropped.
template <class A, detail::ExecutionSpace Exec, detail::KokkosView Keys, class Function,
          detail::KokkosView RunKeys, detail::KokkosView Out, class Count>
void reduce_by_key(detail::Label<A, detail::item_of<Function>> label, Exec const& exec,
                   Keys const& keys, Function const& f, RunKeys const& run_keys, Out const& out,
                   Count&& count) {
  using namespace detail;
  using Key = typename Keys::non_const_value_type;
  constexpr bool valid = Keys::rank() == 1 && RunKeys::rank() == 1 && Out::rank() == 1 &&
                         std::is_same_v<Key, typename RunKeys::value_type>;
  static_assert(
      valid, "Sumac: reduce_by_key takes rank-1 Views, with non-const run keys of the keys' type.");
  if constexpr (valid && check_output<A, Out>() && check_count<Count>()) {
    require_readable<Exec, Keys>();
    Call const call{"sumac::reduce_by_key", label};
    require_kokkos_running(call);
    require_memory(call, keys);
    require_apart(call, keys, run_keys);
    require_apart(call, keys, out);
    require_apart(call, run_keys, out);
    if (run_keys.size() != out.size())
      call.fail("there is room for ", run_keys.size(), " run keys and ", out.size(),
                " outputs; make them equal");
    auto const counted = make_destinations(destination_of(call, count, 1));
    require_apart(call, counted, keys, run_keys, out);
    require_deliverable(call, exec, counted);
    require_writable_output(call, exec, run_keys);
    require_writable_output(call, exec, out);
    auto const items = static_cast<std::int64_t>(keys.size());
    if (items - 1 > index_limits<A, Exec, Function>().highest)
      call.fail("there are ", items,
                " keys, more than the function's index type or the location type holds; make it "
                "std::int64_t");

    KernelEvent const event(call.name(), exec);
    auto const room = static_cast<std::int64_t>(out.size());
    StridedArray<Key const> const key_array{keys.data(), static_cast<std::int64_t>(keys.stride(0))};
    Runs runs(call, exec, key_array, items, room);
    if constexpr (!KokkosView<Count>) {
      std::int64_t found = 0;
      deliver_count(call, exec, runs.count(), make_destinations(Destination<std::int64_t>{&found}));
      if (found > room)
        call.fail("there are ", found, " runs, and room for ", room, "; enlarge the outputs");
    }
    for (std::int64_t first = 0; first < room; first += tuning::runs_per_batch) {
      auto const batch = std::pair(first, std::min(first + tuning::runs_per_batch, room));
      std::int64_t const* const offsets = runs.locate(first, batch.second - first);
      fill_output(call, exec, Kokkos::subview(run_keys, batch), [&](auto const& batch_keys) {
        fill_output(call, exec, Kokkos::subview(out, batch), [&](auto const& values) {
          reduce_over_segments<A>(call, exec, StridedArray<std::int64_t const>{offsets, 1}, f,
                                  values, index_limits<A, Exec, Function>());
        });
        for_each_index(
            exec, batch_keys.size(),
            CopyKeys<Key>{key_array, items, offsets, {batch_keys.data, batch_keys.stride[0]}});
      });
    }
    deliver_count(call, exec, runs.count(), counted);
  }
}

template <class A, detail::ExecutionSpace Exec, class Keys, class Function, class... Results>
void reduce_by_key(Exec const& exec, Keys const& keys, Function const& f, Results&&... results) {
  sumac::reduce_by_key<A>(std::string_view(), exec, keys, f, std::forward<Results>(results)...);
}

template <class A, detail::ExecutionSpace Exec, class Keys, class Function, class... Results>
  requires detail::Narrows<A, detail::item_of<Function>>
SUMAC_DETAIL_NARROWS void reduce_by_key(Exec const& exec, Keys const& keys, Function const& f,
                                        Results&&... results) {
  sumac::reduce_by_key<A>(std::string_view(), exec, keys, f, std::forward<Results>(results)...);
}

}  // namespace sumac
