// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Turns the faults that kernels find into errors. On the host a call throws its own. On a GPU the
// kernel raises an alarm of its instance, and whichever call next looks there throws the error.

#include <Kokkos_Core.hpp>
#include <sumac/backend/alarm_table.hpp>
#include <sumac/backend/selection.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/fault.hpp>
#include <sumac/base/profiling.hpp>

namespace sumac::detail {

/// Calls `work(alarm)`, which runs or queues kernels on `exec`. They get a real alarm only if it is
/// `needed`.
template <bool needed = true, class Exec, class Work>
void with_alarm([[maybe_unused]] Call const& call, [[maybe_unused]] Exec const& exec,
                Work const& work) {
  if constexpr (!needed) {
    work(Alarm{});
  } else if constexpr (runs_on_host<Exec>) {
    Fault fault;
    work(Alarm{&fault});
    if (fault) fault.fail(call);
  } else {
    work(AlarmTable<Exec>::lend(call, exec));
  }
}

/// Throws the error of a fault that a kernel on `exec` has found, if there is one. It waits only
/// then, so that the rest of that kernel cannot raise the same alarm again.
template <class Exec>
void throw_late_error([[maybe_unused]] Call const& call, [[maybe_unused]] Exec const& exec) {
  if constexpr (!runs_on_host<Exec>) {
    for (RaisedAlarms* table = RaisedAlarms::first(); table != nullptr; table = table->next) {
      if (!table->ever_raised() || backend_for<Exec>::is_capturing(call, exec)) continue;
      std::uint64_t const queue = backend_for<Exec>::queue_id(call, exec);
      if (!table->is_raised(queue)) continue;
      fence(exec);
      table->throw_raised(queue);
    }
  }
}

/// Waits for `exec`, and throws any error that its kernels have found.
template <class Exec>
void fence_and_check(Call const& call, Exec const& exec) {
  fence(exec);
  throw_late_error(call, exec);
}

/// What a call does before its first kernel: throws a late error, or begins its event for Kokkos
/// Tools.
template <class Event = KernelEvent, class Exec>
[[nodiscard]] Event begin_kernels(Call const& call, Exec const& exec) {
  throw_late_error(call, exec);
  return {call.name(), exec};
}

}  // namespace sumac::detail
