// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Warns at the caller's line if items would lose bits in their accumulator, as doubles do in a
// `Max<int>`. The warning is a deprecation. It sits on the conversion to the call's label or
// communicator parameter, or on a separate overload for a call that has neither.

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <sumac/core/accumulator_traits.hpp>
#include <sumac/core/concepts.hpp>
#include <sumac/core/conversions.hpp>
#include <sumac/core/kokkos_compat.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// Stands for an item type that cannot be deduced, and draws no warning.
struct UnknownItem {};

template <class Function, class... Arguments>
auto returned_type() {
  if constexpr (compat::hides_signature<Function>) {
    return std::type_identity<UnknownItem>{};
  } else if constexpr (std::is_invocable_v<Function const&, Arguments&...>) {
    return std::type_identity<std::decay_t<std::invoke_result_t<Function const&, Arguments&...>>>{};
  } else {
    return std::type_identity<UnknownItem>{};
  }
}

/// What `Function` returns for these arguments, if that can be seen.
template <class Function, class... Arguments>
using returned_by = typename decltype(returned_type<Function, Arguments...>())::type;

template <class Policy, std::size_t>
using index_of = typename Policy::index_type;

template <class Function, class Policy, std::size_t... Positions>
auto item_type(std::index_sequence<Positions...>) {
  if constexpr (std::is_void_v<typename Policy::work_tag>) {
    return returned_type<Function, index_of<Policy, Positions>...>();
  } else {
    return returned_type<Function, typename Policy::work_tag const,
                         index_of<Policy, Positions>...>();
  }
}

template <class Function, class Policy>
auto item_type() {
  if constexpr (compat::MDRangePolicy<Policy>) {
    return item_type<Function, Policy>(std::make_index_sequence<Policy::rank>{});
  } else if constexpr (ExecutionPolicy<Policy> && !TeamPolicy<Policy>) {
    return item_type<Function, Policy>(std::index_sequence<0>{});
  } else if constexpr (std::is_convertible_v<Policy const&, std::size_t>) {
    return returned_type<Function, std::int64_t>();
  } else {
    return std::type_identity<UnknownItem>{};
  }
}

/// What `Function` returns for the indices of a policy or a count.
template <class Function, class PolicyOrCount = std::int64_t>
using item_of = typename decltype(item_type<Function, PolicyOrCount>())::type;

template <class Pair>
struct SecondOf : std::type_identity<UnknownItem> {};
template <class Pair>
  requires requires(Pair const& pair) { pair.second; }
struct SecondOf<Pair> : std::remove_cvref<decltype(Pair::second)> {};

template <class Pair, std::size_t N>
struct SecondOf<Kokkos::Array<Pair, N>> : SecondOf<Pair> {};

/// The item type in the `{bin, item}` that the function of `reduce_bins` returns.
template <class Function, class PolicyOrCount>
using binned_item_of = typename SecondOf<item_of<Function, PolicyOrCount>>::type;

template <class A, class Item>
concept Narrows = accumulator_traits<A>::template narrows<std::remove_cv_t<Item>>;

/// A parameter of type `T`, whose argument draws the warning.
template <class T>
class WarningParameter {
 public:
  template <std::convertible_to<T> Argument>
  SUMAC_DETAIL_NARROWS WarningParameter(Argument const& argument) : value_(argument) {}
  /// For a braced list.
  template <class... Arguments>
    requires(sizeof...(Arguments) != 1 && std::constructible_from<T, Arguments const&...>)
  SUMAC_DETAIL_NARROWS WarningParameter(Arguments const&... arguments) : value_(arguments...) {}

  operator T() const { return value_; }

 private:
  T value_;
};

/// A parameter of type `T`, which warns if `A` narrows an `Item`.
template <class T, class A, class Item>
using Screened = std::conditional_t<Narrows<A, Item>, WarningParameter<T>, T>;

/// The label parameter of a public call: a `std::string_view` that may warn.
template <class A, class Item>
using Label = Screened<std::string_view, A, Item>;

}  // namespace sumac::detail
