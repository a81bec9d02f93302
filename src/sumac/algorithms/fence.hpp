// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <string>
#include <string_view>
#include <sumac/arguments/detail/domain.hpp>
#include <sumac/arguments/detail/mistakes.hpp>
#include <sumac/backend/late_errors.hpp>
#include <sumac/backend/workspace.hpp>
#include <sumac/base/concepts.hpp>

namespace sumac {

/// Waits for `exec`, and throws the `sumac::Error` of an earlier call whose kernel found misuse
/// after that call had returned. If there are several, each further call throws the next.
template <detail::ExecutionSpace Exec>
void fence(std::string_view label, Exec const& exec) {
  detail::Call const call{"sumac::fence", label};
  detail::require_kokkos_running(call);
  detail::require_no_capture(call, exec);
  exec.fence(std::string(Kokkos::Tools::profileLibraryLoaded() ? call.name() : detail::fence_name));
  detail::throw_late_error(call, exec);
}

/// Without a label.
template <detail::ExecutionSpace Exec>
void fence(Exec const& exec) {
  sumac::fence(std::string_view(), exec);
}

SUMAC_DETAIL_EXPLAIN(fence, "([label,] exec)")

}  // namespace sumac
