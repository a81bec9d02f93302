// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Contiguous host ranges, which stand for rank-1 host Views.

#include <Kokkos_Core.hpp>
#include <iterator>
#include <span>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/into.hpp>
#include <sumac/base/concepts.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// It goes by the iterators, because containers of device memory have `data()` and `size()` too.
template <class Range>
concept HasContiguousIterators = requires(Range& range) {
  { std::begin(range) } -> std::contiguous_iterator;
  std::data(range);
  std::size(range);
};

/// `Range`, like the other parameters here, may be a forwarded type.
template <class Range, class Bare = std::remove_cvref_t<Range>>
concept HostRange = !Accumulator<Bare> && !ViewLike<Bare> &&
                    (is_kokkos_array<Bare> || HasContiguousIterators<Range>);

template <class T>
concept ViewOrRange = ViewLike<T> || HostRange<T>;

/// What a collective on elements takes. `into` gets this far so that it can be told why not.
template <class T>
concept ElementsArgument = ViewOrRange<Target<T>>;

template <class... Data>
constexpr bool check_not_into() {
  constexpr bool valid = !(is_into<std::remove_reference_t<Data>> || ...);
  static_assert(valid,
                "Sumac: a collective on values or Views takes no into. Pass the argument without "
                "it, and merge that with the earlier total afterwards.");
  return valid;
}

/// A C array of several dimensions counts as one range.
template <HostRange Range>
using RangeElement =
    std::remove_all_extents_t<std::remove_pointer_t<decltype(std::data(std::declval<Range&>()))>>;

/// Whether the elements outlive the call's expression, as those of a variable or a span do. A
/// request keeps a View alive.
template <class Range>
inline constexpr bool outlives_call =
    !HostRange<Range> || std::is_lvalue_reference_v<Range> ||
    std::ranges::enable_borrowed_range<std::remove_cvref_t<Range>>;

template <bool lasts>
constexpr bool check_lasts() {
  static_assert(lasts,
                "Sumac: this range is a temporary, and would be gone before the result is read. "
                "Pass a variable or a std::span.");
  return lasts;
}

/// An unmanaged View, which needs no running Kokkos.
template <HostRange Range>
auto host_view(Range& range) {
  using T = RangeElement<Range>;
  using Row = std::remove_pointer_t<decltype(std::data(range))>;
  return Kokkos::View<T*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>(
      reinterpret_cast<T*>(std::data(range)), std::size(range) * sizeof(Row) / sizeof(T));
}

template <ViewOrRange T>
decltype(auto) as_view(T& data) {
  if constexpr (HostRange<T>) {
    return host_view(data);
  } else {
    return std::as_const(data);
  }
}

template <ViewOrRange T>
using AsView = std::remove_cvref_t<decltype(detail::as_view(std::declval<T const&>()))>;

/// An output or a result, with a View in place of a range, also inside `into`.
template <class Out>
decltype(auto) as_output(Out&& out) {
  if constexpr (!HostRange<Target<Out>>) {
    return std::as_const(out);
  } else {
    static_assert(check_lasts<outlives_call<Target<Out>>>() || true);
    if constexpr (is_into<std::remove_reference_t<Out>>) {
      return sumac::into(detail::host_view(out.target));
    } else {
      return detail::host_view(out);
    }
  }
}

template <class Out>
using AsOutput = std::remove_cvref_t<decltype(detail::as_output(std::declval<Out>()))>;

}  // namespace sumac::detail
