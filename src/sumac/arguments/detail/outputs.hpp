// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The output of a call with many outputs: any container, with or without marks, as a plain View.
// `Out` is the type of a forwarded argument.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/marks.hpp>
#include <sumac/arguments/detail/slots.hpp>
#include <sumac/arguments/detail/views.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

template <class Out>
concept Output = Container<Target<Out>>;

/// With `into` the elements are `Merging`, and nothing else tells the two apart from here on.
template <class Exec, std::size_t Rank = any_rank, Output Out>
decltype(auto) output_view(Call const& call, Out& out, std::size_t rank = Rank) {
  if constexpr (is_into<Out>) {
    auto const& view = detail::plain_view<Exec, Rank>(call, target_of(out), rank);
    using View = std::remove_cvref_t<decltype(view)>;
    using T = typename View::value_type;
    using Slot = std::conditional_t<std::is_const_v<T>, T, Merging<T>>;
    return view_at<View::rank(), typename View::memory_space>(reinterpret_cast<Slot*>(view.data()),
                                                              view);
  } else {
    return detail::plain_view<Exec, Rank>(call, target_of(out), rank);
  }
}

template <class Exec, class Out, std::size_t Rank = any_rank>
using OutputView = std::remove_cvref_t<decltype(detail::output_view<Exec, Rank>(
    std::declval<Call>(), std::declval<Out&>()))>;

/// Checks all that types show of an output for the accumulator `A`, but for its rank.
template <class A, class Exec, class Out, std::size_t Rank, bool MayFollowIndices = false>
constexpr bool check_output() {
  using Element = typename PlainView<Exec, Target<Out>, Rank>::value_type;
  if constexpr (!check_accumulator<A>() || !check_lasts<outlives_call<Target<Out>>>()) {
    return false;
  } else if constexpr (follows_indices<Out> && !MayFollowIndices) {
    return check_not_at_indices<Out>();
  } else if constexpr (!StoresAs<A, Element>) {
    static_assert(never<A>,
                  "Sumac: the output must be a non-const View of the accumulator, or of what its "
                  "value() returns.");
    return false;
  } else if constexpr (is_into<Out>) {
    return check_resumes<A, Element>();
  } else {
    return true;
  }
}
/// Whether a call has finished with this output when it returns.
template <class Exec, class View>
inline constexpr bool waits_for =
    can_access<Exec, Kokkos::HostSpace> || !can_access<Exec, typename View::memory_space>;

template <class Exec, class View>
constexpr void require_writable() {
  using Space = typename View::memory_space;
  static_assert(can_access<Exec, Space> || can_access<Kokkos::HostSpace, Space>,
                "Sumac: neither this execution space nor the host can write the output. Pass an "
                "instance of the output's execution space.");
}

}  // namespace sumac::detail
