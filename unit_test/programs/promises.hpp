// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Checks for programs that start and end MPI themselves, and so cannot use the tests' main.

#include <iostream>
#include <string>
#include <string_view>

#include "../support/thrown.hpp"

namespace test {

inline int broken_promises = 0;

inline void expect(bool holds, std::string_view promise) {
  if (holds) return;
  ++broken_promises;
  std::cerr << "broken: " << promise << '\n';
}

template <class Action>
void expect_refusal(std::string_view text, Action const& action) {
  expect(error_of(action).find(text) != std::string::npos, text);
}

}  // namespace test
