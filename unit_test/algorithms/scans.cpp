// SPDX-License-Identifier: BSD-3-Clause

// The forms that the calls of scans take, and what they refuse.

#include <Kokkos_OffsetView.hpp>
#include <algorithm>
#include <numeric>
#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/scan_work.hpp"
#include "../support/thrown.hpp"
#include "../support/tools.hpp"

using namespace test;
using Sum = sumac::Sum<double>;

// With a name, since nvcc would report that nothing calls `final`.
namespace running_max {

struct Tag {};

/// A running maximum, through its own init and join.
struct RunningMax {
  using value_type = Index;
  Kokkos::View<Index*> out;

  KOKKOS_FUNCTION void operator()(Tag, int i, Index& partial, bool const final) const {
    partial = Kokkos::max(partial, item(i) - 2000);
    if (final) out(i) = partial;
  }
  KOKKOS_FUNCTION void init(Tag const&, Index& value) const { value = -9999; }
  KOKKOS_FUNCTION void join(Tag const&, Index& into, Index const& from) const {
    into = Kokkos::max(into, from);
  }
  KOKKOS_FUNCTION void final(Tag const&, Index& value) const { value = 0; }
};

}  // namespace running_max

namespace {

using namespace running_max;

struct LeastSoFar {
  Kokkos::View<Index*> out;

  KOKKOS_FUNCTION void operator()(Index i, Index& partial, bool final) const {
    partial = Kokkos::min(partial, item(i) + 2000);
    if (final) out(i) = partial;
  }
};

struct ExactPrefixes {
  Kokkos::View<double*> x;
  Kokkos::View<double*> out;

  KOKKOS_FUNCTION void operator()(Index i, sumac::ExactSum<double>& partial, bool final) const {
    partial.add(x(i));
    if (final) out(i) = partial.value();
  }
};

/// Numbers its items from what the total held.
struct Append {
  Kokkos::View<Index> size;
  Kokkos::View<Index*> ids;

  KOKKOS_FUNCTION void operator()(Index i, Index& place, bool final) const {
    if (final) ids(i) = size() + place;
    ++place;
  }
};

}  // namespace

TEST_CASE(
    "parallel_scan takes a policy's traits, and a functor's init and join but not its final") {
  constexpr int size = 3001;
  Kokkos::RangePolicy<Exec, Tag, Kokkos::Schedule<Kokkos::Dynamic>,
                      Kokkos::LaunchBounds<64, 1>> const policy(0, size);
  auto expected = slice(serial_scan<sumac::Max<Index>>(0, size), 1, size);
  for (Index& prefix : expected) prefix -= 2000;
  RunningMax const functor{Kokkos::View<Index*>("out", size)};
  Kokkos::View<Index> const total("total");
  sumac::parallel_scan(policy, functor, total);
  CHECK((to_vector(functor.out) == expected && to_host(total)() == expected.back()));
  Kokkos::deep_copy(functor.out, 0);
  sumac::parallel_scan("no total", policy, functor);
  CHECK(to_vector(functor.out) == expected);
  Index highest = -9999;
  sumac::parallel_scan(policy, functor, sumac::into(highest));
  CHECK(highest == expected.back());
}

TEST_CASE("A functor may read the total that its scan goes into", "[threads]") {
  Append const append{Kokkos::View<Index>("size"), Kokkos::View<Index*>("ids", 20000)};
  for (int call = 0; call < 2; ++call)
    sumac::parallel_scan(20000, append, sumac::into(append.size));
  std::vector<Index> expected(20000);
  std::iota(expected.begin(), expected.end(), 20000);
  CHECK((to_vector(append.ids) == expected && to_host(append.size)() == 40000));
}

TEST_CASE("As in Kokkos, the total may be the first element of a View") {
  Kokkos::View<double*> const total("total", 1);
  sumac::parallel_scan(9, AddPrefixes<double>{Kokkos::View<double*>("out", 9)}, total);
  CHECK(to_vector(total)[0] == static_cast<double>(item_sum(0, 9)));
}

TEST_CASE("The total of a scan may be a reducer or an accumulator") {
  LeastSoFar const least{Kokkos::View<Index*>("out", 5000)};
  Index total = 0;
  sumac::parallel_scan(5000, least, Kokkos::Min<Index>(total));
  auto expected = slice(serial_scan<sumac::Min<Index>>(0, 5000), 1, 5000);
  for (Index& prefix : expected) prefix += 2000;
  CHECK((to_vector(least.out) == expected && total == expected.back()));

  ExactPrefixes const exact{to_device<double>({1e300, 1, -1e300, 0x1p-53, 0x1p-80}),
                            Kokkos::View<double*>("out", 5)};
  sumac::ExactSum<double> sum;
  sumac::parallel_scan(5, exact, sum);
  CHECK(to_vector(exact.out) == std::vector<double>{1e300, 1e300, 1, 1, 1 + 0x1p-52});
  CHECK(sum.value() == 1 + 0x1p-52);
}

TEST_CASE("Views are scanned in place or apart, whatever their strides", "[threads]") {
  constexpr Index size = 10007;
  auto const sums = serial_scan<sumac::Sum<Index>>(0, size);
  Kokkos::View<double* [3], Kokkos::LayoutRight> const table("table", size);
  auto const column = [&](int k) { return Kokkos::subview(table, Kokkos::ALL, k); };
  auto const host = Kokkos::create_mirror_view(table);
  for (Index i = 0; i < size; ++i) host(i, 0) = host(i, 2) = static_cast<double>(item(i));
  Kokkos::deep_copy(table, host);
  Kokkos::View<double> const total("total");
  sumac::inclusive_scan<Sum>(Exec(), column(0), column(1), total);
  sumac::exclusive_scan<Sum>("in place", Exec(), column(0), column(0), sumac::into(total));
  CHECK(to_host(total)() == 2 * static_cast<double>(sums.back()));
  sumac::exclusive_scan<sumac::ExactSum<double>>(Exec(), column(2), column(2));
  Kokkos::deep_copy(host, table);
  Index wrong = 0;
  for (Index i = 0; i < size; ++i) {
    auto const before = static_cast<double>(sums[i]);
    wrong += host(i, 0) != before || host(i, 2) != before ||
             host(i, 1) != static_cast<double>(sums[i + 1]);
  }
  CHECK(wrong == 0);
}

TEST_CASE("Prefixes go into what the output holds") {
  auto const x = to_device<double>({1, 2, 3});
  auto const out = to_device<double>({10, 20, 30});
  sumac::inclusive_scan<Sum>(Exec(), x, sumac::into(out));
  CHECK(to_vector(out) == std::vector<double>{11, 23, 36});
  sumac::exclusive_scan<Sum>(Exec(), out, sumac::into(out));
  CHECK(to_vector(out) == std::vector<double>{11, 34, 70});
}

TEST_CASE("Locations are an OffsetView's own indices, and the output may be the host's") {
  using A = sumac::MinLoc<double, int>;
  Kokkos::Experimental::OffsetView<double*> const in(to_device<double>({3, 1, 1, 0}), {-2});
  Kokkos::View<A*, Kokkos::HostSpace> const out("out", 4);
  sumac::inclusive_scan<A>(Exec(), in, out);
  CHECK(std::ranges::equal(to_vector(out), std::vector{-2, -1, -1, 1}, {}, &A::location));
}

TEST_CASE("A scan refuses bad arguments before it writes") {
  auto const x = to_device<double>({1, 2, 3, 4});
  auto const part = [&](int first) { return Kokkos::subview(x, std::pair(first, first + 3)); };
  CHECK_THAT(
      error_of([&] { sumac::inclusive_scan<Sum>("short", Exec(), to_device<double>({1}), x); }),
      ContainsSubstring("\"short\": there are 1 items and 4 outputs"));
  CHECK_THAT(error_of([&] { sumac::inclusive_scan<Sum>(Exec(), part(0), part(1)); }),
             ContainsSubstring("overlaps"));
  CHECK_THAT(error_of([&] { sumac::parallel_scan(-1, AddPrefixes<double>{x}); }),
             ContainsSubstring("the count is -1"));
  CHECK_THAT(
      error_of([&] { sumac::parallel_scan(4, AddPrefixes<double>{x}, Kokkos::View<double>()); }),
      ContainsSubstring("has no memory"));
  CHECK(to_vector(x) == std::vector<double>{1, 2, 3, 4});
}

TEST_CASE("A warm scan with its total in a View neither allocates nor waits") {
  AddPrefixes<double> const functor{Kokkos::View<double*>("out", 100000)};
  Kokkos::View<double> const total("total");
  auto const call = [&] { sumac::parallel_scan("offsets", 100000, functor, total); };
  call();
  Events const seen = events_of(call);
  CHECK(seen.kernels == std::vector<std::string>{"offsets"});
  CHECK(
      (seen.allocations == 0 && seen.unclosed == 0 && (!on_gpu || seen.fenced_instances.empty())));
  CHECK(to_host(total)() == static_cast<double>(item_sum(0, 100000)));
}
