// SPDX-License-Identifier: BSD-3-Clause

// group_by, and the sort behind it.

#include <numeric>
#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/thrown.hpp"
#include "../support/tools.hpp"

using namespace test;

namespace {

struct KeyOf {
  Kokkos::View<Index*> keys;
  Index begin = 0;
  Kokkos::View<int*> calls{"calls", keys.size()};

  KOKKOS_FUNCTION Index operator()(Index i) const {
    ++calls(i - begin);
    return keys(i - begin);
  }
};

struct Groups {
  std::vector<Index> offsets;
  std::vector<Index> order;
};

Groups stably_sorted(std::vector<Index> keys, Index groups, Index begin) {
  for (Index& key : keys) key = key < 0 || key >= groups ? groups : key;
  Groups sorted{std::vector<Index>(groups + 2), std::vector<Index>(keys.size())};
  std::iota(sorted.order.begin(), sorted.order.end(), begin);
  std::ranges::sort(sorted.order, {}, [&](Index i) { return std::pair(keys[i - begin], i); });
  for (Index const key : keys) ++sorted.offsets[key + 1];
  std::partial_sum(sorted.offsets.begin(), sorted.offsets.end(), sorted.offsets.begin());
  sorted.offsets.pop_back();
  return sorted;
}

/// At random, nearly sorted, all alike, or a few of them outside the groups.
std::vector<Index> make_keys(std::mt19937_64& random, Index count, Index groups, int kind) {
  std::vector<Index> keys(count);
  for (Index i = 0; i < count; ++i) {
    Index const any = pick(random, 0, std::max<Index>(groups - 1, 0));
    keys[i] = std::array{
        any, i % 9 == 0 ? any : i * groups / count, groups - 1,
        i % 5 == 0 ? std::array{Index{-1}, groups, (Index{1} << 32) + any}[i % 3] : any}[kind];
  }
  return keys;
}

}  // namespace

TEST_CASE("group_by lists each group's indices in ascending order") {
  auto random = seeded(33);
  Index const most = on_gpu && !few_teams() ? 3000000 : 30000;
  int trial = 0;
  for (Index const groups : {0, 1, 2, 27, 255, 256, 511, 512, 4096, 70000, 262144, 1 << 21}) {
    for (Index const count :
         {Index{0}, pick(random, 1, 70), pick(random, 4090, 4100), pick(random, most / 3, most)}) {
      if (groups > 70000 && !on_gpu && count < 4000) continue;
      Index const begin = pick(random, -50, 50);
      ++trial;
      int const kind = (trial + trial / 4) % 4;
      CAPTURE(groups, count, kind);
      auto const keys = make_keys(random, count, groups, kind);
      Groups const expected = stably_sorted(keys, groups, begin);
      KeyOf const key{to_device(keys), begin};
      Kokkos::View<Index*> const offsets("offsets", groups + 1);
      Kokkos::View<Index*> const order("order", count);
      Index skipped = -1;
      sumac::group_by(Range(begin, begin + count), key, offsets, order, skipped);
      REQUIRE((to_vector(offsets) == expected.offsets));
      REQUIRE((to_vector(order) == expected.order));
      CHECK(skipped == count - expected.offsets.back());
      CHECK((to_vector(key.calls) == std::vector<int>(count, 1)));
    }
  }
}

// Only 2^32 items or groups take this path by themselves.
TEST_CASE("The sort works in 64-bit words") {
  auto random = seeded(34);
  for (Index const groups : {100, 300000}) {
    auto const keys = make_keys(random, 9001, groups, 3);
    Kokkos::View<Index*> const offsets("offsets", groups + 1);
    Kokkos::View<Index*> const order("order", keys.size());
    namespace detail = sumac::detail;
    detail::sort_indices<std::uint64_t, true>(
        {"test", ""}, Range(0, 9001), detail::Line<Index>{0, 9001}, KeyOf{to_device(keys)},
        detail::elements_of(offsets), detail::elements_of(order), detail::make_destinations());
    Groups const expected = stably_sorted(keys, groups, 0);
    CHECK((to_vector(offsets) == expected.offsets && to_vector(order) == expected.order));
  }
}

TEST_CASE("group_by fills any container of integers, and feeds reduce_segments") {
  KeyOf const key{to_device<Index>({2, 0, 2, 3, 0, 2})};
  std::vector<std::uint8_t> offsets(5);
  Kokkos::View<int* [2], Kokkos::LayoutRight> const table("table", 6);
  auto const order = Kokkos::subview(table, Kokkos::ALL, 1);
  sumac::group_by("cells", 6, key, offsets, order);
  CHECK(offsets == std::vector<std::uint8_t>{0, 2, 2, 5, 6});

  Kokkos::View<int*> const on_device("offsets", 5);
  auto const call = [&] { sumac::group_by("cells", 6, key, on_device, order); };
  call();
  Events const events = events_of(call);
  CHECK((events.kernels == std::vector<std::string>{"cells"} && events.allocations == 0));
  if (on_gpu) CHECK(events.fenced_instances.empty());
  std::vector<int> sums(4);
  sumac::reduce_segments<sumac::Sum<int>>(Exec(), on_device, order, sums);
  CHECK(sums == std::vector{1 + 4, 0, 0 + 2 + 5, 3});
}

TEST_CASE("group_by refuses keys outside the groups, and outputs that cannot hold the result") {
  KeyOf const key{to_device(std::vector<Index>(300, 4))};
  Kokkos::View<int*> const offsets("offsets", 5);
  Kokkos::View<int*> const order("order", 300);
  CHECK_THAT(eventual_error_of([&] { sumac::group_by("cells", 300, key, offsets, order); }),
             ContainsSubstring("\"cells\": 300 keys lie outside the 4 groups"));
  CHECK(eventual_error_of([&] { sumac::group_by(300, key, offsets, order, std::ignore); }) ==
        "nothing was thrown");
  CHECK_THAT(error_of([&] { sumac::group_by(299, key, offsets, order); }),
             ContainsSubstring("the order has 300 entries"));
  CHECK_THAT(error_of([&] { sumac::group_by(300, key, order, order); }),
             ContainsSubstring("overlaps"));
  CHECK_THAT(error_of([&] { sumac::group_by(300, key, Kokkos::View<int*>("none", 0), order); }),
             ContainsSubstring("no entries"));
  std::vector<std::uint8_t> narrow(300);
  CHECK_THAT(error_of([&] { sumac::group_by(300, key, narrow, order); }),
             ContainsSubstring("holds only 255"));
  CHECK_THAT(error_of([&] { sumac::group_by(300, key, offsets, narrow); }),
             ContainsSubstring("the order's type holds only 0 to 255"));
}
