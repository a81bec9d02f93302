// SPDX-License-Identifier: BSD-3-Clause

#include <tuple>

#include "../../support/every_call.hpp"

using namespace test;

#ifdef KOKKOS_ENABLE_CUDA
// Only the host can fill a FailureSites, so here it is an item of 7 KiB. nvcc did not compile these
// calls for such items in a quarter of an hour.
using Tested = std::tuple<sumac::Failures>;
#else
using Tested = std::tuple<sumac::Failures, sumac::FailureSites>;
#endif

TEMPLATE_LIST_TEST_CASE("Failures and their sites work under every call without teams",
                        "[every_accumulator]", Tested) {
  every_call::check_calls_without_teams<TestType>();
}

TEMPLATE_LIST_TEST_CASE("Failures and their sites work under every call with teams",
                        "[every_accumulator][teams]", Tested) {
  every_call::check_calls_with_teams<TestType>();
}
