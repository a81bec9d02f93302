// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>
#include <string_view>
#include <sumac/algorithms/detail/by_key.hpp>
#include <sumac/algorithms/detail/fill_output.hpp>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/index_limits.hpp>
#include <sumac/arguments/detail/mistakes.hpp>
#include <sumac/arguments/detail/outputs.hpp>
#include <sumac/arguments/detail/own_indices.hpp>
#include <sumac/arguments/detail/results.hpp>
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
template <class A, detail::ExecutionSpace Exec, detail::InputContainer Keys, class Function,
          detail::Container RunKeys, detail::Output Out, class Count>
void reduce_by_key(std::string_view label, Exec const& exec, Keys const& keys, Function const& f,
                   RunKeys&& run_keys, Out&& out, Count&& count) {
  using namespace detail;
  using Key = typename PlainView<Exec, Keys, 1>::non_const_value_type;
  using RunKeysView = PlainView<Exec, RunKeys, 1>;
  using OutView = OutputView<Exec, Out, 1>;
  constexpr bool valid = PlainView<Exec, Keys, 1>::rank() == 1 && RunKeysView::rank() == 1 &&
                         OutView::rank() == 1 &&
                         std::is_same_v<Key, typename RunKeysView::value_type>;
  static_assert(
      valid, "Sumac: reduce_by_key takes rank-1 Views, with non-const run keys of the keys' type.");
  if constexpr (valid && check_lasts<outlives_call<RunKeys>>() && check_output<A, Exec, Out, 1>() &&
                check_count<Count>()) {
    Call const call{"sumac::reduce_by_key", label};
    require_kokkos_running(call);
    auto const& input = input_view<1>(call, exec, keys);
    std::int64_t const first = origin_of(keys)[0];
    index_limits<A, Function>().require(call, first,
                                        first + static_cast<std::int64_t>(input.size()));
    reduce_runs<A>(call, exec, input, from_first_key<backend_for<Exec>, A>(f, keys),
                   plain_view<Exec, 1>(call, run_keys), output_view<Exec, 1>(call, out), count);
  }
}

/// Without a label.
template <class A, detail::ExecutionSpace Exec, class Keys, class Function, class... Results>
void reduce_by_key(Exec const& exec, Keys const& keys, Function const& f, Results&&... results) {
  sumac::reduce_by_key<A>(std::string_view(), exec, keys, f, std::forward<Results>(results)...);
}

SUMAC_DETAIL_EXPLAIN_WITH_ACCUMULATOR(reduce_by_key,
                                      "([label,] exec, keys, f, run_keys, out, count)")

}  // namespace sumac
