// SPDX-License-Identifier: BSD-3-Clause

// Exact sums that a functor is handed. Also built with -ffast-math, so it compares bits.

#include <array>
#include <sumac/sumac.hpp>

#include "../support/common.hpp"
#include "../support/exact_cases.hpp"

using namespace test;
using Exact = sumac::ExactSum<double>;
using ExactFloat = sumac::ExactSum<float>;

namespace {

/// Every bit counts: what is left after each rounded part is taken away must agree too.
template <class T>
bool same(sumac::ExactSum<T> a, sumac::ExactSum<T> b) {
  using Format = sumac::detail::FloatFormat<T>;
  for (int part = 0; part < 100; ++part) {
    T const value = a.value();
    if (Format::bits(value) != Format::bits(b.value())) return false;
    if (Format::is_zero(value) || !Format::is_finite(value)) break;
    a.add(Format::negated(value));
    b.add(Format::negated(value));
  }
  return true;
}

struct Five {
  Terms terms;

  KOKKOS_FUNCTION void operator()(Index i, Exact& some, Exact& products, Exact& three,
                                  ExactFloat& floats, ExactFloat& squares) const {
    double const x = terms(i);
    double const y = terms(terms.count - 1 - i);
    if (i % 3 == 0) some.add(x);
    if (i % 5 == 0) some.add(0.0);
    products.add_product(x, y);
    three.add(x);
    if (i % 2 == 0) three.add_product(y, i % 4 == 0 ? 0.0 : 0.7);
    three.add(y);
    auto const all = Kokkos::bit_cast<std::uint64_t>(x);
    auto const field = static_cast<std::uint32_t>(all >> 52 & 2047) % 255;
    auto const z =
        Kokkos::bit_cast<float>((static_cast<std::uint32_t>(all) & 0x807FFFFFU) | field << 23);
    floats.add(z);
    if (field < 170) squares.add_product(z, z);
  }
};

/// Most calls add no more items than can wait.
struct Loops {
  Terms terms;

  KOKKOS_FUNCTION void operator()(Index i, Exact& looped, Exact& single) const {
    for (Index k = 0; k < (i % 1009 == 700 ? 9 : i % 4); ++k) looped.add(terms(i + k));
    single.add_product(terms(i), 3.0);
  }
};

struct AsValue {
  Terms terms;

  KOKKOS_FUNCTION void operator()(Index i, Exact& sum) const {
    Exact copy = sum;
    copy.add(terms(i));
    sum = copy;
    if (i % 7 != 6) return;
    Exact other;
    other.add_product(terms(i), 0.1);
    other.merge(sum);
    sum = other;
  }
};

struct Keep {
  Kokkos::View<Exact*, Exec> copies;
  Kokkos::View<double, Exec> seen;

  KOKKOS_FUNCTION void operator()(Index, Exact& sum) const {
    sum.add(1.0);
    sum.add_product(3.0, 5.0);
    seen() = sum.value();
    copies(0) = sum;
  }
};

struct Repeat {
  double x;
  Index odd_index;
  double odd;

  KOKKOS_FUNCTION void operator()(Index i, Exact& sum, Exact& products) const {
    double const item = i == odd_index ? odd : i < 4096 ? 1.0 : x;
    sum.add(item);
    sum.add(item);
    products.add_product(item, 0x1.fffffffffffffp-1);
    products.add_product(item, 0x1.fffffffffffffp-1);
  }
};

struct InBox {
  Terms terms;
  Index width;
  Index height;

  KOKKOS_FUNCTION void operator()(Index i, Index j, Index k, Exact& sum, Exact& squares) const {
    double const x = terms(i + width * (j + height * k));
    sum.add(x);
    squares.add_product(x, x);
  }
};

template <class Functor, class... Sums>
void check_against_a_loop(Index count, Functor const& functor, Sums... expected) {
  for (Index i = 0; i < count; ++i) functor(i, expected...);
  [&](Sums... found) {
    sumac::parallel_reduce(count, functor, found...);
    CHECK((same(found, expected) && ...));
  }(Sums{}...);
}

}  // namespace

TEST_CASE("Exact sums in a functor keep every bit, however the exponents lie") {
  static_assert(std::is_trivially_copyable_v<Exact> && sizeof(Exact) == 344);
  // So a global one is ready before any initialiser adds to it.
  [[maybe_unused]] static constinit sumac::ExactSum<Kokkos::complex<double>> global;
  std::pair<std::uint64_t, std::uint64_t> const spans[] = {
      {1020, 1025}, {960, 1090}, {0, 2030}, {0, 70}, {480, 600}, {1480, 1530}, {1900, 2020}};
  for (auto const& [lowest, highest] : spans) {
    CAPTURE(lowest, highest);
    Terms const terms{lowest, on_gpu && !few_teams() ? 1000003 : 40009, lowest, highest, false};
    check_against_a_loop(terms.count, Five{terms}, Exact{}, Exact{}, Exact{}, ExactFloat{},
                         ExactFloat{});
    check_against_a_loop(terms.count, Loops{terms}, Exact{}, Exact{});
    check_against_a_loop(terms.count, AsValue{terms}, Exact{});
  }
}

TEST_CASE("Exact sums in a functor take long runs of like items, and one that is unlike") {
  Index const count = on_gpu && !few_teams() ? 1 << 22 : 1 << 17;
  for (double const odd : {1e300, 0x1p-1074, inf, -inf, quiet_nan}) {
    check_against_a_loop(count, Repeat{0x1.fffffffffffffp12, count - 9, odd}, Exact{}, Exact{});
  }
  // So many that each thread of a GPU fills its window.
  Index const many = on_gpu && !few_teams() ? Index{1} << 30 : 1 << 22;
  double const x = 0x1.fffffffffffffp12;
  Exact sum;
  Exact products;
  sumac::parallel_reduce(many + 4096, Repeat{x, -1, 0}, sumac::reducer(sum), products);
  Exact expected;
  expected.add(8192.0);
  expected.add_product(x, 2 * many);
  CHECK(same(sum, expected));
}

TEST_CASE("Exact sums over a box keep every bit, though lanes idle at its edges") {
  Index const scale = on_gpu && !few_teams() ? 40 : 1;
  for (auto const& [width, height, depth] :
       {std::array<Index, 3>{3, 5, 1}, {37, 41, 3}, {61, 21, 24 * scale}, {190, 15, 18 * scale}}) {
    CAPTURE(width, height, depth);
    InBox const functor{{7, width * height * depth, 900, 1100, false}, width, height};
    Exact expected[2];
    for (Index n = 0; n < functor.terms.count; ++n) functor(n, 0, 0, expected[0], expected[1]);
    Exact found[2];
    using Left = Kokkos::Rank<3, Kokkos::Iterate::Left, Kokkos::Iterate::Left>;
    sumac::parallel_reduce(Kokkos::MDRangePolicy<Exec, Left>({0, 0, 0}, {width, height, depth}),
                           functor, found[0], found[1]);
    CHECK((same(found[0], expected[0]) && same(found[1], expected[1])));
  }
}

TEST_CASE("A functor may read its exact sum, and keep a copy of it") {
  Keep const keep{Kokkos::View<Exact*, Exec>("copies", 1), Kokkos::View<double, Exec>("seen")};
  Exact sum;
  sumac::parallel_reduce(1, keep, sum);
  double seen = 0;
  Kokkos::deep_copy(seen, keep.seen);
  CHECK((seen == 16 && sum.value() == 16));
  CHECK(sumac::reduce<Exact>(Exec(), keep.copies).value() == 16);

  Exact copy = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), keep.copies)(0);
  CHECK(copy.value() == 16);
  Exact shared;
  using Atomics = sumac::detail::accumulator_traits<Exact>::atomic_form;
  Atomics::clear(&shared);
  Atomics::merge(&shared, copy);
  sum.merge(shared);
  sum.merge(copy);
  CHECK(sum.value() == 48);
  copy.merge(copy);
  for (int k = 0; k < 4; ++k) copy.add(1.0);
  CHECK(copy.value() == 36);
}
