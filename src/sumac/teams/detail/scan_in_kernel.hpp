// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Checks the arguments of a scan in a kernel, and delivers its total.

#include <Kokkos_Core.hpp>
#include <sumac/algorithms/detail/scans.hpp>
#include <sumac/arguments/detail/combiners.hpp>
#include <sumac/arguments/detail/marks.hpp>
#include <sumac/backend/portable.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/kokkos_compat.hpp>
#include <sumac/engine/team/nested_scan.hpp>
#include <sumac/reduction/invokers.hpp>
#include <sumac/teams/detail/in_kernel.hpp>
#include <type_traits>

namespace sumac::detail {

template <class Result, class Functor, class Index, class Partial, class Final>
std::remove_cvref_t<Partial> partial_parameter(Result (Functor::*)(Index, Partial, Final) const);

template <class Functor>
auto declared_partial() {
  if constexpr (requires { typename Functor::value_type; }) {
    return std::type_identity<typename Functor::value_type>{};
  } else if constexpr (requires { partial_parameter(&Functor::operator()); }) {
    return std::type_identity<decltype(partial_parameter(&Functor::operator()))>{};
  } else {
    return std::type_identity<void>{};
  }
}

/// The type that a scan's functor gives its `partial`, or `void` if it names none. Kokkos's own
/// deduction would stop the compilation there, with several errors.
template <class Functor>
using partial_of = typename decltype(declared_partial<Functor>())::type;

template <class Range, class Functor, class... Total>
constexpr bool check_nested_scan() {
  using Partial = partial_of<Functor>;
  if constexpr (compat::NestedMDRange<Range> || sizeof...(Total) > 1) {
    static_assert(never<Range>,
                  "Sumac: in a kernel, a scan takes a range of one dimension, and at most one "
                  "total. Flatten the indices, and put several values in one struct.");
    return false;
  } else if constexpr (sizeof...(Total) == 1) {
    if constexpr (CheckResultsInKernel<Total...>::value) {
      return check_scan_functor<Functor, void, typename Range::index_type, element_of<Total>&...>();
    } else {
      return false;
    }
  } else if constexpr (std::is_void_v<Partial> || std::is_array_v<Partial> ||
                       std::is_pointer_v<Partial>) {
    static_assert(
        never<Range>,
        "Sumac: in a kernel, a scan's functor needs a const operator()(index, T& partial, bool), "
        "where T has a fixed size. If T is generic, pass a total.");
    return false;
  } else {
    return check_scan_functor<Functor, void, typename Range::index_type, Partial&>();
  }
}

/// As a class, since a kernel may not call a host function even for a constant.
template <class Range, class Functor, class... Total>
struct CheckNestedScan : std::bool_constant<check_nested_scan<Range, Functor, Total...>()> {};

template <class Range, class Functor, class Total>
KOKKOS_FUNCTION void scan_nested_into(Range const& range, Functor const& functor, Total& total) {
  auto const part = part_in_kernel(target_of(total), functor);
  using Value = typename decltype(part)::value_type;
  Delivery<Total> delivery{total};
  Value value{};
  part.init(&value);
  scan_nested(*compat::bounds_of(&range), part, value,
              [&](auto i, Value& partial, bool const final) {
                call_with_tag<TeamLauncher, void>(functor, i, partial, final);
              });
  delivery.deliver(part, StoredTotal<Value>{value});
}

template <class Range, class Functor>
KOKKOS_FUNCTION void scan_nested_into(Range const& range, Functor const& functor) {
  partial_of<Functor> unused{};
  scan_nested_into(range, functor, unused);
}

}  // namespace sumac::detail
