// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The host side of a `FailureLog`, which owns its tables and reads them out.

#include <Kokkos_Core.hpp>
#include <cstdio>
#include <exception>
#include <functional>
#include <string>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/backend/selection.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/error.hpp>
#include <sumac/base/profiling.hpp>
#include <sumac/checks/detail/failure_table.hpp>
#include <sumac/checks/failure_sites.hpp>
#include <sumac/checks/failures.hpp>

namespace sumac::detail {

/// What the copies of a log share on the host.
struct LogOwner {
  std::string label;
  FailureTable on_host{};
  /// Throws a late error of the log's instance. Null on the host.
  std::function<void(Call const&)> check_instance;
  /// Fences the log's instance, and empties any table on its device into the arguments.
  std::function<void(Call const&, Failures&, FailureSites*)> drain_instance;

  LogOwner() = default;
  LogOwner(LogOwner const&) = delete;
  LogOwner& operator=(LogOwner const&) = delete;

  ~LogOwner() {
    if (!drain_instance) return;
    try {
      if (Failures const lost = take(call(), nullptr)) {
        std::fputs(
            text("Sumac: the FailureLog \"", label, "\" was destroyed uncollected. ", lost, '\n')
                .c_str(),
            stderr);
      }
    } catch (std::exception const& error) {
      std::fprintf(stderr, "%s\n", error.what());
    }
  }

  /// A late error leaves the failures in the log.
  Failures collect(FailureSites* sites) {
    if (check_instance && Kokkos::is_initialized()) check_instance(call());
    return take(call(), sites);
  }

 private:
  [[nodiscard]] Call call() const { return {"sumac::FailureLog::collect", label}; }

  Failures take(Call const& call, FailureSites* sites) {
    require_kokkos_running(call);
    Region const region(call.name());
    Failures failures;
    drain_instance(call, failures, sites);
    on_host.read_into(failures, sites);
    if (failures) on_host = {};
    return failures;
  }
};

/// The `drain_instance` of a log on a GPU. It copies the table to the host, and clears it on the
/// device if it held anything.
template <class Exec>
struct DrainDevice {
  Exec exec;
  Kokkos::View<FailureTable, typename Exec::memory_space> table;

  void operator()(Call const& call, Failures& failures, FailureSites* sites) const {
    require_no_capture(call, exec);
    Workspace workspace(call, exec);
    auto* const copy = workspace.template reserve<FailureTable>(Area::pinned, 1);
    auto const copy_and_wait = [&](FailureTable* to, FailureTable const* from) {
      backend_for<Exec>::copy(call, exec, to, from, sizeof(FailureTable));
      fence(exec);
    };
    copy_and_wait(copy, table.data());
    copy->read_into(failures, sites);
    if (!failures) return;
    *copy = {};
    copy_and_wait(table.data(), copy);
  }
};

}  // namespace sumac::detail
