// SPDX-License-Identifier: BSD-3-Clause

// Items of another type than their accumulator's, through every call that takes items.

#include <cfloat>
#include <sumac/sumac.hpp>

#include "../support/common.hpp"

using namespace test;

namespace {

template <class T>
struct Elements {
  Kokkos::View<T*> items;
  KOKKOS_FUNCTION T operator()(Index i) const { return items(i); }
};

template <class T>
struct InFirstBin {
  Kokkos::View<T*> items;
  KOKKOS_FUNCTION Kokkos::pair<int, T> operator()(Index i) const { return {0, items(i)}; }
};

template <class A, class T>
struct AddElements {
  Kokkos::View<T*> items;
  KOKKOS_FUNCTION void operator()(Index i, A& accumulator) const { accumulator.add(items(i)); }
};

/// What each call with many outputs leaves in a View of `Out`.
template <class A, class Out, class T>
std::vector<Out> stored(std::vector<T> const& values) {
  auto const items = to_device(values);
  auto const size = std::ssize(values);
  Kokkos::View<Out*> const out("out", 3);
  sumac::reduce_axes<A, 0>(Exec(), items, Kokkos::subview(out, 0));
  sumac::reduce_segments<A>(Exec(), to_device<Index>({0, size}), Elements<T>{items},
                            Kokkos::subview(out, std::pair(1, 2)));
  sumac::reduce_bins<A>(size, InFirstBin<T>{items}, Kokkos::subview(out, std::pair(2, 3)));
  return to_vector(out);
}

template <class A, class T, class Value>
void check_every_call(std::vector<T> const& values, Value expected) {
  auto const items = to_device(values);
  A in_functor;
  sumac::parallel_reduce(values.size(), AddElements<A, T>{items}, in_functor);
  CHECK(in_functor.value() == expected);
  CHECK(sumac::reduce<A>(Exec(), items).value() == expected);
  CHECK(stored<A, Value>(values) == std::vector(3, expected));
}

template <class A, class... Items>
auto sum_of(Items... items) {
  A sum;
  (sum.add(items), ...);
  return sum.value();
}

struct Total : sumac::ExactSum<double> {};

}  // namespace

TEST_CASE("Exact sums keep every bit of an integer") {
  constexpr Index big = Index{1} << 53;
  check_every_call<sumac::ExactSum<double>>(std::vector<Index>{big + 1, -big}, 1.0);

  auto random = seeded(1);
  std::vector<Index> values(20001);
  for (std::size_t i = 0; i < 10000; ++i) {
    values[i] = static_cast<Index>(random() >> 1) - 1000;
    values[i + 10000] = item(static_cast<Index>(i)) - values[i];
  }
  check_every_call<sumac::ExactSum<double>>(values, static_cast<double>(item_sum(0, 10000)));
  check_every_call<sumac::ExactSum<float>>(values, static_cast<float>(item_sum(0, 10000)));
}

TEMPLATE_TEST_CASE("Exact sums take the extremes of every integer type", "", std::int8_t,
                   std::uint16_t, std::int32_t, std::uint32_t, std::int64_t, std::uint64_t,
                   __int128_t) {
  using Limits = std::numeric_limits<TestType>;
  auto const power = std::ldexp(1.0F, Limits::digits);
  CHECK(sum_of<sumac::ExactSum<float>>(Limits::max(), -power) == -1);
  CHECK(sum_of<sumac::ExactSum<double>>(Limits::max(), -power) == -1);
  CHECK(sum_of<sumac::ExactSum<float>>(Limits::min()) == (Limits::is_signed ? -power : 0));
  using Complex = Kokkos::complex<float>;
  CHECK(sum_of<sumac::ExactSum<Complex>>(Limits::max(), Complex(-power, 2)) == Complex(-1, 2));

  // (p - 1)^2 - p^2 + 2 p
  sumac::ExactSum<double> products;
  products.add_product(Limits::max(), Limits::max());
  products.add_product(power, -power);
  products.add_product(2, power);
  CHECK(products.value() == 1);
  products.add_product(Limits::max(), -inf);
  CHECK(products.value() == -inf);
}

TEST_CASE("Accumulators that work in double take doubles, whatever they give") {
  std::vector const far{1e9, 1e9 + 1, 1e9 + 2};
  CHECK(sumac::reduce<sumac::Moments<float>>(Exec(), to_device(far)).variance() == 2.0F / 3);
  sumac::Covariance<float, 1> single;
  for (double const x : far) single.add(Kokkos::Array{x});
  CHECK(single.covariance(0, 0) == 2.0F / 3);

  std::vector const cancelling{1 + 0x1p-40, -1.0};
  check_every_call<sumac::CompensatedSum<float>>(cancelling, 0x1p-40F);
  check_every_call<sumac::Sum<float>>(cancelling, 0x1p-40F);
}

TEST_CASE("Accumulators that work in double keep every bit of an integer") {
  constexpr Index big = Index{1} << 53;
  check_every_call<sumac::CompensatedSum<double>>(std::vector<Index>{big + 1, -big}, 1.0);
  CHECK(sum_of<sumac::CompensatedSum<double>>(1 + LDBL_EPSILON, -1) == LDBL_EPSILON);

  // The residues of 7 have the mean 3 and the variance 4.
  for (Index const base : {Index{800'000'000'000'000'000}, Index{-800'000'000'000'000'061},
                           std::numeric_limits<Index>::max() - 6}) {
    std::vector<Index> stamps(7000);
    sumac::Covariance<double, 2> pair;
    for (Index i = 0; i < 7000; ++i) {
      stamps[i] = base + i % 7;
      pair.add(Kokkos::Array{stamps[i], -stamps[i]});
    }
    auto const moments = sumac::reduce<sumac::Moments<double>>(Exec(), to_device(stamps));
    CHECK_THAT(moments.variance(), WithinRel(4.0, 1e-9));
    CHECK(moments.mean() == static_cast<double>(base + 3));
    CHECK_THAT(pair.covariance(0, 1), WithinRel(-4.0, 1e-9));
  }
}

TEST_CASE("An exact sum is rounded once, to the output's type") {
  CHECK(stored<sumac::ExactSum<double>, float>(std::vector{1.0, 0x1p-24, 0x1p-60}) ==
        std::vector(3, 1 + 0x1p-23F));
  CHECK(stored<Total, float>(std::vector{1.0, 0x1p-24, 0x1p-60}) == std::vector(3, 1 + 0x1p-23F));
  CHECK(stored<sumac::ExactSum<float>, double>(std::vector{1.0F, 0x1p-40F, FLT_MAX, -FLT_MAX}) ==
        std::vector(3, 1 + 0x1p-40));
}

TEST_CASE("Mixtures that lose nothing compile") {
  check_every_call<sumac::Sum<double>>(std::vector{-1, 5}, 4.0);
  check_every_call<sumac::Sum<std::size_t>>(std::vector{-1, 5}, std::size_t{4});
  check_every_call<sumac::Max<Index>>(std::vector{4'000'000'000U, 7U}, Index{4'000'000'000});
  check_every_call<sumac::Max<float>>(std::vector{0.1, -3.0}, 0.1F);

  sumac::MaxLoc<double> peak;
  peak.add(3, std::size_t{3'000'000'000});
  CHECK(peak.location() == 3'000'000'000);
  sumac::TopK<float, 1, Kokkos::Array<Index, 2>> top;
  top.add(short{2}, {std::size_t{5}, -6});
  CHECK((top.value(0) == 2 && top.location(0)[0] == 5 && top.location(0)[1] == -6));
}
