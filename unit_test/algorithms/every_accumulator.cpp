// SPDX-License-Identifier: BSD-3-Clause

#include "../support/every_policy.hpp"
#include "../support/expected_items.hpp"

using namespace test;

namespace {

struct FeedItem {
  template <class A>
  KOKKOS_FUNCTION void operator()(Index i, A& accumulator) const {
    feed(accumulator, i);
  }
};

}  // namespace

TEMPLATE_TEST_CASE("An accumulator works under every policy and team size", "", sumac::Sum<double>,
                   sumac::Min<double>, sumac::Max<double>, sumac::MinLoc<double>,
                   sumac::MaxLoc<double>, sumac::Moments<double>) {
  Expected const expected(policy_items);
  TestType found;
  check_every_policy(FeedItem{}, sumac::reducer(found), [&] {
    expected.check(found);
    found = {};
  });
}
