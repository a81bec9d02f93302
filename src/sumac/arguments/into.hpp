// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/base/concepts.hpp>
#include <type_traits>

namespace sumac {
namespace detail {

/// `Target` is a reference if the result is a variable.
template <class Target>
struct Into {
  Target target;
};

template <class T>
inline constexpr bool is_into = false;
template <class Target>
inline constexpr bool is_into<Into<Target>> = true;
template <class Target>
inline constexpr bool is_into<Into<Target> const> = true;

/// A result without the `into` around it, if it has one.
template <class Result>
KOKKOS_FUNCTION auto& target_of(Result& result) {
  if constexpr (is_into<Result>) {
    return result.target;
  } else {
    return result;
  }
}

/// The same for the type of a forwarded argument.
template <class Result>
struct TargetOf : std::type_identity<Result> {};
template <class Result>
  requires is_into<std::remove_reference_t<Result>>
struct TargetOf<Result> : std::type_identity<decltype(std::remove_cvref_t<Result>::target)> {};

template <class Result>
using Target = typename TargetOf<Result>::type;

}  // namespace detail

/// Makes a call merge with what a result or an output holds, where it would overwrite that. So a
/// loop of calls gives the total of all.
///
/// A stored accumulator is merged, and so is the value of a reducer. What `A::value()` returns
/// counts as one more item, and is allowed for sums, `Min` and `Max`. A call across ranks merges
/// the global result, once, with what this rank holds.
template <class Result>
[[nodiscard]] KOKKOS_FUNCTION auto into(Result&& result) {
  using Bare = std::remove_cvref_t<Result>;
  if constexpr (detail::is_into<Bare>) {
    return result;
  } else if constexpr (detail::KokkosReducer<Bare> || std::is_pointer_v<Bare>) {
    return detail::Into<Bare>{result};
  } else {
    return detail::Into<Result>{result};
  }
}

/// For a View, which it keeps alive. A class derived from one need not be copyable on a device.
template <detail::ViewLike Result>
[[nodiscard]] auto into(Result&& result) {
  return detail::Into<std::remove_cvref_t<Result>>{result};
}

}  // namespace sumac
