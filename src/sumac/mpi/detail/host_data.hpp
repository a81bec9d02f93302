// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Sorts the arguments of a call that starts with the communicator. Ranges go the way of Views, and
// all other arguments travel together as one value.

#include <Kokkos_Core.hpp>
#include <array>
#include <cstddef>
#include <cstdint>
#include <sumac/arguments/detail/apart.hpp>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/destinations.hpp>
#include <sumac/arguments/detail/results.hpp>
#include <sumac/arguments/detail/views.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/strided.hpp>
#include <sumac/base/tuple.hpp>
#include <sumac/mpi/agreement/agreement.hpp>
#include <sumac/mpi/ops/builtin_ops.hpp>
#include <sumac/mpi/ops/element_op.hpp>
#include <sumac/mpi/request.hpp>
#include <sumac/mpi/runtime/collective.hpp>
#include <sumac/mpi/values/values.hpp>
#include <sumac/mpi/views/views.hpp>
#include <tuple>
#include <type_traits>
#include <utility>

namespace sumac::detail {

template <class Datum, class Bare = std::remove_cvref_t<Datum>>
constexpr bool is_host_value() {
  if constexpr (KokkosReducer<Bare>) {
    return can_access<Kokkos::HostSpace, typename Bare::result_view_type::memory_space>;
  } else if constexpr (HostRange<Bare&> && !std::is_trivially_destructible_v<Bare>) {
    // It may have +=, as a string does, but its bytes are not its elements.
    return false;
  } else {
    return NeedsNoOp<Bare>;
  }
}

template <class Datum>
concept RangeOfNumbers = HostRange<Datum> && MpiNumber<std::remove_const_t<RangeElement<Datum>>>;

/// A range that can be one of the arguments in place. `Op` is `MergeElements` or `CopyElements`.
template <class Datum, class Op>
concept RangeInPlace =
    !is_host_value<Datum>() && HostRange<Datum> &&
    (std::is_same_v<Op, CopyElements> || NeedsNoOp<std::remove_const_t<RangeElement<Datum>>>);

template <class Op, class... Data>
inline constexpr bool all_in_place = sizeof...(Data) > 0 &&
                                     ((is_host_value<Data>() || RangeInPlace<Data, Op>) && ...);

/// What `check_writable` must see of an argument: a range is as writable as its elements.
template <class Datum>
struct Written : std::type_identity<Datum> {};
template <HostRange Range>
  requires outlives_call<Range> && (!is_host_value<Range>())
struct Written<Range> : std::type_identity<RangeElement<Range>&> {};

template <class Op, class... Data>
constexpr bool check_in_place() {
  static_assert(
      all_in_place<Op, Data...>,
      "Sumac: a call that starts with the communicator takes a contiguous host range of numbers "
      "and then an "
      "op. Or it takes no op, and any mix of accumulators, structs with +=, host ranges of those, "
      "and Kokkos reducers of host values. Wrap a number, as in Kokkos::Sum<double>(x). For a "
      "View, start with the execution space: allreduce(exec, comm, view, op). "
      "A broadcast takes no op.");
  if constexpr (all_in_place<Op, Data...>) {
    return check_writable<typename Written<Data>::type...>();
  } else {
    return false;
  }
}

/// An argument's memory, as a View.
template <class Op, class Datum>
auto memory_behind(Datum& datum) {
  if constexpr (RangeInPlace<Datum, Op>) {
    return host_view(datum);
  } else if constexpr (KokkosReducer<Datum>) {
    return datum.view();
  } else {
    return Kokkos::View<Datum*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>(&datum, 1);
  }
}

/// Checks at once the arguments of a call that takes several collectives, and has the ranks compare
/// them all.
template <class Types, class... Views>
void check_together(Call const& call, Agreement& agreement, Views const&... views) {
  agreement.expect_several();
  agreement.require_same_type<Types>();
  (agreement.require_same_count(views.size()), ...);
  (require_memory(call, views), ...);
  require_distinct(call, views...);
}

/// The type on which ranks must agree. They may keep a range in different containers.
template <class Datum, class Op>
struct AgreedType : std::remove_cvref<Datum> {};
template <class Datum, class Op>
  requires RangeInPlace<Datum, Op>
struct AgreedType<Datum, Op> : std::add_pointer<RangeElement<Datum>> {};

template <class Op, class Datum>
auto value_or_nothing([[maybe_unused]] Datum& datum) {
  if constexpr (RangeInPlace<Datum, Op>) {
    return std::tuple<>();
  } else {
    return std::tie(datum);
  }
}

/// Makes a collective for each range, and then one for all values, which so stay untouched if any
/// fails.
template <bool blocking, class Op, class... Data>
void exchange_in_place(Collective const& collective, Agreement& agreement, Data&... data) {
  constexpr std::size_t ranges = ((RangeInPlace<Data, Op> ? 1 : 0) + ...);
  if constexpr (ranges > 0 && sizeof...(Data) > 1) {
    using Types = Tuple<typename AgreedType<Data, Op>::type...>;
    check_together<Types>(collective.call, agreement, memory_behind<Op>(data)...);
    if constexpr (blocking) agreement.confirm();
  }
  auto const exchange_if_range = [&]<class Datum>([[maybe_unused]] Datum& datum) {
    if constexpr (RangeInPlace<Datum, Op>) {
      auto const view = host_view(datum);
      exchange_views<blocking>(collective, agreement, NoInstance{}, view, view, Op{});
    }
  };
  (exchange_if_range(data), ...);
  if constexpr (ranges < sizeof...(Data)) {
    auto const exchange = [&](auto&... values) {
      exchange_host_values<blocking>(collective, agreement, values...);
    };
    std::apply(exchange, std::tuple_cat(value_or_nothing<Op>(data)...));
  }
}

/// Whether the arguments are `range, op` or `send, recv, op`, or lack only the op.
template <class... Data>
inline constexpr bool numbers_and_op = false;
template <RangeOfNumbers Range>
inline constexpr bool numbers_and_op<Range> = true;
template <RangeOfNumbers Range, class RecvOrOp>
inline constexpr bool numbers_and_op<Range, RecvOrOp> = true;
template <RangeOfNumbers Send, HostRange Recv, class Op>
inline constexpr bool numbers_and_op<Send, Recv, Op> = true;

/// The body of every public collective on host data.
template <bool blocking, class Op = MergeElements, class... Data>
RequestUnless<blocking> on_host_data(Collective const& collective, Data&&... data) {
  if constexpr ((is_literal<Data> || ...)) {
    static_assert(never<Op>, "Sumac: the label comes right after the communicator.");
    return RequestUnless<blocking>();
  } else if constexpr (!check_not_into<Data...>()) {
    return RequestUnless<blocking>();
  } else if constexpr (std::is_same_v<Op, MergeElements> && numbers_and_op<Data...> &&
                       !all_in_place<Op, Data...>) {
    return on_views<blocking>(collective, NoInstance{}, std::forward<Data>(data)...);
  } else if constexpr (check_in_place<Op, Data...>()) {
    return enter<blocking>(collective, [&](Collective const& entered, Agreement& agreement) {
      exchange_in_place<blocking, Op>(entered, agreement, data...);
    });
  } else {
    return RequestUnless<blocking>();
  }
}

}  // namespace sumac::detail
