// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <mpi.h>

#include <map>
#include <mutex>
#include <sumac/core/error.hpp>
#include <sumac/core/linkage.hpp>
#include <sumac/mpi/detail/lifetime.hpp>
#include <sumac/planning/tuning.hpp>

namespace sumac::detail {

/// After a total that did not fit its short form, the next calls on that communicator do not try
/// one, so that such data do not cost two collectives each time. The ranks of a communicator make
/// the same calls on it and see the same totals, so their counts agree.
class ShortPauses {
 public:
  SUMAC_DETAIL_ONE_COPY static ShortPauses& get() {
    // Never destroyed: MPI_Finalize may run after static destructors.
    static auto* const pauses = new ShortPauses;
    return *pauses;
  }

  /// Whether this call falls in a pause, which it then shortens.
  bool skips_call(MPI_Comm comm) {
    std::scoped_lock const lock(mutex_);
    auto const found = calls_left_.find(comm);
    if (found == calls_left_.end() || found->second == 0) return false;
    --found->second;
    return true;
  }

  void begin(Call const& call, MPI_Comm comm) {
    {
      // Not held below: another thread may wait for it in `forget`, with MPI's own lock.
      std::scoped_lock const lock(mutex_);
      if (!calls_left_.insert_or_assign(comm, tuning::calls_without_short_forms).second) return;
    }
    // MPI gives the handle to a later communicator, on some ranks and not on others.
    call_when_freed(call, comm, &forget);
  }

 private:
  static int forget(MPI_Comm comm, int /*key*/, void* /*attribute*/, void* /*state*/) {
    ShortPauses& pauses = get();
    std::scoped_lock const lock(pauses.mutex_);
    pauses.calls_left_.erase(comm);
    return MPI_SUCCESS;
  }

  std::mutex mutex_;
  std::map<MPI_Comm, int> calls_left_;
};

}  // namespace sumac::detail
