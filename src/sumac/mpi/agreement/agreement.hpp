// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The frame of every collective call, in which the ranks make sure that they all mean the same one.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <limits>
#include <string_view>
#include <sumac/arguments/detail/destinations.hpp>
#include <sumac/arguments/detail/slots.hpp>
#include <sumac/backend/allocation.hpp>
#include <sumac/base/profiling.hpp>
#include <sumac/mpi/agreement/heading.hpp>
#include <sumac/mpi/agreement/messages.hpp>
#include <sumac/mpi/agreement/pending_verdict.hpp>
#include <sumac/mpi/request.hpp>
#include <sumac/mpi/runtime/collective.hpp>
#include <sumac/mpi/runtime/environment.hpp>
#include <type_traits>
#include <typeinfo>
#include <utility>

namespace sumac::detail {

/// This rank's side of the comparison of one call.
///
/// The call first says what it will send, with `expect`, and what must be the same on all ranks. It
/// then checks its arguments and makes its values. A blocking call ends that with `confirm`, and a
/// non-blocking one with `start`. If it throws on the way, its frame tells the other ranks.
class Agreement {
 public:
  explicit Agreement(Collective const& collective)
      : collective_(collective), insists_(checks_collectives(collective.call)) {
    require_same(Term::kind, static_cast<int>(collective.pattern));
    heading_[Term::root] = static_cast<std::uint32_t>(collective.root);
    heading_.has_root = collective.rank == collective.root;
  }

  /// Adds a number to what a term's hash covers.
  void require_same(Term term, std::uint64_t number) {
    std::uint64_t const mixed = (number + heading_[term] * golden + 1) * golden;
    heading_[term] = static_cast<std::uint32_t>((mixed ^ mixed >> 29) * golden >> 32);
  }

  template <class Number, std::size_t Rank>
  void require_same(Term term, Kokkos::Array<Number, Rank> const& numbers) {
    for (std::size_t k = 0; k < Rank; ++k) require_same(term, numbers[k]);
  }

  template <class T>
  void require_same_type() {
    static std::uint64_t const hash = std::hash<std::string_view>()(typeid(T).name());
    require_same(Term::type, hash);
  }

  void require_same_count(std::uint64_t count) {
    heading_[Term::count] = static_cast<std::uint32_t>(std::min<std::uint64_t>(
        heading_[Term::count] + count, std::numeric_limits<std::uint32_t>::max()));
    require_same(Term::layout, count);
  }

  /// Says whether a claim is true on this rank.
  void claim(Claim claim, bool is_true) {
    if (!is_true) heading_.claims &= ~static_cast<unsigned>(claim);
  }

  /// Says that the total, an `A`, will be stored in a `Slot`. If it may not fit, either all ranks
  /// find that alike, or with `into` they must tell one another.
  template <class A, class Slot>
  void will_store() {
    if constexpr (may_overflow<A, Slot>) {
      require_same_type<held_by<Slot>>();
      claim(Claim::ends_well, !is_merging<Slot>);
    }
  }

  template <class A, class Indices, class... Each>
  void will_store(DestinationList<Indices, Each...> const&) {
    (will_store<A, std::remove_pointer_t<decltype(Each::address)>>(), ...);
  }

  /// Whether it is on all ranks, or on this one if they have not compared the call.
  [[nodiscard]] bool holds(Claim claim) const {
    return (heading_.claims & static_cast<unsigned>(claim)) != 0;
  }

  /// Only a comparison can tell, since some ranks' functors may have a `join` of their own.
  [[nodiscard]] bool allows_any_order() const { return compared_ && holds(Claim::order_free); }

  /// A number of this rank, which `confirm` replaces with the sum over all. Asking for it makes the
  /// call send its heading even if checks are off.
  [[nodiscard]] std::int64_t& tally() {
    insists_ = true;
    return heading_.tally;
  }

  /// Says that the call has several sets of values, each with a collective of its own.
  void expect_several() { several_ = true; }

  /// Whether so many values would travel in the first message. An allreduce can carry no prefixes.
  [[nodiscard]] bool would_fit(std::size_t count, std::size_t value_bytes) const {
    return !several_ && !collective_.is_scan() &&
           saturated_bytes(count, value_bytes) <= MessageCursor::room_in(0);
  }

  /// Says, before anything can throw, that so many values will be sent. A rank that refuses the
  /// call then still makes the collectives that the others do. Unless there are several sets of
  /// values, only the first such statement counts.
  void expect(std::size_t count, std::size_t value_bytes) {
    if (std::exchange(expected_, true) && !several_) return;
    fits_ = would_fit(count, value_bytes);
    if (collective_.blocking || !insists_) return;
    // The heading counts the messages in 16 bits.
    constexpr std::size_t most_bytes = (1 << 14) * MessageCursor::largest_room;
    if (value_bytes > MessageCursor::largest_room ||
        saturated_bytes(count, value_bytes) > most_bytes) {
      collective_.call.fail("there are ", count, " values of ", value_bytes,
                            " bytes, too much for a non-blocking call; use a blocking one");
    }
    cursor_.place(count, value_bytes, [](auto...) {});
  }

  /// Whether the values travel in the messages that have the heading.
  [[nodiscard]] bool carries_values() const {
    return collective_.blocking ? fits_ && !settled_ : sends_heading();
  }

  /// Throws if the ranks differ, or one has refused the call. It merges the payload, which must be
  /// given if this `carries_values`. Later calls do nothing.
  void confirm(Payload const* payload = nullptr) {
    if (std::exchange(settled_, true) || !sends_heading()) return;
    compare(payload);
    owes_ending_ = insists_ && !holds(Claim::ends_well);
  }

  /// Adds to the request a `State`, which derives from `Pending`, and is made from `args`.
  /// `stage(state)` returns the values that it keeps as its `payload`. If they travel alone, they
  /// do so under its `operation()`.
  template <class State, class Stage, class... Args>
  void start(Stage const& stage, Args const&... args) {
    auto const post = [&](State& state, RequestState& request_state) {
      Payload& payload = state.payload = stage(state);
      if (!carries_values()) return request_state.post(payload, state.operation());
      *std::exchange(end_of_payloads_, &payload.next) = &payload;
    };
    mpi::Request part = Requests::start<State>(collective_, post, args...);
    request_ = Requests::join(std::move(request_), std::move(part));
  }

  /// Ends a blocking call. If some rank could fail after the values had arrived, all learn here
  /// whether one did.
  void end() {
    if (std::exchange(owes_ending_, false)) compare(nullptr);
  }

  /// Ends a blocking call that has thrown. The other ranks, if they still wait to compare, throw
  /// too.
  void refuse() {
    if (!owes_ending_ && (settled_ || !sends_heading())) return;
    heading_.refuser = collective_.rank;
    static_cast<void>(send(*Messages::borrow(collective_.call, 1), nullptr));
  }

  /// Ends a non-blocking call, which may have thrown. That error too waits for the request's end,
  /// since the other ranks need this one's messages to finish theirs.
  mpi::Request release(std::exception_ptr const& refusal) {
    if (!sends_heading()) {
      if (refusal) std::rethrow_exception(refusal);
      return std::move(request_);
    }
    try {
      mpi::Request verdict = post_messages(refusal);
      return Requests::join(std::move(verdict), std::move(request_));
    } catch (...) {
      Requests::abandon(request_);
      throw;
    }
  }

 private:
  static constexpr std::uint64_t golden = 0x9E3779B97F4A7C15;

  [[nodiscard]] bool sends_heading() const { return insists_ || fits_; }

  [[nodiscard]] int send(Messages& message, Payload const* payload) const {
    message.fill(heading_, payload, collective_.pattern == Pattern::broadcast);
    return collective_.to_all().run(message.data(0), message.data(0), 1, message.operation(0));
  }

  void compare(Payload const* payload) {
    Messages::Loan const message = Messages::borrow(collective_.call, 1);
    check_mpi(collective_.call, send(*message, payload));
    Verdict const verdict = message->verdict();
    verdict.enforce(collective_.call);
    message->deliver();
    heading_.tally = verdict.tally;
    heading_.claims = verdict.claims;
    compared_ = true;
  }

  mpi::Request post_messages(std::exception_ptr refusal) {
    Messages::Loan messages;
    try {
      messages = Messages::borrow(collective_.call, cursor_.messages());
    } catch (Error const&) {
      if (!refusal) refusal = std::current_exception();
      messages = Messages::borrow(collective_.call, 1);
    }
    if (refusal) heading_.refuser = collective_.rank;
    heading_.messages = static_cast<std::uint16_t>(messages->size());
    messages->fill(heading_, refusal ? nullptr : payloads_, false);
    auto const post = [&](PendingVerdict& verdict, RequestState& request_state) {
      verdict.post(std::move(messages), request_state);
    };
    return Requests::start<PendingVerdict>(collective_.to_all(), post, refusal);
  }

  Collective const& collective_;
  Heading heading_;
  /// Whether the heading is sent even if the values do not fit beside it.
  bool insists_;
  bool fits_ = false;
  bool expected_ = false;
  bool several_ = false;
  bool settled_ = false;
  bool compared_ = false;
  bool owes_ending_ = false;

  MessageCursor cursor_;
  Payload const* payloads_ = nullptr;
  Payload const** end_of_payloads_ = &payloads_;
  mpi::Request request_;
};

/// Every collective call. It checks MPI and the communicator, opens a profiling region, and calls
/// `body(collective, agreement)`. A non-blocking call returns its request.
template <bool blocking = true, class Body>
RequestUnless<blocking> enter(Collective collective, Body const& body) {
  collective.blocking = blocking;
  collective.begin();
  Region const region(collective.call.name());
  Agreement agreement(collective);
  try {
    // A request that is compared posts nothing in the body, which says how much it will send.
    bool const root_can_wait = !blocking && checks_collectives(collective.call);
    if (!root_can_wait) collective.require_root();
    body(std::as_const(collective), agreement);
    if (root_can_wait) collective.require_root();
  } catch (...) {
    if constexpr (blocking) {
      agreement.refuse();
      throw;
    } else {
      return agreement.release(std::current_exception());
    }
  }
  if constexpr (blocking) {
    agreement.end();
  } else {
    return agreement.release(nullptr);
  }
}

}  // namespace sumac::detail
