// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What lies behind an `mpi::Request`: MPI's own requests, and all that must outlive them.

#include <mpi.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <string>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/linkage.hpp>
#include <sumac/base/profiling.hpp>
#include <sumac/mpi/agreement/messages.hpp>
#include <sumac/mpi/runtime/checks.hpp>
#include <sumac/mpi/runtime/collective.hpp>
#include <sumac/mpi/runtime/host_storage.hpp>
#include <sumac/mpi/runtime/lifetime.hpp>
#include <sumac/mpi/runtime/resource_cache.hpp>
#include <utility>
#include <vector>

namespace sumac::detail {

class RequestState;

/// The part of a request that depends on the call: what it keeps alive, and how it delivers its
/// results once MPI has finished.
struct Pending {
  Pending() = default;
  Pending(Pending const&) = delete;
  Pending& operator=(Pending const&) = delete;
  virtual ~Pending() = default;

  [[nodiscard]] virtual bool needs_kokkos() const = 0;
  /// Once its MPI calls have finished, starts any more that it turns out to need, and returns
  /// whether it did.
  virtual bool post_more(Collective const&, RequestState&) { return false; }
  virtual void finish(Collective const& collective) = 0;
};

/// One non-blocking collective under way. These come from a cache, so that a warm call allocates
/// nothing.
class RequestState {
  using Cache = ResourceCache<std::size_t, RequestState>;

 public:
  using Loan = Cache::Loan;

  RequestState(Call const& call, std::size_t state_bytes) : storage_(call, 1, state_bytes) {
    // Calls of different sizes share states, so each starts with room for the messages of most.
    requests_.reserve(16);
  }

  /// Borrows a request state, and makes in it a `State`, which derives from `Pending`.
  template <class State, class... Args>
  static std::pair<Loan, State*> begin(Collective const& collective, Args const&... args) {
    Loan request_state = cache().borrow(sizeof(State), collective.call, sizeof(State));
    request_state->label_ = collective.call.label;
    request_state->collective_ = collective;
    request_state->collective_.call.label = request_state->label_;
    request_state->requests_.clear();
    request_state->code_ = MPI_SUCCESS;
    request_state->posted_ = false;
    auto* const state = new (request_state->storage_.data()) State(args...);
    request_state->pending_ = state;
    return {std::move(request_state), state};
  }

  /// Starts one MPI call. A request may have several.
  void post(void const* send, void* recv, std::size_t count, Operation with) {
    MPI_Request& request = requests_.emplace_back(MPI_REQUEST_NULL);
    int const code = collective_.post(send, recv, count, with, &request);
    if (code != MPI_SUCCESS) request = MPI_REQUEST_NULL;
    check_mpi(collective_.call, code);
  }

  /// Starts as many as an `int` needs to count the values.
  void post(Payload const& payload, Operation with) {
    std::size_t const piece = std::max<std::size_t>(
        MessageCursor::largest_room / std::max<std::size_t>(payload.value_bytes, 1), 1);
    for (std::size_t first = 0; first < payload.count; first += piece) {
      std::size_t const offset = first * payload.value_bytes;
      post(static_cast<std::byte const*>(payload.from) + offset,
           payload.to == nullptr ? nullptr : static_cast<std::byte*>(payload.to) + offset,
           std::min(piece, payload.count - first), with);
    }
  }

  /// Says that all MPI calls have started. Until then the request only waits, and delivers nothing.
  void mark_posted() { posted_ = true; }

  /// Undoes that, also for all that this one follows.
  void abandon() {
    for (RequestState* part = this; part != nullptr; part = part->earlier_.get())
      part->posted_ = false;
  }

  /// Makes this one, and all that it follows, finish only after `earlier`, another part of the same
  /// call.
  void follow(Loan earlier) {
    RequestState* first = this;
    while (first->earlier_) first = first->earlier_.get();
    first->earlier_ = std::move(earlier);
  }

  /// Tests MPI's requests, or waits for them. Returns whether MPI has finished with the buffers.
  bool progress(bool wait) {  // NOLINT(misc-no-recursion): once for each part
    MpiLifetime::require_not_finalized(collective_.call);
    if (earlier_ && !earlier_->progress(wait)) return false;
    Region const region(collective_.call.name());
    for (MPI_Request& request : requests_) {
      int done = 1;
      int const code = wait ? MPI_Wait(&request, MPI_STATUS_IGNORE)
                            : MPI_Test(&request, &done, MPI_STATUS_IGNORE);
      if (code != MPI_SUCCESS) {
        code_ = code;
        request = MPI_REQUEST_NULL;
      } else if (done == 0) {
        return false;
      }
    }
    return !(posted_ && code_ == MPI_SUCCESS && pending_->post_more(collective_, *this)) ||
           progress(wait);
  }

  /// Delivers the results, and lets go of all that was kept.
  void land() {  // NOLINT(misc-no-recursion): once for each part
    // Views that outlive Kokkos cannot even be destroyed.
    if (pending_->needs_kokkos()) require_kokkos_running(collective_.call);
    auto const destroy = [](Pending* state) { state->~Pending(); };
    std::unique_ptr<Pending, decltype(destroy)> const pending(pending_, destroy);
    if (Loan const earlier = std::move(earlier_)) earlier->land();
    check_mpi(collective_.call, code_);
    Region const region(collective_.call.name());
    if (posted_) pending->finish(collective_);
  }

  [[nodiscard]] std::size_t bytes() const { return storage_.bytes() + label_.capacity(); }

 private:
  SUMAC_DETAIL_ONE_COPY static Cache& cache() {
    // A call takes one for its values and one for its verdict.
    static auto& request_states =
        MpiLifetime::get().new_cache<Cache>({.small_count = 2 * CacheLimits{}.small_count});
    return request_states;
  }

  std::string label_;
  Collective collective_{};
  std::vector<MPI_Request> requests_;
  int code_ = MPI_SUCCESS;
  bool posted_ = false;
  HostStorage storage_;
  Pending* pending_ = nullptr;
  Loan earlier_;
};

}  // namespace sumac::detail
