// SPDX-License-Identifier: BSD-3-Clause

// Each of Kokkos's built-in reducers, against a plain loop over its own join.

#include <cstring>

#include "../support/every_policy.hpp"

using namespace test;

namespace {

template <class Value>
concept HasLocation = requires(Value v) { v.loc; };
template <class Value>
concept HasBounds = requires(Value v) { v.min_val; };
template <class Value>
concept HasBoundLocations = requires(Value v) { v.min_loc; };

/// Items are distinct, so that there are no ties, and odd, so that a product stays informative.
template <class Reducer>
struct JoinItem {
  using Value = typename Reducer::value_type;
  Reducer reducer;

  KOKKOS_FUNCTION void operator()(Index i, Value& value) const {
    auto const x = static_cast<std::uint64_t>(((item(i) + 1000) * policy_items + i) * 2 + 1);
    if constexpr (HasLocation<Value>) {
      reducer.join(value, {x, i});
    } else if constexpr (HasBoundLocations<Value>) {
      reducer.join(value, {x, x, i, i});
    } else if constexpr (HasBounds<Value>) {
      reducer.join(value, {x, x});
    } else if constexpr (std::is_class_v<Value>) {
      if (item(i) > 900) reducer.join(value, {i});
    } else {
      reducer.join(value, x);
    }
  }
};

using U = std::uint64_t;

}  // namespace

TEMPLATE_TEST_CASE("A built-in reducer works under every policy and team size", "", Kokkos::Sum<U>,
                   Kokkos::Prod<U>, Kokkos::Min<U>, Kokkos::Max<U>, Kokkos::LAnd<U>, Kokkos::LOr<U>,
                   Kokkos::BAnd<U>, Kokkos::BOr<U>, Kokkos::MinMax<U>, (Kokkos::MinLoc<U, Index>),
                   (Kokkos::MaxLoc<U, Index>), (Kokkos::MinMaxLoc<U, Index>),
                   (Kokkos::MinFirstLoc<U, Index>), (Kokkos::MaxFirstLoc<U, Index>),
                   (Kokkos::MinMaxFirstLastLoc<U, Index>), Kokkos::FirstLoc<Index>,
                   Kokkos::LastLoc<Index>) {
  typename TestType::value_type expected{};
  typename TestType::value_type found{};
  JoinItem<TestType> const add{TestType(found)};
  add.reducer.init(expected);
  for (Index i = 0; i < policy_items; ++i) add(i, expected);

  check_every_policy(add, add.reducer, [&] {
    static_assert(std::has_unique_object_representations_v<decltype(found)>);
    CHECK(std::memcmp(&found, &expected, sizeof found) == 0);
    found = {};
  });
}
