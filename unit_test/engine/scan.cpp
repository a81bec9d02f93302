// SPDX-License-Identifier: BSD-3-Clause

#include <algorithm>
#include <bit>
#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/scan_work.hpp"

using namespace test;

namespace {

/// Sizes on both sides of a run, a row of a tile, a tile, and a group of tiles.
std::vector<Index> scan_sizes(Index most) {
  std::vector<Index> sizes{0};
  for (Index const edge :
       {2, 32, 256, 512, 2048, 4096, 8192, 33 * 2048, 33 * 4096, 33 * 8192, 132 * 8192, 9 << 20}) {
    if (edge <= (few_teams() ? 8192 : most)) sizes.insert(sizes.end(), {edge - 1, edge, edge + 1});
  }
  return sizes;
}

struct Fraction {
  KOKKOS_FUNCTION double operator()(Index i) const {
    return static_cast<double>(item(i)) / static_cast<double>(i + 3);
  }
};

/// Counts the steps of each index, in a loop that a GPU's compiler cannot see through.
struct CountHalvings {
  Kokkos::View<Index*> out;

  KOKKOS_FUNCTION void operator()(Index i, Index& partial, bool final) const {
    if (final) out(i) = partial;
    auto left = static_cast<double>(i);
    for (; left >= 1; ++partial) left = Kokkos::floor(left / 2);
  }
};

/// Checks some prefixes of more items than memory could hold.
struct CountOdd {
  Kokkos::View<int> wrong;

  KOKKOS_FUNCTION void operator()(Index i, Index& partial, bool final) const {
    if (final && partial != i / 2) wrong() = 1;
    partial += i % 2;
  }
};

}  // namespace

TEMPLATE_TEST_CASE("A functor gets each prefix once, at every size", "[threads]", int, double) {
  for (Index const size : scan_sizes(on_gpu ? 1 << 24 : 33 * 4096)) {
    AddPrefixes<TestType> const functor{Kokkos::View<TestType*>("out", size), -7};
    TestType total = 99;
    sumac::parallel_scan(Range(-7, size - 7), functor, total);
    auto const expected = serial_scan<sumac::Sum<Index>>(-7, size - 7);
    CAPTURE(size);
    CHECK(std::ranges::equal(to_vector(functor.out), slice(expected, 0, size)));
    CHECK(total == expected.back());
  }
}

TEMPLATE_TEST_CASE("Items join in index order", "[threads]", MatrixProduct<2>, MatrixProduct<3>,
                   MatrixProduct<5>) {
  for (Index const size : scan_sizes(on_gpu                   ? 1 << 21
                                     : sizeof(TestType) == 16 ? 33 * 2048
                                                              : 4096)) {
    Kokkos::View<std::uint64_t*> const out("out", size);
    auto const expected = serial_scan<TestType>(5, size + 5);
    CAPTURE(size);
    TestType total;
    if constexpr (sizeof(TestType) == 36) {
      sumac::exclusive_scan<TestType>(Range(5, size + 5), ItemAt{}, out, total);
      CHECK((to_vector(out) == slice(expected, 0, size)));
    } else {
      sumac::inclusive_scan<TestType>(Range(5, size + 5), ItemAt{}, out, total);
      CHECK((to_vector(out) == slice(expected, 1, size)));
    }
    CHECK(total.value() == expected.back());
  }
}

TEST_CASE("A costly functor gets each prefix, over more items than are fetched at once") {
  for (Index const size : {0, 1, 3001, on_gpu && !few_teams() ? 7000003 : 5000}) {
    CountHalvings const functor{Kokkos::View<Index*>("out", size)};
    Index total = -1;
    sumac::parallel_scan(size, functor, total);
    std::vector<Index> expected{0};
    for (Index i = 0; i < size; ++i)
      expected.push_back(expected.back() + std::bit_width(static_cast<std::uint64_t>(i)));
    CHECK((to_vector(functor.out) == slice(expected, 0, size) && total == expected.back()));
  }
}

TEST_CASE("A scan takes an array of any length") {
  for (auto const& [length, size] : {std::pair{2U, 5000}, {3U, 0}, {20000U, 70}}) {
    ArrayPrefixes const functor{length, Kokkos::View<Index*>("out", size)};
    std::vector<Index> totals(length);
    sumac::parallel_scan(size, functor, totals.data());
    auto const expected = serial_scan<sumac::Sum<Index>>(0, size);
    CHECK((to_vector(functor.out) == slice(expected, 0, size)));
    CHECK(totals.back() == (length - 1) * expected.back());
  }
}

TEST_CASE("A scan has the same bits every run", "[threads]") {
  Kokkos::View<double*> const out("out", on_gpu && !few_teams() ? 1 << 24 : 20011);
  sumac::inclusive_scan<sumac::Sum<double>>(out.size(), Fraction{}, out);
  auto const first = to_vector(out);
  long double sum = 0;
  for (Index i = 0; i < std::ssize(first); ++i) sum += Fraction{}(i);
  CHECK_THAT(first.back(), WithinAbs(static_cast<double>(sum), 1e-9));
  for (int run = 0; run < (on_gpu ? 10 : 2); ++run) {
    sumac::inclusive_scan<sumac::Sum<double>>(out.size(), Fraction{}, out);
    CHECK(std::ranges::equal(to_vector(out), first, {}, bits, bits));
  }
}

#if defined(SUMAC_TEST_LANES) && SUMAC_TEST_LANES == 32
TEST_CASE("A scan of more tiles than one launch takes carries its total on") {
  Index const size = 3 * 1024 * 1024 + 700;
  Kokkos::View<std::uint64_t*> const out("out", size);
  sumac::inclusive_scan<MatrixProduct<3>>(size, ItemAt{}, out);
  CHECK((to_vector(out) == slice(serial_scan<MatrixProduct<3>>(0, size), 1, size)));
}
#endif

TEST_CASE("A scan takes more than 2^32 items", "[long]") {
  Index const size = (Index{1} << 32) + 12345;
  CountOdd const functor{Kokkos::View<int>("wrong")};
  Index total = 0;
  sumac::parallel_scan(size, functor, total);
  CHECK((total == size / 2 && to_host(functor.wrong)() == 0));
}
