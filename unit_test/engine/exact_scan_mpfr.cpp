// SPDX-License-Identifier: BSD-3-Clause

// Exact prefixes against MPFR, on both sides of the widest items that a scan form holds.

#include <algorithm>
#include <cmath>
#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/mpfr_sum.hpp"

using namespace test;

namespace {

using Exact = sumac::ExactSum<double>;
using Reals = Kokkos::View<double*>;

/// With both signs, some zeros, and as often few significant bits as many, which makes ties common.
std::vector<double> spread_over(std::mt19937_64& random, Index count, int top, int binades) {
  std::vector<double> items(count);
  for (double& item : items) {
    int const kept = std::array{0, 1, 2, 53, 53, 53}[pick(random, 0, 5)];
    item = kept == 0 ? 0 : static_cast<double>(random() >> (64 - kept));
    item = std::ldexp(pick(random, 0, 2) == 0 ? -item : item,
                      top - kept - static_cast<int>(pick(random, 0, binades)));
  }
  return items;
}

Index scan_length() { return few_teams() ? 700 : on_gpu ? 70001 : 4500; }

/// Adds a product, and then so many items that some calls overflow a buffer.
struct SeveralAdds {
  Reals x;
  Reals before;
  Reals after;

  KOKKOS_FUNCTION void operator()(Index i, Exact& partial, bool final) const {
    if (final) before(i) = partial.value();
    partial.add_product(x(i), 1.5);
    for (Index k = 0; k < i % 6; ++k) partial -= x(i - k);
    if (final) after(i) = partial.value();
  }
};

struct HugeProduct {
  KOKKOS_FUNCTION void operator()(Index, sumac::ExactSum<float>& partial, bool) const {
    partial.add_product(-0x1p120F, 0x1p120F);
  }
};

struct BothSigns {
  Kokkos::View<float*> x;

  KOKKOS_FUNCTION Kokkos::complex<float> operator()(Index i) const {
    return {x(i), -Kokkos::abs(x(i))};
  }
};

}  // namespace

TEST_CASE("Exact prefixes are MPFR's, however far apart the items lie", "[threads]") {
  auto random = seeded(27);
  for (auto const& [top, binades] : {std::pair{0, 0},
                                     {30, 40},
                                     {0, 88},
                                     {0, 95},
                                     {0, 99},
                                     {0, 103},
                                     {0, 300},
                                     {-760, 10},
                                     {-1040, 20},
                                     {890, 10},
                                     {1010, 10}}) {
    std::vector<double> items = spread_over(random, scan_length(), top, binades);
    if (binades == 300) items.back() = inf;
    Oracle oracle;
    std::vector<double> expected;
    for (double const item : items) {
      oracle.add_product(item, 1);
      expected.push_back(oracle.value<double>());
    }
    auto const x = to_device(items);
    Kokkos::View<Exact> const total("total");
    sumac::inclusive_scan<Exact>(Exec(), x, x, total);
    CAPTURE(top, binades);
    CHECK(std::ranges::equal(to_vector(x), expected, {}, bits, bits));
    CHECK(bits(to_host(total)().value()) == bits(expected.back()));
  }
}

TEST_CASE("A scan's functor may add any number of items and products", "[threads]") {
  auto random = seeded(28);
  for (int const binades : {30, 200}) {
    auto const items = spread_over(random, scan_length(), 5, binades);
    Oracle oracle;
    std::vector<double> expected{0};
    for (Index i = 0; i < std::ssize(items); ++i) {
      oracle.add_product(items[i], 1.5);
      for (Index k = 0; k < i % 6; ++k) oracle.add_product(items[i - k], -1);
      expected.push_back(oracle.value<double>());
    }
    SeveralAdds const adds{to_device(items), Reals("before", items.size()),
                           Reals("after", items.size())};
    Exact total;
    sumac::parallel_scan(items.size(), adds, total);
    CAPTURE(binades);
    CHECK(std::ranges::equal(to_vector(adds.before), std::span(expected).first(items.size())));
    CHECK(std::ranges::equal(to_vector(adds.after), std::span(expected).subspan(1)));
    CHECK(total.value() == expected.back());
  }
}

TEST_CASE("Each part of a complex exact prefix is MPFR's, and so is the total after them") {
  auto random = seeded(29);
  for (int const binades : {20, 230}) {
    auto const wide = spread_over(random, scan_length(), 100, binades);
    std::vector<float> const items(wide.begin(), wide.end());
    Oracle real;
    Oracle imaginary;
    std::vector<Kokkos::complex<float>> expected{{0, 0}};
    for (float const item : items) {
      real.add_product(item, 1);
      imaginary.add_product(std::abs(item), -1);
      expected.emplace_back(real.value<float>(), imaginary.value<float>());
    }
    Kokkos::View<Kokkos::complex<float>*> const out("out", expected.size());
    sumac::exclusive_scan<sumac::ExactSum<Kokkos::complex<float>>>(
        items.size(), BothSigns{to_device(items)}, out);
    CAPTURE(binades);
    CHECK((to_vector(out) == expected));
  }
}

TEST_CASE("The total of a scan keeps products of floats that no float holds") {
  sumac::ExactSum<float> total;
  sumac::parallel_scan(3, HugeProduct{}, total);
  total += 1.0F;
  total.add_product(0x3p120F, 0x1p120F);
  CHECK(total.value() == 1);
}
