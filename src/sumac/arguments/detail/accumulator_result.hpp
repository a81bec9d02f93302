// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The result of a call that names its accumulator `A`: an `A` or what `A::value()` returns, in a
// variable or a rank-0 View, or `into` one of those.

#include <sumac/arguments/detail/destinations.hpp>
#include <sumac/arguments/detail/results.hpp>
#include <sumac/arguments/detail/slots.hpp>
#include <sumac/arguments/into.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/reduction/combiner.hpp>
#include <type_traits>

namespace sumac::detail {

/// `Result` is the type of a forwarded argument.
template <class A, class Result>
constexpr bool check_result() {
  using Bare = std::remove_cvref_t<Target<Result>>;
  if constexpr (!check_accumulator<A>() || !check_writable<Result>()) {
    return false;
  } else if constexpr (KokkosReducer<Bare> || !holds_one_value<Bare>() ||
                       !StoresAs<A, element_of<Bare>>) {
    static_assert(never<A>,
                  "Sumac: the result must be a variable or a rank-0 View, of the accumulator or of "
                  "what its value() returns.");
    return false;
  } else if constexpr (is_into<std::remove_reference_t<Result>>) {
    return check_resumes<A, element_of<Bare>>();
  } else {
    return true;
  }
}

template <class A, class Exec, class Result>
auto describe_result(Call const& call, Result& result) {
  return Reduction{SingleCombiner<A>{}, make_destinations(destination_of<Exec>(call, result, 1))};
}

}  // namespace sumac::detail
