// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <sumac/base/kokkos_compat.hpp>
#include <sumac/teams/detail/scan_in_kernel.hpp>

namespace sumac {
// parallel_reduce.hpp says why this namespace is needed.
namespace detail::beyond_adl {

/// In a kernel, a drop-in for `Kokkos::parallel_scan` over a TeamThreadRange, ThreadVectorRange or
/// TeamVectorRange, for values of any fixed size. They join in index order, through the functor's
/// `init` and `join` if it has them. It needs no scratch memory.
///
/// The optional total is a variable, an accumulator or a reducer, or `into` one. All the threads
/// and lanes that share the range must call it, and all receive the total.
template <detail::compat::NestedRange Range, class Functor, class... Total>
KOKKOS_FUNCTION void parallel_scan(Range const& range, Functor const& functor, Total&&... total) {
  if constexpr (detail::CheckNestedScan<Range, Functor, Total...>::value)
    detail::scan_nested_into(range, functor, total...);
}

}  // namespace detail::beyond_adl

using namespace detail::beyond_adl;

}  // namespace sumac
