// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string>
#include <sumac/algorithms/fence.hpp>
#include <sumac/base/error.hpp>

namespace test {

/// The message of the sumac::Error that `action` throws.
template <class Action>
std::string error_of(Action const& action) {
  try {
    static_cast<void>(action());
  } catch (sumac::Error const& error) {
    return error.what();
  }
  return "nothing was thrown";
}

/// The same for a call that may leave its error for later.
template <class Action>
std::string eventual_error_of(Action const& action) {
  return error_of([&] {
    action();
    sumac::fence(Kokkos::DefaultExecutionSpace());
  });
}

}  // namespace test
