// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>
#include <string_view>
#include <sumac/algorithms/detail/by_key.hpp>
#include <sumac/algorithms/detail/key_arguments.hpp>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/outputs.hpp>
#include <sumac/base/concepts.hpp>
#include <type_traits>
#include <utility>

namespace sumac {

/// Reduces `f(i)` over each run of equal consecutive `keys(i)`. The rank-1 Views `run_keys` and
/// `out` have one size, and get an entry for each run, and then default keys and empty values.
/// `count`, a `std::int64_t` or a rank-0 View of one, gets the number of runs.
///
/// On a GPU it waits only if `count` is a variable, or `exec` cannot write a result. More runs than
/// entries throw `sumac::Error`, or are a late error if it does not wait. Results that overlap the
/// keys or one another throw too.
template <class A, detail::ExecutionSpace Exec, detail::ViewLike Keys, class Function,
          detail::ViewLike RunKeys, detail::OutputLike Out, class Count>
void reduce_by_key(std::string_view label, Exec const& exec, Keys const& keys, Function const& f,
                   RunKeys const& run_keys, Out const& out, Count&& count) {
  using namespace detail;
  using Key = typename PlainView<Exec, Keys, 1>::non_const_value_type;
  using RunKeysView = PlainView<Exec, RunKeys, 1>;
  using OutView = OutputView<Exec, Out, 1>;
  constexpr bool valid = PlainView<Exec, Keys, 1>::rank() == 1 && RunKeysView::rank() == 1 &&
                         OutView::rank() == 1 &&
                         std::is_same_v<Key, typename RunKeysView::value_type>;
  static_assert(
      valid, "Sumac: reduce_by_key takes rank-1 Views, with non-const run keys of the keys' type.");
  if constexpr (valid && check_not_at_indices<Out>() && check_output<A, OutView>() &&
                check_count<Count>()) {
    Call const call{"sumac::reduce_by_key", label};
    require_kokkos_running(call);
    auto&& counted = plain_count<Exec>(call, count);
    reduce_runs<A>(call, exec, input_view<1>(call, exec, keys),
                   from_first_key<A, Exec>(call, f, keys), plain_view<Exec, 1>(call, run_keys),
                   output_view<Exec, 1>(call, out), counted);
  }
}

/// Without a label.
template <class A, detail::ExecutionSpace Exec, class Keys, class Function, class... Results>
void reduce_by_key(Exec const& exec, Keys const& keys, Function const& f, Results&&... results) {
  sumac::reduce_by_key<A>(std::string_view(), exec, keys, f, std::forward<Results>(results)...);
}

}  // namespace sumac
