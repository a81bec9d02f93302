// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What `into` and `at_indices` put around a result or an output, and how a call looks through it.

#include <Kokkos_Core.hpp>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/base/concepts.hpp>
#include <type_traits>

namespace sumac::detail {

/// `Held` is a reference if the argument is a variable, and a copy if it is a handle or a reducer.
template <class Held, bool Merges, bool AtIndices>
struct Marked {
  Held target;
};

template <class Bare>
struct MarksOf {
  static constexpr bool merges = false;
  static constexpr bool at_indices = false;
};

template <class Held, bool Merges, bool AtIndices>
struct MarksOf<Marked<Held, Merges, AtIndices>> {
  using target = Held;
  static constexpr bool merges = Merges;
  static constexpr bool at_indices = AtIndices;
};

// `Given` may be the type of a forwarded argument.

template <class Given>
inline constexpr bool is_into = MarksOf<std::remove_cvref_t<Given>>::merges;

template <class Given>
inline constexpr bool follows_indices = MarksOf<std::remove_cvref_t<Given>>::at_indices;

template <class Given>
concept IsMarked = is_into<Given> || follows_indices<Given>;

/// An argument without its marks.
template <class Given>
KOKKOS_FUNCTION auto& target_of(Given& given) {
  if constexpr (IsMarked<Given>) {
    return given.target;
  } else {
    return given;
  }
}

template <class Given>
struct TargetOf : std::type_identity<Given> {};

template <IsMarked Given>
struct TargetOf<Given> : std::type_identity<typename MarksOf<std::remove_cvref_t<Given>>::target> {
};

/// Its type, as if it had been forwarded without them.
template <class Given>
using Target = typename TargetOf<Given>::type;

template <class Given>
using Unmarked = std::remove_cvref_t<Target<Given>>;

/// How a mark holds an argument of this forwarded type.
template <class Given, class Bare = Unmarked<Given>>
using HeldInMark =
    std::conditional_t<Handle<Bare> || KokkosReducer<Bare> || std::is_pointer_v<Bare>, Bare,
                       Target<Given>>;

/// For the calls whose outputs have no indices to follow.
template <class... Outs>
constexpr bool check_not_at_indices() {
  constexpr bool valid = !(follows_indices<Outs> || ...);
  static_assert(
      valid, "Sumac: only reduce_axes and reduce_bins take at_indices. Pass the View without it.");
  return valid;
}

}  // namespace sumac::detail
