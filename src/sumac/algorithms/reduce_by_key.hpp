#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>
#include <sumac/algorithms/outputs.hpp>
#include <sumac/algorithms/reduce_segments.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/error.hpp>
#include <sumac/core/kokkos_compat.hpp>
#include <sumac/engine/for_each.hpp>
#include <type_traits>

namespace sumac {
namespace detail {

/// Finds where each of the first `room` runs begins, and the one after them.
template <class Key>
struct Runs {
  using value_type = std::int64_t;

  StridedArray<Key const> keys;
  std::int64_t items;
  std::int64_t room;
  std::int64_t* offsets;
  std::int64_t* count;

  /// Leaves all runs empty.
  KOKKOS_FUNCTION void operator()(std::int64_t run) const {
    offsets[run] = items;
    if (run == 0) *count = 0;
  }

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& runs, bool last_pass) const {
    if (i == 0 || !(keys[i] == keys[i - 1])) {
      if (last_pass && runs <= room) offsets[runs] = i;
      ++runs;
    }
    if (last_pass && i == items - 1) *count = runs;
  }
};

template <class Key>
struct CopyKeys {
  Runs<Key> runs;
  StridedArray<Key> run_keys;

  KOKKOS_FUNCTION void operator()(std::int64_t run) const {
    run_keys[run] = runs.offsets[run] < runs.items ? runs.keys[runs.offsets[run]] : Key();
  }
};

}  // namespace detail

/// Reduces `f(i)` over each run of equal `keys(i)`. `run_keys` and `out` get one entry for each
/// run, then default keys and empty values, and `count` gets the number of runs. More runs than
/// entries are an error if `count` is a variable; if it is a View, it tells that the rest were
/// dropped.
template <class A, detail::ExecutionSpace Exec, detail::KokkosView Keys, class Function,
          detail::KokkosView RunKeys, detail::KokkosView Out, class Count>
void reduce_by_key(std::string_view label, Exec const& exec, Keys const& keys, Function const& f,
                   RunKeys const& run_keys, Out const& out, Count&& count) {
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
    require_memory(call, run_keys);
    require_memory(call, out);
    require_apart(call, keys, run_keys);
    require_apart(call, keys, out);
    require_apart(call, run_keys, out);
    if (run_keys.size() != out.size())
      call.fail("there is room for ", run_keys.size(), " run keys and ", out.size(),
                " outputs; make them equal");
    auto const counted = make_destinations(destination_of(call, count, 1));
    auto const items = static_cast<std::int64_t>(keys.size());
    if (items - 1 > index_limits<A, Exec, Function>().highest)
      call.fail("there are ", items,
                " keys, more than the function's index type or the location type holds; make it "
                "std::int64_t");

    KernelEvent const event(call.name(), exec);
    auto const workspace = borrow_workspace(exec);
    auto* const offsets = workspace->values.template reserve<std::int64_t>(exec, out.size() + 2);
    Runs<Key> const runs{{keys.data(), static_cast<std::int64_t>(keys.stride(0))},
                         items,
                         static_cast<std::int64_t>(out.size()),
                         offsets,
                         offsets + out.size() + 1};
    for_each_index(exec, out.size() + 1, runs);
    compat::unreported_parallel_scan(indices_below(exec, keys.size()), runs);
    if constexpr (!KokkosView<Count>) {
      std::int64_t found = 0;
      deliver_count(call, exec, runs.count, make_destinations(Destination<std::int64_t>{&found}));
      if (found > runs.room)
        call.fail("there are ", found, " runs, and room for ", runs.room, "; enlarge the outputs");
    }

    fill_output(call, exec, out, [&](auto const& array) {
      reduce_over_segments<A>(call, exec, StridedArray<std::int64_t const>{offsets, 1}, f, array,
                              index_limits<A, Exec, Function>());
    });
    fill_output(call, exec, run_keys, [&](auto const& array) {
      for_each_index(exec, out.size(), CopyKeys<Key>{runs, {array.data, array.stride[0]}});
    });
    deliver_count(call, exec, runs.count, counted);
  }
}

template <class A, detail::ExecutionSpace Exec, class... Rest>
void reduce_by_key(Exec const& exec, Rest&&... rest) {
  sumac::reduce_by_key<A>(std::string_view(), exec, std::forward<Rest>(rest)...);
}

}  // namespace sumac
