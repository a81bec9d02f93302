// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Whether MPI is running, and how Sumac learns of its end in time to free its handles.

#include <mpi.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <set>
#include <sumac/base/error.hpp>
#include <sumac/base/linkage.hpp>
#include <sumac/mpi/runtime/checks.hpp>
#include <sumac/mpi/runtime/library_version.hpp>
#include <sumac/mpi/runtime/resource_cache.hpp>
#include <vector>

namespace sumac::detail {

/// Owns the caches of MPI handles, and empties them before MPI ends.
///
/// MPI announces its end only by deleting the attributes of a communicator. So Sumac puts one on a
/// communicator that MPI_Finalize ends or, in a program that uses only sessions, on each that it is
/// given. Its caches keep things while any such attribute lives; at other times a call frees what
/// it made.
class MpiLifetime {
 public:
  SUMAC_DETAIL_ONE_COPY static MpiLifetime& get() {
    // Never destroyed: MPI_Finalize may run after static destructors.
    static auto* const lifetime = new MpiLifetime;
    return *lifetime;
  }

  /// Throws unless `comm` can be used now, as far as MPI lets that be known.
  void begin_call(Call const& call, MPI_Comm comm) {
    World const state = world();
    if (state == World::running) {
      if (!awaits_finalize_.load() && !awaits_finalize_.exchange(true))
        watch(call, ended_by_finalize());
    } else if (state == World::not_started && may_be_of_a_session(comm)) {
      watch(call, comm);
    } else if (comm == MPI_COMM_NULL) {
      require_running(call);
    } else {
      refuse(call);
    }
  }

  /// The same for a call without a communicator. An open session is known only by a communicator
  /// that an earlier call was given.
  void require_running(Call const& call) {
    World const state = world();
    if (state == World::running) return;
    std::scoped_lock const lock(mutex_);
    if (state == World::finalized || watched_.empty()) refuse(call);
  }

  /// Throws after MPI_Finalize. It is the check for finishing a request, which began while MPI ran.
  static void require_not_finalized(Call const& call) {
    if (world() == World::finalized) refuse(call);
  }

  /// A cache that is never destroyed, and is empty once MPI has ended.
  template <class Cache>
  Cache& new_cache(CacheLimits limits = {}) {
    auto* const cache = new Cache(limits);
    std::scoped_lock const lock(mutex_);
    cache->set_keeping(!watched_.empty());
    cache_switches_.emplace_back([cache](bool on) { cache->set_keeping(on); });
    return *cache;
  }

 private:
  /// What MPI_Init and MPI_Finalize have done. Sessions do not change it.
  enum class World : std::uint8_t { not_started, running, finalized };

  static World world() {
    int initialized = 0;
    int finalized = 0;
    MPI_Initialized(&initialized);
    MPI_Finalized(&finalized);
    if (finalized != 0) return World::finalized;
    return initialized != 0 ? World::running : World::not_started;
  }

  [[noreturn]] static void refuse(Call const& call) {
    call.fail(
        "MPI is not running; call this between MPI_Init and MPI_Finalize, or with a communicator "
        "of an open session");
  }

  static bool may_be_of_a_session([[maybe_unused]] MPI_Comm comm) {
    // Not MPI_VERSION: Open MPI 5 has sessions, and calls itself version 3.
#if defined(MPI_SESSION_NULL)
    return comm != MPI_COMM_WORLD && comm != MPI_COMM_SELF && comm != MPI_COMM_NULL &&
           comm != MPI_Comm{};
#else
    return false;
#endif
  }

  /// The communicator to watch for MPI_Finalize. The standard's choice is MPI_COMM_SELF. But the
  /// first call may come from one of its callbacks in MPI_Finalize, where a new attribute makes
  /// MPICH follow freed memory. MPICH ends MPI_COMM_WORLD just afterwards, which Open MPI does not.
  static MPI_Comm ended_by_finalize() {
    return is_built_on_mpich() ? MPI_COMM_WORLD : MPI_COMM_SELF;
  }

  /// Puts an attribute on `comm`, so that MPI calls `forget` when it ends that communicator.
  void watch(Call const& call, MPI_Comm comm) {
    {
      // Not held below: another thread may wait for it in `forget`, with MPI's own lock.
      std::scoped_lock const lock(mutex_);
      if (!watched_.insert(comm).second) return;
      switch_caches();
    }
    int key = MPI_KEYVAL_INVALID;
    check_mpi(call, MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, &forget, &key, nullptr));
    check_mpi(call, MPI_Comm_set_attr(comm, key, nullptr));
    check_mpi(call, MPI_Comm_free_keyval(&key));
  }

  static int forget(MPI_Comm comm, int /*key*/, void* /*attribute*/, void* /*state*/) {
    MpiLifetime& lifetime = get();
    std::scoped_lock const lock(lifetime.mutex_);
    lifetime.watched_.erase(comm);
    lifetime.switch_caches();
    return MPI_SUCCESS;
  }

  void switch_caches() const {
    for (auto const& set_keeping : cache_switches_) set_keeping(!watched_.empty());
  }

  /// Stays true, so that a call from a later callback of MPI_Finalize sets no attribute.
  std::atomic<bool> awaits_finalize_ = false;
  std::mutex mutex_;
  std::set<MPI_Comm> watched_;
  std::vector<std::function<void(bool)>> cache_switches_;
};

}  // namespace sumac::detail
