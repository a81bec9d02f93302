// SPDX-License-Identifier: BSD-3-Clause

#include "../../support/every_call.hpp"

using namespace test;

TEMPLATE_TEST_CASE("TopK and a user's struct work under every call without teams",
                   "[every_accumulator]", TopFive, Interval) {
  every_call::check_calls_without_teams<TestType>();
}

TEMPLATE_TEST_CASE("TopK and a user's struct work under every call with teams",
                   "[every_accumulator][teams]", TopFive, Interval) {
  every_call::check_calls_with_teams<TestType>();
}
