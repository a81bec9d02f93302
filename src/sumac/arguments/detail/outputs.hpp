// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The plain Views behind a call's inputs and outputs.

#include <cstddef>
#include <sumac/arguments/at_indices.hpp>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/slots.hpp>
#include <sumac/arguments/into.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/engine/primitives/result_sink.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// `plain_view` of something that `exec` is to read. The type of an mdspan does not say if it can.
template <std::size_t Rank = any_rank, class Exec, ViewLike In>
decltype(auto) input_view(Call const& call, [[maybe_unused]] Exec const& exec, In const& in,
                          std::size_t rank = Rank) {
  if constexpr (MdspanLike<In>) {
    auto const view = detail::plain_view<Exec>(call, in);
    if (view.size() > 0) require_true_space(call, exec, view.data(), false);
    return view;
  } else {
    return detail::plain_view<Exec, Rank>(call, in, rank);
  }
}

/// An output without `into` and `at_indices`.
template <class Out>
auto const& container_of(Out const& out) {
  if constexpr (is_into<Out>) {
    return detail::container_of(out.target);
  } else if constexpr (is_at_indices<Out>) {
    return out.view;
  } else {
    return out;  // NOLINT(bugprone-return-const-ref-from-parameter): callers pass lvalues
  }
}

template <class Out>
using Container = std::remove_cvref_t<decltype(detail::container_of(std::declval<Out const&>()))>;

template <class Out>
concept OutputLike = ViewLike<Container<Out>>;

/// `plain_view` of an output. With `into` its elements are `Merging`, and nothing else tells the
/// two apart from here on.
template <class Exec, std::size_t Rank = any_rank, OutputLike Out>
decltype(auto) output_view(Call const& call, Out const& out, std::size_t rank = Rank) {
  if constexpr (is_into<Out>) {
    auto const& view = detail::plain_view<Exec, Rank>(call, detail::container_of(out), rank);
    using View = std::remove_cvref_t<decltype(view)>;
    using T = typename View::value_type;
    using Slot = std::conditional_t<std::is_const_v<T>, T, Merging<T>>;
    return view_at<View::rank(), typename View::memory_space>(reinterpret_cast<Slot*>(view.data()),
                                                              view);
  } else {
    return detail::plain_view<Exec, Rank>(call, detail::container_of(out), rank);
  }
}

template <class Exec, class Out, std::size_t Rank = any_rank>
using OutputView = std::remove_cvref_t<decltype(detail::output_view<Exec, Rank>(
    std::declval<Call>(), std::declval<Out const&>()))>;

}  // namespace sumac::detail
