// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Checks the Views of a collective, and hands their elements to a transfer.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <sumac/arguments/detail/containers.hpp>
#include <sumac/arguments/detail/destinations.hpp>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/marks.hpp>
#include <sumac/arguments/detail/views.hpp>
#include <sumac/backend/late_errors.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/overlap.hpp>
#include <sumac/base/strided.hpp>
#include <sumac/base/tuple.hpp>
#include <sumac/mpi/agreement/agreement.hpp>
#include <sumac/mpi/gpu_aware/direct_paths.hpp>
#include <sumac/mpi/ops/element_op.hpp>
#include <sumac/mpi/request.hpp>
#include <sumac/mpi/runtime/collective.hpp>
#include <sumac/mpi/views/operand.hpp>
#include <sumac/mpi/views/transfer.hpp>
#include <type_traits>
#include <utility>

namespace sumac::detail {

/// A collective may fill an array of characters, so only a constant one is a misplaced label.
template <class T>
inline constexpr bool is_literal = !NoLabel<T> && std::is_const_v<std::remove_reference_t<T>>;

/// What a collective on elements takes. `into` gets this far so that it can be told why not.
template <class T>
concept ElementsArgument = Container<Target<T>> && !is_literal<T>;

template <class... Data>
constexpr bool check_not_into() {
  constexpr bool valid = !(is_into<Data> || ...);
  static_assert(valid,
                "Sumac: a collective on values or Views takes no into. Pass the argument without "
                "it, and merge that with the earlier total afterwards.");
  return valid && check_not_at_indices<Data...>();
}

template <class Exec, class View>
inline constexpr bool exec_can_access = can_access<Exec, typename View::memory_space>;
template <class View>
inline constexpr bool exec_can_access<NoInstance, View> = false;

/// Whether the host or `Exec` can copy the elements of a View.
template <class Exec, class View>
inline constexpr bool within_reach =
    memory_of<typename View::memory_space> == Memory::host || exec_can_access<Exec, View>;

template <class Exec, class Send, class Recv, class Op>
constexpr bool check_views() {
  using T = typename Recv::value_type;
  if constexpr (!std::is_same_v<typename Send::non_const_value_type, T> ||
                Send::rank() != Recv::rank()) {
    static_assert(
        never<T>,
        "Sumac: the View or range that receives must be non-const, with the element type and rank "
        "of the one sent.");
    return false;
  } else if constexpr (!within_reach<Exec, Send> || !within_reach<Exec, Recv>) {
    static_assert(never<T>,
                  "Sumac: this execution space cannot access the View. Pass the instance on which "
                  "the View is filled.");
    return false;
  } else {
    return check_element_op<T, Op>();
  }
}

/// The elements of a View, with its axes in the given order.
template <class Exec, class View, class Order, class T = typename View::non_const_value_type>
Operand<T> operand(Call const& call, View const& view, Order const& order) {
  using Space = typename View::memory_space;
  require_memory(call, view);
  auto const flat = elements_of(view).permuted(order).flattened();
  return {{const_cast<T*>(flat.data), flat.extent, flat.stride},
          memory_of<Space>,
          exec_can_access<Exec, View>};
}

/// `recv`, with its elements in the order in which those of `send` travel.
template <class Exec, class Send, class Recv, class T, class Order>
Operand<T> receiving_operand(Call const& call, Send const& send, Operand<T> const& sent,
                             Recv const& recv, Order const& order) {
  if constexpr (Recv::rank() > 0) {
    for (std::size_t d = 0; d < Recv::rank(); ++d) {
      if (send.extent(d) != recv.extent(d)) {
        call.fail("extent ", d, " is ", send.extent(d), " in send and ", recv.extent(d),
                  " in recv; make them equal");
      }
    }
  }
  Operand<T> const received = operand<Exec>(call, recv, order);
  if (repeats_elements(received.elements))
    call.fail("the strides of recv give several of its elements one address; pass a plain View");
  bool const in_place =
      sent.elements.data == received.elements.data &&
      std::equal(sent.elements.stride.data(), sent.elements.stride.data() + most_axes,
                 received.elements.stride.data());
  if (!in_place && share_bytes(sent.elements, received.elements)) {
    call.fail("send and recv overlap in part; pass separate Views, or one View to reduce in place");
  }
  return received;
}

/// Elements travel in memory order, so the ranks must agree on that too. An axis of one element
/// has no place in it.
template <class T, std::size_t Rank, class Order>
void require_same_layout(Agreement& agreement, Strided<T, Rank> const& elements,
                         Order const& order) {
  agreement.require_same_count(elements.size());
  for (std::size_t k = 0; k < Rank && elements.size() > 0; ++k) {
    if (elements.extent[order[k]] == 1) continue;
    agreement.require_same(Term::layout, order[k]);
    agreement.require_same(Term::layout, elements.extent[order[k]]);
  }
}

template <class Exec, class Send, class Recv, class Combiner>
struct PendingViews final : Pending {
  template <class... Args>
  PendingViews(Send const& send, Recv const& recv, Args const&... args)
      : send(send), recv(recv), transfer(args...) {}

  [[nodiscard]] bool needs_kokkos() const override { return has_instance<Exec>; }
  void finish(Collective const& collective) override { transfer.unstage(collective); }
  [[nodiscard]] Operation operation() const { return transfer.op().operation(); }

  Payload payload;
  Send send;
  Recv recv;
  Transfer<Exec, typename Recv::value_type, Combiner> transfer;
};

/// Checks the Views, and runs or starts their transfer, within a collective that has been entered.
template <bool blocking, class Exec, class Send, class Recv, class Op>
void exchange_views(Collective const& collective, Agreement& agreement, Exec const& exec,
                    Send const& send, Recv const& recv, Op const& op) {
  using T = typename Recv::value_type;
  using Combiner = std::remove_const_t<decltype(element_combiner<T>(collective.call, op))>;
  using Moving = Transfer<Exec, T, Combiner>;
  Call const& call = collective.call;
  agreement.expect(send.size(), sizeof(typename Combiner::value_type));
  if constexpr (has_instance<Exec>) {
    require_kokkos_running(call);
    require_no_capture(call, exec);
    // MPI knows nothing of streams.
    fence_and_check(call, exec);
  }
  auto const order = elements_of(send).memory_order();
  Operand<T> const sent = operand<Exec>(call, send, order);
  Operand<T> const received =
      collective.receives() ? receiving_operand<Exec>(call, send, sent, recv, order) : sent;
  auto const combiner = element_combiner<T>(call, op);
  agreement.require_same_type<Tuple<T, Combiner>>();
  require_same_layout(agreement, elements_of(send), order);
  if constexpr (requires { combiner.number(); })
    agreement.require_same(Term::op, combiner.number());

  if constexpr (blocking) {
    // In an allreduce, all ranks find a result that is too large.
    agreement.claim(Claim::ends_well,
                    !ElementOp<T, Combiner>::may_fail || collective.pattern == Pattern::allreduce);
    // By type, so that the ranks of a reduce that ignore `recv` decide as the root does.
    bool const direct =
        goes_direct(collective, exec) && memory_of<typename Recv::memory_space> == Memory::device;
    Moving transfer(call, exec, sent, received, combiner);
    if (!agreement.carries_values()) return transfer.run(collective, agreement, direct);
    Payload const payload = transfer.stage(collective);
    agreement.confirm(&payload);
    transfer.unstage(collective);
  } else {
    using State = PendingViews<Exec, Send, Recv, Combiner>;
    agreement.start<State>([&](State& state) { return state.transfer.stage(collective); }, send,
                           recv, call, exec, sent, received, combiner);
  }
}

/// A whole collective on Views, or on what stands for them.
template <bool blocking, class Exec, Container Send, Container Recv, class Op>
RequestUnless<blocking> between_views(Collective const& collective, Exec const& exec, Send& send,
                                      Recv& recv, Op const& op) {
  // A DynRankView takes the rank of its partner.
  constexpr std::size_t rank = std::min(rank_of<Send>, rank_of<Recv>);
  using PlainRecv = PlainView<Exec, Recv, rank>;
  if constexpr (check_views<Exec, PlainView<Exec, Send, rank>, PlainRecv, Op>()) {
    return enter<blocking>(collective, [&](Collective const& entered, Agreement& agreement) {
      auto const& sent = plain_view<Exec, rank>(entered.call, send);
      PlainRecv const received =
          entered.receives() ? plain_view<Exec, rank>(entered.call, recv) : PlainRecv();
      exchange_views<blocking>(entered, agreement, exec, sent, received, op);
    });
  } else {
    return RequestUnless<blocking>();
  }
}

/// The body of every public collective on Views, or on host ranges in their place.
template <bool blocking, class Exec, class Send, ElementsArgument Recv, class Op = MergeElements>
RequestUnless<blocking> on_views(Collective const& collective, Exec const& exec, Send&& send,
                                 Recv&& recv, Op const& op = {}) {
  constexpr bool lasts = outlives_call<Recv> && (blocking || outlives_call<Send>);
  if constexpr (check_not_into<Send, Recv>() && check_lasts<lasts>()) {
    return between_views<blocking>(collective, exec, send, recv, op);
  } else {
    return RequestUnless<blocking>();
  }
}

/// In place.
template <bool blocking, class Exec, class View, class Op = MergeElements>
  requires(!ElementsArgument<Op>)
RequestUnless<blocking> on_views(Collective const& collective, Exec const& exec, View&& view,
                                 Op const& op = {}) {
  return on_views<blocking>(collective, exec, view, std::forward<View>(view), op);
}

}  // namespace sumac::detail
