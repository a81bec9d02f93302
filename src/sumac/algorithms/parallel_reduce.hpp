// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string_view>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/mistakes.hpp>
#include <sumac/arguments/detail/results.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/engine/dispatch.hpp>
#include <sumac/reduction/invokers.hpp>
#include <type_traits>
#include <utility>

namespace sumac {
// Kokkos calls its own parallel_reduce unqualified. Were ours a direct member of this namespace,
// argument-dependent lookup would find it for any Sumac reducer, and make that call ambiguous.
namespace detail::beyond_adl {

/// A drop-in for `Kokkos::parallel_reduce` over a count or a Range, MDRange or Team policy, for
/// values of any size. A result is whatever Kokkos takes for one, or an accumulator.
///
/// It waits if a result is a variable or lies where the kernel cannot write, and otherwise only
/// where Kokkos would. It throws `sumac::Error`, before writing any result, if a result has too
/// little memory, if two overlap, or if the policy's team size cannot launch.
template <detail::PolicyOrCount PolicyOrCount, detail::NoLabel Functor, class... Results>
void parallel_reduce(std::string_view label, PolicyOrCount const& policy_or_count,
                     Functor const& functor, Results&&... results) {
  if constexpr (detail::check_writable<Results...>()) {
    detail::Call const call{"sumac::parallel_reduce", label};
    auto const& policy = detail::as_policy<Functor>(call, policy_or_count);
    using Policy = std::remove_cvref_t<decltype(policy)>;
    auto const reduction = detail::describe<Policy>(call, functor, results...);

    detail::reduce_policy<detail::UpdateInPlace<typename Policy::work_tag>>(
        call, policy, functor, reduction.combiner, reduction.destinations);
  }
}

/// Without a label.
template <detail::PolicyOrCount PolicyOrCount, detail::NoLabel Functor, class... Results>
void parallel_reduce(PolicyOrCount const& policy_or_count, Functor const& functor,
                     Results&&... results) {
  beyond_adl::parallel_reduce(std::string_view(), policy_or_count, functor,
                              std::forward<Results>(results)...);
}

SUMAC_DETAIL_EXPLAIN(
    parallel_reduce,
    "([label,] policy or count, functor, results...), or in a kernel (range, functor, results...)")

}  // namespace detail::beyond_adl

using namespace detail::beyond_adl;

}  // namespace sumac
