// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/into.hpp>
#include <type_traits>

namespace sumac {
namespace detail {

template <class View>
struct AtIndices {
  View view;
};

template <class T>
inline constexpr bool is_at_indices = false;
template <class View>
inline constexpr bool is_at_indices<AtIndices<View>> = true;

template <class Out>
inline constexpr bool follows_indices = is_at_indices<std::remove_cvref_t<Target<Out>>>;

/// For the calls whose outputs have no indices to follow.
template <class... Outs>
constexpr bool check_not_at_indices() {
  constexpr bool valid = !(follows_indices<Outs> || ...);
  static_assert(
      valid, "Sumac: only reduce_axes and reduce_bins take at_indices. Pass the View without it.");
  return valid;
}

}  // namespace detail

/// Makes the output of `reduce_axes` follow the indices of the policy or the OffsetView that it
/// reduces, instead of counting from 0. So ranks that split a kept axis get the global profile.
///
/// Elements outside the input's bounds get the empty value. The call throws `sumac::Error` if a
/// kept index lies outside `out`.
///
/// Around an OffsetView of `reduce_bins`, it says that the index -1 is a bin like any other.
template <detail::ViewLike Out>
[[nodiscard]] detail::AtIndices<Out> at_indices(Out const& out) {
  return {out};
}

/// The same as `into(at_indices(out))`.
template <detail::ViewLike Out>
[[nodiscard]] detail::Into<detail::AtIndices<Out>> at_indices(detail::Into<Out> const& out) {
  return {{out.target}};
}

template <class Out>
  requires detail::is_at_indices<std::remove_cvref_t<Out>>
[[nodiscard]] detail::Into<std::remove_cvref_t<Out>> into(Out&& out) {
  return {out};
}

}  // namespace sumac
