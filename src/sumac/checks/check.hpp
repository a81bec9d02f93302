// SPDX-License-Identifier: BSD-3-Clause
#pragma once

/// \file

#include <Kokkos_Core.hpp>
#include <sumac/arguments/detail/marks.hpp>
#include <sumac/base/concepts.hpp>
#include <sumac/checks/detail/failure_record.hpp>

/// `SUMAC_CHECK(target, condition, index, message, values...)` yields the condition, and records a
/// failure in `target`, a `Failures` or a `FailureLog`, if it is false. Only then are the other
/// arguments evaluated. It is never compiled out.
#define SUMAC_CHECK(target, condition, ...)                                        \
  ::sumac::detail::verdict(__builtin_expect(static_cast<bool>(condition), true) || \
                           ::sumac::detail::fail_check(target, __FILE__, __LINE__, __VA_ARGS__))

namespace sumac::detail {

/// Spares a check whose result is ignored the warning about an unused value.
KOKKOS_FORCEINLINE_FUNCTION constexpr bool verdict(bool passed) { return passed; }

/// Records a failed check through the target's `record_failure`. Returns false, for the macro to
/// yield.
template <class Target, class... Values>
KOKKOS_FORCEINLINE_FUNCTION bool fail_check(Target&& target, char const* file, int line,
                                            CheckIndex const& index, char const* message,
                                            Values const&... values) {
  if constexpr (!requires(FailedCheck check) { record_failure(target, check); }) {
    static_assert(never<Target>,
                  "Sumac: SUMAC_CHECK records in a FailureLog or a non-const Failures&. Make the "
                  "Failures a result of the reduction, or capture a FailureLog.");
  } else if constexpr (sizeof...(Values) > FailedCheck::most_values ||
                       !(requires { static_cast<double>(values); } && ...)) {
    static_assert(never<Target>,
                  "Sumac: a check keeps up to 4 real numbers after its message. Pass fewer, and "
                  "the parts of a complex number one by one.");
  } else {
    record_failure(
        target,
        FailedCheck{
            index, message, file, line, sizeof...(Values), {static_cast<double>(values)...}});
  }
  return false;
}

}  // namespace sumac::detail
