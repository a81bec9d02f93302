// SPDX-License-Identifier: BSD-3-Clause

#include "../../support/every_call.hpp"

using namespace test;

TEMPLATE_TEST_CASE("Failures and their sites work under every call without teams",
                   "[every_accumulator]", sumac::Failures, sumac::FailureSites) {
  every_call::check_calls_without_teams<TestType>();
}

TEMPLATE_TEST_CASE("Failures and their sites work under every call with teams",
                   "[every_accumulator][teams]", sumac::Failures, sumac::FailureSites) {
  every_call::check_calls_with_teams<TestType>();
}
