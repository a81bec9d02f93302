// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/marks.hpp>
#include <type_traits>

namespace sumac {
/// Makes the output of `reduce_axes` follow the indices of the policy or the OffsetView that it
/// reduces, instead of counting from 0. So ranks that split a kept axis get the global profile.
///
/// Elements outside the input's bounds get the empty value. The call throws `sumac::Error` if a
/// kept index lies outside `out`.
///
/// Around an OffsetView of `reduce_bins`, it says that the index -1 is a bin like any other.
template <class Out>
  requires detail::Container<detail::Target<Out>>
[[nodiscard]] auto at_indices(Out&& out) {
  using namespace detail;
  return Marked<HeldInMark<Out>, is_into<Out>, true>{target_of(out)};
}

}  // namespace sumac
