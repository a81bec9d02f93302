// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdio>
#include <exception>
#include <sumac/mpi/runtime/collective.hpp>
#include <sumac/mpi/runtime/request_state.hpp>
#include <type_traits>
#include <utility>

namespace sumac {
namespace detail {

struct Requests;

}  // namespace detail

namespace mpi {

/// A non-blocking collective under way. The results are in place once `test()` returns true or
/// `wait()` returns. It keeps Views and reducers alive; a variable that receives a result must
/// outlive it. Finish it before `MPI_Finalize` and `Kokkos::finalize`.
class Request {
 public:
  /// One that has finished.
  Request() = default;
  Request(Request&&) noexcept = default;

  /// First waits for the collective that this one stood for.
  Request& operator=(Request&& other) noexcept {
    if (this != &other) {
      wait_without_throwing();
      state_ = std::move(other.state_);
    }
    return *this;
  }

  /// Waits, and prints any error on standard error.
  ~Request() { wait_without_throwing(); }

  /// Returns whether the collective has finished, without waiting for other ranks. If the ranks
  /// disagree, one has refused the call or MPI reports a failure, it throws `sumac::Error`, which
  /// ends the request.
  bool test() { return advance(false); }
  /// Blocks until the collective has finished. It throws as `test` does.
  void wait() { advance(true); }

 private:
  friend detail::Requests;

  bool advance(bool wait) {
    if (!state_) return true;
    // An error ends the request too.
    auto request_state = std::move(state_);
    if (request_state->progress(wait)) {
      request_state->land();
    } else {
      state_ = std::move(request_state);
    }
    return !state_;
  }

  void wait_without_throwing() noexcept {
    try {
      wait();
    } catch (std::exception const& error) {
      std::fprintf(stderr, "Sumac: a Request ended without its results. %s\n", error.what());
    }
  }

  detail::RequestState::Loan state_;
};

}  // namespace mpi

namespace detail {

/// What a call returns: nothing if it is blocking, and otherwise a request.
template <bool blocking>
using RequestUnless = std::conditional_t<blocking, void, mpi::Request>;

/// The one maker of requests that are under way.
struct Requests {
  /// Makes a `State`, which derives from `Pending`, from `args`. Then `post(state, request_state)`
  /// starts the MPI calls.
  template <class State, class Post, class... Args>
  static mpi::Request start(Collective const& collective, Post const& post, Args const&... args) {
    auto begun = RequestState::begin<State>(collective, args...);
    mpi::Request request;
    request.state_ = std::move(begun.first);
    post(*begun.second, *request.state_);
    request.state_->mark_posted();
    return request;
  }

  /// Keeps a request whose values never set out from delivering them.
  static void abandon(mpi::Request& request) {
    if (request.state_) request.state_->abandon();
  }

  /// One request for two, of which either may be none. `later` delivers nothing if `earlier`
  /// throws.
  static mpi::Request join(mpi::Request earlier, mpi::Request later) {
    if (!later.state_) return earlier;
    later.state_->follow(std::move(earlier.state_));
    return later;
  }
};

}  // namespace detail
}  // namespace sumac
