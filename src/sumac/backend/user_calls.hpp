// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <type_traits>

/// Defines the members through which a back end calls a user's code. `QUALIFIERS` makes them host
/// or device functions. It is a macro because a template cannot vary that.
#define SUMAC_DETAIL_USER_CALLS(QUALIFIERS)                                                       \
  template <class Functor, class... Args>                                                         \
  QUALIFIERS static std::invoke_result_t<Functor const&, Args&...> invoke(Functor const& functor, \
                                                                          Args&... args) {        \
    return functor(args...);                                                                      \
  }                                                                                               \
  template <class A, class... Args>                                                               \
  QUALIFIERS static void add(A& accumulator, Args const&... args) {                               \
    accumulator.add(args...);                                                                     \
  }                                                                                               \
  template <class A, class Other>                                                                 \
  QUALIFIERS static void merge(A& into, Other const& from) {                                      \
    into.merge(from);                                                                             \
  }
