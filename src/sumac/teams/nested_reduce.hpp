// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <sumac/base/kokkos_compat.hpp>
#include <sumac/teams/detail/in_kernel.hpp>
#include <utility>

namespace sumac {
// parallel_reduce.hpp says why this namespace is needed.
namespace detail::beyond_adl {

/// In a kernel, a drop-in for `Kokkos::parallel_reduce` over any nested range or nested MDRange,
/// for values of any fixed size. It needs no scratch memory.
///
/// A result is a variable, an accumulator, a `Kokkos::Array` of those or a reducer, or `into` one.
/// All the threads and lanes that share the range must call it, and all receive the results.
template <detail::compat::NestedRange Range, class Functor, class First, class... Rest>
KOKKOS_FORCEINLINE_FUNCTION void parallel_reduce(Range const& range, Functor const& functor,
                                                 First&& first, Rest&&... rest) {
  if constexpr (detail::CheckResultsInKernel<First, Rest...>::value) {
    detail::reduce_nested_into(range, functor, std::index_sequence_for<First, Rest...>{}, first,
                               rest...);
  }
}

}  // namespace detail::beyond_adl

using namespace detail::beyond_adl;

}  // namespace sumac
