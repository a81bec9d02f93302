// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Overloads that match when no true one does, and say what the call takes. Without them a compiler
// lists every candidate under "no matching function".

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <sumac/base/concepts.hpp>
#include <type_traits>

namespace sumac::detail {

/// Takes any argument, by a conversion that makes every true overload the better one.
struct AnyArgument {
  AnyArgument() = default;

  template <class T>
  KOKKOS_FUNCTION AnyArgument(T const&) {}
};

/// Stands for what the call would have returned, so that its use adds no second error.
struct Anything {
  template <class T>
  KOKKOS_FUNCTION operator T() const {
    return T();
  }

  [[nodiscard]] KOKKOS_FUNCTION static double value() { return 0; }
};

template <class A>
using AccumulatorOrAnything = std::conditional_t<Accumulates<A>, A, Anything>;

}  // namespace sumac::detail

#define SUMAC_DETAIL_FOUR_ARGUMENTS                                     \
  ::sumac::detail::AnyArgument = {}, ::sumac::detail::AnyArgument = {}, \
  ::sumac::detail::AnyArgument = {}, ::sumac::detail::AnyArgument = {}
#define SUMAC_DETAIL_ANY_ARGUMENTS \
  SUMAC_DETAIL_FOUR_ARGUMENTS, SUMAC_DETAIL_FOUR_ARGUMENTS, SUMAC_DETAIL_FOUR_ARGUMENTS

#define SUMAC_DETAIL_REFUSE_ARGUMENTS(Dependent, advice) \
  static_assert(::sumac::detail::never<Dependent>, "Sumac: the arguments do not fit; " advice ".")

/// For the call `name`, whose arguments are `shapes`, a string.
#define SUMAC_DETAIL_EXPLAIN(name, shapes)                                     \
  template <class Never = void>                                                \
  KOKKOS_FUNCTION ::sumac::detail::Anything name(SUMAC_DETAIL_ANY_ARGUMENTS) { \
    SUMAC_DETAIL_REFUSE_ARGUMENTS(Never, #name " takes " shapes);              \
    return {};                                                                 \
  }

#define SUMAC_DETAIL_ASK_FOR_ACCUMULATOR(named, name)                                 \
  static_assert(named, "Sumac: name the accumulator and its type first, as in " #name \
                       "<sumac::Sum<double>>.")

/// The same for a call that names an accumulator. That may be missing, before any axes too, or lack
/// its own type.
#define SUMAC_DETAIL_EXPLAIN_WITH_ACCUMULATOR(name, shapes)                         \
  template <class A = void, std::size_t... Axes>                                    \
  ::sumac::detail::AccumulatorOrAnything<A> name(SUMAC_DETAIL_ANY_ARGUMENTS) {      \
    if constexpr (std::is_void_v<A>) {                                              \
      SUMAC_DETAIL_ASK_FOR_ACCUMULATOR(!std::is_void_v<A>, name);                   \
    } else {                                                                        \
      SUMAC_DETAIL_REFUSE_ARGUMENTS(A, #name "<A> takes " shapes);                  \
    }                                                                               \
    return {};                                                                      \
  }                                                                                 \
  template <std::size_t Axis, std::size_t... Axes>                                  \
  ::sumac::detail::Anything name(SUMAC_DETAIL_ANY_ARGUMENTS) {                      \
    SUMAC_DETAIL_ASK_FOR_ACCUMULATOR(::sumac::detail::never<char[Axis + 1]>, name); \
    return {};                                                                      \
  }                                                                                 \
  template <template <class...> class A, std::size_t... Axes>                       \
  ::sumac::detail::Anything name(SUMAC_DETAIL_ANY_ARGUMENTS) {                      \
    SUMAC_DETAIL_ASK_FOR_ACCUMULATOR(::sumac::detail::never<A<double>>, name);      \
    return {};                                                                      \
  }
