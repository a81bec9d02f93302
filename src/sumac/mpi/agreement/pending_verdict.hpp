// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The messages of a non-blocking call, while they are under way.

#include <cstddef>
#include <cstdint>
#include <exception>
#include <sumac/mpi/agreement/messages.hpp>
#include <sumac/mpi/runtime/collective.hpp>
#include <sumac/mpi/runtime/request_state.hpp>
#include <utility>

namespace sumac::detail {

/// The first part of a request. It throws the verdict, or hands the other parts their values.
class PendingVerdict final : public Pending {
 public:
  /// `refusal` is this rank's own error, or null.
  explicit PendingVerdict(std::exception_ptr refusal) : refusal_(std::move(refusal)) {}

  void post(Messages::Loan messages, RequestState& request_state) {
    messages_ = std::move(messages);
    post_from(0, *messages_, request_state);
  }

  [[nodiscard]] bool needs_kokkos() const override { return false; }

  /// A rank that disagrees may have sent more messages. Matching those with empty ones lets that
  /// rank finish, and leaves all with as many collectives on the communicator.
  bool post_more(Collective const& collective, RequestState& request_state) override {
    Verdict const verdict = messages_->verdict();
    if (fillers_ || verdict.messages <= messages_->size() || !met_all(collective, verdict))
      return false;
    fillers_ = Messages::borrow(collective.call, verdict.messages);
    fillers_->fill(verdict, nullptr, false);
    post_from(messages_->size(), *fillers_, request_state);
    return true;
  }

  void finish(Collective const& collective) override {
    if (refusal_) std::rethrow_exception(refusal_);
    for (std::size_t number = 0; number < messages_->size(); ++number) {
      Verdict const verdict = messages_->verdict(number);
      if (!met_all(collective, verdict)) {
        collective.call.fail(
            "the ranks are out of step, since they differed in the size of an earlier non-blocking "
            "call; "
            "mend that call, and use this communicator no more");
      }
      verdict.enforce(collective.call);
    }
    messages_->deliver();
  }

 private:
  static bool met_all(Collective const& collective, Verdict const& verdict) {
    return verdict.ranks == static_cast<std::uint16_t>(collective.size);
  }

  static void post_from(std::size_t first, Messages const& messages, RequestState& request_state) {
    for (std::size_t number = first; number < messages.size(); ++number)
      request_state.post(messages.data(number), messages.data(number), 1,
                         messages.operation(number));
  }

  std::exception_ptr refusal_;
  Messages::Loan messages_;
  Messages::Loan fillers_;
};

}  // namespace sumac::detail
