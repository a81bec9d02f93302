// SPDX-License-Identifier: BSD-3-Clause

#include <algorithm>
#include <cmath>
#include <span>
#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/exact_cases.hpp"
#include "../support/reducers.hpp"
#include "../support/thrown.hpp"
#include "../support/tools.hpp"

using namespace test;
using Sum = sumac::Sum<double>;

namespace {

enum class Order : std::uint8_t { random, sorted, same };

/// Some bins lie just outside either end.
struct Items {
  Index size;
  Index bins;
  Order order;

  KOKKOS_FUNCTION Kokkos::pair<Index, double> operator()(Index i) const {
    auto const spread = static_cast<Index>(Terms::mix(i + 1) % (bins + 2));
    Index const bin =
        order == Order::random ? spread : (order == Order::sorted ? i * (bins + 2) / size : bins);
    return {bin - 1, static_cast<double>(item(i))};
  }
};

struct Cells {
  sumac::UniformEdges rows;
  sumac::LogEdges columns;

  KOKKOS_FUNCTION auto operator()(int i, int j) const {
    return Kokkos::pair{Kokkos::Array<int, 2>{rows(i), columns(j)}, 1};
  }
};

struct HardTerms {
  Terms terms;
  KOKKOS_FUNCTION Kokkos::pair<int, double> operator()(Index i) const {
    return {i == terms.count ? 1 : 0, i == terms.count ? inf : terms(i)};
  }
};

struct Magnitudes {
  Terms terms;
  KOKKOS_FUNCTION Kokkos::pair<Index, double> operator()(Index i) const {
    return {i % 100, Kokkos::abs(terms(i))};
  }
};

struct FullDigits {
  KOKKOS_FUNCTION Kokkos::pair<int, double> operator()(Index i) const {
    return {static_cast<int>(i % 2), i % 2 == 0 ? 0x1.fffffffffffffp16 : -0x1.fffffffffffffp17};
  }
};

template <class A>
auto summary(A const& found) {
  if constexpr (sumac::detail::Locating<A>) {
    return found.location();
  } else {
    return found.value();
  }
}

}  // namespace

TEMPLATE_TEST_CASE("Any number of bins takes any accumulator", "", Sum, sumac::Max<double>,
                   sumac::MinLoc<double>, sumac::ExactSum<double>) {
  using A = TestType;
  Index const most = few_teams() ? 3000 : 150001;
  for (Index const bins : {0, 1, 16, 151, 5000, 20000, 60000}) {
    for (Items const items : {Items{most, bins, Order::random}, Items{most, bins, Order::sorted},
                              Items{3000, bins, Order::same}, Items{0, bins, Order::same}}) {
      if (bins > 5000 && (few_teams() || items.size != most)) continue;
      std::vector<A> expected(bins);
      Index outside = 0;
      for (Index i = 0; i < items.size; ++i) {
        auto const found = items(i);
        if (found.first < 0 || found.first >= bins) {
          ++outside;
        } else if constexpr (sumac::detail::Locating<A>) {
          expected[found.first].add(found.second, i);
        } else {
          expected[found.first].add(found.second);
        }
      }
      Kokkos::View<A*> const out("out", bins);
      Index skipped = -1;
      for (int twice = 0; twice < 2; ++twice)
        sumac::reduce_bins<A>(items.size, items, out, skipped);
      CAPTURE(bins, items.size, items.order);
      CHECK(skipped == outside);
      CHECK(std::ranges::equal(to_vector(out), expected, {}, summary<A>, summary<A>));
    }
  }
}

TEST_CASE("Exact bins have the bits of an exact sum, even when their digits wrap") {
  Kokkos::View<double*, Kokkos::HostSpace> const out("out", 2);
  for (ExactCase const& known : exact_cases) {
    if (few_teams() && known.terms.count > 5000) continue;
    sumac::reduce_bins<sumac::ExactSum<double>>(known.terms.count + 1, HardTerms{known.terms}, out);
    CHECK((bits(out(0)) == bits(known.sum) && out(1) == inf));
  }
  if (few_teams()) return;
  sumac::reduce_bins<sumac::ExactSum<double>>(1 << 21, FullDigits{}, out);
  CHECK((out(0) == 0x1.fffffffffffffp36 && out(1) == -0x1.fffffffffffffp37));
}

TEST_CASE("Many host threads may share a copy of exact bins", "[threads]") {
  Kokkos::View<double*> const out("out", 30000);
  Terms const terms{1, few_teams() ? 1000 : 1 << 22, 1030, 1039, false};
  sumac::reduce_bins<sumac::ExactSum<double>>(terms.count, Magnitudes{terms}, out);
  sumac::ExactSum<double> expected[100];
  for (Index i = 0; i < terms.count; ++i) expected[i % 100].add(std::abs(terms(i)));
  CHECK(std::ranges::equal(std::span(to_vector(out).data(), 100), expected, {}, {},
                           &sumac::ExactSum<double>::value));
}

TEST_CASE(
    "Bins may have two dimensions and any strides, and a warm call neither allocates nor waits") {
  Cells const cells{{0, 147, 3}, {1, 1000, 3}};
  Kokkos::View<int***> const memory("memory", 3, 2, 3);
  Kokkos::View<Index> const skipped("skipped");
  auto const call = [&] {
    sumac::reduce_bins<sumac::Sum<int>>("cells", MDRange<2>({0, 0}, {150, 1001}), cells,
                                        Kokkos::subview(memory, Kokkos::ALL, 1, Kokkos::ALL),
                                        skipped);
  };
  call();
  Events const seen = events_of(call);
  auto const found = to_host(memory);
  for (int row = 0; row < 3; ++row) {
    CHECK((found(row, 1, 0) == 49 * 9 && found(row, 1, 1) == 49 * 90 &&
           found(row, 1, 2) == 49 * 900 && found(row, 0, 1) == 0));
  }
  CHECK(to_host(skipped)() == 150 * 1001 - 147 * 999);
  CHECK(seen.kernels == std::vector<std::string>{"cells"});
  CHECK((seen.allocations == 0 && (!on_gpu || seen.fenced_instances.empty())));
}
