// SPDX-License-Identifier: BSD-3-Clause

#include "../../support/every_call.hpp"

using namespace test;

TEMPLATE_TEST_CASE("Sums and norms work under every call without teams", "[every_accumulator]",
                   sumac::Sum<double>, sumac::Norm2<double>) {
  every_call::check_calls_without_teams<TestType>();
}

TEMPLATE_TEST_CASE("Sums and norms work under every call with teams", "[every_accumulator][teams]",
                   sumac::Sum<double>, sumac::Norm2<double>) {
  every_call::check_calls_with_teams<TestType>();
}
