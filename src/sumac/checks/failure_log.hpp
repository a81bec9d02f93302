// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <string>
#include <string_view>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/backend/late_errors.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/base/kokkos_compat.hpp>
#include <sumac/base/profiling.hpp>
#include <sumac/checks/detail/failure_record.hpp>
#include <sumac/checks/detail/failure_table.hpp>
#include <sumac/checks/detail/log_owner.hpp>
#include <sumac/checks/failure_sites.hpp>
#include <sumac/checks/failures.hpp>

namespace sumac {

/// Records the failures of `SUMAC_CHECK` from any kernel on one instance, and from the host.
/// Capture it by value: copies share one log, as those of a View share its data.
///
/// The last copy prints any uncollected failures on standard error. Like a View, it must be
/// destroyed before `Kokkos::finalize`.
class FailureLog {
 public:
  /// An empty log for kernels on `exec`. On a GPU it waits for `exec`.
  template <detail::ExecutionSpace Exec = Kokkos::DefaultExecutionSpace>
  FailureLog(std::string_view label, Exec const& exec) {
    detail::require_kokkos_running({"sumac::FailureLog", label});
    std::string const name(label);
    owner_ = Owner(Kokkos::view_alloc(name, Kokkos::SequentialHostInit));
    owner_().label = name;
    on_host_ = &owner_().on_host;
    if constexpr (detail::can_access<Exec, Kokkos::HostSpace>) {
      owner_().drain_instance = [exec](auto&&...) { detail::fence(exec); };
    } else {
      using Space = typename Exec::memory_space;
      Kokkos::View<detail::FailureTable, Space> const table(
          Kokkos::view_alloc(name, exec, detail::compat::memory_on_device_of<Space>(exec)));
      // Other instances may record too.
      detail::fence(exec);
      on_device_ = table.data();
      owner_().check_instance = [exec](detail::Call const& call) {
        detail::require_no_capture(call, exec);
        detail::fence_and_check(call, exec);
      };
      owner_().drain_instance = detail::DrainDevice<Exec>{exec, table};
    }
  }

  /// The same for the default instance.
  template <class Exec = Kokkos::DefaultExecutionSpace>
  explicit FailureLog(std::string_view label)
      : FailureLog(label, detail::default_instance<Exec>({"sumac::FailureLog", label})) {}

  /// Waits for the instance, returns the failures so far, and empties the log. Failed checks do not
  /// throw; `Failures::throw_if_any` does that.
  [[nodiscard]] Failures collect() const { return owner_().collect(nullptr); }

  /// The same, and sets `sites` to the count for each check.
  [[nodiscard]] Failures collect(FailureSites& sites) const {
    FailureSites found;
    Failures const failures = owner_().collect(&found);
    sites = found;
    return failures;
  }

  /// For `SUMAC_CHECK` alone.
  KOKKOS_FUNCTION friend void record_failure(FailureLog const& log,
                                             detail::FailedCheck const& check) {
    KOKKOS_IF_ON_HOST((log.on_host_->record(check);))
    KOKKOS_IF_ON_DEVICE(
        (if (log.on_device_ == nullptr) Kokkos::abort(
             "Sumac: a check failed on a GPU, in a FailureLog that was made for the host");
         log.on_device_->record(check);))
  }

 private:
  /// A View, because Kokkos stops counting the copies that kernels make of one.
  using Owner = Kokkos::View<detail::LogOwner, Kokkos::HostSpace>;

  Owner owner_;
  detail::FailureTable* on_host_ = nullptr;
  detail::FailureTable* on_device_ = nullptr;
};

}  // namespace sumac
